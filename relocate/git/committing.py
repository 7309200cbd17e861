"""Commits a staged move, and nothing else, through `git commit`, so that hooks and signing run."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from relocate.core import paths
from relocate.core.errors import UnfinishedError
from relocate.git.entries import Entry, set_entries, staged_changes
from relocate.git.message import Message
from relocate.git.repository import Repository


class Commit(NamedTuple):
    message: Message
    # What the move's paths hold in this commit.
    entries: Mapping[str, Entry | None]
    run_hooks: bool = True


def commit_all(repository: Repository, commits: list[Commit], remedy: str) -> list[str]:
    """Make every commit or none. Returns their short ids."""
    start = repository.commit_id("HEAD")
    made: list[str] = []
    try:
        for commit in commits:
            _commit(repository, commit, remedy, is_last=commit is commits[-1])
            made.append(repository.line("rev-parse", "--short", "HEAD"))
    except BaseException:
        if made and start:
            repository.run(
                "update-ref",
                "-m",
                "relocate: commit failed",
                "HEAD",
                start,
                repository.require_commit(made[-1]),
            )
        raise
    return made


def _commit(repository: Repository, commit: Commit, remedy: str, is_last: bool) -> None:
    staged = staged_changes(repository, repository.commit_id("HEAD"))
    held_back = {path: old for path, (old, _) in staged.items() if path not in commit.entries}
    with tempfile.TemporaryDirectory(dir=repository.state_dir) as scratch:
        message, index = Path(scratch, "message"), Path(scratch, "index")
        message.write_bytes(commit.message.encoded())
        env = {}
        if held_back or not is_last:
            shutil.copy2(repository.index_file, index)
            set_entries(repository, index, {**held_back, **commit.entries})
            env["GIT_INDEX_FILE"] = str(index)
        hooks = [] if commit.run_hooks else ["--no-verify"]
        result = repository.as_user(
            "commit", "--quiet", "--cleanup=whitespace", f"--file={message}", *hooks, env=env
        )
    if result.status:
        said = (paths.decode(result.output) + result.errors).strip()
        raise UnfinishedError(f"git commit failed:\n{said}" if said else "git commit failed", remedy)
    if env and is_last:
        # What a hook staged went into the commit; the real index must not now seem to take it back.
        behind = {
            path: old
            for path, (old, _) in staged_changes(repository, "HEAD").items()
            if path not in held_back
        }
        if behind:
            set_entries(repository, repository.index_file, behind)
