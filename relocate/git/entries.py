"""Index and tree entries, and the differences between two sets of them."""

from typing import NamedTuple

from relocate.git.repository import Repository, nul_split

SKIP_WORKTREE, ASSUME_UNCHANGED, INTENT_TO_ADD, UNMERGED = "s", "a", "i", "u"


class Entry(NamedTuple):
    """A path's mode, blob and index flags."""

    mode: int
    oid: str
    flags: str = ""


Difference = dict[str, tuple[Entry | None, Entry | None]]


def difference(repository: Repository, command: str, *arguments: str) -> Difference:
    """What `diff-index`, `diff-tree` or `diff-files` finds, path by path."""
    # Without -r, even diff-index lists a directory, if a sparse index has collapsed the one above it.
    fields = nul_split(
        repository.run(command, "-r", "--raw", "-z", "--no-renames", "--no-abbrev", *arguments)
    )
    found: Difference = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, status = header[1:].split()
        before, after = (
            Entry(int(mode, 8), oid) if int(mode) else None
            for mode, oid in ((old_mode, old), (new_mode, new))
        )
        found[path] = (before, Entry(0, "", UNMERGED) if status == "U" else after)
    return found


def staged_changes(repository: Repository, commit: str | None, *limits: str) -> Difference:
    tree = commit or repository.empty_tree
    options = ("--cached", "--ita-invisible-in-index", "--ignore-submodules=none", *limits)
    return difference(repository, "diff-index", *options, tree, "--")
