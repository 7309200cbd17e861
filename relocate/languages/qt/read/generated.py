"""The includes of `ui_x.h`, `moc_x.cpp` and `x.moc`, and the file from which Qt makes each."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from relocate.core import paths
from relocate.core.build import Unit
from relocate.core.reading import Project

Kind = Literal["form", "header", "source"]

_FORMS: dict[Kind, tuple[str, str]] = {
    "form": ("ui_", ".h"),
    "header": ("moc_", ".cpp"),
    "source": ("", ".moc"),
}
_HEADER_SUFFIXES = (".h", ".hh", ".h++", ".hm", ".hpp", ".hxx", ".txx")


class GeneratedName(NamedTuple):
    """`kind` is what the file is made from, and `stem` is that file's name without its extension."""

    kind: Kind
    directory: str
    stem: str

    @classmethod
    @lru_cache(maxsize=16384)  # many sources have the same includes
    def parse(cls, spelling: str) -> "GeneratedName | None":
        name = paths.name(spelling)
        for kind, (start, end) in _FORMS.items():
            if name.startswith(start) and name.endswith(end):
                return cls(kind, paths.parent(spelling), name[len(start) : -len(end)])
        return None

    @property
    def spelling(self) -> str:
        start, end = _FORMS[self.kind]
        return paths.child(self.directory, start + self.stem + end)


class Origins:
    def __init__(self, project: Project) -> None:
        self._tree, self._build = project.tree, project.build

    @cached_property
    def _units(self) -> dict[str, dict[str, Unit]]:
        """For each source, the units in which the build runs a generator unasked."""
        found: dict[str, dict[str, Unit]] = {}
        for key, unit in self._build.units.items():
            if not unit.runs_moc and unit.form_directories is None:
                continue
            for source in unit.sources:
                found.setdefault(source, {})[key] = unit
        return found

    def searchers(self, includer: str, kind: Kind) -> dict[str, Unit]:
        """The units that look for what such an include is made from."""
        units = self._units.get(includer, {}).items()
        return {
            key: unit
            for key, unit in units
            if (unit.form_directories is not None if kind == "form" else unit.runs_moc)
        }

    def of(self, includer: str, name: GeneratedName) -> str | None:
        """None unless every unit that has the includer finds it."""
        if name.kind == "source":
            return includer if paths.stem(paths.name(includer)) == name.stem else None
        files = [name.stem + suffix for suffix in ((".ui",) if name.kind == "form" else _HEADER_SUFFIXES)]
        units = self.searchers(includer, name.kind).values()
        if not units:
            return self._by_name(includer, files)
        found = [self._first(_places(includer, name, unit), files) for unit in units]
        return found[0] if all(found) else None

    def _first(self, places: Iterator[str], files: list[str]) -> str | None:
        candidates = (paths.join(place, file) for place in places for file in files)
        return next((path for path in candidates if path in self._tree), None)

    def _by_name(self, includer: str, files: list[str]) -> str | None:
        """A build that lists the file generates into one directory, so only the name counts."""
        namesakes = [path for file in files for path in self._tree.named(file) if paths.name(path) == file]
        depths = [paths.shared_depth(path, includer) for path in namesakes]
        nearest = [path for path, depth in zip(namesakes, depths, strict=True) if depth == max(depths)]
        return nearest[0] if len(nearest) == 1 else None


def _places(includer: str, name: GeneratedName, unit: Unit) -> Iterator[str]:
    """In the order in which AUTOUIC and AUTOMOC search."""
    home = paths.parent(includer)
    if name.kind == "header":
        yield from (
            paths.join(start, name.directory) for start in (home, *(root.path for root in unit.search_path))
        )
        return
    for start in (home, *(unit.form_directories or ())):
        yield from (start, paths.join(start, name.directory))
