"""C++ name lookup among the namespaces, as they are before the change or after it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from relocate.conventions.namespaces.scopes import NamePath, common, enclosing
from relocate.conventions.namespaces.semantics.codebase import Codebase, ParsedFile
from relocate.conventions.namespaces.semantics.symbols import Symbol
from relocate.conventions.namespaces.syntax.outline import CppStatement
from relocate.conventions.namespaces.syntax.token_run import NameChain

# Can the first file see the declarations of the second?
_Visibility = Callable[[ParsedFile, ParsedFile], bool]
# Stands before a namespace from outside the repository, so that it cannot be taken for one of the project's.
FOREIGN: NamePath = (b"",)


class UseSite(NamedTuple):
    """Where a name is looked up from: the token `at` of a statement."""

    file: ParsedFile
    statement: CppStatement
    at: int

    @property
    def offset(self) -> int:
        return self.statement.tokens[self.at].start


@dataclass(eq=False)
class Using:
    """`using namespace target;`, or with a name, `namespace name = target;` or `#define name target`."""

    site: UseSite
    chain: NameChain
    name: bytes | None
    # Inside a function, the offset at which its braces close.
    until: int | None = None
    is_macro: bool = False
    target: NamePath | None = None
    new_name: bytes | None = None
    new_targets: list[NamePath] = field(default_factory=list)


class ActiveUsing(NamedTuple):
    """An alias or directive as it stands on one side of the change. `home` is the namespace that holds it."""

    home: NamePath
    name: bytes | None
    target: NamePath
    using: Using


class Resolved(NamedTuple):
    """The first `length` names of a chain lead to `path`: to symbols, or else to a namespace."""

    path: NamePath
    length: int
    symbols: list[Symbol]
    # The namespace in which the first name was found, or the one that it is an alias for.
    anchor: NamePath
    through: Using | None = None
    is_ambiguous: bool = False

    def explains(self, names: NamePath) -> bool:
        """False if lookup stopped at a namespace that lacks the next name."""
        return bool(self.symbols) or self.length == len(names)


class SymbolTable:
    """The namespaces, symbols, aliases and directives on one side of the change."""

    def __init__(self, codebase: Codebase, symbols: list[Symbol], is_after: bool) -> None:
        self._codebase, self._is_after = codebase, is_after
        # Each namespace, with the files that open it.
        self.namespaces: dict[NamePath, set[ParsedFile]] = {}
        self.symbols: dict[NamePath, list[Symbol]] = {}
        self.usings: list[Using] = []
        # In `int a::f(T t) {...}`, lookup starts in `a` from the index of the parenthesis.
        self.owners: dict[CppStatement, tuple[int, NamePath]] = {}
        self._inline_names: set[bytes] = set()
        # For each file, how many of `usings` have been checked, and the ones that it sees among them.
        self._seen_usings: dict[ParsedFile, tuple[int, list[Using]]] = {}
        for file in codebase:
            self._add_namespaces(file)
        for symbol in symbols:
            if symbol.kind != "member":
                self.symbols.setdefault(symbol.after if is_after else symbol.before, []).append(symbol)

    def _add_namespaces(self, file: ParsedFile) -> None:
        scopes = {self._scope_of(statement) for statement in file.outline.statements}
        for block in file.outline.blocks:
            self._inline_names.update(block.inline_names)
            if not block.children:
                scopes.add(block.scope_after if self._is_after else block.scope)
        for scope in scopes:
            self._open(scope, file)

    def _open(self, scope: NamePath, file: ParsedFile) -> None:
        for outer in enclosing(scope):
            self.namespaces.setdefault(outer, set()).add(file)

    def _scope_of(self, statement: CppStatement) -> NamePath:
        return statement.scope_after if self._is_after else statement.scope

    def scope_at(self, site: UseSite) -> NamePath:
        start, scope = self.owners.get(site.statement, (len(site.statement.tokens), ()))
        return scope if site.at >= start else self._scope_of(site.statement)

    def is_open_in(self, scope: NamePath, file: ParsedFile, sight: _Visibility | None = None) -> bool:
        openers, sees = self.namespaces.get(scope, ()), sight or self._codebase.sees
        return file in openers or any(sees(file, other) for other in openers)

    def resolve(self, names: NamePath, is_global: bool, site: UseSite) -> Resolved | None:
        """Looks a name up in what the file includes; failing that, in what may be included with it."""
        meaning = self.resolve_seeing(names, is_global, site, self._codebase.sees)
        if meaning and meaning.explains(names):
            return meaning
        # A qualified name is evidence enough, even if the header comes from the command line.
        sight = self._codebase.may_see if len(names) == 1 else _any_header
        wider = self.resolve_seeing(names, is_global, site, sight)
        return wider if wider and (wider.symbols or not meaning) else meaning

    def resolve_seeing(
        self, names: NamePath, is_global: bool, site: UseSite, sight: _Visibility
    ) -> Resolved | None:
        search = _NameSearch(self, site, sight)
        meaning = search.first(names[0], is_global, len(names) > 1)
        for length, name in enumerate(names[1:], 2):
            if meaning is None or meaning.symbols:
                break
            step = search.qualified(meaning.path, name, length < len(names))
            if step is None and name not in self._inline_names:
                break
            step = step or meaning
            is_ambiguous = meaning.is_ambiguous or step.is_ambiguous
            meaning = Resolved(step.path, length, step.symbols, meaning.anchor, meaning.through, is_ambiguous)
        return meaning

    def by_suffix(self, names: NamePath) -> Iterator[Resolved]:
        """Everything that a qualified name could mean, if it may be read in any scope."""
        for start in sorted(scope[:-1] for scope in self.namespaces if scope[-1:] == names[:1]):
            length = 1
            while length < len(names) and start + names[: length + 1] in self.namespaces:
                length += 1
            symbols = self.symbols.get(start + names[: length + 1], []) if length < len(names) else []
            length += 1 if symbols else 0
            yield Resolved(start + names[:length], length, symbols, start)

    def usings_at(self, site: UseSite) -> Iterator[ActiveUsing]:
        file = site.file
        count, seen = self._seen_usings.get(file, (0, []))
        seen += [one for one in self.usings[count:] if self._codebase.sees(file, one.site.file)]
        self._seen_usings[file] = len(self.usings), seen
        for using in seen:
            is_own = using.site.file is file
            if is_own and site.offset <= using.site.offset:
                continue
            if using.until is not None and not (is_own and site.offset < using.until):
                continue
            home = () if using.is_macro else self.scope_at(using.site)
            if self._is_after:
                yield from (ActiveUsing(home, using.new_name, target, using) for target in using.new_targets)
            elif using.target is not None:
                yield ActiveUsing(home, using.name, using.target, using)


def _any_header(file: ParsedFile, other: ParsedFile) -> bool:
    return other is file or other.is_header


class _NameSearch:
    """Looks up single names from one site."""

    def __init__(self, table: SymbolTable, site: UseSite, sight: _Visibility) -> None:
        self._table, self._site, self._sight = table, site, sight
        self._aliases: dict[NamePath, tuple[NamePath, Using]] = {}
        self._directives: dict[NamePath, list[tuple[NamePath, Using]]] = {}
        for home, name, target, using in table.usings_at(site):
            if name:
                self._aliases[*home, name] = target, using
            else:
                self._directives.setdefault(home, []).append((target, using))

    def first(self, name: bytes, is_global: bool, is_qualifier: bool) -> Resolved | None:
        if is_global:
            return self.qualified((), name, is_qualifier)
        scopes = enclosing(self._table.scope_at(self._site))
        # A directive's names count as declared in the nearest namespace that holds both it and its target.
        nominated = [
            (common(home, target), target, using)
            for home in filter(self._directives.get, scopes)
            for target, using in self._nominated(home)
        ]
        for scope in scopes:
            others = [(target, using) for level, target, using in nominated if level == scope]
            if meaning := self._among([(scope, None), *others], name, is_qualifier):
                return meaning
        return None

    def qualified(self, scope: NamePath, name: bytes, is_qualifier: bool) -> Resolved | None:
        direct = self._in(scope, name, is_qualifier, None)
        return direct or self._among([*self._nominated(scope)], name, is_qualifier)

    def _nominated(self, home: NamePath) -> list[tuple[NamePath, Using]]:
        """The targets of a namespace's directives, and of theirs in turn."""
        found = list(self._directives.get(home, []))
        reached = {target for target, _ in found}
        for target, using in found:
            fresh = {further for further, _ in self._directives.get(target, [])} - reached
            reached |= fresh
            found += [(further, using) for further in sorted(fresh)]
        return found

    def _among(
        self, scopes: list[tuple[NamePath, Using | None]], name: bytes, is_qualifier: bool
    ) -> Resolved | None:
        found = [meaning for scope, via in scopes if (meaning := self._in(scope, name, is_qualifier, via))]
        if len(found) < 2:
            return found[0] if found else None
        symbols = [symbol for meaning in found for symbol in meaning.symbols]
        is_ambiguous = len({meaning.path for meaning in found}) > 1 and not all(m.symbols for m in found)
        return found[0]._replace(symbols=symbols, is_ambiguous=is_ambiguous)

    def _in(self, scope: NamePath, name: bytes, is_qualifier: bool, via: Using | None) -> Resolved | None:
        table, path = self._table, (*scope, name)
        if path in self._aliases:
            target, alias = self._aliases[path]
            return Resolved(target, 1, [], target, alias)
        if path in table.namespaces and table.is_open_in(path, self._site.file, self._sight):
            return Resolved(path, 1, [], scope, via)
        visible = filter(self._is_visible, table.symbols.get(path, ()))
        symbols = [one for one in visible if not (is_qualifier and one.kind in ("function", "variable"))]
        return Resolved(path, 1, symbols, scope, via) if symbols else None

    def _is_visible(self, symbol: Symbol) -> bool:
        site = self._site
        if symbol.file is not site.file:
            return self._sight(site.file, symbol.file)
        # `using Id = Id;` and `using a::f;` do not see what they declare.
        is_own_alias = symbol.statement is site.statement and symbol.kind == "alias"
        return symbol.start <= site.offset and not (is_own_alias and b"{" not in symbol.code.words)
