"""Chooses how to write a name so that it means afterwards what it meant before."""

from collections.abc import Iterator
from typing import NamedTuple

from relocate.conventions.namespaces.scopes import NamePath, is_inside, shared_length, spelled
from relocate.conventions.namespaces.semantics.index import NameIndex
from relocate.conventions.namespaces.semantics.lookup import Resolved, UseSite
from relocate.conventions.namespaces.syntax.token_run import NameChain
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft


class NameSpelling(NamedTuple):
    """What stands for the first `Resolved.length` names of a chain."""

    names: NamePath
    is_global: bool

    @property
    def text(self) -> bytes:
        return (b"::" if self.is_global else b"") + b"::".join(self.names)


class NameGoal(NamedTuple):
    """Read from `site`, a chain that had this meaning must lead to `wanted`."""

    site: UseSite
    meaning: Resolved
    wanted: NamePath


def as_written(chain: NameChain, meaning: Resolved) -> NameSpelling:
    return NameSpelling(chain.names[: meaning.length], chain.is_global)


def in_same_form(chain: NameChain, meaning: Resolved, wanted: NamePath) -> Iterator[NameSpelling]:
    """Spellings that start from where the old one did."""
    alias = meaning.through if meaning.through and meaning.through.name == chain.names[0] else None
    if alias and alias.new_name and alias.new_targets:
        if is_inside(wanted, alias.new_targets[0]):
            yield NameSpelling((alias.new_name, *wanted[len(alias.new_targets[0]) :]), chain.is_global)
        return
    written = chain.names[: meaning.length]
    if len(wanted) == len(meaning.path) and not set(written) <= set(meaning.path):
        # It names an inline namespace, which no path holds.
        renamed = dict(zip(meaning.path, wanted, strict=True))
        yield NameSpelling(tuple(renamed.get(name, name) for name in written), chain.is_global)
    is_qualified = len(written) > 1 or not meaning.symbols or chain.is_global
    if is_qualified and is_inside(wanted[:-1], meaning.anchor):
        yield NameSpelling(wanted[len(meaning.anchor) :], chain.is_global)


class NameWriter:
    def __init__(self, draft: Draft, index: NameIndex) -> None:
        self._draft, self._index = draft, index

    def choose(
        self, chain: NameChain, goals: list[NameGoal], must_qualify: bool = False
    ) -> NameSpelling | None:
        """Keeps the spelling, or its form; failing that, takes the shortest that works."""
        _, meaning, wanted = goals[0]
        written = as_written(chain, meaning)
        if not must_qualify and all(self.reaches(written, chain, goal) for goal in goals):
            return written
        options = list(in_same_form(chain, meaning, wanted))
        if not chain.is_global:
            shortest = 2 if must_qualify else min(meaning.length, 2, len(wanted))
            options += [NameSpelling(wanted[-length:], False) for length in range(shortest, len(wanted) + 1)]
        options.append(NameSpelling(wanted, True))
        for option in options:
            if all(self.reaches(option, chain, goal) and self._is_safe(option, goal) for goal in goals):
                return option
        return None

    def reaches(self, spelling: NameSpelling, chain: NameChain, goal: NameGoal) -> bool:
        site, meaning, wanted = goal
        rest = chain.names[meaning.length :]
        now = self._index.after.resolve(spelling.names + rest, spelling.is_global, site)
        if now is None or now.is_ambiguous:
            return False
        if now.length != len(spelling.names):
            # The next name was declared nowhere, and is one that arrives.
            gained = rest[: max(now.length - len(spelling.names), 0)]
            return (
                bool(gained)
                and not meaning.symbols
                and meaning.path == wanted
                and now.path == wanted + gained
            )
        if not meaning.symbols:
            return now.path == wanted and not now.symbols
        found = {symbol.after for symbol in now.symbols}
        # Two functions overload, and an alias may name the same thing, but two types clash.
        rivals = {one.after for one in now.symbols if one.kind in ("type", "variable")}
        return wanted in found and (len(rivals) < 2 or found == {one.after for one in meaning.symbols})

    def _is_safe(self, spelling: NameSpelling, goal: NameGoal) -> bool:
        """False if a header that is read before this one could hide the spelling's first name."""
        if spelling.is_global or not goal.site.file.is_header or len(spelling.names) == 1:
            return True
        table, codebase = self._index.after, self._index.codebase
        sure, possible = (
            table.resolve_seeing(spelling.names, False, goal.site, sight)
            for sight in (codebase.sees, codebase.may_see)
        )
        return sure is None or possible is None or sure.anchor == possible.anchor

    def write(
        self, path: str, chain: NameChain, meaning: Resolved, wanted: NamePath, spelling: NameSpelling
    ) -> bool:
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

    def respell(self, path: str, chain: NameChain, goals: list[NameGoal]) -> NameSpelling | None:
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

    def report(self, path: str, chain: NameChain, message: str) -> None:
        self._draft.report(path, chain.start, "error", Code.NAMESPACE, message)
