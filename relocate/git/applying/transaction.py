"""Applies a change whole or not at all, whatever stops it.

A transaction is a directory whose name says how far it has come. `starting/` gets the journal,
which lists every step. Renamed to `running/`, it binds the next run to roll it back. Renamed to
`finished/`, it is only waiting to be deleted.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from relocate.core import paths, signals
from relocate.core.errors import RelocateError, UnfinishedError, listing
from relocate.git.applying import disk_steps, locks, state_files
from relocate.git.applying.change import Change, DiskStep, Write, digest, held_new, held_old, steps_for
from relocate.git.entries import Difference, Entry
from relocate.git.objects import write_blobs
from relocate.git.repository import Repository
from relocate.git.snapshots import IndexSnapshot, index_signature, read_disk
from relocate.git.staging import set_entries

JOURNAL_FORMAT = 1
_HOLD_IN_WORK_TREE = ".relocate-hold"

Purpose = Literal["move", "undo"]


def entry_at(index: IndexSnapshot, path: str) -> Entry | None:
    return index.entry(path) if path in index else None


@contextmanager
def opened(repository: Repository) -> Iterator["Transaction"]:
    """Keeps other runs out. Once a change stands, no signal stops the rest of the block."""
    with locks.exclusive_run(repository), ExitStack() as until_closed:
        yield Transaction(repository, until_closed)


class Transaction:
    """Applies changes under a journal, and rolls back one that a killed run left."""

    def __init__(self, repository: Repository, until_closed: ExitStack) -> None:
        self._repository = repository
        self._until_closed = until_closed
        self._starting, self._running, self._finished = (
            repository.state_dir / name for name in ("starting", "running", "finished")
        )
        self._new_index = Path(f"{repository.index_file}.relocate")
        self._old_index = Path(f"{repository.index_file}.relocate-old")
        # Files are only ever renamed, so they must wait on the work tree's own file system.
        same_device = os.stat(repository.git_dir).st_dev == os.stat(repository.root).st_dev
        self._hold = repository.state_dir / "hold" if same_device else repository.root / _HOLD_IN_WORK_TREE

    def make(self, change: Change, planned_on: IndexSnapshot, record: Path, files: dict[str, bytes]) -> None:
        """Apply a change, and with it create the directory `record`, which holds `files`."""
        keep = DiskStep("rename", self._spelled(self._running / "record"), self._spelled(record))
        self._apply(change, planned_on, "move", keep, files)

    def unmake(self, reversal: Change, planned_on: IndexSnapshot, record: Path) -> None:
        """Apply a change, and with it delete the directory `record`."""
        discard = DiskStep("rename", self._spelled(record), self._spelled(self._running / "used-record"))
        self._apply(reversal, planned_on, "undo", discard, {})

    def recover(self) -> Purpose | None:
        """Roll back what a killed run left behind, and return what that run was doing."""
        purpose: Purpose | None = self._journal()["purpose"] if self._running.exists() else None
        if purpose:
            signals.hold()
        with signals.undisturbed():
            self._roll_back()
        return purpose

    def _spelled(self, path: Path) -> str:
        root = self._repository.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    def _apply(
        self,
        change: Change,
        planned_on: IndexSnapshot,
        purpose: Purpose,
        last: DiskStep,
        files: dict[str, bytes],
    ) -> None:
        repository = self._repository
        repository.require_recovered()
        locks.require_index_unlocked(repository)
        self._sweep()
        if os.path.lexists(self._hold):
            raise RelocateError(
                f"{self._hold} may hold files from a move that was interrupted",
                "Take out what you need, and delete it.",
            )
        steps = [*steps_for(repository, change, self._spelled(self._hold)), last]
        journal = state_files.encoded(JOURNAL_FORMAT, purpose=purpose, steps=steps, entries=change.entries)
        try:
            self._begin(journal, files)
            locks.lock_index(repository, self._running)
            self._require_same_index(planned_on)
            self._require_same_files(change, lambda _, write: write.source)
            self._get_ready(change)
            disk_steps.take(repository.root, steps, self._running / "progress")
            # An editor may have saved a file since the first look. Now that it is held, none can.
            self._require_same_files(change, lambda number, _: held_old(str(self._hold), number))
            self._install_index(change)
            signals.hold()
            self._until_closed.enter_context(signals.undisturbed())
            self._end()
        except BaseException as failure:
            signals.hold()
            with signals.undisturbed():
                self._roll_back()
            if isinstance(failure, OSError):
                raise RelocateError(
                    f"could not write: {failure}", "Nothing was changed. Correct that, and run this again."
                ) from None
            raise

    def _begin(self, journal: bytes, files: dict[str, bytes]) -> None:
        os.mkdir(self._starting)
        os.mkdir(self._starting / "record")
        for name, data in files.items():
            (self._starting / "record" / name).write_bytes(data)
        state_files.write_durably(self._starting / "journal.json", journal)
        os.rename(self._starting, self._running)

    def _end(self) -> None:
        locks.unlock_index(self._repository)
        os.rename(self._running, self._finished)
        with suppress(OSError):  # the next run tries again
            self._sweep()

    def _require_same_index(self, planned_on: IndexSnapshot) -> None:
        # `git status` rewrites the index without changing any entry.
        if index_signature(self._repository) != planned_on.signature:
            now = IndexSnapshot(self._repository)
            every = sorted({*now.modes, *planned_on.modes})
            _refuse_stale([path for path in every if entry_at(now, path) != entry_at(planned_on, path)])

    def _require_same_files(self, change: Change, place: Callable[[int, Write], str]) -> None:
        root = self._repository.root
        replaced = ((n, write) for n, write in enumerate(change.writes) if write.before is not None)
        _refuse_stale(
            [
                write.source
                for number, write in replaced
                if read_disk(os.path.join(root, place(number, write))) != write.before
            ]
        )

    def _get_ready(self, change: Change) -> None:
        """Write the new contents, blobs and copies of the index, so that a full disk shows first."""
        repository = self._repository
        os.mkdir(self._hold)
        for number, write in enumerate(change.writes):
            if write.after is not None:
                original = None if write.before is None else repository.path(write.source)
                _write_like(original, held_new(str(self._hold), number), write.after)
        write_blobs(repository, change.blobs)
        if repository.index_file.exists():
            # With its time stamp, by which git judges which entries to distrust.
            shutil.copy2(repository.index_file, self._old_index)
            shutil.copy2(repository.index_file, self._new_index)

    def _install_index(self, change: Change) -> None:
        if not change.entries:
            return
        repository = self._repository
        entries = {path: new for path, (_, new) in change.entries.items()}
        set_entries(repository.with_index(self._new_index), entries, refresh=True)
        (self._running / "index-digest").write_text(digest(self._new_index.read_bytes()))
        os.replace(self._new_index, repository.index_file)

    def _journal(self) -> dict[str, Any]:
        remedy = f"Take your files out of {self._hold}, check `git status`, then delete {self._running}."
        keys = {"purpose", "steps", "entries"}
        return state_files.read(self._running / "journal.json", JOURNAL_FORMAT, keys, remedy)

    def _roll_back(self) -> None:
        """Undo the running transaction. It is safe to stop at any point and run again."""
        repository, progress = self._repository, self._running / "progress"
        if not self._running.exists():
            with suppress(OSError):
                self._sweep()
            return
        journal = self._journal() if progress.exists() else None
        if journal and not locks.holds_index(repository):
            locks.lock_index(repository, self._running)
        try:
            if journal:
                disk_steps.take_back(
                    repository.root, [DiskStep(*step) for step in journal["steps"]], progress
                )
                self._restore_index(state_files.entries_from(journal["entries"]))
            self._end()
        except UnfinishedError:
            raise
        except Exception as error:
            cause = error.message if isinstance(error, RelocateError) else str(error)
            raise UnfinishedError(
                f"could not put everything back: {cause}", "Correct that, then run `relocate undo`."
            ) from None

    def _restore_index(self, entries: Difference) -> None:
        repository = self._repository
        installed = read_disk(str(self._running / "index-digest"))
        current = read_disk(str(repository.index_file))
        if not installed or not self._old_index.exists() or current == self._old_index.read_bytes():
            return
        if digest(current) == installed.decode():
            os.replace(self._old_index, repository.index_file)
            return
        # Something else has written the index since, so put back only the entries that are still ours.
        now = IndexSnapshot(repository)
        ours = {path: old for path, (old, new) in entries.items() if same_content(entry_at(now, path), new)}
        Path(f"{self._new_index}.lock").unlink(missing_ok=True)
        shutil.copy2(repository.index_file, self._new_index)
        set_entries(repository.with_index(self._new_index), ours, refresh=True)
        os.replace(self._new_index, repository.index_file)

    def _sweep(self) -> None:
        """Delete a finished transaction's files. `finished/` proves them needless, so it goes last."""
        _remove_tree(self._starting)
        if self._finished.exists():
            for file in (self._new_index, self._old_index, Path(f"{self._new_index}.lock")):
                file.unlink(missing_ok=True)
            _remove_tree(self._hold)
            _remove_tree(self._finished)


def same_content(first: Entry | None, second: Entry | None) -> bool:
    return (first and (first.mode, first.oid)) == (second and (second.mode, second.oid))


def _refuse_stale(changed: list[str]) -> None:
    if changed:
        raise RelocateError(
            f"{listing(changed)} changed while the move was being planned", "Run the command again."
        )


def _write_like(original: str | None, place: str, data: bytes) -> None:
    """Make a file of the kind, mode and owner of the one that it will replace."""
    if original and os.path.islink(original):
        target = paths.decode(data).replace("/", os.sep)
        os.symlink(target, place, target_is_directory=os.path.isdir(original))
        return
    with open(place, "xb") as file:
        file.write(data)
    if original:
        found = os.stat(original)
        if hasattr(os, "chown"):
            with suppress(OSError):  # only root may give a file away
                os.chown(place, found.st_uid, found.st_gid)
        os.chmod(place, found.st_mode)


def _remove_tree(directory: Path) -> None:
    def retry(remove: Callable[[str], object], path: str, _: object) -> None:
        if not os.path.islink(path):
            os.chmod(path, 0o700)  # Windows will not delete a read-only file
        remove(path)

    if directory.exists():
        shutil.rmtree(directory, onerror=retry)
