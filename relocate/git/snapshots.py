"""The index and commits, as snapshots for the planner."""

import os
import re
import stat
from abc import abstractmethod
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from relocate.core import filetypes, limits, paths
from relocate.core.errors import RelocateError
from relocate.core.snapshot import EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, Snapshot
from relocate.core.text import is_lfs_pointer, to_text
from relocate.git.conversions import Conversions
from relocate.git.entries import (
    ASSUME_UNCHANGED,
    INTENT_TO_ADD,
    SKIP_WORKTREE,
    UNMERGED,
    Difference,
    Entry,
    difference,
)
from relocate.git.objects import ObjectReader, blob_id, checked_out_form, stored_form
from relocate.git.repository import Repository, nul_split

_MODES = {"100644": 0o100644, "100755": 0o100755, "120000": SYMLINK, "160000": SUBMODULE}
_FLAGS = {"H": "", "h": ASSUME_UNCHANGED, "S": SKIP_WORKTREE, "s": SKIP_WORKTREE + ASSUME_UNCHANGED}
_MOST_READ_ONE_BY_ONE = 300
# Files that git cannot search, and so may match anything: those with the byte order mark of UTF-16 or
# UTF-32, those with a directive in UTF-16, and LFS pointers.
_OPAQUE = rb"\A(?:\xff\xfe|(?:\x00\x00)?\xfe\xff|\x00?#\x00|version https://git-lfs)"
_FAILURE = re.compile(r"^(?:error|fatal):", re.MULTILINE)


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


def grep(repository: Repository, patterns: tuple[bytes, ...], *where: str) -> set[str] | None:
    """Run `git grep`. None if it could not read a file, has no PCRE, or finds a pattern too large."""
    arguments = ("grep", "--no-recurse-submodules", "--no-color", "-l", "-z", "-a", "-i", "-P", "-f", "-")
    result = repository.attempt(*arguments, *where, stdin=b"\n".join((*patterns, _OPAQUE)))
    if result.status not in (0, 1) or _FAILURE.search(result.errors):
        return None
    return set(nul_split(result.output))


class StoredSnapshot(Snapshot):
    """A tree whose files are objects in the repository."""

    def __init__(
        self, repository: Repository, modes: dict[str, int], reader: ObjectReader | None = None
    ) -> None:
        super().__init__(modes)
        self.repository = repository
        self.reader = reader or ObjectReader(repository)
        # Files that git filters or converts. They are read, and so edited, in their work-tree form.
        self._converted: set[str] = set()
        self._unfiltered: dict[str, bytes] = {}
        self._has_fetched = False

    @abstractmethod
    def entry(self, path: str) -> Entry: ...

    @cached_property
    def conversions(self) -> Conversions:
        return Conversions(self.repository, self._read_from_blobs())

    def _read_from_blobs(self) -> Iterable[str]:
        """The paths for which this snapshot may have to ask git's object store."""
        return self.modes

    def _fetch_missing(self) -> None:
        if not self._has_fetched:
            files = (path for path in self._read_from_blobs() if self.modes[path] != SUBMODULE)
            self.reader.fetch_missing(self.entry(path).oid for path in files)
            self._has_fetched = True

    def blob(self, path: str) -> bytes:
        """A file as git stores it."""
        if self.modes[path] == SUBMODULE:
            return b""
        self._fetch_missing()
        data = self.reader.read(self.entry(path).oid)
        if data is None:
            raise RelocateError(f"git has lost the contents of {path}", "`git fsck` tells what is damaged.")
        return data

    def to_blob(self, path: str, edited: bytes) -> bytes:
        """The blob for an edited version of what `read` gave."""
        return stored_form(self.repository, path, edited) if path in self._converted else edited

    def read(self, path: str) -> bytes:
        blob = self.blob(path)
        if to_text(blob) is None and filetypes.is_code(path) and path in self.conversions.filters:
            if path not in self._unfiltered:
                self._unfiltered[path] = self._through_filter(path, blob)
            return self._unfiltered[path]
        return blob

    def _through_filter(self, path: str, blob: bytes) -> bytes:
        """The contents behind an LFS pointer or an encrypted blob, if git could store them again."""
        data = checked_out_form(self.repository, path, self.entry(path).oid)
        if data is None or data == blob or not self._would_be_stored_unchanged(path, data):
            return blob
        self._converted.add(path)
        return data

    def _would_be_stored_unchanged(self, path: str, data: bytes) -> bool:
        result = self.repository.attempt("hash-object", "--stdin", f"--path={path}", stdin=data)
        return result.output.decode().strip() == self.entry(path).oid

    def why_unread(self, path: str) -> str | None:
        if self.modes.get(path) not in (REGULAR, EXECUTABLE) or self.text(path):
            return None
        data = self.read(path)
        # With or without the attribute, which git may not see outside a sparse cone.
        if is_lfs_pointer(data):
            return "it is in LFS, and `git lfs pull` has not brought it here"
        name = self.conversions.filters.get(path)
        if name and data and filetypes.is_code(path) and path not in self._converted:
            return f"git's {name} filter gave no text for it"
        return None

    def _filtered_code(self) -> set[str]:
        """Sources and build files whose blobs may hide their text from git's search."""
        return set(filter(filetypes.is_code, self.conversions.filters))


