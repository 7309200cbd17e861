"""Commits a staged move, and nothing else, through `git commit`, so that hooks and signing run."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from relocate.core import paths
from relocate.core.errors import RelocateError, UnfinishedError
from relocate.git.applying import locks, undoing
from relocate.git.entries import Entry, set_entries, staged_changes
from relocate.git.message import Message
from relocate.git.repository import Repository


class Commit(NamedTuple):
    message: Message
    # What the move's paths hold in this commit.
    entries: Mapping[str, Entry | None]
    run_hooks: bool = True


def commit_all(repository: Repository, commits: list[Commit], remedy: str) -> list[str]:
    """Make every commit or none. Returns their short ids.

    If git refuses, the move stays staged. If the run is interrupted, the move is taken back.
    """
    tips = [repository.commit_id("HEAD")]
    try:
        for commit in commits:
            _commit(repository, commit, is_last=commit is commits[-1])
            tips.append(repository.commit_id("HEAD"))
        return [repository.line("rev-parse", "--short", tip) for tip in tips[1:] if tip]
    except BaseException as failure:
        with locks.undisturbed():
            _rewind(repository, tips[-1], tips[0])
            if isinstance(failure, RelocateError | OSError):
                cause = failure.message if isinstance(failure, RelocateError) else str(failure)
                raise UnfinishedError(cause, remedy) from None
            try:
                undoing.undo(repository)
            except RelocateError as refusal:
                raise UnfinishedError(f"stopped while committing, and {refusal.message}", remedy) from None
        raise


def _rewind(repository: Repository, tip: str | None, start: str | None) -> None:
    if repository.commit_id("HEAD") != tip:
        raise UnfinishedError(
            "stopped while committing, and HEAD has moved", "See `git log` and `git status` for what stands."
        )
    if tip and tip != start:
        update = ("HEAD", start, tip) if start else ("-d", "HEAD", tip)
        repository.run("update-ref", "-m", "relocate: commit failed", *update)


def _commit(repository: Repository, commit: Commit, is_last: bool) -> None:
    staged = staged_changes(repository, repository.commit_id("HEAD"))
    held_back = {path: old for path, (old, _) in staged.items() if path not in commit.entries}
    with tempfile.TemporaryDirectory(dir=repository.state_dir) as scratch:
        message, index = Path(scratch, "message"), None
        message.write_bytes(commit.message.encoded())
        if held_back or not is_last:
            index = Path(scratch, "index")
            shutil.copy2(repository.index_file, index)
            set_entries(repository, index, {**held_back, **commit.entries})
        hooks = [] if commit.run_hooks else ["--no-verify"]
        _git_commit(repository, ["--quiet", "--cleanup=whitespace", f"--file={message}", *hooks], index)
    if index and is_last:
        # What a hook staged went into the commit; the real index must not now seem to take it back.
        differing = staged_changes(repository, "HEAD").items()
        if behind := {path: old for path, (old, _) in differing if path not in held_back}:
            set_entries(repository, repository.index_file, behind)


def _git_commit(repository: Repository, arguments: list[str], index: Path | None) -> None:
    """Not through GitPython, which would leave git running, and free to commit, after an interruption."""
    meant = {
        "GIT_DIR": repository.git_dir,
        "GIT_WORK_TREE": repository.root,
        "GIT_INDEX_FILE": repository.index_file,
    }
    environment = os.environ | {name: str(path) for name, path in meant.items() if name in os.environ}
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    with tempfile.TemporaryFile() as output:
        git = subprocess.Popen(
            ["git", "commit", *arguments],
            cwd=repository.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        try:
            git.wait()
        finally:
            git.terminate()
            git.wait()
        output.seek(0)
        said = paths.decode(output.read()).strip()
    if git.returncode:
        raise RelocateError(f"git commit failed:\n{said}" if said else "git commit failed")
