"""The names that namespaces declare, and C++ lookup among them, before and after the change."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from relocate.core import filetypes
from relocate.cpp.namespaces.declarations import Chain, Declaration, chains, declared
from relocate.cpp.namespaces.outline import Block, Scope, Statement, outline

_PROTO_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_PROTO_NAME = re.compile(rb"^(?:message|enum|service)\s+(\w+)", re.MULTILINE)


class Shortcut(NamedTuple):
    """`using namespace target;`, or with a name, `namespace name = target;`."""

    name: bytes | None
    target: Chain
    statement: Statement
    file: "File"


class File:
    def __init__(self, path: str, text: bytes) -> None:
        self.path, self.text = path, text
        self.is_header = not filetypes.is_compiled(path)
        self.outline = outline(text)
        self.declarations = {
            statement: list(declared(statement.tokens)) for statement in self.outline.statements
        }
        # The new scope of each block that changes namespace, and of each declaration that is taken out of its block.
        self.new_scopes: dict[Block | Statement, Scope] = {}

    def scope_after(self, place: Statement | Block | None) -> Scope:
        if place is None:
            return ()
        if place in self.new_scopes:
            return self.new_scopes[place]
        if isinstance(place, Statement):
            return self.scope_after(place.block)
        return self.scope_after(place.parent) + tuple(name.text for name in place.names)

    @cached_property
    def shortcuts(self) -> list[Shortcut]:
        found = []
        for statement in self.outline.statements:
            words = [token.text for token in statement.tokens]
            if b"namespace" not in words:
                continue
            for chain in chains(statement.tokens):
                before = words[max(chain.index - 3, 0) : chain.index]
                if before[-2:] == [b"using", b"namespace"]:
                    found.append(Shortcut(None, chain, statement, self))
                elif before[:1] == [b"namespace"] and before[2:] == [b"="]:
                    found.append(Shortcut(before[1], chain, statement, self))
        return found


@dataclass(eq=False)
class Symbol:
    before: Scope  # with its own name last
    after: Scope
    declaration: Declaration | None = None
    statement: Statement | None = None
    file: File | None = None

    @property
    def is_private(self) -> bool:
        return self.file is not None and not self.file.is_header


@dataclass
class Table:
    """One side of the change."""

    is_after: bool
    namespaces: set[Scope] = field(default_factory=set)
    symbols: dict[Scope, list[Symbol]] = field(default_factory=dict)

    def add_namespace(self, scope: Scope) -> None:
        self.namespaces.update(scope[:length] for length in range(len(scope) + 1))

    def add(self, symbol: Symbol) -> None:
        self.symbols.setdefault(symbol.after if self.is_after else symbol.before, []).append(symbol)

    def visible(self, name: Scope, file: File) -> list[Symbol]:
        """What a source declares, only that source sees."""
        return [
            symbol for symbol in self.symbols.get(name, []) if not symbol.is_private or symbol.file is file
        ]


class Meaning(NamedTuple):
    """The first `length` names of a chain lead to `path`: a symbol, or else a namespace."""

    path: Scope
    length: int
    symbols: list[Symbol]
    anchor: Scope
    through: Shortcut | None = None


class Lookup:
    """Lookup from one file."""

    def __init__(self, table: Table, file: File, shortcuts: list[Shortcut]) -> None:
        self._table, self._file = table, file
        self.targets: dict[int, list[Scope]] = {}
        self._shortcuts = shortcuts
        self._owners: dict[Statement, Scope | None] = {}

    def set_owner(self, statement: Statement, scope: Scope) -> None:
        self._owners[statement] = scope

    def scope(self, statement: Statement, file: File | None = None) -> Scope:
        return (file or self._file).scope_after(statement) if self._table.is_after else statement.scope

    def _in_force(self, statement: Statement) -> list[tuple[Scope, Shortcut]]:
        found = []
        for shortcut in self._shortcuts:
            is_local = shortcut.target.index > 3
            home = self.scope(shortcut.statement, shortcut.file)
            if shortcut.statement is statement or not is_local:
                found.append((home, shortcut))
        return found

    def _owner_scope(self, statement: Statement, start: int) -> Scope | None:
        """After the name in `int a::f(T t) {...}`, lookup starts in `a`."""
        owner = next(
            (found.token for found in self._file.declarations.get(statement, []) if found.kind == "member"),
            None,
        )
        if owner is None or start <= owner.start:
            return None
        if statement not in self._owners:
            chain = next((chain for chain in chains(statement.tokens) if chain.names[0] == owner), None)
            meaning = chain and self.resolve(
                [name.text for name in chain.names], chain.is_global, statement, 0
            )
            self._owners[statement] = (
                (meaning.path[:-1] if meaning.symbols else meaning.path) if meaning else None
            )
        return self._owners[statement]

    def resolve(
        self, names: list[bytes], is_global: bool, statement: Statement, start: int = 0
    ) -> Meaning | None:
        """The innermost scope in which the chain leads to a symbol wins, since not every header is included."""
        scope = () if is_global else self._owner_scope(statement, start) or self.scope(statement)
        shortcuts = self._in_force(statement) if self._shortcuts else []
        partial: Meaning | None = None
        for depth in range(len(scope), -1, -1):
            here = scope[:depth]
            starts: list[tuple[Scope, int, Shortcut | None]] = [(here, 0, None)]
            for home, shortcut in shortcuts:
                if home == here and shortcut.name in (None, names[0]):
                    starts += [
                        (target, int(shortcut.name is not None), shortcut)
                        for target in self.targets.get(id(shortcut), [])
                    ]
            for anchor, used, through in starts:
                meaning = self._descend(anchor, names, used, through)
                if meaning and (meaning.symbols or meaning.length == len(names)):
                    return meaning
                partial = partial or meaning
        return partial

    def _descend(
        self, start: Scope, names: list[bytes], used: int, through: Shortcut | None
    ) -> Meaning | None:
        path = start
        for length in range(used + 1, len(names) + 1):
            step = (*path, names[length - 1])
            if step not in self._table.namespaces:
                if symbols := self._table.visible(step, self._file):
                    return Meaning(step, length, symbols, start, through)
                return Meaning(path, length - 1, [], start, through) if length > 1 else None
            path = step
        return Meaning(path, len(names), [], start, through)

    def by_suffix(self, names: list[bytes]) -> list[Meaning]:
        """For a macro or a comment, which may be read in any scope."""
        starts = (scope[:-1] for scope in sorted(self._table.namespaces) if scope and scope[-1] == names[0])
        return [meaning for start in starts if (meaning := self._descend(start, names, 0, None))]


def protobuf_symbols(text: bytes) -> list[Scope]:
    """Generated code takes its namespace from the package, which a move leaves alone."""
    package = _PROTO_PACKAGE.search(text)
    return [(*package[1].split(b"."), name) for name in _PROTO_NAME.findall(text)] if package else []