class CommitSnapshot(StoredSnapshot):
    """A commit or a tree."""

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
        self._fetch_missing()
        rows = grep(self.repository, patterns, self.tree, "--")
        if rows is None:
            return super().search(*patterns)
        return {row.partition(":")[2] for row in rows} | self._search_among(self._filtered_code(), patterns)


class IndexSnapshot(StoredSnapshot):
    """The index. For speed, a work-tree file stands in for its blob when it hashes to the same."""

    def __init__(self, repository: Repository) -> None:
        self.signature = index_signature(repository)
        pool = ThreadPoolExecutor(1)
        self._unstaged = pool.submit(difference, repository, "diff-files", "--ignore-submodules=all")
        rows = nul_split(repository.run("ls-files", "--stage", "-v", "-z"))
        width = rows[0].index("\t") + 1 if rows else 0
        self._rows = {row[width:]: row for row in rows}
        self._special = {row[width:] for row in rows if row[0] != "H"}
        self._width = width
        super().__init__(repository, {path: _MODES[row[2:8]] for path, row in self._rows.items()})
        self._conversions = pool.submit(Conversions, repository, self.modes)
        pool.shutdown(wait=False)
        self._sizes: dict[str, int] = {}

    @cached_property
    def conversions(self) -> Conversions:
        return self._conversions.result()

    def _read_from_blobs(self) -> Iterable[str]:
        return self.doubtful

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

    def require_readable(self, files: Iterable[str]) -> None:
        """Refuse files that `on_disk` would take for absent because they cannot be opened."""
        for path in sorted(files):
            place = self.repository.path(path)
            try:
                if stat.S_ISREG(os.lstat(place).st_mode):
                    os.close(os.open(place, os.O_RDONLY))
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError as error:
                remedy = "The move concerns it. Correct that, and run this again."
                raise RelocateError(f"cannot read {path}: {error.strerror}", remedy) from None

    def _as_blob(self, path: str, data: bytes) -> bytes | None:
        """The blob, if the work-tree file differs from it at most in its line endings."""
        oid = self._rows[path][9 : self._width - 3]
        if blob_id(self.repository, data) == oid:
            return data
        if b"\r\n" in data and blob_id(self.repository, plain := data.replace(b"\r\n", b"\n")) == oid:
            return plain
        return None

    def blob(self, path: str) -> bytes:
        data = self.on_disk(path)
        blob = None if data is None else self._as_blob(path, data)
        return super().blob(path) if blob is None else blob

    def to_blob(self, path: str, edited: bytes) -> bytes:
        if path in self._converted:
            edited = self.conversions.encoded(path, edited, self.on_disk(path) or b"")
        return super().to_blob(path, edited)

    def read(self, path: str) -> bytes:
        data = self.on_disk(path)
        if data is None:
            return super().read(path)
        data = self.conversions.decoded(path, data)
        if (blob := self._as_blob(path, data)) is not None:
            return blob
        if not self.is_clean(path):
            return super().read(path)
        self._converted.add(path)
        return data

    def why_unread(self, path: str) -> str | None:
        if self.conversions.has_unknown_encoding(path):
            return f"Python does not know its encoding, {self.conversions.encodings[path]}"
        return super().why_unread(path)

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
        return blob_id(self.repository, data) == entry.oid or self._would_be_stored_unchanged(path, data)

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
        """Search the work tree, which is quicker, and the blobs of the files that it cannot vouch for."""
        self._fetch_missing()
        unsure = self.doubtful
        found = grep(self.repository, patterns)
        if found is None or len(unsure) > _MOST_READ_ONE_BY_ONE:
            in_blobs = grep(self.repository, patterns, "--cached")
            if in_blobs is None:
                return super().search(*patterns)
            found, unsure = in_blobs | (found or set()), set()
        hidden = self._filtered_code() | self.conversions.encodings.keys()
        return found | self._search_among(unsure | hidden, patterns)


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
        return super().read(path) if path in self._entries else self._later.read(path)

    def _read_from_blobs(self) -> Iterable[str]:
        return [path for path, entry in self._entries.items() if entry]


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
