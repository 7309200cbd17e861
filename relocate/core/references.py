"""What a reading reports of a tree, in the terms that every language shares."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.patterns import any_of
from relocate.core.plan import Severity
from relocate.core.snapshot import under
from relocate.core.text import Span, Spans


class Place(NamedTuple):
    """A span of bytes in a file."""

    path: str
    start: int
    end: int


class Referent(Enum):
    """What a reference stands for, which decides where it must lead after a move."""

    FILE = auto()
    HEADER = auto()  # the first file that a search finds, so another file can capture it
    DIRECTORY = auto()
    SEARCH_ROOT = auto()  # a directory that is named for the headers in it
    GLOB = auto()
    TEMPLATE = auto()  # a path with unknown parts; each meaning's context is what fills them


class Meaning(NamedTuple):
    """The files or directories that a reference leads to, in some contexts."""

    paths: frozenset[str]
    # Usually the units under which it holds. Empty if they are unknown, or make no difference.
    contexts: frozenset[str] = frozenset()
    # It holds only on some branches of the build.
    is_conditional: bool = False
    # The name was not found from any known start, and may start from an unknown one.
    is_guess: bool = False


class Reference(NamedTuple):
    """One written name, and what it means."""

    at: Place  # the text that a person would edit
    name: str  # as it is looked up: with forward slashes and no escapes
    referent: Referent
    meanings: tuple[Meaning, ...]
    code: Code  # of the finding, if it breaks
    # Where the name is used, if that is not where it is written. References are paired by this.
    used_at: Place | None = None
    # The build goes on if it finds nothing, so what it means may be deleted.
    is_optional: bool = False
    severity: Severity = "error"
    # Where the text does not say what it starts from: what it leads to from each possible start.
    may_mean: Iterable[str] = ()

    @property
    def site(self) -> Place:
        return self.used_at or self.at

    @property
    def paths(self) -> frozenset[str]:
        """All that it can mean. Empty if it is unresolved, or names something outside the tree."""
        if len(self.meanings) == 1:
            return self.meanings[0].paths
        return frozenset[str]().union(*(meaning.paths for meaning in self.meanings))


class Expects(Enum):
    """What a place takes, which decides how much a word there must look like a path to count as one."""

    FILE = auto()  # any word
    NAME = auto()  # a word with a slash, or the name of a file
    ANYTHING = auto()  # a word with a slash or an extension
    TEXT = auto()  # a word with a slash


class Unexplained(NamedTuple):
    """Text in a build file or a directive that a reading could neither resolve nor show to be no path."""

    at: Place
    statement: Span
    expects: Expects
    code: Code


class Gap(NamedTuple):
    """A place where reading stopped short, so that the build may have more sources than were seen."""

    at: Place
    cause: str


class Fault(NamedTuple):
    """Something that is wrong in one tree by itself. It counts against a move only if it is new."""

    at: Place
    code: Code
    message: str
    # What tells it from other faults of its code, if its place does not.
    subject: str = ""


class Names:
    """Which references a reading is asked for. It may give more."""

    def __init__(
        self,
        words: Iterable[str] = (),
        files: Iterable[str] = (),
        directories: Iterable[str] = (),
        holders: Iterable[str] = (),
        whole: Iterable[str] = (),
        spans: Mapping[str, Spans] | None = None,
        accompanied: Iterable[str] = (),
    ) -> None:
        # Names of directories, and of files without their extensions, that a path of interest spells.
        self.words = frozenset(words)
        # The files and directories of interest. The tree need not have them.
        self.files = frozenset(files)
        self.directories = frozenset(directories)
        # The files that may spell one of them, as a search has found.
        self.holders = frozenset(holders)
        # Files, and spans of files, in which every reference is of interest.
        self.whole = frozenset(whole)
        self.spans = spans or {}
        # Of the `whole` files, those that keep their neighbours, so that a path which does not climb holds.
        self.accompanied = frozenset(accompanied)
        self._directory_names = frozenset(map(paths.name, self.directories))
        self._by_name: dict[str, list[str]] = {}
        for path in self.files:
            self._by_name.setdefault(paths.name(path).lower(), []).append("/" + path.lower())

    @cached_property
    def word_finder(self) -> re.Pattern[bytes]:
        return re.compile(any_of(self.words))

    def under(self, directory: str) -> list[str]:
        """The files of interest below a directory."""
        return under(self._sorted_files, directory)

    @cached_property
    def _sorted_files(self) -> list[str]:
        return sorted(self.files)

    def has_namesake(self, spelling: str) -> bool:
        return paths.name(spelling).lower() in self._by_name

    def may_be_spelled(self, spelling: str) -> bool:
        """Could this lead to or through one of the files or directories, from some start?"""
        *through, last = spelling.split("/")
        if not self._directory_names.isdisjoint(through):
            return True
        namesakes = self._by_name.get(last.lower(), ())
        tail = "/" + paths.join("", spelling).lower()
        return any(".." in through or path.endswith(tail) for path in namesakes)
