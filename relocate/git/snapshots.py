"""The index and commits, as snapshots for the planner."""

import os
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from relocate.core import limits, paths
from relocate.core.snapshot import SUBMODULE, SYMLINK, Snapshot
from relocate.core.text import is_lfs_pointer
from relocate.git.entries import (
    ASSUME_UNCHANGED,
    INTENT_TO_ADD,
    SKIP_WORKTREE,
    UNMERGED,
    Difference,
    Entry,
    ObjectReader,
    blob_id,
    difference,
)
from relocate.git.repository import Repository, nul_split

_MODES = {"100644": 0o100644, "100755": 0o100755, "120000": SYMLINK, "160000": SUBMODULE}
_FLAGS = {"H": "", "h": ASSUME_UNCHANGED, "S": SKIP_WORKTREE, "s": SKIP_WORKTREE + ASSUME_UNCHANGED}
_MOST_READ_ONE_BY_ONE = 300
# Git cannot search UTF-16 or UTF-32, so every file with such a byte order mark may match.
_WIDE_TEXT = rb"\A(?:\xff\xfe|(?:\x00\x00)?\xfe\xff)"


def read_disk(path: str) -> bytes | None:
    """A file's bytes or a link's target; None if neither is there."""
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return paths.encode(os.readlink(path).replace(os.sep, "/"))
        if stat.S_ISREG(mode):
            with open(path, "rb", buffering=0) as file:
                return file.readall()
    except OSError:
        pass
    return None


class StoredSnapshot(Snapshot):
    """A tree whose files are objects in the repository."""

    def __init__(
        self, repository: Repository, modes: dict[str, int], reader: ObjectReader | None = None
    ) -> None:
        super().__init__(modes)
        self.repository = repository
        self.reader = reader or ObjectReader(repository)

    def entry(self, path: str) -> Entry:
        raise NotImplementedError

    def stored(self, path: str) -> bytes:
        return b"" if self.modes[path] == SUBMODULE else self.reader.read(self.entry(path).oid) or b""

    def read(self, path: str) -> bytes:
        return self.stored(path)

    def _grep(self, patterns: tuple[bytes, ...], *where: str) -> set[str] | None:
        """None if this git has no PCRE, or a pattern is too large for it."""
        arguments = ("grep", "--no-recurse-submodules", "--no-color", "-l", "-z", "-a", "-i", "-P", "-f", "-")
        result = self.repository.attempt(*arguments, *where, stdin=b"\n".join((*patterns, _WIDE_TEXT)))
        return set(nul_split(result.output)) if result.status in (0, 1) else None


class CommitSnapshot(StoredSnapshot):
    def __init__(self, repository: Repository, tree: str, reader: ObjectReader | None = None) -> None:
        rows = (
            row.partition("\t")
            for row in nul_split(repository.run("ls-tree", "-r", "-z", "--full-tree", tree))
        )
        self._rows = {path: header for header, _, path in rows}
        self.tree = tree
        super().__init__(
            repository, {path: _MODES.get(row[:6], 0o100644) for path, row in self._rows.items()}, reader
        )

    def entry(self, path: str) -> Entry:
        return Entry(self.modes[path], self._rows[path].split()[2])

    def search(self, *patterns: bytes) -> set[str]:
        found = self._grep(patterns, self.tree, "--")
        return super().search(*patterns) if found is None else {row.partition(":")[2] for row in found}


