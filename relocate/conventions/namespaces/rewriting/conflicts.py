"""Reports what a change of namespace breaks, or leaves, that no requalifying can mend."""

import re
from collections.abc import Iterator
from functools import cache

from relocate.conventions.namespaces.scopes import NamePath, is_inside, spelled
from relocate.conventions.namespaces.semantics.codebase import PROTO_PACKAGE, ParsedFile
from relocate.conventions.namespaces.semantics.index import NameIndex
from relocate.conventions.namespaces.semantics.lookup import UseSite, Using
from relocate.conventions.namespaces.semantics.symbols import Symbol
from relocate.conventions.namespaces.syntax.outline import CppStatement
from relocate.core.codes import Code
from relocate.core.draft import Draft


def _use_of(sign: bytes) -> re.Pattern[bytes]:
    """Finds a use of an operator, given what follows the word `operator` in its name."""
    if sign.startswith(b'""'):  # the suffix of a literal
        return re.compile(rb"""(?:["'] ?|\b\d[\w.']*)""" + re.escape(sign[2:]) + rb"\b")
    # `|` is not `||`, nor `|=`.
    return re.compile(rb"(?<![-+<>=!&|])" + re.escape(sign) + rb"(?![<>=|])(?!(?<=&)&|(?<=\+)\+|(?<=-)-)")


def _text(statement: CppStatement) -> bytes:
    """Without comments, and with a space only where tokens were apart."""
    code = statement.code
    return b"".join(word if code.touches_next(at) else word + b" " for at, word in enumerate(code.words))


class ConflictReporter:
    def __init__(self, draft: Draft, index: NameIndex) -> None:
        self._draft, self._index = draft, index
        self._crossed = index.changes.crossed()
        self._parted = cache(self._parted_from)

    def report(self, foreign_usings: list[Using]) -> None:
        self._taken_names()
        self._taken_namespaces()
        self._lost_operators()
        self._lost_directives(foreign_usings)
        self._proto_packages()

    def _error(self, file: ParsedFile, offset: int, message: str) -> None:
        self._draft.report(file.path, offset, "error", Code.NAMESPACE, message)

    def _taken_names(self) -> None:
        table = self._index.after
        for symbol in self._index.moved:
            rival = next((other for other in table.symbols[symbol.after] if self._clash(symbol, other)), None)
            if rival or symbol.after in table.namespaces:
                holder = f"in {self._draft.move.file(rival.file.path)}" if rival else "as a namespace"
                message = f"{spelled(symbol.after)} is already declared {holder}; rename one of them"
                self._error(symbol.file, symbol.start, message)

    def _clash(self, symbol: Symbol, other: Symbol) -> bool:
        if other.before == symbol.before or symbol.signature != other.signature:
            return False
        if symbol.kind == other.kind == "alias":
            return False  # the same alias may be declared twice
        if any(one.is_private or (one.kind == "alias" and not one.file.is_header) for one in (symbol, other)):
            sees = self._index.codebase.sees
            return sees(symbol.file, other.file) or sees(other.file, symbol.file)
        return True

    def _taken_namespaces(self) -> None:
        table = self._index.after
        for scope in table.namespaces.keys() - self._index.before.namespaces.keys():
            for symbol in table.symbols.get(scope, []):
                if symbol.file.is_header or table.is_open_in(scope, symbol.file):
                    message = f"{spelled(scope)} would also be a namespace; rename this, or choose another"
                    self._error(symbol.file, symbol.start, message)

    def _parted_from(self, before: NamePath, after: NamePath) -> dict[ParsedFile, list[CppStatement]]:
        """The code that was inside one namespace, and is not inside the other."""
        parted: dict[ParsedFile, list[CppStatement]] = {}
        for file in self._index.codebase:
            for statement in file.outline.statements:
                if is_inside(statement.scope, before) and not is_inside(statement.scope_after, after):
                    parted.setdefault(file, []).append(statement)
        return parted

    def _code_losing_sight(
        self, file: ParsedFile, statement: CppStatement
    ) -> Iterator[tuple[ParsedFile, list[CppStatement]]]:
        """By file, the code that saw this statement from its own namespace and no longer does."""
        if statement.scope in self._crossed or statement.scope != statement.scope_after:
            for other, statements in self._parted(statement.scope, statement.scope_after).items():
                if self._index.codebase.sees(other, file):
                    later = [one for one in statements if other is not file or one.start > statement.start]
                    yield other, later

    def _lost_operators(self) -> None:
        """Reports code that loses an operator on outside types, which only its own namespace sees."""
        for operator in self._index.symbols:
            if operator.kind != "function" or not operator.is_operator:
                continue
            sign = _use_of(operator.declaration.name.removeprefix(b"operator"))
            if self._index.is_found_by_argument(operator):
                continue
            for file, statements in self._code_losing_sight(operator.file, operator.statement):
                if user := next((one for one in statements if sign.search(_text(one))), None):
                    name = spelled(operator.after)
                    message = f"this no longer sees {name}; if it uses that, add `using {name};`"
                    self._error(file, user.start, message)

    def _lost_directives(self, foreign: list[Using]) -> None:
        """Reports code that loses a `using namespace std;`, whose names are not indexed."""
        for directive in foreign:
            home, statement, _ = directive.site
            if directive.name or directive.until is not None:
                continue
            for file, statements in self._code_losing_sight(home, statement):
                if user := next((one for one in statements if self._lacks(file, one, directive)), None):
                    text = f"using namespace {spelled(directive.chain.names)};"
                    place = self._draft.move.file(home.path)
                    self._error(file, user.start, f"this no longer sees `{text}` in {place}; repeat it here")

    def _lacks(self, file: ParsedFile, statement: CppStatement, directive: Using) -> bool:
        if any(one.kind == "type" and not one.defines for one in statement.declarations):
            return False  # a forward declaration needs nothing
        in_force = self._index.after.usings_at(UseSite(file, statement, len(statement.tokens) - 1))
        return not any(
            one.target == directive.target and is_inside(statement.scope_after, one.home) for one in in_force
        )

    def _proto_packages(self) -> None:
        for path in self._draft.move.files:
            package = PROTO_PACKAGE.search(self._draft.source(path)) if path.endswith(".proto") else None
            if package and self._index.changes.successor(tuple(package[1].split(b"."))) is not None:
                message = "this package stays, since it is part of the wire format; so does its C++ namespace"
                self._draft.report(path, package.start(1), "note", Code.NAMESPACE, message)
