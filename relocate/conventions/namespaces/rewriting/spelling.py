"""Chooses how to write a name so that it means afterwards what it meant before."""

from collections.abc import Iterator
from typing import NamedTuple

from relocate.conventions.namespaces.meaning.index import Index
from relocate.conventions.namespaces.meaning.lookup import Meaning, Site
from relocate.conventions.namespaces.scopes import Scope, is_inside, shared_length, spelled
from relocate.conventions.namespaces.syntax.code import Chain
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft


class Spelling(NamedTuple):
    """What stands for the first `Meaning.length` names of a chain."""

    names: Scope
    is_global: bool

    @property
    def text(self) -> bytes:
        return (b"::" if self.is_global else b"") + b"::".join(self.names)


class Goal(NamedTuple):
    """Read from `site`, a chain that had this meaning must lead to `wanted`."""

    site: Site
    meaning: Meaning
    wanted: Scope


def as_written(chain: Chain, meaning: Meaning) -> Spelling:
    return Spelling(chain.names[: meaning.length], chain.is_global)


def in_same_form(chain: Chain, meaning: Meaning, wanted: Scope) -> Iterator[Spelling]:
    """Spellings that start from where the old one did."""
    alias = meaning.through if meaning.through and meaning.through.name == chain.names[0] else None
    if alias and alias.new_name and alias.new_targets:
        if is_inside(wanted, alias.new_targets[0]):
            yield Spelling((alias.new_name, *wanted[len(alias.new_targets[0]) :]), chain.is_global)
        return
    written = chain.names[: meaning.length]
    if len(wanted) == len(meaning.path) and not set(written) <= set(meaning.path):
        # It names an inline namespace, which no path holds.
        renamed = dict(zip(meaning.path, wanted, strict=True))
        yield Spelling(tuple(renamed.get(name, name) for name in written), chain.is_global)
    is_qualified = len(written) > 1 or not meaning.symbols or chain.is_global
    if is_qualified and is_inside(wanted[:-1], meaning.anchor):
        yield Spelling(wanted[len(meaning.anchor) :], chain.is_global)


class Speller:
    def __init__(self, draft: Draft, index: Index) -> None:
        self._draft, self._index = draft, index

    def choose(self, chain: Chain, goals: list[Goal], must_qualify: bool = False) -> Spelling | None:
        """Keep the spelling, or its form; failing that, take the shortest that works."""
        _, meaning, wanted = goals[0]
        written = as_written(chain, meaning)
        if not must_qualify and all(self.reaches(written, chain, goal) for goal in goals):
            return written
        options = list(in_same_form(chain, meaning, wanted))
        if not chain.is_global:
            shortest = 2 if must_qualify else min(meaning.length, 2, len(wanted))
            options += [Spelling(wanted[-length:], False) for length in range(shortest, len(wanted) + 1)]
        options.append(Spelling(wanted, True))
        fitting = (
            option
            for option in options
            if all(self.reaches(option, chain, goal) and self._is_safe(option, goal) for goal in goals)
        )
        return next(fitting, None)

    def reaches(self, spelling: Spelling, chain: Chain, goal: Goal) -> bool:
        site, meaning, wanted = goal
        rest = chain.names[meaning.length :]
        now = self._index.after.resolve(spelling.names + rest, spelling.is_global, site)
        if now is None or now.is_ambiguous or now.length != len(spelling.names):
            return False
        if not meaning.symbols:
            return now.path == wanted and not now.symbols
        found = {symbol.after for symbol in now.symbols}
        # Two functions overload, and an alias may name the same thing, but two types clash.
        rivals = {one.after for one in now.symbols if one.kind in ("type", "variable")}
        return wanted in found and (len(rivals) < 2 or found == {one.after for one in meaning.symbols})

    def _is_safe(self, spelling: Spelling, goal: Goal) -> bool:
        """A header may be read after others, which must not hide the first name of a new spelling."""
        if spelling.is_global or not goal.site.file.is_header or len(spelling.names) == 1:
            return True
        table, project = self._index.after, self._index.project
        sure, possible = (
            table.resolve_seeing(spelling.names, False, goal.site, sight)
            for sight in (project.sees, project.may_see)
        )
        return sure is None or possible is None or sure.anchor == possible.anchor

    def write(self, path: str, chain: Chain, meaning: Meaning, wanted: Scope, spelling: Spelling) -> bool:
        """Edits only the names that differ. Returns False if the file may not be edited."""
        old, new = as_written(chain, meaning), spelling
        if old == new:
            return True
        tokens = chain.tokens[: meaning.length]
        most = min(len(old.names), len(new.names)) - 1  # at least one name is replaced
        head = min(shared_length(old.names, new.names), most) if old.is_global == new.is_global else 0
        tail = min(shared_length(old.names[::-1], new.names[::-1]), most - head)
        text = b"::".join(new.names[head : len(new.names) - tail])
        start, end = tokens[head].start, tokens[len(tokens) - tail - 1].end
        if new.is_global and not old.is_global:
            # Before C++11, `<:` is a digraph.
            needs_space = self._draft.source(path).endswith((b"<", b":"), 0, start)
            text = (b" ::" if needs_space else b"::") + text
        fate = f"is now {spelled(wanted)}" if wanted != meaning.path else "stays where it is"
        reason = f"{spelled(meaning.path)} {fate}"
        is_edited = self._draft.replace(path, start, end, text, "namespace", reason)
        return is_edited or not self._draft.is_protected(path)

    def respell(self, path: str, chain: Chain, goals: list[Goal]) -> Spelling | None:
        """Makes the edit, or reports why not."""
        _, meaning, wanted = goals[0]
        spelling = self.choose(chain, goals)
        if spelling is None:
            message = f"no one spelling reaches {spelled(wanted)} from here; change it by hand"
            self.report(path, chain, message)
        elif not self.write(path, chain, meaning, wanted, spelling):
            message = f"{spelled(chain.names[: meaning.length])} must become {paths.decode(spelling.text)}"
            self.report(path, chain, message)
        return spelling

    def report(self, path: str, chain: Chain, message: str) -> None:
        self._draft.report(path, chain.start, "error", Code.NAMESPACE, message)