class IndexSnapshot(StoredSnapshot):
    """The index. For speed, a work-tree file stands in for its blob when it hashes to the same."""

    def __init__(self, repository: Repository) -> None:
        self.signature = index_signature(repository)
        pool = ThreadPoolExecutor(1)
        self._unstaged = pool.submit(difference, repository, "diff-files", "--ignore-submodules=all")
        pool.shutdown(wait=False)
        rows = nul_split(repository.run("ls-files", "--stage", "-v", "-z"))
        width = rows[0].index("\t") + 1 if rows else 0
        self._rows = {row[width:]: row for row in rows}
        self._special = {row[width:] for row in rows if row[0] != "H"}
        self._width = width
        super().__init__(repository, {path: _MODES[row[2:8]] for path, row in self._rows.items()})
        # Files that git filters or re-encodes. They are read, and so edited, in their work-tree form.
        self.converted: set[str] = set()
        self._sizes: dict[str, int] = {}

    @property
    def unstaged(self) -> Difference:
        """Files that may differ from the index: their time stamps or sizes do."""
        return self._unstaged.result()

    @cached_property
    def doubtful(self) -> set[str]:
        """Files for which the work tree cannot be taken on trust."""
        return {
            path
            for path in self._special | self.unstaged.keys()
            if self.modes.get(path, SUBMODULE) != SUBMODULE
        }

    def entry(self, path: str) -> Entry:
        row = self._rows[path]
        flags = _FLAGS.get(row[0], UNMERGED)
        if not flags and path in self.unstaged and self.unstaged[path][0] is None:
            flags = INTENT_TO_ADD
        return Entry(self.modes[path], row[9 : self._width - 3], flags)

    @property
    def unmerged(self) -> list[str]:
        return sorted(path for path in self._special if self.entry(path).flags == UNMERGED)

    def on_disk(self, path: str) -> bytes | None:
        return read_disk(self.repository.path(path))

    def stored(self, path: str) -> bytes:
        return super().stored(path) if path in self.converted else self._read(path, convert=False)

    def read(self, path: str) -> bytes:
        return self._read(path, convert=True)

    def _read(self, path: str, convert: bool) -> bytes:
        oid, data = self._rows[path][9 : self._width - 3], self.on_disk(path)
        if data is None:
            return super().stored(path)
        if blob_id(self.repository, data) == oid:
            return data
        if b"\r\n" in data and blob_id(self.repository, plain := data.replace(b"\r\n", b"\n")) == oid:
            return plain
        blob = super().stored(path)
        if not convert or is_lfs_pointer(blob) or (path in self.doubtful and not self.is_clean(path)):
            return blob
        self.converted.add(path)
        return data

    def is_clean(self, path: str) -> bool:
        """Would `git add` leave this file's entry as it is?"""
        if path not in self.doubtful:
            return True
        entry, data = self.entry(path), self.on_disk(path)
        if data is None:
            return SKIP_WORKTREE in entry.flags
        now = self.unstaged.get(path, (None, None))[1]
        if entry.flags in (INTENT_TO_ADD, UNMERGED) or (now and now.mode != entry.mode):
            return False
        if blob_id(self.repository, data) == entry.oid:
            return True
        result = self.repository.attempt("hash-object", "--stdin", f"--path={path}", stdin=data)
        return result.output.decode().strip() == entry.oid

    def is_oversize(self, path: str) -> bool:
        if path not in self._sizes:
            try:
                self._sizes[path] = os.lstat(self.repository.path(path)).st_size
            except OSError:
                self._sizes[path] = 0
        return self._sizes[path] > limits.FILE_BYTES

    def has_untracked(self, path: str) -> bool:
        return (
            path not in self.modes
            and not paths.is_outside(path)
            and os.path.isfile(self.repository.path(path))
        )

    def search(self, *patterns: bytes) -> set[str]:
        found = self._grep(patterns)
        if found is None:
            return super().search(*patterns)
        if len(self.doubtful) > _MOST_READ_ONE_BY_ONE:
            return found | (self._grep(patterns, "--cached") or set())
        return found | self._search_among(self.doubtful, patterns)


class EarlierSnapshot(StoredSnapshot):
    """A commit, told by how it differs from a snapshot at hand. That saves listing a large tree twice."""

    def __init__(self, later: StoredSnapshot, changes: Difference) -> None:
        self._later = later
        self._entries = {path: before for path, (before, _) in changes.items()}
        modes = dict(later.modes)
        for path, entry in self._entries.items():
            if entry:
                modes[path] = entry.mode
            else:
                modes.pop(path, None)
        super().__init__(later.repository, modes, later.reader)

    def entry(self, path: str) -> Entry:
        return self._entries.get(path) or self._later.entry(path)

    def _load_text(self, path: str) -> bytes | None:
        return super()._load_text(path) if path in self._entries else self._later.text(path)

    def read(self, path: str) -> bytes:
        return self.stored(path) if path in self._entries else self._later.read(path)


def index_signature(repository: Repository) -> tuple[int, int, int] | None:
    try:
        found = os.stat(repository.index_file)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


def untracked_files(repository: Repository) -> list[str]:
    """Files that git neither tracks nor ignores, less those of a build directory."""
    files = nul_split(repository.run("ls-files", "--others", "--exclude-standard", "-z"))
    builds = [path.removesuffix("CMakeCache.txt") for path in files if re.search(r"/CMakeCache\.txt$", path)]
    return [path for path in files if not path.endswith("/") and not path.startswith(tuple(builds))]
