"""Keeps an aligned backslash or comment in its column when the text before it changes length."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import line_end, line_start

# A span, and the bytes that replace it.
SpanEdit = tuple[int, int, bytes]

# Each finds the padding before a mark.
_COMMENT = re.compile(rb"(?<=\S)[ \t]++(?=#|//|/\*|<!--)")
_BACKSLASH = re.compile(rb"(?<=\S)[ \t]++(?=\\\r?$)")
_TAB_WIDTHS = (8, 4, 2)
# Up to this many spaces only part a mark from the text before it.
_WIDEST_GAP = 2
_LINES_AROUND = 8
_LONGEST_LINE = 400


class _Mark(NamedTuple):
    column: int
    padding: bytes


def realigned(text: bytes, edits: Sequence[SpanEdit]) -> Iterator[SpanEdit]:
    """The changes of padding that go with sorted edits. Lines without an edit stay as they are."""
    starts = [0] * len(edits)
    for index, (at, _, _) in enumerate(edits):
        newline = text.rfind(b"\n", edits[index - 1][0] if index else 0, at)
        starts[index] = newline + 1 if newline >= 0 else starts[index - 1] if index else 0
    for start, group in groupby(zip(starts, edits, strict=True), key=lambda pair: pair[0]):
        in_line, end = [edit for _, edit in group], line_end(text, start)
        if end - start > _LONGEST_LINE or any(stop > end or b"\n" in new for _, stop, new in in_line):
            continue
        for pattern in (_COMMENT, _BACKSLASH):
            padding = pattern.search(text, in_line[0][1], end)
            if padding and (change := _new_padding(text, start, padding, in_line)):
                in_line = sorted([*in_line, change])
                yield change


def _new_padding(text: bytes, start: int, padding: re.Match[bytes], edits: list[SpanEdit]) -> SpanEdit | None:
    old_head = new_head = text[start : padding.start()]
    for at, stop, new in reversed(edits):
        if stop <= padding.start():
            new_head = new_head[: at - start] + new + new_head[stop - start :]
        elif at < padding.end():
            return None
    block = _lines_around(text, start)
    for tab in _TAB_WIDTHS:
        found = filter(None, map(padding.re.search, block))
        others = [_Mark(_width(other.string[: other.end()], tab), other[0]) for other in found]
        own = _Mark(_width(old_head + padding[0], tab), padding[0])
        if (column := _shared_column(own, others)) is not None:
            least = min(_WIDEST_GAP, *(len(mark.padding) for mark in [own, *others]))
            least = least if padding.re is _COMMENT else 1
            filled = _filled(_width(new_head, tab), column, tab, padding[0]) or b" "
            filled = filled if b"\t" in filled or len(filled) >= least else b" " * least
            is_changed = filled != padding[0] and _width(new_head, tab) != _width(old_head, tab)
            return (*padding.span(), filled) if is_changed else None
    return None


def _lines_around(text: bytes, start: int) -> list[bytes]:
    """The nearest lines above and below, up to a blank one."""
    reach, end = _LINES_AROUND * _LONGEST_LINE, line_end(text, start)
    above = text[line_start(text, max(start - reach, 0)) : start].splitlines()[::-1]
    below = text[end : end + reach].splitlines()[1:]
    return [line for side in (above, below) for line in takewhile(bytes.strip, side[:_LINES_AROUND])]


def _shared_column(own: _Mark, others: list[_Mark]) -> int | None:
    """The column that a mark shares by design, or that it would share if its line were not too long."""
    is_pushed_out = len(own.padding) <= _WIDEST_GAP
    earlier = Counter(mark.column for mark in others if is_pushed_out and mark.column < own.column)
    for column in (own.column, *(column for column, _ in earlier.most_common(1))):
        paddings = [mark.padding for mark in [own, *others] if mark.column == column]
        # Lines of one length, with the usual gap, line up by chance.
        is_meant = len(set(paddings)) > 1 or len(paddings[0].expandtabs()) > _WIDEST_GAP
        if len(paddings) > 1 and is_meant:
            return column
    return None


def _filled(start: int, column: int, tab: int, like: bytes) -> bytes:
    """Padding from one column to another, with tabs if the old padding had them."""
    tabs = max(column // tab - start // tab, 0) if b"\t" in like else 0
    if tabs:
        return b"\t" * tabs + b" " * (column % tab)
    return b"\t" if like.endswith(b"\t") else b" " * (column - start)


def _width(text: bytes, tab: int) -> int:
    return len(paths.decode(text).removeprefix("\ufeff").expandtabs(tab))
