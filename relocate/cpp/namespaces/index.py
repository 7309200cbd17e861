"""Decides which blocks and declarations change namespace, and indexes the names on both sides."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.patterns import any_of
from relocate.cpp.directives import Sources
from relocate.cpp.namespaces.choosing import spelled
from relocate.cpp.namespaces.declarations import Declaration, local_names
from relocate.cpp.namespaces.outline import Block, Scope, Statement
from relocate.cpp.namespaces.symbols import File, Shortcut, Symbol, Table, protobuf_symbols

_FUNCTIONS = ("function", "prototype")


class Index:
    def __init__(self, draft: Draft, sources: Sources, changes: dict[Scope, Scope]) -> None:
        self._draft, self._move, self._sources, self.changes = draft, draft.move, sources, changes
        self.files: dict[str, File] = {}
        self.before, self.after = Table(is_after=False), Table(is_after=True)
        self._generated: list[Scope] = []
        self._included = cache(self._included_names)
        # The names of the namespaces that moved code leaves or enters.
        words = {name for old, new in changes.items() for name in {*old, *new} - ({*old[:-1]} & {*new[:-1]})}
        self._load(self._move.files)
        self._load_matching(words)
        self._place_blocks()
        self.changing_names = words | {name[-1] for name in self._declared_in_headers(moved=True)}
        self._staying = self._find_staying()
        if not self._staying.isdisjoint(changes):
            self._load_matching(self.changing_names - words)
        self._fill_tables()

    def _load(self, candidates: Iterable[str]) -> None:
        for path in sorted(candidates):
            if path.endswith(".proto"):
                self._generated += protobuf_symbols(self._move.old.text(path))
            elif path not in self.files and self._sources.is_source(path):
                self.files[path] = File(path, self._move.old.text(path))

    def _load_matching(self, words: set[bytes]) -> None:
        pattern = rb"\b" + any_of(map(paths.decode, words)) + rb"\b"
        finder = re.compile(pattern)
        self._load(
            path for path in self._move.old.search(pattern) if finder.search(self._move.old.text(path))
        )

    def change_at(self, block: Block) -> tuple[Scope, Scope] | None:
        """The change whose old namespace this block is the one to complete."""
        outer = len(block.scope) - len(block.names)
        fitting = [old for old in self.changes if outer < len(old) and block.scope[: len(old)] == old]
        return (max(fitting, key=len), self.changes[max(fitting, key=len)]) if fitting else None

    def heir(self, scope: Scope) -> Scope | None:
        """Where the moved part of a namespace goes."""
        old = max((old for old in self.changes if scope[: len(old)] == old), key=len, default=None)
        return None if old is None else self.changes[old] + scope[len(old) :]

    def _contents(self, file: File, block: Block) -> Iterator[tuple[Statement, Declaration, Scope]]:
        for statement, declarations in file.declarations.items():
            if block.brace.start < statement.tokens[0].start and (
                not block.closer or statement.tokens[0].start < block.closer.start
            ):
                yield from (
                    (statement, found, (*statement.scope, found.token.text)) for found in declarations
                )

    def _changing_blocks(self, moved: bool) -> Iterator[tuple[File, Block]]:
        for path, file in self.files.items():
            if (path in self._move.files) == moved:
                yield from ((file, block) for block in file.outline.blocks if self.change_at(block))

    def _declared_in_headers(self, moved: bool) -> dict[Scope, str]:
        return {
            name: found.kind
            for file, block in self._changing_blocks(moved)
            if file.is_header
            for _, found, name in self._contents(file, block)
            if found.kind not in ("forward", "member")
        }

    def _place_blocks(self) -> None:
        moved, stayed = self._declared_in_headers(moved=True), self._declared_in_headers(moved=False)
        for file, block in self._changing_blocks(moved=True):
            file.new_scopes[block] = self.heir(block.scope) or ()
            self._settle(file, block, stayed, moved, goes=True)
        for file, block in self._changing_blocks(moved=False):
            contents = list(self._contents(file, block))
            theirs = [name in moved and name not in stayed for _, _, name in contents]
            own = [
                not is_theirs and (file.is_header or name in stayed)
                for (_, _, name), is_theirs in zip(contents, theirs, strict=True)
            ]
            only_forward = all(
                found.kind == "forward"
                for (_, found, _), is_theirs in zip(contents, theirs, strict=True)
                if is_theirs
            )
            if any(theirs) and not any(own) and (all(theirs) or not only_forward):
                file.new_scopes[block] = self.heir(block.scope) or ()
            else:
                self._settle(file, block, moved, stayed, goes=False)

    def _settle(
        self, file: File, block: Block, others: dict[Scope, str], own: dict[Scope, str], goes: bool
    ) -> None:
        """Deal with what a block says about names that end up on the other side."""
        for statement, found, name in self._contents(file, block):
            if name not in others:
                continue
            is_local = not file.is_header and (
                statement.tokens[0].text == b"static"
                or bool(statement.block and statement.block.is_anonymous)
            )
            problem = None
            if found.kind == "forward" and name not in own:
                file.new_scopes[statement] = statement.scope if goes else self.heir(statement.scope) or ()
            elif found.kind in _FUNCTIONS and others[name] in _FUNCTIONS and name in own and file.is_header:
                problem = f"the overloads of {spelled(name)} would be split between two namespaces; move them together"
            elif found.kind not in ("alias", "forward") and name not in own and not is_local:
                problem = f"this defines part of {spelled(name)}, which {'stays' if goes else 'moves'}; put it with its declaration"
            if problem:
                self._draft.report(file.path, found.token.start, "error", "namespace", problem)

    def _find_staying(self) -> set[Scope]:
        """The namespaces in which something is left."""
        scopes = {name[:-1] for name in self._generated}
        for file in self.files.values():
            scopes |= {s.scope for s in file.outline.statements if file.scope_after(s) == s.scope}
        return {scope[:length] for scope in scopes for length in range(len(scope) + 1)}

    def _fill_tables(self) -> None:
        symbols = [Symbol(name, name) for name in self._generated]
        for file in self.files.values():
            for block in file.outline.blocks:
                self.before.add_namespace(block.scope)
                if block.children != 1 or not any(inner.parent is block for inner in file.outline.blocks):
                    self.after.add_namespace(file.scope_after(block))
            for statement, declarations in file.declarations.items():
                symbols += [
                    Symbol(
                        (*statement.scope, found.token.text),
                        (*file.scope_after(statement), found.token.text),
                        found,
                        statement,
                        file,
                    )
                    for found in declarations
                    if found.kind != "member"
                ]
        for symbol in symbols:
            for table, name in ((self.before, symbol.before), (self.after, symbol.after)):
                table.add(symbol)
                table.add_namespace(name[:-1])

    def is_unchanged(self, path: Scope) -> bool:
        return path in self.before.namespaces or path in self.before.symbols

    def namespace_after(self, scope: Scope) -> Scope:
        """A namespace that nothing is left in has gone to its heir."""
        heir = self.heir(scope)
        return heir if heir is not None and scope not in self._staying else scope

    def namespace_of_undeclared(self, scope: Scope, name: bytes | None) -> Scope | None:
        """For a name that a macro declares, go by which side's headers mention it. None if both do."""
        heir = self.heir(scope)
        if heir is None or name is None or self.namespace_after(scope) == heir:
            return self.namespace_after(scope)
        sides = {
            file.scope_after(statement)
            for file in self.files.values()
            if file.is_header and name in file.text
            for statement in file.outline.statements
            if statement.scope == scope and any(token.text == name for token in statement.tokens)
        }
        return None if len(sides) > 1 else next(iter(sides), scope)

    def _included_names(self, path: str) -> frozenset[str]:
        """The files that this one may include at any depth, going by names alone."""
        reached, waiting = {path}, [path]
        while waiting:
            for include in self._sources.includes(waiting.pop()):
                tail = "/" + include.spelling.lstrip("./")
                for other in self._move.old.named(paths.name(tail)):
                    if other not in reached and f"/{other}".endswith(tail):
                        reached.add(other)
                        waiting.append(other)
        return frozenset(reached)

    def includes_any(self, file: File, symbols: list[Symbol]) -> bool:
        return any(symbol.file and symbol.file.path in self._included(file.path) for symbol in symbols)

    def shortcuts_seen_by(self, file: File) -> list[Shortcut]:
        leaking = [
            other
            for other in self.files.values()
            if other.is_header and other is not file and other.shortcuts
        ]
        return [
            shortcut
            for other in leaking
            if other.path in self._included(file.path)
            for shortcut in other.shortcuts
        ] + file.shortcuts

    def members_seen_by(self, statement: Statement, file: File) -> set[bytes]:
        """The members of the class that a statement defines or belongs to, and of its bases."""
        found: set[bytes] = set()
        waiting = [
            declared.token.text
            for declared in file.declarations.get(statement, [])
            if declared.kind in ("member", "type")
        ]
        for name in waiting:
            for depth in range(len(statement.scope) + 1):
                for symbol in self.before.visible((*statement.scope[:depth], name), file):
                    if symbol.statement and symbol.declaration and symbol.declaration.kind == "type":
                        tokens = symbol.statement.tokens
                        found |= local_names(tokens, only_members=True) - {name}
                        head = tokens[
                            : next((at for at, token in enumerate(tokens) if token.text == b"{"), 0)
                        ]
                        waiting += [
                            token.text for token in head if token.kind == "word" and token.text not in waiting
                        ]
        return found
