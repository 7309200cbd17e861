"""Tokens and commands, after cmake-language(7). Any bytes are accepted, in linear time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.traced.statements import Argument, Command, Quoting

_TOKEN = re.compile(
    rb"""
      (?P<space>    (?: [ \t\r\n]++ | \A\xef\xbb\xbf )++ )
    | (?P<open>     \( )
    | (?P<close>    \) )
    | (?P<comment>  \# (?: \[(?P<fence>=*+)\[ .*? (?: \](?P=fence)\] | \Z ) | [^\n]*+ ) )
    | (?P<bracket>  \[(?P<level>=*+)\[ .*? (?: \](?P=level)\] | \Z ) )
    | (?P<quoted>   " (?: [^"\\]++ | \\.? )*+ "? )
    | (?P<unquoted> (?: \$\(\w*+\) | [^ \t\r\n()\#"\\$]++ | \$ | \\.? | "[^"\r\n()\#\\]*+" )++ )
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTINGS: dict[str, Quoting] = {"quoted": "quoted", "bracket": "bracket"}


class Lexeme(NamedTuple):
    kind: str
    start: int
    end: int


def tokens(text: bytes) -> Iterator[Lexeme]:
    for found in _TOKEN.finditer(text):
        yield Lexeme(found.lastgroup or "", found.start(), found.end())


def commands(path: str, text: bytes) -> list[Command]:
    result: list[Command] = []
    name = b""
    name_start = depth = 0
    for found in _TOKEN.finditer(text):
        kind = found.lastgroup or ""
        if kind in ("space", "comment"):
            continue
        start, end = found.span()
        if depth:
            command = result[-1]
            command.end = end
            depth += (kind == "open") - (kind == "close")
            if depth:
                command.arguments.append(Argument(command, _QUOTINGS.get(kind, "unquoted"), start, end))
        elif kind == "open" and name:
            result.append(Command(paths.decode(name).lower(), path, text, name_start, end))
            depth, name = 1, b""
        else:
            name, name_start = found[0] if kind == "unquoted" else b"", start
    return result
