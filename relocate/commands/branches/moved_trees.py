"""Makes the moves of a route on a commit's tree, in memory."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from relocate.commands.branches.plan_reuse import PlanInputs, WatchedSnapshot
from relocate.commands.branches.routes import RouteStep
from relocate.commands.clang_format import find_formatter
from relocate.core.codes import Code
from relocate.core.errors import RelocateError
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import commit_building, rename_detection
from relocate.git.entries import difference
from relocate.git.message import RecordedMove
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot
from relocate.plan import planner

# Enough for a commit, its parent and the root of their branch, which the next commit needs again.
_TREES_KEPT = 4


@dataclass(frozen=True)
class MovedTree:
    """A stored tree, some way along a route."""

    stored: CommitSnapshot
    files: Snapshot
    # For each file that moved, its path in `stored`.
    origins: dict[str, str] = field(default_factory=dict)
    edited: frozenset[str] = frozenset()
    # Forwarding headers that gave way, by their paths in `stored`.
    dropped: frozenset[str] = frozenset()
    findings: tuple[Finding, ...] = ()

    def origin(self, path: str) -> str:
        return self.origins.get(path, path)

    def places(self) -> dict[str, str]:
        """Where each file of `stored` that moved is now."""
        return {old: new for new, old in self.origins.items()}

    def touched(self) -> frozenset[str]:
        """The files that moved, gave way, or have an edit or a finding."""
        reported = (finding.path for finding in self.findings)
        return self.edited.union(self.origins, self.origins.values(), self.dropped, reported)

    def laid_over(self, stored: CommitSnapshot) -> "MovedTree":
        """The same renames and edits, on a tree that differs from this one in none of the touched files."""
        return replace(self, stored=stored, files=Overlay(stored, self.places(), self._edits(), self.dropped))

    def write(self, contents: dict[str, bytes]) -> str:
        """Write this tree, with `contents` in place of those files' own, and return its id."""
        present = {path: data for path, data in (self._edits() | contents).items() if path in self.files}
        return commit_building.write_tree(self.stored, self.files, self.origins, present)

    def _edits(self) -> dict[str, bytes]:
        return {path: self.files.read(path) for path in self.edited}


class _Replay(NamedTuple):
    steps: list[RouteStep]
    tree: MovedTree
    inputs: PlanInputs


