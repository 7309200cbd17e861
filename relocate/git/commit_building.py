"""Writes trees and commits that no branch points to yet, and foresees how git will merge them."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from relocate.core import paths
from relocate.core.snapshot import Snapshot
from relocate.git.entries import Entry
from relocate.git.objects import blob_id, write_blobs
from relocate.git.repository import Repository, configured, nul_split
from relocate.git.snapshots import CommitSnapshot
from relocate.git.staging import set_entries

_CONFLICTED = 1  # the exit status of `git merge-tree`


def write_tree(
    base: CommitSnapshot, result: Snapshot, origins: dict[str, str], contents: dict[str, bytes]
) -> str:
    """Write `result` as a tree, and return its id. `origins` says where in `base` each moved file was."""
    repository = base.repository
    blobs = {path: base.to_blob(origins.get(path, path), data) for path, data in contents.items()}
    entries: dict[str, Entry | None] = dict.fromkeys(base.modes.keys() - result.modes.keys())
    entries |= {path: base.entry(origin) for path, origin in origins.items() if path in result}
    entries |= {path: Entry(result.modes[path], blob_id(repository, blob)) for path, blob in blobs.items()}
    write_blobs(repository, blobs.values())
    with tempfile.TemporaryDirectory() as scratch:
        apart = repository.with_index(Path(scratch, "index"))
        whole = configured("core.splitIndex=false", "index.sparse=false")
        apart.run(*whole, "read-tree", "--no-sparse-checkout", base.tree)
        set_entries(apart, entries)
        return apart.line(*whole, "write-tree", "--missing-ok")


def copy_commit(repository: Repository, commit: str, tree: str, parent: str | None, note: str = "") -> str:
    """Write a commit with another's author, date and message. `note` is a line to add to that."""
    head, _, message = repository.run("cat-file", "commit", commit).partition(b"\n\n")
    kept = [line for line in head.split(b"\n") if line.startswith((b"author ", b"committer ", b"encoding "))]
    if note:
        message = message.rstrip(b"\n")
        ends_in_trailers = re.search(rb"\n\n(?:(?:[\w-]+: |\(cherry picked from).*\n?)+\Z", message)
        message += (b"\n" if ends_in_trailers else b"\n\n") + paths.encode(note) + b"\n"
    lines = [b"tree " + tree.encode(), *([b"parent " + parent.encode()] if parent else []), *kept]
    return repository.line(
        "hash-object", "-t", "commit", "-w", "--stdin", stdin=b"\n".join(lines) + b"\n\n" + message
    )


class Forecast(NamedTuple):
    """What applying some commits in turn would come to."""

    # The final tree. None after a conflict, or if this git cannot tell (before 2.38).
    tree: str | None
    # The files in which the first commit to conflict would do so.
    conflicts: list[str]
    # The commits that would change nothing.
    empty: list[str]


def forecast(repository: Repository, onto: str, commits: list[str]) -> Forecast:
    tree = repository.line("rev-parse", f"{onto}^{{tree}}")
    empty: list[str] = []
    merge = (
        "merge-tree",
        "--write-tree",
        "--name-only",
        "--no-messages",
        "--allow-unrelated-histories",
        "-z",
    )
    for commit in commits:
        # A sibling of the commit, so that git takes the commit's parent for the merge base.
        ours = copy_commit(repository, commit, tree, repository.commit_id(f"{commit}^"))
        merged = repository.attempt(*merge, ours, commit)
        if merged.status:
            conflicts = nul_split(merged.output)[1:] if merged.status == _CONFLICTED else []
            return Forecast(None, conflicts, empty)
        result = nul_split(merged.output)[0]
        if result == tree:
            empty.append(commit)
        tree = result
    return Forecast(tree, [], empty)
