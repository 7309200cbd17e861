"""Tells whether the plans for one commit's tree hold for another's, so that it need not be planned.

A plan is a pure function of the tree's paths, the files that it reads and the searches that it makes. A
change that shows in none of these cannot alter it. Nor can one to the body of a C or C++ source that no
search finds: unless namespaces change, such a file is read only for its includes. (Its guard may be a
model for a moved header's, but that name should not vary along a branch.)
"""

import re
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.snapshot import Snapshot
from relocate.core.text import line_end, line_start
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot
from relocate.languages.cpp.directives import Sources

# Not every header suffix: CMake or Make may read a `.inc` or a `.def`.
_ONLY_CODE = filetypes.COMPILED | {".h", ".hh", ".hpp", ".hxx", ".cuh"}


class WatchedSnapshot(CommitSnapshot):
    """A commit that records its reads and searches. `blobs` is a cache shared along a branch."""

    def __init__(
        self, repository: Repository, commit: str, reader: ObjectReader, blobs: dict[str, bytes]
    ) -> None:
        super().__init__(repository, commit, reader)
        self._blobs = blobs
        self.paths_read: set[str] = set()
        self.searches: set[bytes] = set()

    def read(self, path: str) -> bytes:
        self.paths_read.add(path)
        oid = self.entry(path).oid
        if oid not in self._blobs:
            self._blobs[oid] = super().read(path)
        return self._blobs[oid]

    def search(self, *patterns: bytes) -> set[str]:
        self.searches.update(patterns)
        return super().search(*patterns)


class PlanInputs(NamedTuple):
    """What the plans for a tree depended on."""

    # The files that they moved, edited or reported.
    touched: frozenset[str]
    read: frozenset[str]
    searches: frozenset[bytes]
    follows_namespaces: bool

    def is_blind_to(self, path: str, old: Snapshot, new: Snapshot) -> bool:
        """Do the plans come out the same with either version of this file?"""
        if path in self.touched or old.modes.get(path) != new.modes.get(path):
            return False
        if self._may_find(old, path) or self._may_find(new, path):
            return False
        if path not in self.read:
            return True
        only_includes_count = paths.suffix(path) in _ONLY_CODE and not self.follows_namespaces
        return only_includes_count and _include_lines(old, path) == _include_lines(new, path)

    def _may_find(self, tree: Snapshot, path: str) -> bool:
        text = tree.text(path)
        if text != tree.read(path):
            return True  # a link, a binary or UTF-16, in which git's search sees other bytes than these
        return any(re.search(pattern, text, re.IGNORECASE | re.MULTILINE) for pattern in self.searches)


def _include_lines(tree: Snapshot, path: str) -> list[tuple[bytes, bool]]:
    """List a file's include lines, whole for any `relocate: ignore`, each with whether it is live code."""
    sources, text = Sources(tree), tree.text(path)
    return [
        (text[line_start(text, include.at) : line_end(text, include.end)], sources.is_live(path, include.at))
        for include in sources.includes(path)
    ]
