"""The variables of a piece of code: what binds each, and where it is used."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from relocate.core.text import Spans
from relocate.languages.python.syntax.imports import Import, Imported
from relocate.languages.python.syntax.lexer import NAME, Chain, chain_at

_HEAD = re.compile(rb"(?<![\w\x80-\xff./\\$-])(?<!\w@)" + NAME)
# In prose a word is taken for a variable only where it is assigned, passed or looped over.
_BEFORE_VARIABLE = re.compile(rb"(?:\w\(|=|>>>|\b(?:as|for|def))[ \t]*\Z")
_AFTER_VARIABLE = re.compile(rb"[ \t]*=|\)|, \w+\)")


@dataclass(eq=False)
class Scope:
    kind: Literal["module", "function", "class", "comprehension"]
    parent: "Scope | None" = None
    variables: dict[str, "Variable"] = field(default_factory=dict)
    # The names that `global` and `nonlocal` hand to another scope.
    handed_over: dict[str, "Scope"] = field(default_factory=dict)

    def variable(self, name: str) -> "Variable":
        """The one that a binding in this scope sets."""
        owner = self.handed_over.get(name, self)
        if name not in owner.variables:
            owner.variables[name] = Variable(name, owner)
        return owner.variables[name]

    def lookup(self, name: str) -> "Variable | None":
        seen = (scope for scope in self.outwards() if scope is self or scope.kind != "class")
        owners = (scope.handed_over.get(name, scope) for scope in seen)
        return next((owner.variables[name] for owner in owners if name in owner.variables), None)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


class Use(NamedTuple):
    """A variable with the attributes that follow it."""

    chain: Chain
    scope: Scope
    # It is evaluated while the module is imported.
    is_eager: bool = False


@dataclass(eq=False)
class Variable:
    name: str
    scope: Scope
    imports: list[Imported] = field(default_factory=list)
    # Something other than an import binds it, or may.
    is_assigned: bool = False
    # The offset from which it has a value. None if nothing binds it, as with a builtin.
    bound_at: int | None = None
    uses: list[Use] = field(default_factory=list)

    def bind(self, offset: int, imported: Imported | None = None) -> None:
        self.bound_at = offset if self.bound_at is None else min(self.bound_at, offset)
        if imported:
            self.imports.append(imported)
        else:
            self.is_assigned = True


class Variables:
    def __init__(self, is_parsed: bool) -> None:
        self.is_parsed = is_parsed
        self.top = Scope("module")
        self.scopes = [self.top]
        # The starts of the import statements that run, unguarded, while the module is imported.
        self.eager_imports: set[int] = set()

    def __iter__(self) -> Iterator[Variable]:
        return (variable for scope in self.scopes for variable in scope.variables.values())

    def add_import(self, statement: Import, scope: Scope) -> None:
        for alias in statement.aliases:
            if alias.local:
                scope.variable(alias.local).bind(statement.end, Imported(statement, alias))

    def add_use(self, use: Use) -> None:
        """Call it once all is bound. A name that nothing binds becomes a variable of the module."""
        name = use.chain.parts[0]
        (use.scope.lookup(name) or self.top.variable(name)).uses.append(use)

    def rivals(self, variable: Variable, name: str) -> list[Variable]:
        """The variables that would hide this one, or be hidden by it, if it had that name."""
        home = variable.scope
        found = [home.variables.get(name)]
        for scope in {use.scope for use in variable.uses}:
            inner = scope.lookup(name)
            found.append(inner if inner and home in inner.scope.outwards() else None)
        outer = home.lookup(name)
        if outer and any(home in use.scope.outwards() for use in outer.uses):
            found.append(outer)
        return [rival for rival in found if rival]


def chains_in(text: bytes, start: int, end: int) -> Iterator[Chain]:
    return (chain_at(text, head.start()) for head in _HEAD.finditer(text, start, end))


def without_scopes(text: bytes, chains: Iterable[Chain], imports: list[Import], is_prose: bool) -> Variables:
    """For code that cannot be parsed. A name with no attribute may be an assignment or a parameter."""
    variables, statements = Variables(is_parsed=False), Spans((each.start, each.end) for each in imports)
    for statement in imports:
        variables.add_import(statement, variables.top)
    for chain in chains:
        if chain.start in statements:
            continue
        if len(chain.parts) > 1:
            variables.add_use(Use(chain, variables.top))
        elif not is_prose or _looks_like_variable(text, chain):
            variables.top.variable(chain.parts[0]).bind(chain.start)
    return variables


def _looks_like_variable(text: bytes, word: Chain) -> bool:
    before = _BEFORE_VARIABLE.search(text, max(word.start - 10, 0), word.start)
    return bool(before or _AFTER_VARIABLE.match(text, word.ends[0]))
