"""Which search paths each file is compiled with: its units', or those of whatever includes it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from relocate.core import filetypes, paths
from relocate.core.build import BuildModel, Known, SearchPath
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.read.search import HeaderSearch

# A set of units, with one bit for each.
UnitSet = int
_EVERY_UNIT = -1


@dataclass(eq=False)
class Context:
    """A search path under which a file is compiled."""

    search_path: SearchPath
    known: Known
    units: frozenset[str] = frozenset()
    # For a file that no unit reaches: the build file above it, and the units whose search paths it borrows.
    build_file: str | None = None
    lenders: tuple[str, ...] = ()


@dataclass(eq=False)
class _Group:
    """The units that share a search path."""

    search_path: SearchPath
    known: Known
    members: UnitSet = 0


class Reach:
    def __init__(self, build: BuildModel, sources: Sources, search: HeaderSearch) -> None:
        self._build, self._sources, self._search = build, sources, search
        self._keys = list(build.units)
        groups: dict[tuple[SearchPath, Known], _Group] = {}
        self._reached: dict[str, UnitSet] = {}
        for number, unit in enumerate(build.units.values()):
            if unit.sources:
                new_group = _Group(unit.search_path + build.common_roots, unit.known)
                groups.setdefault((unit.search_path, unit.known), new_group).members |= 1 << number
            for source in unit.sources:
                self._reached[source] = self._reached.get(source, 0) | 1 << number
        self._groups = list(groups.values())
        self._of_units: dict[UnitSet, list[Context]] = {}
        self._of_directory: dict[str, Context] = {}
        self._borrowed: dict[tuple[str | None, tuple[str, ...]], Context] = {}
        self._found: dict[tuple[str | None, str], list[tuple[str, UnitSet]]] = {}
        self._spread()

    @cached_property
    def roots(self) -> dict[str, list[_Group]]:
        """Each directory that some unit searches."""
        roots: dict[str, list[_Group]] = {}
        for group in self._groups:
            for root in group.search_path:
                roots.setdefault(root.path, []).append(group)
        return roots

    def _spread(self) -> None:
        """Pass each file's units on to the files that it includes, until nothing is new."""
        # In rounds, so that a header which many files include is visited once for them all.
        waiting = dict(self._reached)
        included = cache(self._included)
        while waiting:
            current, waiting = waiting, {}
            for path, units in current.items():
                for file, fitting in included(path):
                    if fresh := units & fitting & ~self._reached.get(file, 0):
                        self._reached[file] = self._reached.get(file, 0) | fresh
                        waiting[file] = waiting.get(file, 0) | fresh

    def _included(self, path: str) -> list[tuple[str, UnitSet]]:
        """Each file that this one includes, with the units for which it does."""
        generated, home = self._build.generated.get(path), paths.parent(path)
        found: list[tuple[str, UnitSet]] = []
        for include in self._sources.includes((generated and generated.template) or path):
            key = None if include.angled else home, include.spelling
            if key not in self._found:
                self._found[key] = self._find(*key)
            found += self._found[key]
        return found

    def _find(self, home: str | None, spelling: str) -> list[tuple[str, UnitSet]]:
        if home is not None and (beside := self._beside(home, spelling)):
            return [(beside, _EVERY_UNIT)]
        if (None, spelling) not in self._found:
            self._found[None, spelling] = list(self._meanings(spelling).items())
        return self._found[None, spelling]

    def _beside(self, home: str, spelling: str) -> str | None:
        path = self._sources.snapshot.known_as(paths.join(home, spelling))
        return self._search.file_at(path, derived=False)

    def _by_other_names(self, spelling: str) -> dict[str, str]:
        """The file that the spelling leads to from each root, where the tree lists it under another path."""
        tree = self._sources.snapshot
        files = {root: tree.known_as(paths.child(root, spelling)) for root in self.roots}
        return {root: file for root, file in files.items() if file in tree}

    def _meanings(self, spelling: str) -> dict[str, UnitSet]:
        """Each file that the spelling finds on some search path, with the units for which it does."""
        reached = self._search.reached_from(self.roots, spelling)
        if len(reached) <= 1:
            reached = reached or self._by_other_names(spelling)
            return {file: self._searchers[root] for root, file in reached.items()}
        found: dict[str, UnitSet] = {}
        for group in {group for root in reached for group in self.roots[root]}:
            for hit in self._search.find(spelling, None, group.search_path):
                found[hit.file] = found.get(hit.file, 0) | group.members
        return found

    @cached_property
    def _searchers(self) -> dict[str, UnitSet]:
        return {root: sum(group.members for group in set(groups)) for root, groups in self.roots.items()}

    def with_search_path(self) -> set[str]:
        """The files that units read, and those that borrow from the units which compile beside them."""
        tree = self._sources.snapshot
        beside = (
            path for home in self._compiling_in for path in tree.under(home) if paths.parent(path) == home
        )
        return {*self._reached, *beside}

    def of(self, path: str) -> list[Context]:
        """A file that no unit reaches borrows the search paths around it, which may not be all it has."""
        units = self._reached.get(path)
        if units is None:
            return [self._directory_context(paths.parent(path))]
        if units not in self._of_units:
            self._of_units[units] = [
                Context(group.search_path, group.known, self._keys_of(units & group.members))
                for group in self._groups
                if units & group.members
            ]
        return self._of_units[units]

    def _keys_of(self, units: UnitSet) -> frozenset[str]:
        keys = []
        while units:
            lowest = units & -units
            keys.append(self._keys[lowest.bit_length() - 1])
            units ^= lowest
        return frozenset(keys)

    @cached_property
    def _build_files(self) -> dict[str, str]:
        return {paths.parent(path): path for path in self._build.directories}

    def _directory_context(self, directory: str) -> Context:
        if directory not in self._of_directory:
            around = (directory, *paths.ancestors(directory))
            build_file = next((self._build_files[path] for path in around if path in self._build_files), None)
            lenders = tuple(self._compiling_in.get(directory) or self._defined_in.get(build_file or "", ()))
            if (build_file, lenders) not in self._borrowed:
                search_path = borrowed(self._build, build_file, lenders)
                self._borrowed[build_file, lenders] = Context(
                    search_path, Known.PART, frozenset(), build_file, lenders
                )
            self._of_directory[directory] = self._borrowed[build_file, lenders]
        return self._of_directory[directory]

    @cached_property
    def _compiling_in(self) -> dict[str, list[str]]:
        """The units that compile a source of each directory."""
        units: dict[str, list[str]] = {}
        for key, unit in self._build.units.items():
            for directory in set(map(paths.parent, filter(filetypes.is_compiled, unit.sources))):
                units.setdefault(directory, []).append(key)
        return units

    @cached_property
    def _defined_in(self) -> dict[str, list[str]]:
        units: dict[str, list[str]] = {}
        for key, unit in self._build.units.items():
            if unit.defined_at:
                units.setdefault(unit.defined_at.path, []).append(key)
        return units


def borrowed(build: BuildModel, build_file: str | None, lenders: Iterable[str]) -> SearchPath:
    """A directory's search path and some units', as one. A root that only some have is conditional."""
    search_paths = list(
        dict.fromkeys(build.units[key].search_path for key in lenders if build.units[key].search_path)
    )
    roots = {root.path: root for root in build.directories.get(build_file or "", ())}
    counts = Counter(root.path for search_path in search_paths for root in search_path)
    for root in (root for search_path in search_paths for root in search_path):
        is_shared = counts[root.path] == len(search_paths)
        roots.setdefault(root.path, root if is_shared else root._replace(conditions=root.conditions | {"?"}))
    return (*roots.values(), *build.common_roots)
