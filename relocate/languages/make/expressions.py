"""Parses the text of a makefile that make expands: words, variables and calls of functions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from relocate.core import limits, paths
from relocate.core.text import Span
from relocate.traced import values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Literal, Word

# The path of the text that stands for make's own rules and variables.
BUILT_IN = ""

# Punctuation is a literal of its own, so that each path of `a.c;b.c` can be edited apart.
_TOKEN = re.compile(
    rb"""(?P<space>\s+) | (?P<dollars>\$+) | (?P<configured>@\w+@|%(?:reldir|canon_reldir|D|C)%)
       | [^\s$%@"'`=,;:|&<>()]+ | .""",
    re.VERBOSE | re.DOTALL,
)
# Most words of most makefiles. They lead to no path, and are left out for speed.
_PLAIN_OPTION = re.compile(rb"-(?:[WDUfOgm]|std=)[\w=+-]+(?!\S)")
_FUNCTION = re.compile(rb"([a-z-]+)[ \t]+")
_SHELL_VARIABLE = re.compile(rb"\w+|\{\w+\}")
_MARK = re.compile(rb"\$[({]|[(){},:=;]")
_CLOSING = {b"(": b")", b"{": b"}"}


@dataclass(eq=False)
class Variable:
    name: "Template"
    argument: Argument
    span: Span
    # The two sides of `$(NAME:a=b)`.
    replacement: tuple["Template", "Template"] | None = None


@dataclass(eq=False)
class Call:
    function: str
    arguments: list["Template"]
    argument: Argument
    span: Span


Piece = Word | Variable | Call


class Template(NamedTuple):
    """Text to expand. The pieces of each of its `groups` touch, and white space lies between groups."""

    groups: tuple[tuple[Piece, ...], ...]
    argument: Argument


def marks(text: bytes, start: int, end: int) -> Iterator[tuple[bytes, int]]:
    """The commas, colons, semicolons and equal signs that are in no brackets."""
    depth = 0
    for found in _MARK.finditer(text, start, end):
        if found[0][-1:] in _CLOSING:
            depth += 1
        elif found[0] in b")}":
            depth = max(depth - 1, 0)
        elif not depth:
            yield found[0], found.start()


class ExpressionParser:
    def __init__(self, command: Command, text: bytes, is_evaluated: bool) -> None:
        """`text` has continuations and comments blanked. What `is_evaluated` has its dollars doubled."""
        self._command, self._text, self._is_evaluated = command, text, is_evaluated
        self._is_configured = paths.suffix(command.path) in (".in", ".am", ".inc", ".mk")

    def template(self, start: int, end: int, depth: int = 0) -> Template:
        groups: list[tuple[Piece, ...]] = []
        whole = Argument(self._command, "verbatim", start, end)
        while found := _TOKEN.match(self._text, start, end):
            if found["space"]:
                start = found.end()
                continue
            if option := _PLAIN_OPTION.match(self._text, start, end):
                start = option.end()
                continue
            argument = Argument(self._command, "unquoted" if depth else "verbatim", start, end)
            groups.append(tuple(self._group(argument, depth)))
            start = argument.end
        return Template(tuple(groups), whole)

    def _group(self, argument: Argument, depth: int) -> Iterator[Piece]:
        """Reads up to white space, and ends the argument there."""
        at = argument.start
        while (found := _TOKEN.match(self._text, at, argument.end)) and not found["space"]:
            if found["dollars"]:
                piece, at = self._after_dollars(argument, found.span(), depth)
                yield piece
                continue
            text, at = paths.decode(found[0]), found.end()
            if found["configured"] and self._is_configured:
                yield self._named(text, argument, found.span())
            elif self._command.path == BUILT_IN:
                yield values.fixed(text)
            else:
                yield Word(text, (Literal(text, argument, *found.span()),))
        argument.end = at

    def _named(self, name: str, argument: Argument, span: Span) -> Variable:
        return Variable(Template(((values.fixed(name),),), argument), argument, span)

    def _after_dollars(self, argument: Argument, dollars: Span, depth: int) -> tuple[Piece, int]:
        text, (start, at) = self._text, dollars
        if at - start > 1 + self._is_evaluated:
            found = _SHELL_VARIABLE.match(text, at, argument.end)
            if found is None:
                return values.unknown(), at
            name = "$" + paths.decode(found[0]).strip("{}")
            return self._named(name, argument, (start, found.end())), found.end()
        opening = text[at : min(at + 1, argument.end)]
        if opening not in _CLOSING:
            end = at + len(opening.strip())
            return self._named(paths.decode(text[at:end]), argument, (start, end)), end
        closing = self._closing(opening, at + 1, argument.end)
        if closing is None or depth > limits.BUILD_NESTING:
            return values.unknown(), argument.end if closing is None else closing + 1
        return self._reference(argument, (start, closing + 1), at + 1, depth + 1), closing + 1

    def _closing(self, opening: bytes, start: int, end: int) -> int | None:
        depth = 1
        for found in re.compile(rb"[()]" if opening == b"(" else rb"[{}]").finditer(self._text, start, end):
            depth += 1 if found[0] == opening else -1
            if not depth:
                return found.start()
        return None

    def _reference(self, argument: Argument, span: Span, start: int, depth: int) -> Piece:
        end = span[1] - 1
        found = list(marks(self._text, start, end))
        if function := _FUNCTION.match(self._text, start, end):
            commas = [at for mark, at in found if mark == b","]
            bounds = zip([function.end(), *(at + 1 for at in commas)], [*commas, end], strict=True)
            return Call(
                paths.decode(function[1]), [self.template(*each, depth) for each in bounds], argument, span
            )
        colon = next((at for mark, at in found if mark == b":"), end)
        equals = next((at for mark, at in found if mark == b"=" and at > colon), None)
        if equals is None:
            return Variable(self.template(start, end, depth), argument, span)
        sides = self.template(colon + 1, equals, depth), self.template(equals + 1, end, depth)
        return Variable(self.template(start, colon, depth), argument, span, sides)
