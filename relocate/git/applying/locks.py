"""Keeps other runs of relocate, and git itself, out while files change."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from relocate.core.errors import RelocateError
from relocate.git.repository import Repository
from relocate.git.snapshots import read_disk

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_OURS = b"This lock is relocate's. If relocate is not running, `relocate undo` clears it.\n"
_ATTEMPTS, _PAUSE_SECONDS = 20, 0.05


def _lock(descriptor: int) -> None:
    """Take the lock, trying for a while: a child of a killed run may hold it a moment longer."""
    for _ in range(_ATTEMPTS):
        try:
            _try_lock(descriptor)
            return
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES):
                raise
        time.sleep(_PAUSE_SECONDS)
    raise RelocateError("another relocate is running in this repository", "Wait for it to finish.")


@contextmanager
def exclusive_run(repository: Repository) -> Iterator[None]:
    """Keep other runs out. The system releases the lock when the process ends, however it ends."""
    repository.state_dir.mkdir(exist_ok=True)
    descriptor = os.open(repository.state_dir / "lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        _lock(descriptor)
        yield
    finally:
        os.close(descriptor)


def index_lock(repository: Repository) -> Path:
    return Path(f"{repository.index_file}.lock")


def _locked_by_git(repository: Repository) -> RelocateError:
    remedy = "Wait for the git command that holds it. If none is running, remove the file."
    return RelocateError(f"{index_lock(repository)} exists", remedy)


def require_index_unlocked(repository: Repository) -> None:
    if index_lock(repository).exists():
        raise _locked_by_git(repository)


@contextmanager
def replacing_index(repository: Repository, start: Path) -> Iterator[Repository]:
    """Yield the repository with a copy of `start` for its index, and then put that in place, as git does."""
    lock = index_lock(repository)
    try:
        lock.touch(exist_ok=False)
    except FileExistsError:
        raise _locked_by_git(repository) from None
    try:
        shutil.copy2(start, lock)
        yield repository.with_index(lock)
        os.replace(lock, repository.index_file)
    except BaseException:
        lock.unlink()
        raise


def lock_index(repository: Repository, scratch: Path) -> None:
    """Take git's index lock. A hard link makes it appear whole, so a later run can prove whose it is."""
    token = scratch / "index-lock"
    token.unlink(missing_ok=True)
    token.write_bytes(_OURS)
    try:
        try:
            os.link(token, index_lock(repository))
        except FileExistsError:
            raise
        except OSError:  # a file system without hard links
            with index_lock(repository).open("xb") as lock:
                lock.write(_OURS)
    except FileExistsError:
        raise _locked_by_git(repository) from None


def holds_index(repository: Repository) -> bool:
    """Is the index lock relocate's? Within `exclusive_run`, its maker is this run or is dead."""
    return read_disk(str(index_lock(repository))) == _OURS


def unlock_index(repository: Repository) -> None:
    if holds_index(repository):
        with suppress(FileNotFoundError):
            os.unlink(index_lock(repository))
