"""Takes items out of a list in source text, and puts new ones in, in the layout that the list has."""

import re
from collections.abc import Collection, Sequence

from relocate.core.text import Span, indentation, line_end, line_start, newline_at

_REST_OF_LINE = re.compile(rb"[ \t]*(,?)[ \t]*(?:#.*)?")
_COMMA = re.compile(rb"(?:[ \t]*,)?[ \t]*(?:\\\r?\n[ \t]*)?")


def _has_own_line(text: bytes, item: Span) -> bool:
    start = line_start(text, item[0])
    is_continued = text[:start].endswith((b"\\\n", b"\\\r\n"))
    is_last = _REST_OF_LINE.fullmatch(text, item[1], line_end(text, item[1])) is not None
    return is_last and not is_continued and not text[start : item[0]].strip()


def removals(text: bytes, items: Sequence[Span], leaving: Collection[Span]) -> list[Span]:
    """The spans to delete, sorted and disjoint."""
    last_kept = max((index for index, item in enumerate(items) if item not in leaving), default=-1)
    spans: list[Span] = []
    for index, item in enumerate(items):
        if item not in leaving:
            continue
        start, end = item
        if _has_own_line(text, item):
            start, end = line_start(text, start), text.find(b"\n", end) + 1 or len(text)
        elif index > last_kept >= 0 and b"#" not in text[items[index - 1][1] : start]:
            start = items[index - 1][1]
        elif comma := _COMMA.match(text, end):
            end = comma.end()
            if end == line_end(text, end):
                start -= len(text[:start]) - len(text[:start].rstrip(b" \t"))
        spans.append((max(start, spans[-1][1]) if spans else start, end))
    return spans


def insertion(text: bytes, after: Span, item: bytes, has_commas: bool = True) -> tuple[int, bytes]:
    """Where to put what, for a new item after another. In an INI file a line parts them as well."""
    end = line_end(text, after[1])
    rest = _REST_OF_LINE.fullmatch(text, after[1], end)
    if text[line_start(text, after[0]) : after[0]].strip():
        return after[1], b", " + item
    line = newline_at(text, end) + indentation(text, after[0]) + item
    if rest and (rest[1] or not has_commas):
        return end, line + rest[1]
    return after[1], b"," + line
