"""A read-only tree of files, wherever it is stored."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property

from relocate.core import limits, paths
from relocate.core.text import to_text

REGULAR = 0o100644
EXECUTABLE = 0o100755
SYMLINK = 0o120000
SUBMODULE = 0o160000

_MOST_LINKS_IN_A_PATH = 8


def under(sorted_paths: list[str], directory: str) -> list[str]:
    if not directory:
        return sorted_paths
    return sorted_paths[
        bisect_left(sorted_paths, directory + "/") : bisect_left(sorted_paths, directory + "0")
    ]


def _by_name(files: Iterable[str]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for path in files:
        index.setdefault(path.rpartition("/")[2].lower(), []).append(path)
    return index


class Snapshot(ABC):
    """The paths, modes and contents of a tree."""

    def __init__(self, modes: Mapping[str, int]) -> None:
        self.modes = modes
        self._texts: dict[str, bytes | None] = {}
        self._listings: dict[str, list[str]] = {}
        self._nearest: dict[tuple[str, tuple[str, ...]], str | None] = {}

    @abstractmethod
    def read(self, path: str) -> bytes:
        """A file's bytes, or a symbolic link's target."""

    def is_oversize(self, path: str) -> bool:
        return False

    def why_unread(self, path: str) -> str | None:
        """Why `read` cannot give the file as a compiler would see it. None if it can."""
        return None

    def has_untracked(self, path: str) -> bool:
        """Is there something at this path that git does not track?"""
        return False

    def known_as(self, path: str) -> str:
        """The path under which this tree lists a file that text names by another."""
        return path

    def search(self, *patterns: bytes) -> set[str]:
        """Files that may match one of the regular expressions, in any letter case. It may name too many."""
        return self._search_among(self.modes, patterns)

    def _search_among(self, candidates: Iterable[str], patterns: Iterable[bytes]) -> set[str]:
        finder = re.compile(b"|".join(patterns), re.IGNORECASE | re.MULTILINE)
        return {
            path
            for path in candidates
            if self.is_oversize(path) or self.why_unread(path) or finder.search(self.text(path))
        }

    def text(self, path: str) -> bytes:
        """A file's editable text; empty for links, submodules, binaries and oversize files."""
        if path not in self._texts:
            self._texts[path] = self._load_text(path)
        return self._texts[path] or b""

    def _load_text(self, path: str) -> bytes | None:
        if self.modes.get(path) not in (REGULAR, EXECUTABLE) or self.is_oversize(path):
            return None
        return to_text(self.read(path))

    def differs_only_outside(self, files: Iterable[str], other: "Snapshot") -> bool:
        """Has the other tree the same paths, and the same text in these files?"""
        if other.modes is not self.modes and other.modes.keys() != self.modes.keys():
            return False
        return all(other.text(path) == self.text(path) for path in files)

    def __contains__(self, path: str) -> bool:
        return path in self.modes

    @cached_property
    def sorted_paths(self) -> list[str]:
        return sorted(self.modes)

    def under(self, directory: str) -> list[str]:
        """Every file below a directory, at any depth."""
        return under(self.sorted_paths, directory)

    def entries(self, directory: str) -> list[str]:
        """The names of the files and directories that are directly in one."""
        if directory not in self._listings:
            files, names, at = self.under(directory), [], 0
            while at < len(files):
                name, slash, _ = paths.below(files[at], directory).partition("/")
                names.append(name)
                at = bisect_left(files, paths.child(directory, name) + "0", at) if slash else at + 1
            self._listings[directory] = names
        return self._listings[directory]

    def is_directory(self, path: str) -> bool:
        files = self.sorted_paths
        index = bisect_left(files, path + "/")
        return not path or (index < len(files) and files[index].startswith(path + "/"))

    def exists(self, path: str) -> bool:
        return path in self.modes or self.is_directory(path)

    def nearest_with(self, directory: str, names: tuple[str, ...]) -> str | None:
        """This directory, or the nearest above it, that has a file with one of the names."""
        if (directory, names) not in self._nearest:
            around = (directory, *paths.ancestors(directory))
            self._nearest[directory, names] = next(
                (home for home in around if any(paths.child(home, name) in self for name in names)), None
            )
        return self._nearest[directory, names]

    def named(self, file_name: str) -> list[str]:
        """The files with this name, in any letter case."""
        return self._by_name.get(file_name.lower(), [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _by_name(self.sorted_paths)

    @cached_property
    def links(self) -> dict[str, str]:
        """Each symbolic link's target, as it is spelled."""
        return {path: paths.decode(self.read(path)) for path, mode in self.modes.items() if mode == SYMLINK}

    @cached_property
    def submodules(self) -> frozenset[str]:
        return frozenset(path for path, mode in self.modes.items() if mode == SUBMODULE)

    def in_submodule(self, path: str) -> bool:
        return bool(self.submodules) and not self.submodules.isdisjoint(paths.ancestors(path))

    @cached_property
    def directory_links(self) -> dict[str, str]:
        targets = {
            link: paths.join(paths.parent(link), to) for link, to in self.links.items() if to[:1] != "/"
        }
        return {link: to for link, to in targets.items() if to in targets or self.is_directory(to)}

    @cached_property
    def _link_prefixes(self) -> tuple[str, ...]:
        return tuple(link + "/" for link in self.directory_links)

    def through_links(self, path: str) -> str:
        """The path with links to directories followed."""
        if not path.startswith(self._link_prefixes):
            return path
        links = self.directory_links
        for _ in range(_MOST_LINKS_IN_A_PATH):
            link = next((above for above in paths.ancestors(path) if above in links), None)
            if link is None:
                break
            path = paths.child(links[link], paths.below(path, link))
        return path


class Overlay(Snapshot):
    """Another snapshot with files renamed, removed, replaced or added."""

    def __init__(
        self,
        base: Snapshot,
        renames: Mapping[str, str] | None = None,
        contents: Mapping[str, bytes] | None = None,
        removed: Iterable[str] = (),
    ) -> None:
        self._base = base
        self._renames = renames or {}
        self._origins = {new: old for old, new in self._renames.items()}
        self._contents = contents or {}
        self._namesakes: dict[str, list[str]] = {}
        removed = list(removed)
        if not self._renames and not removed and all(path in base for path in self._contents):
            super().__init__(base.modes)
            self.sorted_paths = base.sorted_paths
            return
        modes = dict(base.modes)
        for path in [*self._renames, *removed]:
            del modes[path]
        modes.update((new, base.modes[old]) for old, new in self._renames.items())
        for path in self._contents:
            modes.setdefault(path, REGULAR)
        super().__init__(modes)

    def read(self, path: str) -> bytes:
        if path in self._contents:
            return self._contents[path]
        return self._base.read(self._origins.get(path, path))

    def _load_text(self, path: str) -> bytes | None:
        if path in self._contents or path not in self.modes:
            return super()._load_text(path)
        return self._base.text(self._origins.get(path, path))

    def is_oversize(self, path: str) -> bool:
        if path in self._contents:
            return len(self._contents[path]) > limits.FILE_BYTES
        return self._base.is_oversize(self._origins.get(path, path))

    def named(self, file_name: str) -> list[str]:
        inherited = self._base.named(file_name)
        if self.modes is self._base.modes:
            return inherited
        key = file_name.lower()
        if key not in self._namesakes:
            self._namesakes[key] = sorted(
                {*filter(self.__contains__, inherited), *self._arrivals.get(key, ())}
            )
        return self._namesakes[key]

    @cached_property
    def _arrivals(self) -> dict[str, list[str]]:
        return _by_name([*self._origins, *self._contents])

    def why_unread(self, path: str) -> str | None:
        return None if path in self._contents else self._base.why_unread(self._origins.get(path, path))

    def has_untracked(self, path: str) -> bool:
        return self._base.has_untracked(path)

    def search(self, *patterns: bytes) -> set[str]:
        inherited = {self._renames.get(path, path) for path in self._base.search(*patterns)}
        found = {path for path in inherited if path in self.modes and path not in self._contents}
        return found | self._search_among(self._contents, patterns)
