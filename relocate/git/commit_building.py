"""Writes commits that no branch points to, and foresees how git will merge them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from relocate.core import paths
from relocate.git.entries import Entry
from relocate.git.objects import ObjectReader, blob_id
from relocate.git.repository import Repository, configured, nul_split

_CONFLICTED = 1  # the exit status of `git merge-tree`
# It is reset before the import ends, so it is never written.
_BRANCH = b"refs/relocate/import"
_IMPORT = (
    *configured("core.compression=1", "core.ignoreCase=false"),
    *("fast-import", "--quiet", "--done", "--depth=0", "--date-format=raw-permissive"),
)


class TreeChange(NamedTuple):
    """The tree of `base` with other entries. None removes a path."""

    base: str
    entries: dict[str, Entry | None]


class CommitBatch:
    """Commits and their blobs, which one git command writes. Until then, a commit is known by a number."""

    def __init__(self, repository: Repository, reader: ObjectReader) -> None:
        self._repository, self._reader = repository, reader
        self._blobs: dict[str, bytes] = {}
        self._commits: list[bytes] = []

    def add_blob(self, data: bytes) -> str:
        oid = blob_id(self._repository, data)
        self._blobs[oid] = data
        return oid

    def add_commit(self, model: str, tree: TreeChange, parents: Sequence[int] = (), note: str = "") -> int:
        """Add a commit with the author, date and message of `model`. `note` is a line to add to that."""
        head, _, message = (self._reader.read(model) or b"").partition(b"\n\n")
        message = _with_note(message, note) if note else message
        number = len(self._commits)
        lines = [b"commit " + _BRANCH, b"mark " + _mark(number)]
        lines += [line for line in head.split(b"\n") if line.startswith((b"author ", b"committer "))]
        lines += [line for line in head.split(b"\n") if line.startswith(b"encoding ")]
        lines += [b"data %d" % len(message), message]
        lines += [(b"merge " if at else b"from ") + _mark(parent) for at, parent in enumerate(parents)]
        lines.append(b'M 040000 %s ""' % self._reader.tree_id(tree.base).encode())
        lines += [b"D " + _quoted(path) for path, entry in tree.entries.items() if entry is None]
        for path, entry in tree.entries.items():
            if entry:
                lines.append(b"M %o %s %s" % (entry.mode, entry.oid.encode(), _quoted(path)))
        lines += [b"", b"reset " + _BRANCH, b"get-mark " + _mark(number), b""]
        self._commits.append(b"\n".join(lines))
        return number

    def write(self) -> list[str]:
        """Write everything, and return the ids of the commits in the order of their numbers."""
        if not self._commits:
            return []
        blobs = (b"blob\ndata %d\n%s\n" % (len(blob), blob) for blob in self._blobs.values())
        return self._repository.line(*_IMPORT, stdin=b"".join([*blobs, *self._commits, b"done\n"])).split()


def _mark(number: int) -> bytes:
    return b":%d" % (number + 1)


def _quoted(path: str) -> bytes:
    return b'"%s"' % re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], paths.encode(path))


def _with_note(message: bytes, note: str) -> bytes:
    message = message.rstrip(b"\n")
    ends_in_trailers = re.search(rb"\n\n(?:(?:[\w-]+: |\(cherry picked from).*\n?)+\Z", message)
    return message + (b"\n" if ends_in_trailers else b"\n\n") + paths.encode(note) + b"\n"


class Forecast(NamedTuple):
    """What git would make of a merge, or of some commits applied in turn."""

    # It holds the markers of any conflicts. None if this git cannot tell (before 2.38).
    tree: str | None
    conflicts: list[str]
    has_conflicts: bool = False
    # Would git stop at a commit that changes nothing?
    meets_empty_commit: bool = False


def forecast_merge(repository: Repository, ours: str, theirs: str) -> Forecast:
    options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
    merged = repository.attempt("merge-tree", *options, ours, theirs)
    if merged.status not in (0, _CONFLICTED) or not merged.output:
        return Forecast(None, [])
    tree, *conflicts = nul_split(merged.output)
    return Forecast(tree, conflicts, merged.status == _CONFLICTED)


def forecast_picks(repository: Repository, reader: ObjectReader, onto: str, commits: list[str]) -> Forecast:
    """Apply the commits in turn, as far as the first conflict."""
    tree, meets_empty_commit = reader.tree_id(onto), False
    for commit in commits:
        # A sibling of the commit, so that git takes the commit's parent for the merge base.
        sibling = b"tree %s\n%s" % (tree.encode(), (reader.read(commit) or b"").partition(b"\n")[2])
        ours = repository.line("hash-object", "-t", "commit", "-w", "--stdin", "--literally", stdin=sibling)
        merged = forecast_merge(repository, ours, commit)
        if merged.tree is None or merged.has_conflicts:
            return merged
        meets_empty_commit |= merged.tree == tree
        tree = merged.tree
    return Forecast(tree, [], meets_empty_commit=meets_empty_commit)
