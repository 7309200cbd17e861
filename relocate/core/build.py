"""What a build system tells the C and C++ side."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Root(NamedTuple):
    """An include directory, and the conditions under which it is on a search path."""

    path: str
    conditions: frozenset[str] = frozenset()


SearchPath = tuple[Root, ...]


@dataclass
class Unit:
    """Sources that are compiled with one search path: a target, usually."""

    sources: set[str]
    search_path: SearchPath
    # False when the search path has entries that could not be worked out.
    complete: bool = True


@dataclass
class BuildModel:
    units: dict[str, Unit] = field(default_factory=dict)
    # The search path that a directory gives to everything in it.
    directories: dict[str, SearchPath] = field(default_factory=dict)
    # Each file that the build writes, with its template if it has one.
    generated: dict[str, str | None] = field(default_factory=dict)


class SuppliedHeader(NamedTuple):
    """A header name in a build file: a macro's value, or a header forced on a unit."""

    written: str
    angled: bool
    path: str
    start: int
    end: int
    macro: str = ""
    unit: str = ""


@dataclass
class BuildChange:
    """The build before and after a move, and how its parts correspond."""

    before: BuildModel
    after: BuildModel
    generated: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    # Sources that were handed to another unit.
    handed_over: dict[str, str] = field(default_factory=dict)
    supplied: list[SuppliedHeader] = field(default_factory=list)


class RootRequest(NamedTuple):
    """A unit needs `wanted` on its search path, wherever it had `beside`."""

    unit: str
    beside: str
    wanted: str
