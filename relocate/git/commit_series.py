"""Reads a series of commits with a few git commands, however long it is."""

from collections.abc import Sequence
from functools import cache

from relocate.git.entries import Difference, Entry, differences
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository, one_a_line
from relocate.git.snapshots import CommitSnapshot, EarlierSnapshot, StoredSnapshot


class CommitSeries:
    """Some commits, each with its parents and what it changes."""

    def __init__(self, repository: Repository, reader: ObjectReader, commits: Sequence[str]) -> None:
        self._repository, self._reader = repository, reader
        listed = ("rev-list", "--no-walk", "--parents", "--stdin")
        rows = repository.line(*listed, stdin=one_a_line(commits)).splitlines() if commits else []
        self.parents = {commit: parents for commit, *parents in map(str.split, rows)}
        self._changes = differences(repository, commits)
        self._anchor = cache(lambda commit: _SearchedOnce(repository, commit, reader))

    def parent(self, commit: str) -> str | None:
        return next(iter(self.parents[commit]), None)

    def changes(self, commit: str) -> Difference:
        return self._changes.get(commit, {})

    def snapshot(self, commit: str) -> StoredSnapshot:
        """Any commit's tree. One of the series shares the reads and searches of the tree before them all."""
        entries: dict[str, Entry | None] = {}
        while len(self.parents.get(commit, ())) == 1:
            for path, (_, entry) in self.changes(commit).items():
                entries.setdefault(path, entry)
            commit = self.parents[commit][0]
        anchor: StoredSnapshot = self._anchor(commit)
        return _Successor(anchor, entries) if entries else anchor


class _SearchedOnce(CommitSnapshot):
    """A commit that remembers what its searches found."""

    def __init__(self, repository: Repository, commit: str, reader: ObjectReader) -> None:
        super().__init__(repository, commit, reader)
        self._found: dict[tuple[bytes, ...], set[str]] = {}

    def search(self, *patterns: bytes) -> set[str]:
        if patterns not in self._found:
            self._found[patterns] = super().search(*patterns)
        return set(self._found[patterns])


class _Successor(EarlierSnapshot):
    """A commit, told by the entries in which it differs from an ancestor."""

    def __init__(self, ancestor: StoredSnapshot, entries: dict[str, Entry | None]) -> None:
        super().__init__(ancestor, {path: (entry, None) for path, entry in entries.items()})
        self._ancestor = ancestor

    def to_blob(self, path: str, edited: bytes) -> bytes:
        return (
            super().to_blob(path, edited) if path in self._entries else self._ancestor.to_blob(path, edited)
        )

    def why_unread(self, path: str) -> str | None:
        return super().why_unread(path) if path in self._entries else self._ancestor.why_unread(path)

    def search(self, *patterns: bytes) -> set[str]:
        unchanged = self._ancestor.search(*patterns) - self._entries.keys()
        return unchanged | self._search_among(self._read_from_blobs(), patterns)