class Replayer:
    """Makes the moves of a route on the trees of commits, and keeps the last few results."""

    def __init__(self, repository: Repository, reader: ObjectReader, options: Options) -> None:
        self._repository, self._reader, self._options = repository, reader, options
        self._blobs: dict[str, bytes] = {}
        # By commit, with the one that was asked for last at the end.
        self._recent: dict[str, _Replay] = {}

    def tree(self, commit: str, steps: list[RouteStep]) -> MovedTree:
        """Return a commit's tree after the steps. Asked just after its parent, it may reuse those plans."""
        replay = self._recent.pop(commit, None)
        if replay is None or replay.steps != steps:
            stored = WatchedSnapshot(self._repository, commit, self._reader, self._blobs)
            replay = self._reuse_last(stored, steps) or self._plan(stored, steps)
        self._recent[commit] = replay
        if len(self._recent) > _TREES_KEPT:
            del self._recent[next(iter(self._recent))]
        return replay.tree

    def _reuse_last(self, stored: CommitSnapshot, steps: list[RouteStep]) -> _Replay | None:
        last = next(reversed(self._recent.values()), None)
        if last is None or last.steps != steps:
            return None
        changes = difference(self._repository, "diff-tree", last.tree.stored.tree, stored.tree)
        if all(last.inputs.is_blind_to(path, last.tree.stored, stored) for path in changes):
            return last._replace(tree=last.tree.laid_over(stored))
        return None

    def _plan(self, stored: WatchedSnapshot, steps: list[RouteStep]) -> _Replay:
        tree = MovedTree(stored, stored)
        for run in _runs(steps):
            tree = self._take(tree, run)
        inputs = PlanInputs(
            tree.touched(),
            frozenset(stored.paths_read),
            frozenset(stored.searches),
            follows_namespaces=any(step.move.namespaces for step in steps),
        )
        return _Replay(steps, tree, inputs)

    def _take(self, tree: MovedTree, run: list[RouteStep]) -> MovedTree:
        """Make a run of steps as one move."""
        pairs, dropped, collisions = _net_effect(tree.files, run)
        files = Overlay(tree.files, removed=dropped) if dropped else tree.files
        edited = {pairs.get(path, path) for path in tree.edited - dropped}
        findings = [replace(found, path=pairs.get(found.path, found.path)) for found in tree.findings]
        findings += collisions
        if pairs:
            mapping = run[0].move.mapping.expanded(files.sorted_paths)
            if len(run) > 1 or collisions:
                mapping = rename_detection.as_mapping(pairs, files, Overlay(files, pairs))
            plan = planner.plan(files, files, mapping, self._options_for(run[0].move))
            files = Overlay(files, pairs, plan.contents)
            edited.update(plan.contents)
            findings += plan.errors
        gone = pairs.keys() | dropped
        origins = {path: origin for path, origin in tree.origins.items() if path not in gone}
        origins |= {new: tree.origin(old) for old, new in pairs.items()}
        stubs = tree.dropped | set(map(tree.origin, dropped))
        return MovedTree(tree.stored, files, origins, frozenset(edited), stubs, tuple(findings))

    def _options_for(self, move: RecordedMove) -> Options:
        options = replace(
            self._options,
            guards=self._options.guards and move.guards,
            mentions=self._options.mentions and move.mentions,
            namespaces=move.namespaces,
            namespaces_must_exist=False,
            new_roots=move.new_roots,
        )
        with suppress(RelocateError):  # without clang-format, only the layout of a few lines differs
            options = replace(options, formatter=find_formatter() if move.formatted else None)
        return options


def _runs(steps: list[RouteStep]) -> Iterator[list[RouteStep]]:
    """Group the steps to plan together: a long history has many moves by hand, and planning is slow."""
    run: list[RouteStep] = []
    for step in steps:
        if step.is_recorded or step.move.namespaces:
            yield from filter(None, (run, [step]))
            run = []
        else:
            run.append(step)
    if run:
        yield run


def _net_effect(files: Snapshot, run: list[RouteStep]) -> tuple[dict[str, str], set[str], list[Finding]]:
    """The renames that the steps come to, the forwarding headers that give way, and any collisions."""
    origins: dict[str, str] = {}
    dropped: set[str] = set()
    collisions = []
    for step in run:
        pairs = step.move.mapping.expanded(files.sorted_paths).renames(files)
        taken = {old: new for old, new in pairs.items() if new in files and new not in pairs}
        # Going back, what stands at a moved file's old path is a forwarding header.
        stubs = [new for old, new in taken.items() if step.is_backwards and old in step.pairs]
        dropped.update(origins.pop(path, path) for path in stubs)
        blocked = _blocked(pairs, {old for old, new in taken.items() if new not in stubs})
        collisions += [_collision(old, pairs.pop(old)) for old in sorted(blocked)]
        arrivals = {new: origins.pop(old, old) for old, new in pairs.items()}
        origins |= arrivals
        files = Overlay(files, pairs, removed=stubs)
    return {old: new for new, old in origins.items() if old != new}, dropped, collisions


def _blocked(pairs: dict[str, str], taken: set[str]) -> set[str]:
    """Files that cannot move: their place is taken, or claimed first, or held by one that cannot."""
    first = {new: old for old, new in sorted(pairs.items(), reverse=True)}
    blocked = taken | (pairs.keys() - set(first.values()))
    while behind := {old for old, new in pairs.items() if new in blocked} - blocked:
        blocked |= behind
    return blocked


def _collision(old: str, new: str) -> Finding:
    return Finding(
        old, 1, 1, "error", Code.COLLISION, f"this should be {new}, which is taken; merge them by hand"
    )
