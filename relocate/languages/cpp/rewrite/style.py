"""How a project spells its includes: from which directories, and through which."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, cached_property

from relocate.core import paths
from relocate.core.build import Known
from relocate.core.move import Move
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.cpp.read.search import Hit


class Relative(Enum):
    """A spelling from the including file's own directory."""

    BESIDE = auto()
    CLIMBING = auto()


# Where a spelling starts: a search root, by its path after the move, or the including file.
Start = str | Relative

# One include in so many makes it the project's way to spell a directory called `src` or `include`.
_HABIT = 10


class Style:
    def __init__(self, old: CppReading, move: Move, files: Iterable[str]) -> None:
        """`files` stand for the whole project."""
        self._old, self._move, self._files = old, move, files
        self._in_file = cache(self._count_in_file)
        self._in_directory = cache(self._count_in_directory)

    def ranked(self, includer: str, starts: list[Start]) -> list[Start]:
        """The commonest in the file first, then in its directory, then in the project. Ties stay."""
        if len(starts) < 2:
            return starts
        home = paths.parent(self._move.file(includer))
        home = home if self._move.old.is_directory(home) else paths.parent(includer)
        here, nearby = self._in_file(includer), self._in_directory(home)
        by_neighbours = sorted(starts, key=lambda start: (-here[start], -nearby[start]))
        first, second = by_neighbours[:2]
        if (here[first], nearby[first]) != (here[second], nearby[second]):
            return by_neighbours
        return sorted(starts, key=lambda start: (-here[start], -nearby[start], -self._in_project[start]))

    def spells_through(self, directory: str) -> bool:
        """Do includes already spell this directory, or as a habit others of its name?"""
        directories, names, total = self._spelled
        return directory in directories or names[paths.name(directory)] * _HABIT > total

    def _resolved(self, path: str) -> Iterator[tuple[str, Hit]]:
        binder = self._old.binder
        context = binder.reach.of(path)[0]
        roots = context.search_path
        if context.known is Known.PART:
            roots += binder.suffixes.inferred_roots(path)
        for include in self._old.sources.includes(path):
            if hits := binder.search.find(
                include.spelling, None if include.angled else paths.parent(path), roots
            ):
                yield include.spelling, hits[0]

    def _count_in_file(self, path: str) -> Counter[Start]:
        return Counter(self._start_of(spelling, hit) for spelling, hit in self._resolved(path))

    def _start_of(self, spelling: str, hit: Hit) -> Start:
        if paths.climbs(spelling):
            return Relative.CLIMBING
        return Relative.BESIDE if hit.root is None else self._move.search_root(hit.root.path)

    def _count_in_directory(self, directory: str) -> Counter[Start]:
        files = (path for path in self._move.old.under(directory) if paths.parent(path) == directory)
        return self._count_in(filter(self._old.owns, files))

    @cached_property
    def _in_project(self) -> Counter[Start]:
        return self._count_in(self._files)

    def _count_in(self, files: Iterable[str]) -> Counter[Start]:
        counts: Counter[Start] = Counter()
        for path in files:
            counts.update(self._in_file(path))
        return counts

    @cached_property
    def _spelled(self) -> tuple[set[str], Counter[str], int]:
        """The directories that includes spell, how often each name is spelled, and the number of includes."""
        distinct = Counter(
            (spelling, hit.file) for path in self._files for spelling, hit in self._resolved(path)
        )
        directories: set[str] = set()
        names: Counter[str] = Counter()
        for (spelling, file), count in distinct.items():
            for directory in spelled_directories(spelling, file):
                directories.add(self._move.directory(directory) or directory)
                names[paths.name(directory)] += count
        return directories, names, distinct.total()


def spelled_directories(spelling: str, file: str) -> list[str]:
    """The directories above a file whose names a spelling of it holds, innermost first."""
    depth = sum(part not in (".", "..") for part in paths.join("", spelling).split("/")) - 1
    return list(paths.ancestors(file))[:depth]
