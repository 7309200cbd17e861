"""Translates a commit and its parent into another layout, so that git can merge their difference."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from relocate import planner
from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import inference, rewriting
from relocate.git.entries import Difference, ObjectReader, difference
from relocate.git.inference import Side
from relocate.git.message import RecordedMove
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot
from relocate.workflows.clang_format import find_formatter
from relocate.workflows.conforming import Conformer
from relocate.workflows.routes import Step

_TREES_KEPT = 4


class Passage(NamedTuple):
    """A commit to carry, and its way."""

    commit: str
    # The newest ancestor that is not carried with it.
    root: str
    steps: list[Step]


class Translation(NamedTuple):
    # None if the commit only did what the moves do.
    commit: str | None
    findings: list[Finding]


@dataclass(frozen=True)
class _Tree:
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
        return {old: new for new, old in self.origins.items()}

    def write(self, contents: dict[str, bytes]) -> str:
        edits = {path: self.files.read(path) for path in self.edited} | contents
        present = {path: data for path, data in edits.items() if path in self.files}
        return rewriting.write_tree(self.stored, self.files, self.origins, present)


class Translator:
    def __init__(self, repository: Repository, reader: ObjectReader, options: Options, onto: str) -> None:
        self._repository, self._reader, self._options, self._onto = repository, reader, options, onto
        self._recent: dict[str, tuple[list[Step], _Tree]] = {}

    def translate(self, passage: Passage, note: str = "") -> Translation:
        """A commit that makes the same change in the other layout. `note` is a line for its message."""
        repository, (commit, root, steps) = self._repository, passage
        parent = repository.commit_id(f"{commit}^") or repository.empty_tree
        fork, old, new = (self._tree(tree, steps) for tree in (root, parent, commit))
        changes = difference(repository, "diff-tree", "-r", parent, commit)
        old_texts, new_texts = self._conform(fork, old, new, changes)
        if not any(step.is_backwards for step in steps):
            old = _with_rival_moves_left_open(old, new, changes)
        old_tree, new_tree = old.write(old_texts), new.write(new_texts)
        findings = [
            *_new_findings(old, new),
            *_in_split_directories(old.stored, changes, steps),
            *_in_forwarding_headers(new, changes),
        ]
        if changes and old_tree == new_tree:
            return Translation(None, findings)
        stand_in = rewriting.copy_commit(repository, commit, old_tree, None)
        return Translation(rewriting.copy_commit(repository, commit, new_tree, stand_in, note), findings)

    def _tree(self, commit: str, steps: list[Step]) -> _Tree:
        known_steps, tree = self._recent.pop(commit, (None, None))
        if tree is None or known_steps != steps:
            stored = CommitSnapshot(self._repository, commit, self._reader)
            tree = _Tree(stored, stored)
            for run in _runs(steps):
                tree = self._take(tree, run)
        self._recent[commit] = steps, tree
        if len(self._recent) > _TREES_KEPT:
            del self._recent[next(iter(self._recent))]
        return tree

    def _take(self, tree: _Tree, run: list[Step]) -> _Tree:
        """Make a run of steps as one move."""
        pairs, dropped, collisions = _net_effect(tree.files, run)
        files = Overlay(tree.files, removed=dropped) if dropped else tree.files
        edited = {pairs.get(path, path) for path in tree.edited - dropped}
        findings = [replace(found, path=pairs.get(found.path, found.path)) for found in tree.findings]
        findings += collisions
        if pairs:
            mapping = run[0].move.mapping
            if len(run) > 1 or collisions:
                mapping = inference.as_mapping(pairs, files, Overlay(files, pairs))
            plan = planner.plan(files, files, mapping, self._options_for(run[0].move))
            files = Overlay(files, pairs, plan.contents)
            edited.update(plan.contents)
            findings += plan.errors
        gone = pairs.keys() | dropped
        origins = {path: origin for path, origin in tree.origins.items() if path not in gone}
        origins |= {new: tree.origin(old) for old, new in pairs.items()}
        stubs = tree.dropped | set(map(tree.origin, dropped))
        return _Tree(tree.stored, files, origins, frozenset(edited), stubs, tuple(findings))

    def _options_for(self, move: RecordedMove) -> Options:
        options = replace(
            self._options,
            guards=self._options.guards and move.guards,
            mentions=self._options.mentions and move.mentions,
            namespaces=move.namespaces,
            namespaces_must_exist=False,
        )
        with suppress(RelocateError):  # without clang-format, only the layout of a few lines differs
            options = replace(options, formatter=find_formatter() if move.formatted else None)
        return options

    def _conform(
        self, fork: _Tree, old: _Tree, new: _Tree, changes: Difference
    ) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """Contents for both sides of each file that the commit edits, in the other side's spelling."""
        before, after, places = {}, {}, old.places()
        for path in (places.get(changed, changed) for changed in changes):
            texts = [tree.files.text(path) if path in tree.files else b"" for tree in (fork, old)]
            theirs = self._reader.read(f"{self._onto}:{path}") if all(texts) and "\n" not in path else None
            if theirs is None or theirs == fork.files.read(path):
                continue
            conformer = Conformer(fork.stored.read(fork.origin(path)), fork.files.read(path), theirs)
            edited = new.files.read(path) if path in new.files else b""
            before[path], after[path] = conformer.conform(old.files.read(path), edited)
        return before, after


