"""Index and tree entries, and the objects behind them."""

import hashlib
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.git.repository import Repository, nul_joined, nul_split

SKIP_WORKTREE, ASSUME_UNCHANGED, INTENT_TO_ADD, UNMERGED = "s", "a", "i", "u"


class Entry(NamedTuple):
    mode: int
    oid: str
    flags: str = ""


Difference = dict[str, tuple[Entry | None, Entry | None]]


def blob_id(repository: Repository, data: bytes) -> str:
    digest = hashlib.new(repository.hash_name, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def difference(repository: Repository, command: str, *arguments: str) -> Difference:
    """What `diff-index`, `diff-tree` or `diff-files` finds, path by path."""
    fields = nul_split(repository.run(command, "--raw", "-z", "--no-renames", "--no-abbrev", *arguments))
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


def set_entries(repository: Repository, index_file: Path, entries: Mapping[str, Entry | None]) -> None:
    """`--index-info` drops flags and skips bad paths without failing; this makes up for both."""
    env = {"GIT_INDEX_FILE": str(index_file), "GIT_LITERAL_PATHSPECS": "1"}
    absent = "0" * hashlib.new(repository.hash_name).digest_size * 2
    present = {path: entry for path, entry in entries.items() if entry and INTENT_TO_ADD not in entry.flags}
    # Git keeps entries in a sorted array: removing from its end and adding from its start moves the least.
    rows = [f"0 {absent}\t{path}" for path in sorted(entries.keys() - present.keys(), reverse=True)]
    rows += [f"{entry.mode:o} {entry.oid}\t{path}" for path, entry in sorted(present.items())]
    result = repository.attempt("update-index", "-z", "--index-info", stdin=nul_joined(rows), env=env)
    if result.status or "Ignoring path" in result.errors:
        raise RelocateError(
            f"git could not update the index: {result.errors}", "Correct that, and run this again."
        )
    for flag, command in (
        (SKIP_WORKTREE, ("update-index", "--skip-worktree", "-z", "--stdin")),
        (ASSUME_UNCHANGED, ("update-index", "--assume-unchanged", "-z", "--stdin")),
        (
            INTENT_TO_ADD,
            ("add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"),
        ),
    ):
        if flagged := [path for path, entry in entries.items() if entry and flag in entry.flags]:
            repository.run(*command, stdin=nul_joined(flagged), env=env)


def write_blobs(repository: Repository, blobs: Iterable[bytes]) -> None:
    """One fast-import is several times quicker than a loose object each."""
    stream = b"".join(b"blob\ndata %d\n%s\n" % (len(blob), blob) for blob in blobs)
    if stream:
        command = ("-c", "core.compression=1", "fast-import", "--quiet", "--done", "--depth=0")
        repository.run(*command, stdin=stream + b"done\n")


def stored_form(repository: Repository, path: str, data: bytes) -> bytes:
    """What git would store for this work-tree content, found without writing to the repository."""
    with tempfile.TemporaryDirectory() as objects:
        env = {"GIT_OBJECT_DIRECTORY": objects}
        oid = repository.line("hash-object", "-w", "--stdin", f"--path={path}", stdin=data, env=env)
        return repository.run("cat-file", "blob", oid, env=env)


class ObjectReader:
    """Reads any number of objects through one `git cat-file`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._process: Any = None

    def read(self, oid: str) -> bytes | None:
        """None for an object that this clone does not have."""
        if self._process is None:
            self._process = self._repository.start("cat-file", "--batch", istream=subprocess.PIPE)
        self._process.stdin.write(paths.encode(oid) + b"\n")
        self._process.stdin.flush()
        header = self._process.stdout.readline().split()
        if len(header) != 3:
            return None
        data: bytes = self._process.stdout.read(int(header[2]))
        self._process.stdout.read(1)
        return data
