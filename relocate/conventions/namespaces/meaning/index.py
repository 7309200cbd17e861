"""Everything that is known about the names on both sides of a change of namespace."""

from functools import cache

from relocate.conventions.namespaces.meaning.lookup import Site, Table
from relocate.conventions.namespaces.meaning.placement import Placement
from relocate.conventions.namespaces.meaning.project import Project
from relocate.conventions.namespaces.meaning.symbols import Symbol, symbols_of
from relocate.conventions.namespaces.scopes import Changes, Scope, common, is_inside, shared_length
from relocate.conventions.namespaces.syntax.outline import Block, Statement
from relocate.core.draft import Draft


class Index:
    def __init__(self, draft: Draft, project: Project, changes: Changes) -> None:
        self.project, self.changes = project, changes
        self._crossed = changes.crossed()
        self.namespace_words = {scope[-1] for scope in self._crossed}
        self._load(draft)
        self.symbols = symbols_of(project, changes)
        Placement(draft, project, changes, self.symbols).place()
        self.before = Table(project, self.symbols, is_after=False)
        self.after = Table(project, self.symbols, is_after=True)
        self.moved = [one for one in self.symbols if one.before != one.after and one.kind != "member"]
        # Functions that were found through their arguments' namespace, and are now parted from it.
        self.stranded = {
            one.declaration.name: one
            for one in self.symbols
            if one.kind == "function"
            and changes.heir(one.statement.scope) is not None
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
        """Their names, and those of the namespaces between them and the one that changes."""
        return {
            name
            for symbol in symbols
            for old in self.changes
            if is_inside(symbol.before, old)
            for name in symbol.before[len(old) :]
        }

    def _load(self, draft: Draft) -> None:
        """Loads what the moved files include, and then the files that can reach a name which moves."""
        project = self.project
        moved = [path for path in draft.move.files if path in project.files]
        project.load({other for path in moved for other in project.included(path)})
        project.load_fragments()
        names = self._names_below(
            [
                symbol
                for symbol in symbols_of(project, self.changes)
                if (symbol.file.path in draft.move.files or symbol.file.around) and not symbol.is_private
            ]
        )
        words = self.namespace_words
        openers = {name for name, body in project.brace_macros.items() if words & {one.text for one in body}}
        project.load(project.mentioning(words | openers))
        # Other files can reach a moved name only through a macro, an alias or a directive of a header.
        is_leaked = self._leaks_from_header()
        macros: set[bytes] = set()
        for path in project.mentioning(names):
            defined = project.macros_mentioning(path, names)
            macros |= defined
            project.load([path] if defined or is_leaked else [])
        project.load(project.mentioning(macros) if macros else [])
        project.load_fragments()

    def _leaks_from_header(self) -> bool:
        """Does a header's alias, directive or macro stand for a namespace that changes?"""
        headers = [file for file in self.project if file.is_header]
        shortcuts = [
            statement.code.words
            for file in headers
            for statement in file.outline.statements
            if b"namespace" in statement.code.words[:2]
        ]
        shortcuts += [macro.body.code.words[-1:] for file in headers for macro in file.outline.macros]
        return any(not self.namespace_words.isdisjoint(words) for words in shortcuts)

    def names_left_behind(self) -> set[bytes]:
        """The names that moved code stops or starts to see."""
        paths = (*self.before.symbols, *self.before.namespaces)
        return {path[-1] for path in paths if path and path[:-1] in self._crossed}

    def find_owners(self) -> None:
        """Notes the namespace that each out-of-line definition belongs to, once shortcuts are known."""
        for member in self.symbols:
            statement, at = member.statement, member.declaration.at
            if member.kind != "member" or member.code is not statement.code:
                continue
            chain = statement.code.chain_at(at)
            meaning = self.before.resolve(chain.names, chain.is_global, Site(member.file, statement, at))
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

    def namespace_after(self, scope: Scope) -> Scope:
        """A namespace in which nothing is left has gone to its heir."""
        heir = self.changes.heir(scope)
        return scope if heir is None or self._stays(scope) else heir

    def _has_something_left(self, scope: Scope) -> bool:
        for file in self.before.namespaces.get(scope, ()):
            empty_blocks = [block for block in file.outline.blocks if not block.children]
            parts: list[Block | Statement] = [*file.outline.statements, *empty_blocks]
            if any(is_inside(part.scope, scope) and part.scope_after == part.scope for part in parts):
                return True
        return False

    def _namespace_of_undeclared(self, scope: Scope, name: bytes) -> Scope | None:
        """For a name that no declaration shows, go by which side's headers mention it. None if both do."""
        if self.changes.heir(scope) is None:
            return scope
        if not self._stays(scope):
            return self.namespace_after(scope)
        sides = {
            statement.scope_after
            for file in self.project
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
