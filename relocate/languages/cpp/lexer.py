"""Byte-level lexing, after the C++ translation phases. Any bytes are accepted, in linear time."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from relocate.core.text import Spans

# Outside UTF-8, a backslash after a high byte may be the second half of a character.
_HALF_CHARACTER = rb"[\x80-\xff]\\? |"
_INERT = rb"""
      (?P<comment> / (?: / (?: %(half)s \\[ \t]*+\r?\n | [^\n\\%(high)s]++ | \\ )*+
                       | \* .*? (?: \*/ | \Z ) ) )
    | (?P<string>  " (?: (?<=R") (?P<tag>[^\s()\\"]{0,16}) \( .*? (?: \)(?P=tag)" | \Z )
                       | (?: %(half)s [^"\\\n%(high)s]++ | \\ (?: \r\n | . )? )*+ "? ) )
    | (?P<char>    ' (?: %(half)s [^'\\\n] | \\. ){1,10}+ ' )
"""
_CODE = rb"""
    | (?P<space>   (?: [ \t\r\f\v]++ | \\\r?\n | \A\xef\xbb\xbf )++ )
    | (?P<newline> \n )
    | (?P<number>  \.?[0-9] (?: [eEpP][+-] | '\w | [\w.] )*+ )
    | (?P<word>    [A-Za-z_$\x80-\xff] [\w$\x80-\xff]*+ )
    | (?P<mark>    :: | -> | \#\# | . )
"""


class Token(NamedTuple):
    kind: str
    text: bytes
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@cache
def _pattern(with_code: bool, is_utf8: bool) -> re.Pattern[bytes]:
    fill = {b"half": b"" if is_utf8 else _HALF_CHARACTER, b"high": b"" if is_utf8 else rb"\x80-\xff"}
    source = _INERT % fill + _CODE if with_code else rb"""(?=[/"'])(?:""" + _INERT % fill + b")"
    return re.compile(source, re.VERBOSE | re.DOTALL)


def _is_utf8(text: bytes) -> bool:
    try:
        return text.isascii() or bool(text.decode())
    except UnicodeDecodeError:
        return False


def tokens(text: bytes) -> Iterator[Token]:
    for found in _pattern(True, _is_utf8(text)).finditer(text):
        yield Token(found.lastgroup or "", found[0], found.start())


@lru_cache(maxsize=16_384)  # the tree after a move has mostly the same texts
def comments_and_strings(text: bytes, until: int | None = None) -> Spans:
    """Much quicker than `tokens`. `until` stops it once that offset is covered."""
    spans = []
    for found in _pattern(False, _is_utf8(text)).finditer(text):
        if until is not None and found.start() > until:
            break
        spans.append(found.span())
    return Spans(spans)
