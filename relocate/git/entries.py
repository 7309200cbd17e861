"""Index and tree entries, and the differences between two sets of them."""

from collections.abc import Sequence
from typing import NamedTuple

from relocate.git.repository import Repository, nul_split, one_a_line

SKIP_WORKTREE, ASSUME_UNCHANGED, INTENT_TO_ADD, UNMERGED = "s", "a", "i", "u"
# Without -r, even diff-index lists a directory, if a sparse index has collapsed the one above it.
_RAW = ("-r", "--raw", "-z", "--no-renames", "--no-abbrev")


class Entry(NamedTuple):
    """A path's mode, blob and index flags."""

    mode: int
    oid: str
    flags: str = ""


Difference = dict[str, tuple[Entry | None, Entry | None]]


def difference(repository: Repository, command: str, *arguments: str) -> Difference:
    """What `diff-index`, `diff-tree` or `diff-files` finds, path by path."""
    fields = nul_split(repository.run(command, *_RAW, *arguments))
    return {path: _entries(header) for header, path in zip(fields[::2], fields[1::2], strict=True)}


def differences(repository: Repository, commits: Sequence[str]) -> dict[str, Difference]:
    """What each commit changes. One that changes nothing, or is a merge, is left out."""
    fields = iter(
        nul_split(repository.run("diff-tree", *_RAW, "--root", "--stdin", stdin=one_a_line(commits)))
    )
    found: dict[str, Difference] = {}
    for field in fields:
        if not field.startswith(":"):
            changes = found[field] = {}
        else:
            changes[next(fields)] = _entries(field)
    return found


def _entries(header: str) -> tuple[Entry | None, Entry | None]:
    old_mode, new_mode, old, new, status = header[1:].split()
    before, after = (
        Entry(int(mode, 8), oid) if int(mode) else None for mode, oid in ((old_mode, old), (new_mode, new))
    )
    return before, Entry(0, "", UNMERGED) if status == "U" else after


def staged_changes(repository: Repository, commit: str | None, *limits: str) -> Difference:
    tree = commit or repository.empty_tree
    options = ("--cached", "--ita-invisible-in-index", "--ignore-submodules=none", *limits)
    return difference(repository, "diff-index", *options, tree, "--")
