"""C++ name lookup among the namespaces, as they are before the change or after it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from relocate.conventions.namespaces.meaning.project import File, Project
from relocate.conventions.namespaces.meaning.symbols import Symbol
from relocate.conventions.namespaces.scopes import Scope, common, enclosing
from relocate.conventions.namespaces.syntax.code import Chain
from relocate.conventions.namespaces.syntax.outline import Statement

# Can the first file see the declarations of the second?
_Sight = Callable[[File, File], bool]
# Stands before a namespace from outside the repository, so that it cannot be taken for one of the project's.
FOREIGN: Scope = (b"",)


class Site(NamedTuple):
    """Where a name is looked up from: the token `at` of a statement."""

    file: File
    statement: Statement
    at: int

    @property
    def offset(self) -> int:
        return self.statement.tokens[self.at].start


@dataclass(eq=False)
class Shortcut:
    """`using namespace target;`, or with a name, `namespace name = target;` or `#define name target`."""

    site: Site
    chain: Chain
    name: bytes | None
    # Inside a function, the offset at which its braces close.
    until: int | None = None
    is_macro: bool = False
    target: Scope | None = None
    new_name: bytes | None = None
    new_targets: list[Scope] = field(default_factory=list)


class InForce(NamedTuple):
    """A shortcut as it stands on one side of the change. `home` is the namespace that holds it."""

    home: Scope
    name: bytes | None
    target: Scope
    shortcut: Shortcut


class Meaning(NamedTuple):
    """The first `length` names of a chain lead to `path`: to symbols, or else to a namespace."""

    path: Scope
    length: int
    symbols: list[Symbol]
    # The namespace in which the first name was found, or the one that it is an alias for.
    anchor: Scope
    through: Shortcut | None = None
    is_ambiguous: bool = False

    def explains(self, names: Scope) -> bool:
        """False if lookup stopped at a namespace that lacks the next name."""
        return bool(self.symbols) or self.length == len(names)


class Table:
    """The namespaces, symbols and shortcuts on one side of the change."""

    def __init__(self, project: Project, symbols: list[Symbol], is_after: bool) -> None:
        self._project, self._is_after = project, is_after
        # Each namespace, with the files that open it.
        self.namespaces: dict[Scope, set[File]] = {}
        self.symbols: dict[Scope, list[Symbol]] = {}
        self.shortcuts: list[Shortcut] = []
        # In `int a::f(T t) {...}`, lookup starts in `a` from the index of the parenthesis.
        self.owners: dict[Statement, tuple[int, Scope]] = {}
        self._inline_names: set[bytes] = set()
        # For each file, how many of `shortcuts` have been sifted, and the ones that it sees among them.
        self._seen_shortcuts: dict[File, tuple[int, list[Shortcut]]] = {}
        for file in project:
            self._add_namespaces(file)
        for symbol in symbols:
            if symbol.kind != "member":
                self.symbols.setdefault(symbol.after if is_after else symbol.before, []).append(symbol)

    def _add_namespaces(self, file: File) -> None:
        scopes = {self._scope_of(statement) for statement in file.outline.statements}
        for block in file.outline.blocks:
            self._inline_names.update(block.inline_names)
            if not block.children:
                scopes.add(block.scope_after if self._is_after else block.scope)
        for scope in scopes:
            self._open(scope, file)

    def _open(self, scope: Scope, file: File) -> None:
        for outer in enclosing(scope):
            self.namespaces.setdefault(outer, set()).add(file)

    def _scope_of(self, statement: Statement) -> Scope:
        return statement.scope_after if self._is_after else statement.scope

    def scope_at(self, site: Site) -> Scope:
        start, scope = self.owners.get(site.statement, (len(site.statement.tokens), ()))
        return scope if site.at >= start else self._scope_of(site.statement)

    def is_open_in(self, scope: Scope, file: File, sight: _Sight | None = None) -> bool:
        openers, sees = self.namespaces.get(scope, ()), sight or self._project.sees
        return file in openers or any(sees(file, other) for other in openers)

    def resolve(self, names: Scope, is_global: bool, site: Site) -> Meaning | None:
        """Going by what the file includes; failing that, by what may be included with it."""
        meaning = self.resolve_seeing(names, is_global, site, self._project.sees)
        if meaning and meaning.explains(names):
            return meaning
        # A qualified name is evidence enough, even if the header comes from the command line.
        sight = self._project.may_see if len(names) == 1 else _any_header
        wider = self.resolve_seeing(names, is_global, site, sight)
        return wider if wider and (wider.symbols or not meaning) else meaning

    def resolve_seeing(self, names: Scope, is_global: bool, site: Site, sight: _Sight) -> Meaning | None:
        search = _Search(self, site, sight)
        meaning = search.first(names[0], is_global, len(names) > 1)
        for length, name in enumerate(names[1:], 2):
            if meaning is None or meaning.symbols:
                break
            step = search.qualified(meaning.path, name, length < len(names))
            if step is None and name not in self._inline_names:
                break
            step = step or meaning
            is_ambiguous = meaning.is_ambiguous or step.is_ambiguous
            meaning = Meaning(step.path, length, step.symbols, meaning.anchor, meaning.through, is_ambiguous)
        return meaning

    def by_suffix(self, names: Scope) -> Iterator[Meaning]:
        """Everything that a qualified name could mean, if it may be read in any scope."""
        for start in sorted(scope[:-1] for scope in self.namespaces if scope[-1:] == names[:1]):
            length = 1
            while length < len(names) and start + names[: length + 1] in self.namespaces:
                length += 1
            symbols = self.symbols.get(start + names[: length + 1], []) if length < len(names) else []
            length += 1 if symbols else 0
            yield Meaning(start + names[:length], length, symbols, start)

    def shortcuts_at(self, site: Site) -> Iterator[InForce]:
        file = site.file
        count, seen = self._seen_shortcuts.get(file, (0, []))
        seen += [one for one in self.shortcuts[count:] if self._project.sees(file, one.site.file)]
        self._seen_shortcuts[file] = len(self.shortcuts), seen
        for shortcut in seen:
            is_own = shortcut.site.file is file
            if is_own and site.offset <= shortcut.site.offset:
                continue
            if shortcut.until is not None and not (is_own and site.offset < shortcut.until):
                continue
            home = () if shortcut.is_macro else self.scope_at(shortcut.site)
            if self._is_after:
                yield from (
                    InForce(home, shortcut.new_name, target, shortcut) for target in shortcut.new_targets
                )
            elif shortcut.target is not None:
                yield InForce(home, shortcut.name, shortcut.target, shortcut)


def _any_header(file: File, other: File) -> bool:
    return other is file or other.is_header


class _Search:
    """Looks up single names from one site."""

    def __init__(self, table: Table, site: Site, sight: _Sight) -> None:
        self._table, self._site, self._sight = table, site, sight
        self._aliases: dict[Scope, tuple[Scope, Shortcut]] = {}
        self._directives: dict[Scope, list[tuple[Scope, Shortcut]]] = {}
        for home, name, target, shortcut in table.shortcuts_at(site):
            if name:
                self._aliases[*home, name] = target, shortcut
            else:
                self._directives.setdefault(home, []).append((target, shortcut))

    def first(self, name: bytes, is_global: bool, is_qualifier: bool) -> Meaning | None:
        if is_global:
            return self.qualified((), name, is_qualifier)
        scopes = enclosing(self._table.scope_at(self._site))
        # A directive's names count as declared in the nearest namespace that holds both it and its target.
        nominated = [
            (common(home, target), target, shortcut)
            for home in (scopes if self._directives else ())
            for target, shortcut in self._nominated(home)
        ]
        for scope in scopes:
            others = [(target, shortcut) for level, target, shortcut in nominated if level == scope]
            if meaning := self._among([(scope, None), *others], name, is_qualifier):
                return meaning
        return None

    def qualified(self, scope: Scope, name: bytes, is_qualifier: bool) -> Meaning | None:
        direct = self._in(scope, name, is_qualifier, None)
        return direct or self._among([*self._nominated(scope)], name, is_qualifier)

    def _nominated(self, home: Scope) -> list[tuple[Scope, Shortcut]]:
        """The targets of a namespace's directives, and of theirs in turn."""
        found = list(self._directives.get(home, []))
        reached = {target for target, _ in found}
        for target, shortcut in found:
            fresh = {further for further, _ in self._directives.get(target, [])} - reached
            reached |= fresh
            found += [(further, shortcut) for further in sorted(fresh)]
        return found

    def _among(
        self, scopes: list[tuple[Scope, Shortcut | None]], name: bytes, is_qualifier: bool
    ) -> Meaning | None:
        found = [meaning for scope, via in scopes if (meaning := self._in(scope, name, is_qualifier, via))]
        if len(found) < 2:
            return found[0] if found else None
        symbols = [symbol for meaning in found for symbol in meaning.symbols]
        is_ambiguous = len({meaning.path for meaning in found}) > 1 and not all(m.symbols for m in found)
        return found[0]._replace(symbols=symbols, is_ambiguous=is_ambiguous)

    def _in(self, scope: Scope, name: bytes, is_qualifier: bool, via: Shortcut | None) -> Meaning | None:
        table, path = self._table, (*scope, name)
        if path in self._aliases:
            target, alias = self._aliases[path]
            return Meaning(target, 1, [], target, alias)
        if path in table.namespaces and table.is_open_in(path, self._site.file, self._sight):
            return Meaning(path, 1, [], scope, via)
        symbols = [
            symbol
            for symbol in table.symbols.get(path, ())
            if self._is_visible(symbol) and not (is_qualifier and symbol.kind in ("function", "variable"))
        ]
        return Meaning(path, 1, symbols, scope, via) if symbols else None

    def _is_visible(self, symbol: Symbol) -> bool:
        site = self._site
        if symbol.file is not site.file:
            return self._sight(site.file, symbol.file)
        # `using Id = Id;` and `using a::f;` do not see what they declare.
        is_own_alias = symbol.statement is site.statement and symbol.kind == "alias"
        return symbol.start <= site.offset and not (is_own_alias and b"{" not in symbol.code.words)
