"""Tells code from comments and strings, in Python of any version, Cython and templates of either."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import Span

NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
BOM = b"\xef\xbb\xbf"

_INERT = re.compile(
    rb"\#[^\r\n]*+|"
    + b"|".join(
        rb"Q{3}(?:[^Q\\]++|\\.|Q(?!QQ))*+(?:Q{3})?|Q(?:[^Q\\\r\n]++|\\\r\n|\\.)*+Q?".replace(b"Q", quote)
        for quote in (b'"', b"'")
    ),
    re.DOTALL,
)
_NAME = re.compile(NAME)
_CHAIN = re.compile(NAME + rb"(?:(?:[ \t]*+\\?\r?\n\s*+)?\." + NAME + rb")*+")


class Chain(NamedTuple):
    """Names joined by dots, and where each one ends."""

    parts: tuple[str, ...]
    start: int
    ends: tuple[int, ...]

    @property
    def span(self) -> Span:
        return self.start, self.ends[-1]

    @property
    def head(self) -> "Chain":
        return Chain(self.parts[:1], self.start, self.ends[:1])


def chain_at(text: bytes, start: int) -> Chain:
    """It is empty if no name starts there."""
    found = _CHAIN.match(text, start)
    return chain_in(text, start, found.end() if found else start)


def chain_in(text: bytes, start: int, end: int) -> Chain:
    names = list(_NAME.finditer(text, start, end))
    return Chain(tuple(paths.decode(name[0]) for name in names), start, tuple(name.end() for name in names))


@lru_cache(maxsize=4096)
def comments_and_strings(text: bytes) -> list[Span]:
    """A string's span has its quotes, but not its prefix."""
    return [found.span() for found in _INERT.finditer(text)]


def code_only(text: bytes) -> bytes:
    """The text at the same offsets, with comments blanked and each string filled with quotes."""
    code = bytearray(text)
    if text.startswith(BOM):
        code[: len(BOM)] = b" " * len(BOM)
    for start, end in comments_and_strings(text):
        code[start:end] = (b" " if text.startswith(b"#", start) else b'"') * (end - start)
    return bytes(code)


def replacement_fields(text: bytes, start: int, end: int) -> Iterator[Span]:
    """The expressions between the braces of the string at this span, if it is an f-string."""
    if re.search(rb"(?i)(?<!\w)(?:r?[ft]|[ft]r)\Z", text[max(start - 3, 0) : start]):
        fields = re.compile(rb"\{\{|\{([^{}]*+)").finditer(text, start, end)
        yield from (field.span(1) for field in fields if field[1])
