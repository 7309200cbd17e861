"""File contents as the lexers see them: bytes in which ASCII means ASCII."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable

Span = tuple[int, int]

_WIDE_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_BINARY_PROBE = 8000  # as far as git looks


def _wide_encoding(data: bytes) -> str | None:
    return next((codec for mark, codec in _WIDE_ENCODINGS if data.startswith(mark)), None)


def _ends_lines_with_cr(data: bytes) -> bool:
    """As the classic Mac OS did. Compilers accept it."""
    return b"\n" not in data and b"\r" in data


def is_binary(data: bytes) -> bool:
    return data.find(b"\0", 0, _BINARY_PROBE) >= 0


def is_lfs_pointer(data: bytes) -> bool:
    return data.startswith(_LFS_POINTER)


def is_utf8(name: str) -> bool:
    """Did all of a name's bytes decode? `paths.decode` keeps the others as surrogates."""
    return re.search(r"[\ud800-\udfff]", name) is None


def to_text(data: bytes) -> bytes | None:
    """The editable form of a file, or None for one that must never be edited."""
    if data[:1] in b"\xff\xfe\0" and (codec := _wide_encoding(data)):
        try:
            data = data.decode(codec, "surrogatepass").encode("utf-8", "surrogatepass")
        except UnicodeError:
            return None
    if is_binary(data) or is_lfs_pointer(data):
        return None
    return data.replace(b"\r", b"\n") if _ends_lines_with_cr(data) else data


def from_text(text: bytes, original: bytes) -> bytes:
    """Put edited text back into the encoding and the line endings of `original`."""
    codec = _wide_encoding(original)
    narrow = original.decode(codec, "replace").encode() if codec else original
    if _ends_lines_with_cr(narrow):
        text = text.replace(b"\n", b"\r")
    if not codec:
        return text
    try:
        return text.decode("utf-8", "surrogatepass").encode(codec, "surrogatepass")
    except UnicodeError:
        return text.decode("utf-8", "replace").encode(codec)


def line_start(text: bytes, offset: int) -> int:
    return text.rfind(b"\n", 0, offset) + 1


def line_end(text: bytes, offset: int) -> int:
    """Where the line's content ends, before any CR or LF."""
    end = text.find(b"\n", offset)
    if end < 0:
        return len(text)
    return end - 1 if end > offset and text[end - 1] == 13 else end


def newline_at(text: bytes, offset: int) -> bytes:
    """The line ending in use at `offset`."""
    end = text.find(b"\n", offset)
    if end < 0:
        end = text.rfind(b"\n")
    return b"\r\n" if end > 0 and text[end - 1] == 13 else b"\n"


def indentation(text: bytes, offset: int) -> bytes:
    line = text[line_start(text, offset) : offset]
    return line[: len(line) - len(line.lstrip(b" \t"))]


class Lines:
    """Turns offsets into one-based lines and byte columns."""

    def __init__(self, text: bytes) -> None:
        self._starts = [0, *(found.end() for found in re.finditer(b"\n", text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1


def merged(spans: Iterable[Span]) -> list[Span]:
    """Sorted, with those that overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


class Spans:
    """Sorted spans that do not overlap, for asking which one holds an offset."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans)
        self.starts = [start for start, _ in self._spans]

    def around(self, offset: int) -> Span | None:
        index = bisect_right(self.starts, offset) - 1
        return self._spans[index] if index >= 0 and offset < self._spans[index][1] else None

    def overlaps(self, start: int, end: int) -> bool:
        index = bisect_right(self.starts, end - 1) - 1
        return index >= 0 and self._spans[index][1] > start

    def __contains__(self, offset: int) -> bool:
        return self.around(offset) is not None
