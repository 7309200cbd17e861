"""Commits a staged move, and nothing else, through `git commit`, so that hooks and signing run."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from relocate.core import signals
from relocate.core.errors import RelocateError, UnfinishedError
from relocate.git.applying import locks, undoing
from relocate.git.entries import Entry, staged_changes
from relocate.git.message import Message
from relocate.git.repository import Repository, configured
from relocate.git.staging import set_entries


class Commit(NamedTuple):
    """A commit that is yet to be made."""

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
    except (RelocateError, OSError) as failure:
        _rewind(repository, tips[-1], tips[0])
        cause = failure.message if isinstance(failure, RelocateError) else str(failure)
        raise UnfinishedError(cause, remedy) from None
    except signals.Interrupted:
        head = repository.commit_id("HEAD")
        # Git may have made the commit, and been stopped in its post-commit hook.
        is_ours = head != tips[-1] and repository.commit_id("HEAD^") == tips[-1]
        _rewind(repository, head if is_ours else tips[-1], tips[0])
        try:
            undoing.undo(repository)
        except RelocateError as refusal:
            raise UnfinishedError(f"stopped while committing, and {refusal.message}", remedy) from None
        raise


def _rewind(repository: Repository, tip: str | None, start: str | None) -> None:
    """Move the branch from `tip` back to `start`. None is no commit."""
    advice = "See `git log` and `git status` for what stands."
    if repository.commit_id("HEAD") != tip:
        raise UnfinishedError("stopped while committing, and HEAD has moved", advice)
    if tip and tip != start:
        update = ("HEAD", start, tip) if start else ("-d", "HEAD", tip)
        result = repository.attempt("update-ref", "-m", "relocate: commit failed", *update)
        if result.status:
            raise UnfinishedError(f"could not take a commit back: {result.errors}", advice)


def _commit(repository: Repository, commit: Commit, is_last: bool) -> None:
    staged = staged_changes(repository, repository.commit_id("HEAD"))
    held_back = {path: old for path, (old, _) in staged.items() if path not in commit.entries}
    with tempfile.TemporaryDirectory(dir=repository.state_dir) as scratch:
        message, committer = Path(scratch, "message"), repository
        message.write_bytes(commit.message.encoded())
        if held_back or not is_last:
            committer = repository.with_index(Path(scratch, "index"))
            shutil.copy2(repository.index_file, committer.index_file)
            set_entries(committer, {**held_back, **commit.entries})
        _git_commit(committer, message, commit.run_hooks)
    if held_back and is_last:
        # What a hook staged went into the commit; the real index must not now seem to take it back.
        differing = staged_changes(repository, "HEAD").items()
        if behind := {path: old for path, (old, _) in differing if path not in held_back}:
            with locks.replacing_index(repository, repository.index_file) as updated:
                set_entries(updated, behind, refresh=True)


def _git_commit(repository: Repository, message: Path, run_hooks: bool) -> None:
    result = repository.run_with_hooks(
        *configured("i18n.commitEncoding=UTF-8"),
        *("commit", "--quiet", "--cleanup=whitespace", f"--file={message}"),
        *([] if run_hooks else ["--no-verify"]),
    )
    if result.status:
        raise RelocateError(f"git commit failed:\n{result.errors}" if result.errors else "git commit failed")
