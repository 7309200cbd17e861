"""Translates a commit and its parent into another layout, so that git can merge their difference."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from relocate.commands.branches.moved_trees import MovedTree, Replayer
from relocate.commands.branches.routes import RouteStep
from relocate.commands.branches.their_spelling import SpellingMatcher
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import commit_building, rename_detection
from relocate.git.entries import Difference, difference
from relocate.git.objects import ObjectReader
from relocate.git.rename_detection import Side
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot


class RoutedCommit(NamedTuple):
    """A commit to carry, and the steps to the layout that it goes to."""

    commit: str
    # The newest ancestor that is not carried with it.
    root: str
    steps: list[RouteStep]


class Translation(NamedTuple):
    """A commit in the other layout, and what could not be translated."""

    # None if the commit only did what the moves do.
    commit: str | None
    findings: list[Finding]


class Translator:
    """Rewrites commits for the layout of the commit `onto`."""

    def __init__(self, repository: Repository, reader: ObjectReader, options: Options, onto: str) -> None:
        self._repository, self._reader, self._onto = repository, reader, onto
        self._replayer = Replayer(repository, reader, options)

    @cached_property
    def _their_tree(self) -> CommitSnapshot:
        return CommitSnapshot(self._repository, self._onto, self._reader)

    def translate(self, passage: RoutedCommit, note: str = "") -> Translation:
        """A commit that makes the same change in the other layout. `note` is a line for its message."""
        repository, (commit, root, steps) = self._repository, passage
        parent = repository.commit_id(f"{commit}^") or repository.empty_tree
        fork, old, new = (self._replayer.tree(tree, steps) for tree in (root, parent, commit))
        changes = difference(repository, "diff-tree", parent, commit)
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
        stand_in = commit_building.copy_commit(repository, commit, old_tree, None)
        return Translation(
            commit_building.copy_commit(repository, commit, new_tree, stand_in, note), findings
        )

    def _conform(
        self, fork: MovedTree, old: MovedTree, new: MovedTree, changes: Difference
    ) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """Contents for both sides of each file that the commit edits, in the other side's spelling."""
        before, after, places = {}, {}, old.places()
        for path in (places.get(changed, changed) for changed in changes):
            texts = [tree.files.text(path) if path in tree.files else b"" for tree in (fork, old)]
            if not all(texts) or not self._their_tree.text(path):
                continue
            theirs = self._their_tree.read(path)
            if theirs == fork.files.read(path):
                continue
            conformer = SpellingMatcher(fork.stored.read(fork.origin(path)), fork.files.read(path), theirs)
            edited = new.files.read(path) if path in new.files else b""
            before[path], after[path] = conformer.conform(old.files.read(path), edited)
        return before, after


def _with_rival_moves_left_open(old: MovedTree, new: MovedTree, changes: Difference) -> MovedTree:
    """Put back in the parent each file that the two sides moved differently, so git sees a conflict."""
    deleted = {path: was.oid for path, (was, now) in changes.items() if was and not now}
    added = {path: now.oid for path, (was, now) in changes.items() if now and not was}
    own_moves = rename_detection.infer(Side(deleted, old.stored.read), Side(added, new.stored.read)).pairs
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


def _new_findings(old: MovedTree, new: MovedTree) -> list[Finding]:
    known = {(found.path, found.code, found.message) for found in old.findings}
    return [found for found in new.findings if (found.path, found.code, found.message) not in known]


def _in_split_directories(parent: Snapshot, changes: Difference, steps: list[RouteStep]) -> Iterator[Finding]:
    for path in (path for path, (was, _) in changes.items() if not was):
        entry, divided = _outermost_new(parent, path), None
        for step in steps:
            mapping = step.move.mapping.expanded([path])
            is_placed = path in step.pairs or any(rule.covers(path) for rule in mapping.wildcards)
            if paths.parent(entry) in step.split and not is_placed:
                divided = paths.parent(entry)
            path, entry = mapping(path), mapping(entry)
        if divided is not None:
            message = f"this new file was in {paths.display(divided)}, which was split; check its place"
            yield Finding(path, 1, 1, "note", Code.SPLIT_DIRECTORY, message)


def _outermost_new(parent: Snapshot, path: str) -> str:
    """The new file, or the new directory that holds it, unless that is a top-level one."""
    directories = [
        above for above in paths.ancestors(path) if "/" in above and not parent.is_directory(above)
    ]
    return directories[-1] if directories else path


def _in_forwarding_headers(new: MovedTree, changes: Difference) -> Iterator[Finding]:
    for path in sorted(new.dropped & changes.keys()):
        message = "the commit changes another file than the one at this path here; make its change by hand"
        yield Finding(path, 1, 1, "error", Code.COLLISION, message)
