"""The files on disk as the user sees them, whatever the index says, for a process that lives long."""

import os
import stat
import time
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from relocate.core import limits, paths
from relocate.core.snapshot import EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, Snapshot
from relocate.core.text import is_lfs_pointer
from relocate.git.repository import Repository, nul_split
from relocate.git.snapshots import grep, index_signature, read_disk, untracked_files

# A file may change again within one tick of the file system's clock, and keep its stamp.
_TICK_NANOSECONDS = 2 * 10**9
_MOST_SEARCHED_ONE_BY_ONE = 300


class Stamp(NamedTuple):
    """Changes when a file is written, and not when it is renamed."""

    mode: int
    size: int
    modified: int
    inode: int


class DiskFile:
    """One version of a file. It is read when it is first needed."""

    __slots__ = ("_is_recent", "_place", "data", "stamp")

    def __init__(self, place: str, stamp: Stamp) -> None:
        self._place, self.stamp = place, stamp
        self.data: bytes | None = None
        self._is_recent = False

    def read(self) -> bytes | None:
        if self.data is None:
            self._is_recent = self._may_keep_its_stamp()
            self.data = read_disk(self._place)
        return self.data

    def is_still(self, stamp: Stamp) -> bool:
        if stamp != self.stamp or not self._is_recent:
            return stamp == self.stamp
        self._is_recent = self._may_keep_its_stamp()
        return read_disk(self._place) == self.data

    def _may_keep_its_stamp(self) -> bool:
        return time.time_ns() - self.stamp.modified < _TICK_NANOSECONDS


class WorkTree:
    """Tracked and untracked files, less the ignored. It keeps what was read of those that do not change."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.files: dict[str, DiskFile] = {}
        # Tracked files that a sparse checkout leaves out.
        self.absent: list[str] = []
        self._index = _Index(repository)

    def refresh(self, also: Collection[str] = ()) -> None:
        """Look at the disk again, and at the paths in `also` even if they are ignored.

        `files` is replaced if anything has changed, and otherwise stays the same object.
        """
        if self._index.signature != index_signature(self.repository):
            self._index = _Index(self.repository)
        files = {}
        for path in (*self._index.tracked, *untracked_files(self.repository), *also):
            place = self.repository.path(path)
            if stamp := _stamp(place, path in self._index.submodules or path in also):
                known = self.files.get(path)
                files[path] = known if known and known.is_still(stamp) else DiskFile(place, stamp)
        self.absent = sorted(self._index.flagged - files.keys())
        if sum(len(file.data or b"") for file in files.values()) > limits.KEPT_BYTES:
            files = {path: DiskFile(self.repository.path(path), file.stamp) for path, file in files.items()}
        if files != self.files:
            self.files = files

    def snapshot(
        self, unsaved: Mapping[str, bytes], checkpoint: Callable[[], None] = lambda: None
    ) -> "WorkTreeSnapshot":
        """`checkpoint` is called as files are read, and may raise to stop whoever reads them."""
        searchable = self._index.tracked - self._index.flagged
        return WorkTreeSnapshot(self.repository, self.files, unsaved, searchable, checkpoint)


class _Index:
    """The paths in the index, on any side of a conflict."""

    def __init__(self, repository: Repository) -> None:
        self.signature = index_signature(repository)
        rows = [row.partition("\t") for row in nul_split(repository.run("ls-files", "--stage", "-v", "-z"))]
        self.tracked = {path for _, _, path in rows}
        self.submodules = {path for header, _, path in rows if header[2:8] == f"{SUBMODULE:o}"}
        # Git searches the blobs of these, and not what is on disk.
        self.flagged = {path for header, _, path in rows if header[0] not in "HM"}


def _stamp(place: str, may_be_submodule: bool) -> Stamp | None:
    try:
        found = os.lstat(place)
    except OSError:
        return None
    if stat.S_ISREG(found.st_mode):
        mode = EXECUTABLE if found.st_mode & stat.S_IXUSR else REGULAR
        return Stamp(mode, found.st_size, found.st_mtime_ns, found.st_ino)
    if stat.S_ISLNK(found.st_mode):
        return Stamp(SYMLINK, found.st_size, found.st_mtime_ns, found.st_ino)
    return Stamp(SUBMODULE, 0, 0, 0) if may_be_submodule and stat.S_ISDIR(found.st_mode) else None


class WorkTreeSnapshot(Snapshot):
    """The work tree, with unsaved text in place of some files."""

    def __init__(
        self,
        repository: Repository,
        files: Mapping[str, DiskFile],
        unsaved: Mapping[str, bytes],
        searchable: set[str],
        checkpoint: Callable[[], None],
    ) -> None:
        """`searchable` are the files that a plain `git grep` reads from the disk."""
        super().__init__(
            dict.fromkeys(unsaved, REGULAR) | {path: file.stamp.mode for path, file in files.items()}
        )
        self._repository, self.files, self.unsaved = repository, files, unsaved
        self._searchable, self._checkpoint = searchable, checkpoint
        self._found: dict[tuple[bytes, ...], set[str]] = {}
        self._pinned: set[str] = set()

    def pin(self, changing: Collection[str]) -> None:
        """Keep these paths as they are now, whatever comes to be there on disk."""
        self._pinned.update(changing)
        for path in changing:
            self.text(path)

    def read(self, path: str) -> bytes:
        return self.unsaved[path] if path in self.unsaved else self.files[path].read() or b""

    def text(self, path: str) -> bytes:
        self._checkpoint()
        return super().text(path)

    def is_oversize(self, path: str) -> bool:
        if path in self.unsaved:
            return len(self.unsaved[path]) > limits.FILE_BYTES
        return path in self.files and self.files[path].stamp.size > limits.FILE_BYTES

    def why_unread(self, path: str) -> str | None:
        if self.modes.get(path) not in (REGULAR, EXECUTABLE) or self.text(path) or path in self.unsaved:
            return None
        if self.is_oversize(path):
            return None
        data = self.files[path].read()
        if data is None:
            return "it cannot be opened"
        return "it is in LFS, and `git lfs pull` has not brought it here" if is_lfs_pointer(data) else None

    def has_untracked(self, path: str) -> bool:
        if path in self or path in self._pinned or paths.is_outside(path):
            return False
        return os.path.isfile(self._repository.path(path))

    def search(self, *patterns: bytes) -> set[str]:
        """Asked again, it gives the same answer, though the disk may have changed."""
        if patterns not in self._found:
            self._found[patterns] = self._search_disk(patterns)
        return set(self._found[patterns])

    def _search_disk(self, patterns: tuple[bytes, ...]) -> set[str]:
        others = self.files.keys() - self._searchable
        found = grep(self._repository, patterns)
        if found is not None and len(others) > _MOST_SEARCHED_ONE_BY_ONE:
            listed = set(untracked_files(self._repository))
            if (more := grep(self._repository, patterns, "--untracked")) is not None:
                found, others = found | more, others - listed
        if found is None:
            return super().search(*patterns)
        in_memory = {*others, *self.unsaved, *(self._pinned & self.modes.keys())}
        return (found & self.modes.keys()) | self._search_among(in_memory, patterns)
