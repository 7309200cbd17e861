"""Writes entries into an index file, and checks that git wrote those and nothing else."""

import hashlib
from collections.abc import Mapping

from relocate.core import paths
from relocate.core.errors import RelocateError, listing
from relocate.git.entries import ASSUME_UNCHANGED, INTENT_TO_ADD, SKIP_WORKTREE, Entry
from relocate.git.objects import blob_id
from relocate.git.repository import Repository, configured, nul_joined

# `--index-info` puts an entry beside a sparse index's collapsed directory instead of inside it, so the
# index is expanded. These also keep git from setting or clearing flags of its own accord.
_VERBATIM = configured("index.sparse=false", "core.sparseCheckout=false", "core.ignoreStat=false")
_LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}
_FLAG_COMMANDS = {
    SKIP_WORKTREE: ("update-index", "--skip-worktree", "-z", "--stdin"),
    ASSUME_UNCHANGED: ("update-index", "--assume-unchanged", "-z", "--stdin"),
    INTENT_TO_ADD: ("add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"),
}


def set_entries(repository: Repository, entries: Mapping[str, Entry | None], refresh: bool = False) -> None:
    """Change the repository's index, which should be a copy: it is unsound if this raises.

    None removes a path. `refresh` is for an index that will be the work tree's own.
    """
    before = _listing(repository)
    _write_rows(repository, entries)
    if refresh:  # before the flags, as git would not look at a file that has one
        repository.attempt(*_VERBATIM, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
    for flag, command in _FLAG_COMMANDS.items():
        if flagged := [path for path, entry in entries.items() if entry and flag in entry.flags]:
            repository.run(*_VERBATIM, *command, stdin=nul_joined(flagged), env=_LITERAL)
    if refresh and repository.is_enabled("index.sparse"):
        collapse = configured("sparse.expectFilesOutsideOfPatterns=true")
        repository.run(*collapse, "update-index", "--force-write-index")
    _require_as_planned(repository, before, entries)


def _write_rows(repository: Repository, entries: Mapping[str, Entry | None]) -> None:
    absent = "0" * hashlib.new(repository.hash_name).digest_size * 2
    present = {path: entry for path, entry in entries.items() if entry and INTENT_TO_ADD not in entry.flags}
    # Git keeps entries in a sorted array: removing from its end and adding from its start moves the least.
    rows = [f"0 {absent}\t{path}" for path in sorted(entries.keys() - present.keys(), reverse=True)]
    rows += [f"{entry.mode:o} {entry.oid}\t{path}" for path, entry in sorted(present.items())]
    result = repository.attempt(*_VERBATIM, "update-index", "-z", "--index-info", stdin=nul_joined(rows))
    if result.status or "Ignoring path" in result.errors:
        raise RelocateError(
            f"git could not update the index: {result.errors}", "Correct that, and run this again."
        )


def _listing(repository: Repository) -> list[bytes]:
    return repository.run(*_VERBATIM, "ls-files", "--stage", "-v", "-z").split(b"\0")[:-1]


def _path_of(row: bytes) -> bytes:
    return row.partition(b"\t")[2]


def _row(repository: Repository, path: str, entry: Entry) -> bytes:
    """An entry as `_listing` shows it."""
    tag = "S" if SKIP_WORKTREE in entry.flags else "H"
    tag = tag.lower() if ASSUME_UNCHANGED in entry.flags else tag
    oid = blob_id(repository, b"") if INTENT_TO_ADD in entry.flags else entry.oid
    return paths.encode(f"{tag} {entry.mode:o} {oid} 0\t{path}")


def _require_as_planned(
    repository: Repository, before: list[bytes], entries: Mapping[str, Entry | None]
) -> None:
    """Compare the whole index, in order, with what it was plus `entries`."""
    changed = set(map(paths.encode, entries))
    planned = [row for row in before if _path_of(row) not in changed]
    planned += [_row(repository, path, entry) for path, entry in entries.items() if entry]
    planned.sort(key=_path_of)
    written = _listing(repository)
    if written != planned:
        wrong = sorted({paths.decode(_path_of(row)) for row in set(written) ^ set(planned)})
        raise RelocateError(
            f"git wrote another index than was planned, at {listing(wrong) or 'a repeated path'}",
            "That index was thrown away. Please report this, with `git version` and `git config --list`.",
        )
