"""Makes the moves of a route on a commit's tree, in memory."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from relocate.commands.branches.routes import RouteStep
from relocate.commands.clang_format import find_formatter
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.errors import RelocateError
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import rename_detection
from relocate.git.commit_building import CommitBatch
from relocate.git.entries import Entry
from relocate.git.message import RecordedMove
from relocate.git.snapshots import StoredSnapshot
from relocate.plan import planner


@dataclass(frozen=True)
class MovedTree:
    """A stored tree, some way along a route."""

    stored: StoredSnapshot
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

    def with_contents(self, contents: dict[str, bytes]) -> "MovedTree":
        return replace(self, files=Overlay(self.files, contents=contents), edited=self.edited.union(contents))

    def entries(self, batch: CommitBatch) -> dict[str, Entry | None]:
        """The entries in which this differs from the stored tree. The batch gets the edited blobs."""
        stored, files = self.stored, self.files
        entries: dict[str, Entry | None] = dict.fromkeys(sorted(self.dropped.union(self.origins.values())))
        entries |= {path: stored.entry(origin) for path, origin in self.origins.items()}
        for path in sorted(self.edited):
            blob = stored.to_blob(self.origin(path), files.read(path))
            entries[path] = Entry(files.modes[path], batch.add_blob(blob))
        return entries


class Replayer:
    """Makes moves on trees, with the repository's settings."""

    def __init__(self, options: Options) -> None:
        self._options = options

    def replay(self, stored: StoredSnapshot, steps: list[RouteStep]) -> MovedTree:
        return self.go_on(MovedTree(stored, stored), steps)

    def go_on(self, tree: MovedTree, steps: list[RouteStep]) -> MovedTree:
        for run in _runs(steps):
            tree = self._take(tree, run)
        return tree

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
        taken = {old: new for old, new in pairs.items() if _is_taken(files, new, pairs)}
        # Going back, what stands at a moved file's old path is a forwarding header.
        stubs = [
            new for old, new in taken.items() if step.is_backwards and old in step.pairs and new in files
        ]
        dropped.update(origins.pop(path, path) for path in stubs)
        blocked = _blocked(pairs, {old for old, new in taken.items() if new not in stubs})
        collisions += [_collision(old, pairs.pop(old)) for old in sorted(blocked)]
        arrivals = {new: origins.pop(old, old) for old, new in pairs.items()}
        origins |= arrivals
        files = Overlay(files, pairs, removed=stubs)
    return {old: new for new, old in origins.items() if old != new}, dropped, collisions


def _is_taken(files: Snapshot, place: str, leaving: dict[str, str]) -> bool:
    """Does a file stay at this path, or above or below it?"""
    rivals = (place, *paths.ancestors(place), *files.under(place))
    return any(path in files and path not in leaving for path in rivals)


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
