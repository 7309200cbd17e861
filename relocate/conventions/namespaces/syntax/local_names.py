"""Finds the parameters, variables and members that a statement declares inside itself, and their scopes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from relocate.conventions.namespaces.syntax.declarations import (
    Declaration,
    declared,
    defines_type,
    enumerators,
    parameter_name,
    significant,
)
from relocate.conventions.namespaces.syntax.token_run import (
    BUILT_IN_TYPES,
    SPECIFIERS,
    TYPE_KEYWORDS,
    NameChain,
    TokenRun,
    starts_statement,
)

_LABELS = (b"public", b"protected", b"private", b"case", b"default", b"signals", b"Q_SIGNALS")
_CONTROLS = (b"for", b"if", b"while", b"switch", b"constexpr")
_IN_A_TYPE = BUILT_IN_TYPES | SPECIFIERS | TYPE_KEYWORDS | {b"::", b"*", b"&", b"using"}


class _LocalName(NamedTuple):
    """The range of tokens in which a local name is in scope."""

    start: int
    end: int
    is_type: bool


@dataclass
class ClassBody:
    name: bytes
    start: int
    end: int
    bases: list[NameChain]
    # Each member's name, with whether it is a type.
    members: dict[bytes, bool] = field(default_factory=dict)


class LocalNames:
    def __init__(self, code: TokenRun, is_macro: bool = False) -> None:
        self._code = code
        self._bindings: dict[bytes, list[_LocalName]] = {}
        # The indexes of the names that are being declared, and so are no uses.
        self.declarators: set[int] = set()
        self.classes: list[ClassBody] = []
        self.friends: list[Declaration] = []
        # A queue rather than recursion, since generated code nests deeply.
        self._waiting: list[Callable[[], None]] = []
        if is_macro:
            self._block(0, len(code.words))
        else:
            self._declaration(0, len(code.words))
        while self._waiting:
            self._waiting.pop()()

    def hides(self, name: bytes, at: int, types_only: bool) -> bool:
        bindings = self._bindings.get(name, ())
        return any(start <= at < end and (is_type or not types_only) for start, end, is_type in bindings)

    def _bind(self, at: int, start: int, end: int, is_type: bool = False) -> None:
        self.declarators.add(at)
        self._bindings.setdefault(self._code.words[at], []).append(_LocalName(start, end, is_type))

    def _statements(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        code = self._code
        for at in code.outer(start, end):
            word, after = code.words[at], code.after(at)
            ends_body = word == b"{" and after < end and starts_statement(code.tokens[after])
            is_label = word == b":" and (code.words[start] in _LABELS or code.word(at - 1) in _LABELS)
            if word == b";" or is_label or (ends_body and not defines_type(code, start, after)):
                yield start, after
                start = after
        if start < end:
            yield start, end

    def _declaration(self, start: int, end: int) -> None:
        """Reads the inside of a statement of a namespace or a class."""
        code = self._code
        flat = significant(code, start, end)
        first = next((at for at in flat if code.words[at] in (b"(", b"=", b"{", b"operator")), None)
        if first is not None and code.words[first] == b"operator":
            first = next((at for at in flat if at > first + 1 and code.words[at] == b"("), None)
        if first is not None and code.words[first] == b"(":
            self._parameters(first, end)
            if code.word(code.after(first)) == b"(":
                self._parameters(code.after(first), end)
        self._groups(start, end)

    def _groups(self, start: int, end: int) -> None:
        code = self._code
        type_body = defines_type(code, start, end)
        for at in code.outer(start, end):
            if at not in code.closer:
                continue
            word, inside = code.words[at], (at + 1, code.closer[at])
            if at == type_body:
                self._waiting.append(partial(self._type, start, at))
                continue
            if word == b"<" and code.word(at - 1) == b"template":
                self._template_parameters(at, end)
            elif word == b"(" and code.word(at - 1) == b"catch":
                self._parameters(at, end)
            elif word == b"(" and code.word(at - 1) in _CONTROLS:
                self._condition(at, end)
            elif word == b"[" and not code.is_name(at - 1) and code.word(at - 1) not in (b"]", b")"):
                self._lambda(at, end)
            self._waiting.append(partial(self._block if word == b"{" else self._groups, *inside))

    def _parameters(self, opener: int, end: int) -> None:
        for item in self._code.items(opener):
            if name := parameter_name(self._code, *item):
                self._bind(name, name, end)

    def _template_parameters(self, opener: int, end: int) -> None:
        code = self._code
        for item in code.items(opener):
            flat = code.outer(*item)
            last = next((at - 1 for at in flat if code.words[at] == b"="), flat[-1])
            if last > item[0] and code.is_name(last) and code.word(last - 1) != b"::":
                self._bind(last, last, end, is_type=True)

    def _lambda(self, captures: int, end: int) -> None:
        code = self._code
        body = next((at for at in code.outer(captures, end) if code.words[at] in (b"{", b",", b";")), None)
        if body is None or code.words[body] != b"{":
            return
        for start, stop in code.items(captures):
            name = start + 1 if code.words[start] == b"&" else start
            if code.is_name(name) and code.word(name + 1) == b"=":
                self._bind(name, stop, code.after(body))
        if code.word(code.after(captures)) == b"(":
            self._parameters(code.after(captures), code.after(body))

    def _condition(self, opener: int, end: int) -> None:
        code = self._code
        for start, stop in self._statements(opener + 1, code.after(opener) - 1):
            # Without an initialiser, `a & b` is an expression.
            self._locals(start, stop, end, (b"=", b":", b"{"))

    def _block(self, start: int, end: int) -> None:
        for first, stop in self._statements(start, end):
            if self._code.word(stop - 1) == b";":
                self._locals(first, stop, end, (b"=", b"{", b"(", b"[", b",", b";", b":"))
            self._groups(first, stop)

    def _locals(self, start: int, stop: int, end: int, followers: tuple[bytes, ...]) -> None:
        """Reads a statement in a function, which declares something only if it starts with a type."""
        code = self._code
        flat = significant(code, start, stop)
        lead = next((at for at in flat if not self._may_be_in_type(at)), None)
        if lead is None or lead == flat[0]:
            return
        if code.words[lead] == b"[" and b"auto" in code.words[start:lead] and not code.is_name(lead - 1):
            for name, _ in code.items(lead):  # `auto [key, value]`
                self._bind(name, name, end)
        elif code.words[lead] in followers and not self._is_comparison(lead):
            for found in declared(code, start, stop):
                if found.kind != "member":
                    self._bind(found.at, found.at, end, found.kind in ("type", "alias"))

    def _may_be_in_type(self, at: int) -> bool:
        code = self._code
        opens_arguments = code.words[at] == b"<" and at in code.closer
        return code.is_name(at) or code.words[at] in _IN_A_TYPE or opens_arguments

    def _is_comparison(self, at: int) -> bool:
        return self._code.words[at : at + 2] == [b"=", b"="]

    def _type(self, start: int, brace: int) -> None:
        code, end = self._code, self._code.after(brace) - 1
        head = significant(code, start, brace)
        if any(code.words[at] == b"enum" for at in head):
            for found in enumerators(code, brace):
                self._bind(found.at, found.at, end)
            return
        colon = next((at for at in head if code.words[at] == b":"), brace)
        name = next((code.words[at] for at in reversed(head) if at < colon and code.is_name(at)), b"")
        bases = [chain for chain in code.chains(colon, brace) if chain.at in head]
        self.classes.append(ClassBody(name, brace, end, bases))
        for first, stop in self._statements(brace + 1, end):
            self._members(self.classes[-1], first, stop)
            self._declaration(first, stop)

    def _members(self, owner: ClassBody, start: int, end: int) -> None:
        code = self._code
        is_friend = any(code.words[at] == b"friend" for at in code.outer(start, end))
        for found in declared(code, start, end):
            if is_friend:
                self.friends += [found] if found.kind == "function" else []
            elif found.kind != "member" and found.name != owner.name:
                is_type = found.kind in ("type", "alias")
                owner.members[found.name] = is_type
                # Member functions see every member, but a type counts only from where it is declared.
                self._bind(found.at, end if found.kind == "alias" else owner.start, owner.end, is_type)