def _runs(steps: list[Step]) -> Iterator[list[Step]]:
    """Moves made by hand are planned together: a long history holds many, and planning is the slow part."""
    run: list[Step] = []
    for step in steps:
        if step.is_recorded or step.move.namespaces:
            yield from filter(None, (run, [step]))
            run = []
        else:
            run.append(step)
    if run:
        yield run


def _net_effect(files: Snapshot, run: list[Step]) -> tuple[dict[str, str], set[str], list[Finding]]:
    """The renames that the steps come to, the forwarding headers that give way, and any collisions."""
    origins: dict[str, str] = {}
    dropped: set[str] = set()
    collisions = []
    for step in run:
        pairs = step.move.mapping.renames(files)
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
        old, 1, 1, "error", "collision", f"this should be {new}, which is taken; merge them by hand"
    )


def _with_rival_moves_left_open(old: _Tree, new: _Tree, changes: Difference) -> _Tree:
    """A file that the two sides sent to different places stays put in the parent, so git sees a conflict."""
    deleted = {path: was.oid for path, (was, now) in changes.items() if was and not now}
    added = {path: now.oid for path, (was, now) in changes.items() if now and not was}
    own_moves = inference.infer(Side(deleted, old.stored.read), Side(added, new.stored.read)).pairs
    theirs, followed = old.places(), new.places()
    back = {
        theirs[source]: source
        for source, target in own_moves.items()
        if source in theirs
        and source not in old.files
        and target not in followed
        and target != theirs[source]
    }
    if not back:
        return old
    origins = {path: origin for path, origin in old.origins.items() if path not in back}
    return replace(old, files=Overlay(old.files, back), origins=origins, edited=old.edited - back.keys())


def _new_findings(old: _Tree, new: _Tree) -> list[Finding]:
    known = {(found.path, found.code, found.message) for found in old.findings}
    return [found for found in new.findings if (found.path, found.code, found.message) not in known]


def _in_split_directories(parent: Snapshot, changes: Difference, steps: list[Step]) -> Iterator[Finding]:
    for path in (path for path, (was, _) in changes.items() if not was):
        entry, divided = _outermost_new(parent, path), None
        for step in steps:
            if paths.parent(entry) in step.split and path not in step.pairs:
                divided = paths.parent(entry)
            path, entry = step.move.mapping(path), step.move.mapping(entry)
        if divided is not None:
            message = f"this new file was in {paths.display(divided)}, which was split; check its place"
            yield Finding(path, 1, 1, "note", "split-directory", message)


def _outermost_new(parent: Snapshot, path: str) -> str:
    """The new file, or the new directory that holds it, unless that is a top-level one."""
    directories = [
        above for above in paths.ancestors(path) if "/" in above and not parent.is_directory(above)
    ]
    return directories[-1] if directories else path


def _in_forwarding_headers(new: _Tree, changes: Difference) -> Iterator[Finding]:
    for path in sorted(new.dropped & changes.keys()):
        message = "the commit changes another file than the one at this path here; make its change by hand"
        yield Finding(path, 1, 1, "error", "collision", message)
