"""Indexes the declared names, as they are before a change of namespace and after it."""

from collections.abc import Collection
from functools import cache

from relocate.conventions.namespaces.scopes import NamePath, ScopeChanges, common, is_inside, shared_length
from relocate.conventions.namespaces.semantics.codebase import Codebase
from relocate.conventions.namespaces.semantics.lookup import SymbolTable, UseSite
from relocate.conventions.namespaces.semantics.placement import Placement
from relocate.conventions.namespaces.semantics.symbols import Symbol, symbols_of
from relocate.conventions.namespaces.syntax.outline import CppStatement, ScopeBlock
from relocate.core.draft import Draft


class NameIndex:
    def __init__(
        self, draft: Draft, codebase: Codebase, changes: ScopeChanges, moved: Collection[str]
    ) -> None:
        """The code of the `moved` files changes namespace."""
        self.codebase, self.changes = codebase, changes
        self._crossed = changes.crossed()
        self.namespace_words = {scope[-1] for scope in self._crossed}
        self._load(moved)
        self.symbols = symbols_of(codebase, changes)
        Placement(draft, codebase, changes, self.symbols, moved).place()
        self.before = SymbolTable(codebase, self.symbols, is_after=False)
        self.after = SymbolTable(codebase, self.symbols, is_after=True)
        self.moved = [one for one in self.symbols if one.before != one.after and one.kind != "member"]
        # Functions that were found through their arguments' namespace, and are now parted from it.
        self.parted_functions = {
            one.declaration.name: one
            for one in self.symbols
            if one.kind == "function"
            and changes.successor(one.statement.scope) is not None
            and self.parameter_types(one)
            and not self._is_beside_parameter(one)
        }
        self._stays = cache(self._has_something_left)
        self.namespace_of_undeclared = cache(self._namespace_of_undeclared)

    def changing_names(self) -> set[bytes]:
        """The names that moved, and those of the namespaces that were entered or emptied."""
        entered = {name for old, new in self.changes.items() for name in new[shared_length(old, new) :]}
        emptied = {scope[-1] for scope in self._crossed if scope not in self.after.namespaces}
        return self._names_below(self.moved) | entered | emptied

    def _names_below(self, symbols: list[Symbol]) -> set[bytes]:
        """The symbols' names, and those of the namespaces between them and the one that changes."""
        inside = ((one.before, old) for one in symbols for old in self.changes if is_inside(one.before, old))
        return {name for path, old in inside for name in path[len(old) :]}

    def _load(self, files: Collection[str]) -> None:
        """Loads what the moved files include, and then the files that can reach a name which moves."""
        codebase = self.codebase
        moved = codebase.files.keys() & files
        codebase.load({other for path in moved for other in codebase.included(path)})
        codebase.load_fragments()
        public = (symbol for symbol in symbols_of(codebase, self.changes) if not symbol.is_private)
        names = self._names_below([one for one in public if one.file.path in moved or one.file.around])
        words = self.namespace_words
        openers = {name for name, body in codebase.brace_macros.items() if words & {one.text for one in body}}
        codebase.load(codebase.mentioning(words | openers))
        # Other files can reach a moved name only through a macro, an alias or a directive of a header.
        is_leaked = self._leaks_from_header()
        macros: set[bytes] = set()
        for path in codebase.mentioning(names):
            defined = codebase.macros_mentioning(path, names)
            macros |= defined
            if defined or is_leaked:
                codebase.load([path])
        if macros:
            codebase.load(codebase.mentioning(macros))
        codebase.load_fragments()

    def _leaks_from_header(self) -> bool:
        """Does a header's alias, directive or macro stand for a namespace that changes?"""
        headers = [file for file in self.codebase if file.is_header]
        statements = (statement.code.words for file in headers for statement in file.outline.statements)
        usings = [words for words in statements if b"namespace" in words[:2]]
        usings += [macro.body.code.words[-1:] for file in headers for macro in file.outline.macros]
        return any(not self.namespace_words.isdisjoint(words) for words in usings)

    def names_left_behind(self) -> set[bytes]:
        """The names that moved code stops or starts to see."""
        paths = (*self.before.symbols, *self.before.namespaces)
        return {path[-1] for path in paths if path and path[:-1] in self._crossed}

    def find_owners(self) -> None:
        """Notes the namespace that each out-of-line definition belongs to, once aliases are known."""
        for member in self.symbols:
            statement, at = member.statement, member.declaration.at
            if member.kind != "member" or member.code is not statement.code:
                continue
            chain = statement.code.chain_at(at)
            meaning = self.before.resolve(chain.names, chain.is_global, UseSite(member.file, statement, at))
            if meaning is None:
                continue
            owner = meaning.symbols[0].statement if meaning.symbols else None
            old = owner.scope if owner else meaning.path
            new = owner.scope_after if owner else self.namespace_after(old)
            self.before.owners[statement] = member.declaration.rest, old
            self.after.owners[statement] = member.declaration.rest, new
            # C++ wants such a definition in a namespace that encloses its declaration.
            is_through_alias = all(symbol.kind == "alias" for symbol in meaning.symbols) and owner is not None
            if is_inside(old, statement.scope) and not is_inside(new, statement.scope_after):
                statement.destination = None if is_through_alias else common(new, statement.scope_after)

    def namespace_after(self, scope: NamePath) -> NamePath:
        """A namespace's name after the change: its successor's, if nothing is left in it."""
        successor = self.changes.successor(scope)
        return scope if successor is None or self._stays(scope) else successor

    def _has_something_left(self, scope: NamePath) -> bool:
        for file in self.before.namespaces.get(scope, ()):
            empty_blocks = [block for block in file.outline.blocks if not block.children]
            parts: list[ScopeBlock | CppStatement] = [*file.outline.statements, *empty_blocks]
            if any(is_inside(part.scope, scope) and part.scope_after == part.scope for part in parts):
                return True
        return False

    def _namespace_of_undeclared(self, scope: NamePath, name: bytes) -> NamePath | None:
        """Places an undeclared name by which side's headers mention it. None if both do."""
        if self.changes.successor(scope) is None:
            return scope
        if not self._stays(scope):
            return self.namespace_after(scope)
        sides = {
            statement.scope_after
            for file in self.codebase
            if file.is_header and name in file.text
            for statement in file.outline.statements
            if statement.scope == scope and name in statement.code.words
        }
        return None if len(sides) > 1 else next(iter(sides), scope)

    def parameter_types(self, function: Symbol) -> list[Symbol]:
        """The types of its own namespace that a function takes."""
        names = ((*function.statement.scope, word) for word in function.parameter_words)
        return [one for name in names for one in self.before.symbols.get(name, []) if one.kind == "type"]

    def _is_beside_parameter(self, function: Symbol) -> bool:
        return any(one.after[:-1] == function.after[:-1] for one in self.parameter_types(function))

    def is_found_by_argument(self, function: Symbol) -> bool:
        """Is it meant to be found through its arguments, and will it still be?"""
        return function.goes_with_arguments and self._is_beside_parameter(function)
