"""Offsets in a text, carried across its edits in either direction."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from relocate.core.text import Span


class OffsetMap:
    def __init__(self, edits: Iterable[tuple[int, int, int]]) -> None:
        """Each edit is a start, an end and the length of its new text. They are sorted and disjoint."""
        self.old_spans: list[Span] = []
        self.new_spans: list[Span] = []
        shift = 0
        for start, end, length in edits:
            self.old_spans.append((start, end))
            self.new_spans.append((start + shift, start + shift + length))
            shift += length - (end - start)

    def forward(self, offset: int) -> int:
        """Text that is inserted at the offset comes after it."""
        count = bisect_left(self.old_spans, (offset, offset))
        if count and self.old_spans[count - 1][1] > offset:
            count -= 1
        return offset + self.new_spans[count - 1][1] - self.old_spans[count - 1][1] if count else offset

    def removes(self, start: int, end: int) -> bool:
        """Is the span inside text that is taken out?"""
        index = bisect_right(self.old_spans, start, key=lambda span: span[0]) - 1
        return index >= 0 and end <= self.old_spans[index][1] and len(set(self.new_spans[index])) == 1

    def backward(self, offset: int) -> int:
        """Inside new text, it is where that edit starts."""
        count = bisect_right(self.new_spans, offset, key=lambda span: span[1])
        if count < len(self.new_spans) and self.new_spans[count][0] <= offset:
            return self.old_spans[count][0]
        return offset + self.old_spans[count - 1][1] - self.new_spans[count - 1][1] if count else offset
