"""Works out what a name must lead to after the change, from what it meant before."""

from collections.abc import Iterator
from contextlib import contextmanager

from relocate.conventions.namespaces.rewriting.spelling import NameGoal, NameWriter, as_written
from relocate.conventions.namespaces.scopes import NamePath, spelled
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.semantics.index import NameIndex
from relocate.conventions.namespaces.semantics.lookup import Resolved, UseSite
from relocate.conventions.namespaces.semantics.shadowing import Shadowing
from relocate.conventions.namespaces.syntax.outline import CppStatement
from relocate.conventions.namespaces.syntax.token_run import NameChain
from relocate.core import paths


class Undecidable(Exception):
    """A name that cannot be requalified. The text says what a person must do."""


class GoalFinder:
    def __init__(self, index: NameIndex, writer: NameWriter, settled: set[tuple[ParsedFile, int]]) -> None:
        """`settled` holds the places of the chains that have been rewritten already."""
        self.index, self.writer, self._settled = index, writer, settled
        self._shadows = Shadowing(index)
        aliases = (one.name for one in index.before.usings if one.new_targets != [one.target])
        self._changing = index.changing_names() | set(filter(None, aliases)) | index.parted_functions.keys()
        self._moved_words = {
            word
            for file in index.codebase
            for statement in file.outline.statements
            if file.is_header and statement.scope != statement.scope_after
            for word in statement.code.words
        }
        # Code that stays where it is, and holds none of these, cannot change.
        self.trigger_words = self._changing | index.namespace_words

    def is_settled(self, file: ParsedFile, chain: NameChain) -> bool:
        return (file, chain.start) in self._settled

    def may_change(self, names: NamePath) -> bool:
        """Can this mean something else afterwards, in code that stays where it is?"""
        if not self._changing.isdisjoint(names):
            return True
        # A name that no declaration shows may still have moved.
        return not (self.index.namespace_words.isdisjoint(names) or self._moved_words.isdisjoint(names[1:]))

    def has_moved(self, statement: CppStatement) -> bool:
        before, after = (table.owners.get(statement) for table in (self.index.before, self.index.after))
        return statement.scope_after != statement.scope or before != after

    def is_shadowed(self, chain: NameChain, site: UseSite) -> bool:
        return not chain.is_global and self._shadows.hide(chain.names, site)

    def is_met(self, chain: NameChain, goal: NameGoal) -> bool:
        return self.writer.reaches(as_written(chain, goal.meaning), chain, goal)

    @contextmanager
    def reporting(self, file: ParsedFile, chain: NameChain) -> Iterator[None]:
        try:
            yield
        except Undecidable as problem:
            self.writer.report(file.path, chain, str(problem))

    def of(self, chain: NameChain, site: UseSite, meaning: Resolved) -> NameGoal | None:
        """The goal of a name, or None if it is best left as it is."""
        symbols = meaning.symbols
        if not symbols:
            is_qualifier = len(chain.names) > 1 or site.statement.code.word(site.at + 1) == b"::"
            return NameGoal(site, meaning, self.namespace_wanted(chain, meaning)) if is_qualifier else None
        if len(chain.names) == 1 and all(map(self.index.is_found_by_argument, symbols)):
            return None
        fates = sorted({symbol.after for symbol in symbols})
        goals = [NameGoal(site, meaning, fate) for fate in fates]
        if len(goals) == 1:
            return goals[0]
        met = [goal for goal in goals if self.is_met(chain, goal)]
        # An alias or a using-declaration that each side repeats names one thing, so either will do.
        if met == goals or len({symbol.after for symbol in symbols if symbol.kind != "alias"}) < 2:
            return (met or goals)[0]
        choices = " or ".join(map(spelled, fates))
        raise Undecidable(f"{spelled(chain.names)} could now be {choices}; write the one that is meant")

    def namespace_wanted(self, chain: NameChain, meaning: Resolved) -> NamePath:
        if meaning.length == len(chain.names):
            return self.index.namespace_after(meaning.path)
        name = chain.names[meaning.length]
        wanted = self.index.namespace_of_undeclared(meaning.path, name)
        if wanted is None:
            raise Undecidable(f"no declaration tells whether {paths.decode(name)} moved; requalify it if so")
        return wanted
