"""Padding before a backslash or comment. `«a|b»` marks an edit, and `⟦a|b⟧` the padding that follows."""

import re

import pytest

from relocate.core.alignment import realigned

pytestmark = pytest.mark.quick

CHANGES = {
    "longer": "A =        \\\n  «a|abc»⟦        |      ⟧\\\n  z",
    "shorter": "  «abcd|a»⟦ |    ⟧\\\n  ab   \\\n  z",
    "too long": "A =    \\\n  «a|abcdefgh»⟦    | ⟧\\\n  z",
    "fits again": "A =    \\\n  ab   \\\n  «abcdefgh|a»⟦ |    ⟧\\\n  z",
    "tabs": "A =\t\t\t\\\n\t«a|abcdefghi»⟦\t\t|\t⟧\\\n\tz",
    "tabs of four": "\tabcde\t\\\n\t«a|abcd»⟦\t\t|\t⟧\\\n\tz",
    "carriage returns": "A =    \\\r\n  «a|ab»⟦    |   ⟧\\\r\n  z",
    "two edits": "«a|ab» «b|bc»⟦    |  ⟧\\\nabcdef \\\nz",
    "wide letters": "«a|éé»⟦    |   ⟧# x\nabc  # y",
    "comment keeps its gap": "«a|abcdef»⟦    |  ⟧// x\nabc  // y",
    "comment and backslash": "«a|ab»⟦   |  ⟧/* x */  \\\nabc /* yy */ \\\nz",
    "edit in a comment": "a   /* «x|xx» */⟦  | ⟧\\\nabc /* yy */ \\\nz",
}
STAY = {
    "ragged": "A = \\\n  «a|abc» \\\n  zz \\\n  z",
    "aligned by chance": "«a|abc»  // x\nb  // y",
    "alone": "«a|abc»      # x\nb",
    "across a blank line": "«a|abc»    # x\n\nabc  # y",
    "same length": "«ab|cd»   # x\nabc  # y",
    "edit of several lines": "«a|a\nb»    # x\nabc  # y",
}


@pytest.mark.parametrize("sample", [*CHANGES.values(), *STAY.values()], ids=[*CHANGES, *STAY])
def test_padding(sample):
    text, edits, paddings = b"", [], []
    for mark, old, new, plain in re.findall(r"([«⟦])([^|]*)\|([^»⟧]*)[»⟧]|([^«⟦]+)", sample):
        if mark:
            (edits if mark == "«" else paddings).append((len(text), len(text + old.encode()), new.encode()))
        text += (old + plain).encode()
    assert list(realigned(text, edits)) == paddings
