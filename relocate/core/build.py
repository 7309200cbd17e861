"""What a build knows of a tree: its units and their search paths, and what it generates and installs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from relocate.core.references import Place


class Root(NamedTuple):
    """An include directory, and the conditions under which it is on a search path."""

    path: str
    conditions: frozenset[str] = frozenset()
    # As with `-iquote`, it does not serve a name in angle brackets.
    is_quote_only: bool = False


SearchPath = tuple[Root, ...]


class Known(IntEnum):
    """How much of a search path is known."""

    PART = 0  # it may have more directories of this tree
    IN_TREE = 1  # the rest belong to other packages
    ALL = 2


@dataclass
class Unit:
    """Sources that are compiled with one search path: a target, usually."""

    sources: set[str]
    search_path: SearchPath
    known: Known = Known.ALL
    name: str = ""
    defined_at: Place | None = None
    # The keys of the units, and the names of the libraries, that it links.
    links: frozenset[str] = frozenset()
    # The sources that it gives to the units that link it.
    passed_on: frozenset[str] = frozenset()
    # Does it run Qt's moc on what its sources ask for? If it runs uic so, where else does it look for forms?
    runs_moc: bool = False
    form_directories: tuple[str, ...] | None = None

    def has(self, source: str | None) -> bool:
        return source in self.sources or source in self.passed_on


class Generated(NamedTuple):
    """A file that the build writes."""

    # The build file of the directory that writes it.
    owner: str
    template: str | None = None


class SuppliedHeader(NamedTuple):
    """A header name in a build file: a macro's value, a header forced on a unit, or a written include."""

    written: str
    angled: bool
    at: Place
    macro: str = ""
    unit: str = ""
    includer: str = ""  # a generated file


# For each installed file, the names that it gets and the rule that gives each.
Installed = dict[str, dict[str, Place]]


@dataclass
class BuildModel:
    units: dict[str, Unit] = field(default_factory=dict)
    # For each build file, the search path that it gives to everything in its directory.
    directories: dict[str, SearchPath] = field(default_factory=dict)
    # Roots that come last on every search path.
    common_roots: SearchPath = ()
    generated: dict[str, Generated] = field(default_factory=dict)
    # Headers that a rule writes among the sources. Another build of the tree may make them elsewhere.
    made_in_place: set[str] = field(default_factory=set)
    installed: Installed = field(default_factory=dict)
    # The same for each of the builds that were combined, since each makes an installation of its own.
    installations: list[Installed] = field(default_factory=list)
    supplied: list[SuppliedHeader] = field(default_factory=list)


def combined(models: Iterable[BuildModel]) -> BuildModel:
    """One model of several builds of the same tree. Their units must have different keys."""
    whole = BuildModel()
    for model in models:
        whole.units |= model.units
        whole.directories |= model.directories
        whole.common_roots += model.common_roots
        whole.generated |= model.generated
        whole.made_in_place |= model.made_in_place
        whole.supplied += model.supplied
        whole.installations.append(model.installed)
        for path, names in model.installed.items():
            whole.installed.setdefault(path, {}).update(names)
    return whole
