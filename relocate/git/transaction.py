"""Applies a change whole or not at all, whatever stops it.

The journal lists every step before the first is taken, and the length of the
`progress` file says how many have begun. Renaming `running/` away ends the transaction.
"""

import errno
import json
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from relocate.core import paths
from relocate.core.errors import RelocateError, UnfinishedError, listing
from relocate.git import locks
from relocate.git.change import Change, Step, Write, digest, steps_for
from relocate.git.entries import Difference, Entry, set_entries, write_blobs
from relocate.git.repository import Repository
from relocate.git.snapshots import IndexSnapshot, index_signature, read_disk

JOURNAL_FORMAT = 1
_HOLD_IN_WORK_TREE = ".relocate-hold"


def entries_from_json(stored: dict[str, Any]) -> Difference:
    return {path: (old and Entry(*old), new and Entry(*new)) for path, (old, new) in stored.items()}


def write_json(path: Path, content: dict[str, Any]) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="ascii") as file:
        file.write(json.dumps(content))
        file.flush()
        os.fsync(file.fileno())
    os.replace(partial, path)


def read_json(path: Path, known_format: int) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_text(encoding="ascii"))
        found = content["format"]
    except (OSError, ValueError, KeyError, TypeError):
        raise RelocateError(f"{path} is damaged", f"Check `git status`, then delete {path.parent}.") from None
    if found != known_format:
        raise RelocateError(
            f"{path} was written by a newer relocate", "Upgrade relocate, and run this again."
        )
    return content


