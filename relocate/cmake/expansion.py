"""From an argument's text to its value."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from relocate.cmake import values
from relocate.cmake.lexer import Argument
from relocate.cmake.model import Directory
from relocate.cmake.values import ABSENT, EMPTY, ROOT, UNKNOWN, Literal, Slot, Value, Word
from relocate.core import paths

Lookup = Callable[[str], Value | None]

_SPECIAL = re.compile(rb"\\\r?\n|\\.|\$(?:ENV|CACHE)?\{|[};]", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_DEEPEST_NAME = 16
_SEPARATOR: Value = ((EMPTY,), (EMPTY,))


class Variable(NamedTuple):
    name: "str | list[Value | Variable]"
    start: int
    end: int
    from_environment: bool


class Template(NamedTuple):
    pieces: list[Value | Variable]
    constant: Value | None
    has_literal: bool


def template(argument: Argument) -> Template:
    if not isinstance(argument.template, Template):
        pieces = _parse(argument)
        constant: Value | None = ()
        for piece in pieces:
            if isinstance(piece, Variable) or constant is None:
                constant = None
            else:
                constant = values.concat_values(constant, piece)
        has_literal = any(not isinstance(piece, Variable) and piece is not _SEPARATOR for piece in pieces)
        argument.template = Template(pieces, constant, has_literal)
    return argument.template


def _literal(argument: Argument, start: int, end: int) -> list[Value | Variable]:
    if start == end:
        return []
    text = paths.decode(argument.command.text[start:end])
    if "\\" in text and argument.quoting != "bracket":
        text = _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text)
    return [values.single(Word(text, (Literal(text, argument, start, end),)))]


def _parse(argument: Argument) -> list[Value | Variable]:
    done, end = argument.inner
    text = argument.command.text
    pieces: list[Value | Variable] = []
    outer: list[tuple[list[Value | Variable], re.Match[bytes]]] = []
    for found in _SPECIAL.finditer(text, done, end):
        mark = found[0]
        opens, closes = mark.endswith(b"{") and mark[0] != 92, mark == b"}" and bool(outer)
        continues = mark[0] == 92 and mark.endswith(b"\n")
        is_syntax = (opens and len(outer) < _DEEPEST_NAME) or closes or continues
        if mark != b";" and (argument.quoting == "bracket" or not is_syntax):
            continue
        pieces += _literal(argument, done, found.start())
        done = found.end()
        if opens:
            outer.append((pieces, found))
            pieces = []
        elif closes:
            name, (pieces, opener) = pieces, outer.pop()
            plain = paths.decode(text[opener.end() : found.start()])
            pieces.append(
                Variable(name if "$" in plain else plain, opener.start(), done, b"ENV" in opener[0])
            )
        elif not continues:
            pieces.append(_SEPARATOR)
    return [values.UNKNOWN_VALUE] if outer else pieces + _literal(argument, done, end)


def expand(argument: Argument, lookup: Lookup, directory: Directory) -> Value:
    parsed = template(argument)
    if parsed.constant is not None:
        return parsed.constant
    return _expand_pieces(parsed.pieces, argument, lookup, directory)


def _expand_pieces(
    pieces: list[Value | Variable], argument: Argument, lookup: Lookup, place: Directory
) -> Value:
    result: Value = ()
    for piece in pieces:
        if isinstance(piece, Variable):
            value = _read(piece, argument, lookup, place)
            if len(value) == 1 and (len(pieces) > 1 or value[0][0].text.startswith(ROOT)):
                value = (_referred(value[0], argument, piece.start, piece.end, place),)
        else:
            value = piece
        result = values.concat_values(result, value) if result else value
    return result


@lru_cache(maxsize=8192)
def _referred(slot: Slot, argument: Argument, start: int, end: int, place: Directory) -> Slot:
    """Cached so that the same inputs give the very same words, which later steps can then recognise."""
    return tuple([values.refer(word, argument, start, end, place) for word in slot])


def _read(variable: Variable, argument: Argument, lookup: Lookup, place: Directory) -> Value:
    if variable.from_environment:
        return values.single(values.unknown("ENV"))
    if isinstance(variable.name, str):
        value = lookup(variable.name)
        return values.single(values.unknown(variable.name)) if value is None else value
    names = values.words(_expand_pieces(variable.name, argument, lookup, place))
    found = [value for name in names if UNKNOWN not in name.text and (value := lookup(name.text)) is not None]
    if not found:
        return values.UNKNOWN_VALUE
    merged = found[0]
    for other in found[1:]:
        merged = values.merge(merged, other) or ((ABSENT,),)
    return merged
