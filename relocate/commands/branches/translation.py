"""Translates a commit and its parent into another layout, so that git can merge their difference."""

import gc
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from relocate.commands.branches.moved_trees import MovedTree, Replayer
from relocate.commands.branches.routes import RouteStep
from relocate.commands.branches.their_spelling import conformed
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import rename_detection
from relocate.git.commit_series import CommitSeries
from relocate.git.entries import Difference
from relocate.git.rename_detection import Side

# Enough for a commit, its parent and the root of their branch, which the next commit needs again.
_TREES_KEPT = 4


class Translator:
    """Rewrites the commits of a series for the layout of the commit `onto`."""

    def __init__(self, series: CommitSeries, options: Options, onto: str) -> None:
        self._series, self._replayer, self._theirs = series, Replayer(options), series.snapshot(onto)
        self._steps: list[RouteStep] = []
        self._moved = lru_cache(_TREES_KEPT)(self._replay)

    def translate(
        self, commit: str, root: str, steps: list[RouteStep]
    ) -> tuple[MovedTree, MovedTree, list[Finding]]:
        """The trees of the commit's parent and of the commit after the steps, and what they leave wrong.

        `root` is the newest ancestor that is not carried with it.
        """
        if steps != self._steps:
            self._steps = steps
            self._moved.cache_clear()
        changes = self._series.changes(commit)
        fork, old, new = map(self._moved, (root, self._series.parent(commit), commit))
        findings = untranslated(old, new, changes, steps)
        places = old.places()
        old, new = conformed(fork, [old, new], (places.get(path, path) for path in changes), self._theirs)
        if not any(step.is_backwards for step in steps):
            old = _with_rival_moves_left_open(old, new, changes)
        return old, new, findings

    def _replay(self, commit: str) -> MovedTree:
        # The command line turns the collector off, and each plan leaves its cycles behind.
        gc.collect(0)
        return self._replayer.replay(self._series.snapshot(commit), self._steps)


def untranslated(
    old: MovedTree, new: MovedTree, changes: Difference, steps: list[RouteStep]
) -> list[Finding]:
    """What the steps could not carry of the changes from one tree to another."""
    return [
        *_new_findings(old, new),
        *_in_split_directories(old.stored, changes, steps),
        *_in_forwarding_headers(new, changes),
    ]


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