@contextmanager
def _undisturbed() -> Iterator[None]:
    """A second Ctrl-C must not stop a rollback half way."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


class Transaction:
    """Use it only within `locks.exclusive_run`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.directory = repository.state_dir / "running"
        self._finished = repository.state_dir / "finished"
        self._new_index = Path(f"{repository.index_file}.relocate")
        self._old_index = Path(f"{repository.index_file}.relocate-old")
        # Files are only ever renamed, so they must wait on the work tree's own file system.
        same_device = os.stat(repository.git_dir).st_dev == os.stat(repository.root).st_dev
        self._hold = self.relative(repository.state_dir / "hold") if same_device else _HOLD_IN_WORK_TREE

    def relative(self, path: Path) -> str:
        return os.path.relpath(path, self._repository.root).replace(os.sep, "/")

    def apply(
        self,
        change: Change,
        planned_on: IndexSnapshot,
        prepare: Callable[[Path], Path | None],
        purpose: str = "move",
    ) -> None:
        """`prepare` may put files in the transaction's directory, and returns the name that this takes at the end."""
        repository = self._repository
        repository.require_recovered()
        locks.require_index_unlocked(repository)
        self._sweep()
        try:
            os.mkdir(self.directory)
            locks.lock_index(repository, self.directory)
            self._require_unchanged(change, planned_on)
            steps = self._get_ready(change)
            outcome = prepare(self.directory) or self._finished
            journal = {"format": JOURNAL_FORMAT, "purpose": purpose, "steps": steps}
            write_json(self.directory / "journal.json", journal | {"entries": change.entries})
            self._take(steps)
            self._install_index(change)
            locks.unlock_index(repository)
            os.rename(self.directory, outcome)
        except BaseException as failure:
            with _undisturbed():
                self.roll_back()
            if isinstance(failure, OSError):
                raise RelocateError(
                    f"could not write: {failure}", "Nothing was changed. Correct that, and run this again."
                ) from None
            raise
        with _undisturbed(), suppress(OSError):
            self._sweep()

    def _require_unchanged(self, change: Change, planned_on: IndexSnapshot) -> None:
        repository = self._repository
        existing = (write for write in change.writes if write.before is not None)
        stale = [
            write.source for write in existing if read_disk(repository.path(write.source)) != write.before
        ]
        if index_signature(repository) != planned_on.signature:
            now = IndexSnapshot(repository)
            stale += [
                path
                for path, (old, _) in change.entries.items()
                if (now.entry(path) if path in now else None) != old
            ]
        if stale:
            raise RelocateError(
                f"{listing(stale)} changed while the move was being planned", "Run the command again."
            )

    def _get_ready(self, change: Change) -> list[Step]:
        repository = self._repository
        os.mkdir(repository.path(self._hold))
        for number, write in enumerate(change.writes):
            if write.after is not None:
                self._write_waiting(repository.path(f"{self._hold}/new-{number}"), write, write.after)
        write_blobs(repository, change.blobs)
        if repository.index_file.exists():
            # With its time stamp, by which git judges which entries to distrust.
            shutil.copy2(repository.index_file, self._old_index)
            shutil.copy2(repository.index_file, self._new_index)
        return steps_for(repository, change, self._hold)

    def _write_waiting(self, place: str, write: Write, data: bytes) -> None:
        original = self._repository.path(write.source)
        if write.before is not None and os.path.islink(original):
            os.symlink(paths.decode(data).replace("/", os.sep), place, os.path.isdir(original))
            return
        with open(place, "xb", buffering=0) as file:
            if file.write(data) != len(data):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), place)
        if write.before is not None:
            found = os.stat(original)
            os.chmod(place, found.st_mode)
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(place, found.st_uid, found.st_gid)

    def _take(self, steps: list[Step]) -> None:
        with open(self.directory / "progress", "xb", buffering=0) as progress:
            for step in steps:
                path, to = self._repository.path(step.path), self._repository.path(step.to)
                if step.action == "rename" and os.path.lexists(to):
                    raise RelocateError(f"{step.to} is in the way", "Move it aside, and run this again.")
                progress.write(b".")
                if step.action == "rename":
                    os.rename(path, to)
                elif step.action == "mkdir" and not os.path.isdir(path):
                    os.mkdir(path)
                elif step.action == "rmdir" and os.path.isdir(path) and not os.listdir(path):
                    os.rmdir(path)

    def _install_index(self, change: Change) -> None:
        repository = self._repository
        if change.entries:
            set_entries(repository, self._new_index, {path: new for path, (_, new) in change.entries.items()})
            env = {"GIT_INDEX_FILE": str(self._new_index)}
            repository.attempt(
                "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", env=env
            )
            (self.directory / "index-digest").write_text(digest(self._new_index.read_bytes()))
            os.replace(self._new_index, repository.index_file)

    def interrupted_purpose(self) -> str | None:
        """What the transaction that a killed run left behind was doing."""
        if not self.directory.exists():
            return None
        journal = self.directory / "journal.json"
        return str(read_json(journal, JOURNAL_FORMAT)["purpose"]) if journal.exists() else "move"

    def roll_back(self) -> None:
        """Safe to stop at any point and run again."""
        if not self.directory.exists():
            return
        if (self.directory / "progress").exists():
            journal = read_json(self.directory / "journal.json", JOURNAL_FORMAT)
            try:
                if not locks.holds_index(self._repository):
                    (self.directory / "index-lock").unlink(missing_ok=True)
                    locks.lock_index(self._repository, self.directory)
                self._take_back([Step(*step) for step in journal["steps"]])
                self._restore_index(entries_from_json(journal["entries"]))
            except OSError as error:
                raise UnfinishedError(
                    f"could not put everything back: {error}", "Correct that, then run `relocate undo`."
                ) from None
        locks.unlock_index(self._repository)
        os.rename(self.directory, self._finished)
        with suppress(OSError):
            self._sweep()

    def _take_back(self, steps: list[Step]) -> None:
        repository, progress = self._repository, self.directory / "progress"
        begun = steps[: progress.stat().st_size]
        placed = (step for step in begun if step.action == "rename" and step.detail)
        edited = [
            step.to for step in placed if digest(read_disk(repository.path(step.to))) not in ("", step.detail)
        ]
        if edited:
            remedy = "Move your version out of the way, and run `relocate undo` again."
            raise RelocateError(f"{listing(edited)} changed after the move was interrupted", remedy)
        for number, step in reversed(list(enumerate(begun))):
            path, to = repository.path(step.path), repository.path(step.to)
            if step.action == "rename" and os.path.lexists(to):
                if os.path.lexists(path):
                    remedy = "Move it out of the way, and run `relocate undo` again."
                    raise RelocateError(f"{step.path} appeared after the move was interrupted", remedy)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                os.rename(to, path)
            elif step.action == "mkdir" and os.path.isdir(path) and not os.listdir(path):
                os.rmdir(path)
            elif step.action == "rmdir" and not os.path.lexists(path):
                os.mkdir(path)
                os.chmod(path, int(step.detail))
            os.truncate(progress, number)

    def _restore_index(self, entries: Difference) -> None:
        repository = self._repository
        installed = read_disk(str(self.directory / "index-digest"))
        current = read_disk(str(repository.index_file))
        if not installed or not self._old_index.exists() or current == self._old_index.read_bytes():
            return
        if digest(current) == installed.decode():
            os.replace(self._old_index, repository.index_file)
            return
        # Something else has written the index since, so put back only the entries that are still ours.
        now = IndexSnapshot(repository)
        ours = {
            path: old
            for path, (old, new) in entries.items()
            if (now.entry(path) if path in now else None) == new
        }
        Path(f"{self._new_index}.lock").unlink(missing_ok=True)
        shutil.copy2(repository.index_file, self._new_index)
        set_entries(repository, self._new_index, ours)
        os.replace(self._new_index, repository.index_file)

    def _sweep(self) -> None:
        """Remove what a finished transaction leaves. None of it is the user's."""
        for directory in (self._finished, Path(self._repository.path(self._hold))):
            if directory.exists():
                shutil.rmtree(directory, onerror=_remove_read_only)
        for file in (self._new_index, self._old_index, Path(f"{self._new_index}.lock")):
            file.unlink(missing_ok=True)


def _remove_read_only(remove: Callable[[str], object], path: str, _: object) -> None:
    os.chmod(path, 0o700)  # Windows will not delete a read-only file
    remove(path)
