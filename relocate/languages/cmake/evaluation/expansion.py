"""From a command's text to the arguments that it receives."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from relocate.core import paths
from relocate.languages.cmake.model import Directory
from relocate.traced import values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import ABSENT, EMPTY, ROOT, UNKNOWN, Literal, Slot, Value, Word

Lookup = Callable[[str], Value | None]

_SPECIAL = re.compile(rb"\\\r?\n|\\.|\$(?:ENV|CACHE)?\{|[};]", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_DEEPEST_NAME = 16
# These commands do not look into a list, so a long one need not be taken apart for them.
_PASS_LISTS_ON = frozenset({"set", "foreach"})
_LONG_LIST = 16
_SEPARATOR: Value = ((EMPTY,), (EMPTY,))


class Variable(NamedTuple):
    name: "str | list[Value | Variable]"
    start: int
    end: int
    from_environment: bool
    # False in computed code, where the offsets are those of no file.
    is_written: bool = True


@dataclass(eq=False, slots=True)
class Arg:
    """One argument as a command receives it. `text` is its first word, for matching keywords."""

    value: Value
    node: Argument
    text: str

    @property
    def words(self) -> list[Word]:
        return values.words(self.value)


def flatten(args: list[Arg]) -> Value:
    if len(args) == 1:
        return args[0].value
    slots: list[Slot] = []
    for arg in args:
        slots += arg.value
    return tuple(slots)


class Template:
    """An argument's text, parsed."""

    __slots__ = ("args", "has_literal", "is_constant", "pieces", "takes_whole_list", "value", "variable")

    def __init__(self, argument: Argument, pieces: list[Value | Variable]) -> None:
        self.pieces = pieces
        self.is_constant, self.has_literal = True, False
        # The name, if the argument is one `${name}` and no more.
        self.variable = ""
        for piece in pieces:
            if not isinstance(piece, Variable):
                self.has_literal |= piece is not _SEPARATOR
                continue
            self.is_constant = False
            if len(pieces) == 1 and not piece.from_environment and isinstance(piece.name, str):
                self.variable = piece.name
        command = argument.command
        self.takes_whole_list = command.name in _PASS_LISTS_ON and argument is not command.arguments[0]
        # What it last came to. A wrapper gets the same long list again and again.
        self.value: Value | None = None
        self.args: list[Arg] = []


def _literal(argument: Argument, start: int, end: int) -> list[Value | Variable]:
    if start == end:
        return []
    text = paths.decode(argument.command.text[start:end])
    if "\\" in text and argument.quoting != "bracket":
        text = _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text)
    return [values.single(Word(text, (Literal(text, argument, start, end),)))]


def parse_pieces(argument: Argument) -> list[Value | Variable]:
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


def expand(command: Command, lookup: Lookup, directory: Directory) -> list[Arg]:
    args: list[Arg] = []
    for node in command.arguments:
        parsed: Template = node.template
        if parsed is None:
            parsed = node.template = Template(node, parse_pieces(node))
        if not parsed.is_constant or parsed.value is None:
            value = lookup(parsed.variable) if parsed.variable else None
            if value is None or (len(value) == 1 and value[0][0].text.startswith(ROOT)):
                value = _expand_pieces(parsed.pieces, node, lookup, directory)
            if value is not parsed.value and value != parsed.value:
                parsed.value, parsed.args = value, _as_args(value, node, parsed)
        args += parsed.args
    return args


def _as_args(value: Value, node: Argument, earlier: Template) -> list[Arg]:
    if node.quoting != "unquoted":
        return [Arg(value, node, value[0][0].text if value else "")]
    if len(value) == 1 and value[0][0].text:
        return [Arg(value, node, value[0][0].text)]
    kept: list[Arg] = []
    if len(value) > _LONG_LIST:
        if earlier.takes_whole_list:
            return [Arg(value, node, "")]
        if earlier.value and value[: len(earlier.value)] == earlier.value:  # the list has only grown
            kept, value = earlier.args, value[len(earlier.value) :]
    return kept + [Arg((slot,), node, text) for slot in value if (text := slot[0].text or _first_text(slot))]


def _first_text(slot: Slot) -> str:
    return next((word.text for word in slot if word.text), "")


def _expand_pieces(
    pieces: list[Value | Variable], argument: Argument, lookup: Lookup, place: Directory
) -> Value:
    result: Value = ()
    for piece in pieces:
        if isinstance(piece, Variable):
            value = _read(piece, argument, lookup, place)
            if (
                len(value) == 1
                and piece.is_written
                and (len(pieces) > 1 or value[0][0].text.startswith(ROOT))
            ):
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
