"""Commit messages, and the `Relocate:` trailers that record a move in them."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.mapping import Mapping, parse_rules

_TRAILER = re.compile(r"^[ \t]*Relocate:(.*)", re.MULTILINE)
_THEN = "then"  # separates moves that were made one after the other
_CONTINUED = "continued"  # the renames are in the commit before
_NAMESPACE, _INCLUDE_DIR = "namespace ", "include-dir "
_NO_GUARDS, _NO_MENTIONS, _FORMAT = "no-guards", "no-mentions", "format"


class RecordedMove(NamedTuple):
    """A move as its trailers record it: the rules and the options."""

    mapping: Mapping
    guards: bool = True
    mentions: bool = True
    namespaces: Sequence[str] = ()
    formatted: bool = False
    new_roots: Sequence[str] = ()

    def trailers(self) -> list[str]:
        flags = {_NO_GUARDS: not self.guards, _NO_MENTIONS: not self.mentions, _FORMAT: self.formatted}
        return [
            *self.mapping.lines(),
            *(_NAMESPACE + pair for pair in self.namespaces),
            *(_INCLUDE_DIR + _quoted(root) for root in self.new_roots),
            *(flag for flag, is_set in flags.items() if is_set),
        ]


class Message(NamedTuple):
    """A commit message, with its `Relocate:` trailers."""

    subject: str
    body: str = ""
    trailers: Sequence[str] = ()

    def encoded(self) -> bytes:
        trailers = "\n".join(f"Relocate: {line}" for line in self.trailers)
        return paths.encode("\n\n".join(filter(None, (self.subject, self.body, trailers))) + "\n")

    def continued(self, subject: str) -> "Message":
        """Make the message for a later commit of the same move."""
        return Message(subject, self.body if subject == self.subject else "", [_CONTINUED, *self.trailers])

    @staticmethod
    def combined(messages: list["Message"]) -> "Message":
        messages = [message for message in messages if message.trailers] or messages[-1:]
        if len(messages) == 1:
            return messages[0]
        trailers = [line for message in messages for line in (_THEN, *message.trailers)][1:]
        body = "\n".join(f"- {message.subject}" for message in messages)
        return Message(f"Make {len(messages)} moves", body, trailers)


def _trailers(message: str) -> list[str]:
    return [line.strip(" \t\r") for line in _TRAILER.findall(message)]


def is_continuation(message: str) -> bool:
    """Does this commit finish a move whose renames are in an earlier one?"""
    return _trailers(message)[:1] == [_CONTINUED]


def recorded_moves(message: str) -> list[RecordedMove]:
    """Parse a message's trailers, passing over unknown words. An unusable record gives no move."""
    if is_continuation(message):
        return []
    groups: list[list[str]] = [[]]
    for line in _trailers(message):
        if line == _THEN:
            groups.append([])
        elif line != _CONTINUED:
            groups[-1].append(line)
    try:
        moves = [_recorded(group) for group in groups]
    except RelocateError:
        return []
    return [move for move in moves if move.mapping.rules]


def _recorded(lines: list[str]) -> RecordedMove:
    return RecordedMove(
        parse_rules([line for line in lines if "->" in line], "trailer"),
        guards=_NO_GUARDS not in lines,
        mentions=_NO_MENTIONS not in lines,
        namespaces=[
            line.removeprefix(_NAMESPACE)
            for line in lines
            if line.startswith(_NAMESPACE) and "->" not in line
        ],
        formatted=_FORMAT in lines,
        new_roots=tuple(
            _unquoted(line.removeprefix(_INCLUDE_DIR)) for line in lines if _is_include_dir(line)
        ),
    )


def _is_include_dir(line: str) -> bool:
    return line.startswith(_INCLUDE_DIR) and "->" not in line


def _quoted(path: str) -> str:
    """An awkward name is a JSON string, with no arrow in it that would make the line a rule."""
    return (
        (path or ".")
        if re.fullmatch(r"[\w./+-]*", path, re.ASCII)
        else json.dumps(path).replace(">", r"\u003e")
    )


def _unquoted(text: str) -> str:
    try:
        return paths.join("", json.loads(text) if text.startswith('"') else text)
    except ValueError:
        raise RelocateError(f"bad directory in a trailer: {text}") from None
