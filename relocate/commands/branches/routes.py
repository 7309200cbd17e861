"""The steps that lead from the layout of one commit to that of another."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from relocate.core import paths
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from relocate.core.snapshot import Snapshot
from relocate.core.wildcard_rule import WildcardRule
from relocate.git import history, rename_detection
from relocate.git.history import PastMove
from relocate.git.message import RecordedMove
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository

# A new file follows a directory that is gone if this share of its files went to one place.
_MAJORITY = 0.8


class RouteStep(NamedTuple):
    """One past move, to be made forwards or backwards."""

    move: RecordedMove
    pairs: dict[str, str]
    # Directories whose files this step sends to several places.
    split: frozenset[str]
    # A reference that this step can break holds one of these, or is in a file that it moves.
    names: set[str]
    is_backwards: bool
    is_recorded: bool

    def place(self, path: str) -> str:
        """Where this step takes a file, which may be newer than the move."""
        return self.pairs.get(path) or self.move.mapping.expanded([path])(path)


class Routes:
    """Finds the moves that lie between the layouts of two commits."""

    def __init__(self, repository: Repository, reader: ObjectReader) -> None:
        self._repository, self._reader = repository, reader
        self._known: dict[tuple[str, str], list[tuple[RouteStep, RouteStep]]] = {}

    def between(self, base: str, start: str, end: str) -> list[RouteStep]:
        """List the steps back from `start` to the common ancestor `base`, and then forward to `end`."""
        theirs, ours = self._descent(base, start), self._descent(base, end)
        while theirs and ours and theirs[0][0].move == ours[0][0].move:  # both sides made this move
            theirs, ours = theirs[1:], ours[1:]
        steps: list[RouteStep] = []
        for step in [*(back for _, back in reversed(theirs)), *(forward for forward, _ in ours)]:
            if steps and _undoes(step, steps[-1]):
                steps.pop()
            else:
                steps.append(step)
        return steps

    def _descent(self, base: str, tip: str) -> list[tuple[RouteStep, RouteStep]]:
        """Each move from `base` to its descendant `tip`, forward and back."""
        if (base, tip) not in self._known:
            moves = history.moves_between(self._repository, self._reader, base, tip)
            self._known[base, tip] = [self._both_ways(past) for past in moves]
        return self._known[base, tip]

    def _both_ways(self, past: PastMove) -> tuple[RouteStep, RouteStep]:
        before, after, pairs = past.before, past.after, past.pairs
        inverse = _inverted(pairs)
        there = rename_detection.as_mapping(pairs, before, after, _MAJORITY)
        back = rename_detection.as_mapping(inverse, after, before, _MAJORITY)
        split, merged = _split_directories(before, after, pairs), _split_directories(after, before, inverse)
        if past.record and past.record.mapping.wildcards:
            # The wildcards say where new files go, so nothing is inferred from their matches.
            record, mapping = past.record, past.record.mapping
            named = {old: new for old, new in pairs.items() if mapping.rule_for(old) not in mapping.implied}
            split = _split_directories(before, after, named)
            back = _with_wildcards_reversed(back, mapping, past)
        elif past.record:
            record = past.record._replace(mapping=Mapping(there.rules | past.record.mapping.rules))
        else:
            record = RecordedMove(there, namespaces=self._namespaces_changed(past, there))
        opposite = history.opposite(record)._replace(mapping=back)
        is_recorded = past.record is not None
        old_names, new_names = Move(before, before, there).names, Move(after, after, back).names
        return (
            RouteStep(record, pairs, split, old_names, is_backwards=False, is_recorded=is_recorded),
            RouteStep(opposite, inverse, merged, new_names, is_backwards=True, is_recorded=is_recorded),
        )

    def _namespaces_changed(self, past: PastMove, mapping: Mapping) -> list[str]:
        """Find the namespaces that a move by hand took along, as its moved files show."""
        # These load every language, which most commits that cross a recorded move do not need.
        from relocate.conventions.namespaces.scopes import spelled
        from relocate.conventions.namespaces.selection import mirroring
        from relocate.conventions.namespaces.syntax.parser import outline
        from relocate.languages.cpp.directives import Sources

        move, changed = Move(past.before, past.before, mapping), set()
        for old, new, path, _ in mirroring(move, Sources(past.before)):
            text = self._reader.read(f"{past.commit}:{move.file(path)}") or b""
            scopes = {block.scope for block in outline(text).blocks}
            if new in scopes and (old not in scopes or new[: len(old)] == old):
                changed.add(f"{spelled(old)}={spelled(new)}")
        return sorted(changed)


def described(steps: Iterable[RouteStep]) -> list[tuple[str, str]]:
    """The rules of the steps, for a summary."""
    return list(dict.fromkeys(move for step in steps for move in step.move.mapping.moves()))


def _with_wildcards_reversed(back: Mapping, forward: Mapping, past: PastMove) -> Mapping:
    """A new file goes back by a wildcard if most of the files that it matches came by it."""
    origins = {path: path for path in past.before.modes} | _inverted(past.pairs)
    held = {old: new for old, new in forward.written().items() if old == new and old in forward.rules}
    wildcards = []
    known: dict[str, str] = {}
    for rule in map(WildcardRule.reversed, forward.wildcards):
        covered = [file for file, _, _ in rule.matches(past.after.sorted_paths)]
        alone = Mapping(held, wildcards=(rule,)).expanded(covered)
        if sum(alone(file) == origins[file] for file in covered) >= _MAJORITY * len(covered) > 0:
            wildcards.append(rule)
            known |= {path: origin for path, origin in origins.items() if rule.covers(path)}
    return Mapping(held, wildcards=tuple(wildcards)).with_implied(back.rules | known)


def _undoes(step: RouteStep, earlier: RouteStep) -> bool:
    paths_return = step.pairs == _inverted(earlier.pairs)
    return paths_return and set(step.move.namespaces) == set(history.opposite(earlier.move).namespaces)


def _inverted(pairs: dict[str, str]) -> dict[str, str]:
    return {new: old for old, new in pairs.items()}


def _split_directories(before: Snapshot, after: Snapshot, pairs: dict[str, str]) -> frozenset[str]:
    """Find the directories whose files went several ways. A file or two leaving does not count."""
    split = set()
    for directory in {above for old in pairs for above in paths.ancestors(old)}:
        files = before.under(directory)
        direct = [path for path in files if paths.parent(path) == directory]
        if not direct and after.is_directory(directory):
            continue
        voters = direct or files
        homes = Counter(_home(path, pairs.get(path, path), directory) for path in voters)
        if len(homes) > 1 and homes[directory] <= _MAJORITY * homes.total():
            split.add(directory)
    return frozenset(split)


def _home(old: str, new: str, directory: str) -> str:
    """The directory that now plays the part which `directory` did for this file."""
    home = paths.without_tail(new, paths.below(old, directory))
    return paths.parent(new) if home is None else home
