"""Works out what a name must lead to after the change, from what it meant before."""

from collections.abc import Iterator
from contextlib import contextmanager

from relocate.conventions.namespaces.meaning.index import Index
from relocate.conventions.namespaces.meaning.lookup import Meaning, Site
from relocate.conventions.namespaces.meaning.project import File
from relocate.conventions.namespaces.meaning.shadowing import Shadows
from relocate.conventions.namespaces.rewriting.spelling import Goal, Speller, as_written
from relocate.conventions.namespaces.scopes import Scope, spelled
from relocate.conventions.namespaces.syntax.code import Chain
from relocate.conventions.namespaces.syntax.outline import Statement
from relocate.core import paths


class Undecidable(Exception):
    """Its text says what a person must do."""


class Goals:
    def __init__(self, index: Index, speller: Speller, settled: set[tuple[File, int]]) -> None:
        """`settled` holds the places of the chains that need no further look."""
        self.index, self.speller, self._settled = index, speller, settled
        self._shadows = Shadows(index)
        aliases = (one.name for one in index.before.shortcuts if one.new_targets != [one.target])
        self._changing = index.changing_names() | set(filter(None, aliases)) | index.stranded.keys()
        self._moved_words = {
            word
            for file in index.project
            for statement in file.outline.statements
            if file.is_header and statement.scope != statement.scope_after
            for word in statement.code.words
        }
        # Code that stays where it is, and holds none of these, needs no look.
        self.telling_words = self._changing | index.namespace_words

    def is_settled(self, file: File, chain: Chain) -> bool:
        return (file, chain.start) in self._settled

    def may_change(self, names: Scope) -> bool:
        """Can this mean something else afterwards, in code that stays where it is?"""
        if not self._changing.isdisjoint(names):
            return True
        # A name that no declaration shows may still have moved.
        return not (self.index.namespace_words.isdisjoint(names) or self._moved_words.isdisjoint(names[1:]))

    def has_moved(self, statement: Statement) -> bool:
        before, after = (table.owners.get(statement) for table in (self.index.before, self.index.after))
        return statement.scope_after != statement.scope or before != after

    def is_shadowed(self, chain: Chain, site: Site) -> bool:
        return not chain.is_global and self._shadows.hide(chain.names, site)

    def is_met(self, chain: Chain, goal: Goal) -> bool:
        return self.speller.reaches(as_written(chain, goal.meaning), chain, goal)

    @contextmanager
    def reporting(self, file: File, chain: Chain) -> Iterator[None]:
        try:
            yield
        except Undecidable as problem:
            self.speller.report(file.path, chain, str(problem))

    def of(self, chain: Chain, site: Site, meaning: Meaning) -> Goal | None:
        """None if the name is best left as it is."""
        symbols = meaning.symbols
        if not symbols:
            is_qualifier = len(chain.names) > 1 or site.statement.code.word(site.at + 1) == b"::"
            return Goal(site, meaning, self.namespace_wanted(chain, meaning)) if is_qualifier else None
        if len(chain.names) == 1 and all(map(self.index.is_found_by_argument, symbols)):
            return None
        fates = sorted({symbol.after for symbol in symbols})
        goals = [Goal(site, meaning, fate) for fate in fates]
        if len(goals) == 1:
            return goals[0]
        met = [goal for goal in goals if self.is_met(chain, goal)]
        # An alias or a using-declaration that each side repeats names one thing, so either will do.
        if met == goals or len({symbol.after for symbol in symbols if symbol.kind != "alias"}) < 2:
            return (met or goals)[0]
        choices = " or ".join(map(spelled, fates))
        raise Undecidable(f"{spelled(chain.names)} could now be {choices}; write the one that is meant")

    def namespace_wanted(self, chain: Chain, meaning: Meaning) -> Scope:
        if meaning.length == len(chain.names):
            return self.index.namespace_after(meaning.path)
        name = chain.names[meaning.length]
        wanted = self.index.namespace_of_undeclared(meaning.path, name)
        if wanted is None:
            raise Undecidable(f"no declaration tells whether {paths.decode(name)} moved; requalify it if so")
        return wanted
