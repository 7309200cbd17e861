"""Tokens and commands, after cmake-language(7). Any bytes are accepted, in linear time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from relocate.core import paths
from relocate.core.references import Place

# "verbatim" is a line of a file that CMake reads as data.
Quoting = Literal["unquoted", "quoted", "bracket", "verbatim"]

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


@dataclass(eq=False, slots=True)
class Argument:
    """`start` and `end` include the delimiters."""

    command: "Command"
    quoting: Quoting
    start: int
    end: int
    # The parsed text, which expansion.py fills in on first use.
    template: Any = None

    @property
    def raw(self) -> bytes:
        return self.command.text[self.start : self.end]

    @property
    def at(self) -> Place:
        return Place(self.command.path, self.start, self.end)

    @property
    def inner(self) -> tuple[int, int]:
        """The span between the delimiters."""
        if self.quoting in ("unquoted", "verbatim"):
            return self.start, self.end
        width = 1 if self.quoting == "quoted" else self.raw.index(b"[", 1) + 1
        return self.start + width, max(self.end - width, self.start + width)


@dataclass(eq=False, slots=True)
class Command:
    name: str  # in lower case
    path: str
    text: bytes = field(repr=False)
    start: int
    end: int
    arguments: list[Argument] = field(default_factory=list, repr=False)

    @property
    def at(self) -> Place:
        return Place(self.path, self.start, self.end)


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
