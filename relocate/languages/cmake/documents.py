"""Words that hold a whole file or program, and are taken apart without losing their origins."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from relocate.core import limits, paths
from relocate.traced import tracing, values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Fixed, Literal, Part, Value, Word

_LINE = re.compile(rb"(?:\A\xef\xbb\xbf)?([^\r\n]*)(\r?\n|\r|\Z)")
_GROUP = re.compile(r"\\(.)", re.DOTALL)


@lru_cache(maxsize=256)
def contents(path: str, text: bytes) -> Word:
    """A tracked file as CMake reads it. Each line is an argument, which can be edited like any other."""
    command = Command("file", path, text, 0, len(text))
    parts: list[Part] = []
    for found in _LINE.finditer(text):
        if found[1]:
            command.arguments.append(Argument(command, "verbatim", *found.span(1)))
            parts.append(Literal(paths.decode(found[1]), command.arguments[-1], *found.span(1)))
        if found[2]:
            parts.append(Fixed("\n"))
    return Word("".join(part.text for part in parts), tuple(parts))


def is_read(word: Word) -> bool:
    """Is this text from a file, and more of it than one name?"""
    if " " not in word.text and "\n" not in word.text:
        return False
    return any(
        isinstance(part, Literal) and part.argument.quoting == "verbatim" for part in tracing.leaves(word)
    )


def pasted(words: Iterable[Word]) -> Word:
    """Like `values.concat`, with room for a whole file."""
    words = list(words)
    text = "".join(word.text for word in words)
    if len(text) > 2 * limits.CMAKE_READ_BYTES:
        return values.unknown()
    return Word(text, tuple(part for word in words for part in word.parts))


def as_text(value: Value) -> Word:
    """A list as one string. Of each element's alternatives it takes the fullest."""
    elements = (max(slot, key=lambda word: len(word.text)) for slot in value)
    return pasted([piece for word in elements for piece in (values.fixed(";"), word)][1:])


class TracedText:
    """Cuts many pieces out of one long word, each at the cost of its own length."""

    def __init__(self, word: Word) -> None:
        self.text, self._parts = word.text, word.parts
        self._starts = [0, *accumulate(len(part.text) for part in word.parts)]

    def cut(self, start: int, end: int) -> Word:
        if start >= end:
            return values.EMPTY
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)
        offset = self._starts[first]
        around = Word(self.text[offset : self._starts[last]], self._parts[first:last])
        return tracing.cut(around, start - offset, end - offset)

    def matches(self, pattern: re.Pattern[str]) -> list[Word]:
        return [self.cut(*found.span()) for found in pattern.finditer(self.text) if found[0]]

    def elements(self) -> Value:
        """The text as a list."""
        return tuple((word,) for word in self.matches(re.compile("[^;]+")))

    def spliced(self, changes: Iterable[tuple[re.Match[str], list[Word]]]) -> Word:
        """The text with other words in place of each match."""
        pieces, done = [], 0
        for found, replacement in changes:
            pieces += [self.cut(done, found.start()), *replacement]
            done = found.end()
        return pasted([*pieces, self.cut(done, len(self.text))])

    def replaced(self, old: str, new: Word) -> Word:
        return self.spliced((found, [new]) for found in re.finditer(re.escape(old), self.text) if old)

    def substituted(self, pattern: re.Pattern[str], replacement: str) -> Word:
        """As `string(REGEX REPLACE)` does."""
        template = _GROUP.split(replacement)

        def filled(found: re.Match[str]) -> list[Word]:
            return [
                self.cut(*found.span(int(text)))
                if at % 2 and text.isdecimal() and int(text) <= pattern.groups
                else values.fixed("\n" if at % 2 and text == "n" else text)
                for at, text in enumerate(template)
                if text
            ]

        return self.spliced((found, filled(found)) for found in pattern.finditer(self.text) if found[0])
