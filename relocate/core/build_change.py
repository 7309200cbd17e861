"""How the units and generated files of a build correspond to those of the build after a move."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.build import BuildModel, Root, SearchPath
from relocate.core.generators import Generators
from relocate.core.move import Move
from relocate.core.snapshot import under

# Tells what an item of one side has in common with its counterpart. None if there is nothing to go by.
Trait = Callable[[str], Hashable]


class BuildChange:
    """It is worked out from the two models alone, whatever edits led from one to the other."""

    def __init__(self, move: Move, before: BuildModel, after: BuildModel, generators: Generators) -> None:
        self.move, self.before, self.after = move, before, after
        self._generators = generators

    def starting_from(self, before: BuildModel, units: dict[str, str]) -> "BuildChange":
        """The same change, from a build whose sources are divided into other units."""
        other = BuildChange(self.move, before, self.after, self._generators)
        other.units = units
        return other

    @cached_property
    def units(self) -> dict[str, str]:
        """The key that each unit has afterwards. One that is gone has none."""
        before, after, moved = self.before.units, self.after.units, self.move.file

        def old_file(key: str) -> str | None:
            place = before[key].defined_at
            return place and moved(place.path)

        def new_file(key: str) -> str | None:
            place = after[key].defined_at
            return place and place.path

        return _pair(
            before,
            after,
            (lambda key: (old_file(key), before[key].name), lambda key: (new_file(key), after[key].name)),
            (str, str),
            (
                lambda key: frozenset(map(moved, before[key].sources or before[key].passed_on)) or None,
                lambda key: frozenset(after[key].sources or after[key].passed_on) or None,
            ),
            (old_file, new_file),
        )

    @property
    def renamed_units(self) -> dict[str, str]:
        """The new name of each unit whose name changes."""
        names = ((self.before.units[old].name, self.after.units[new].name) for old, new in self.units.items())
        return {old: new for old, new in names if old != new}

    @cached_property
    def generated(self) -> dict[str, str]:
        """The path that each generated file has afterwards."""
        before, after, moved = self.before.generated, self.after.generated, self.move.file

        def old_origin(path: str) -> tuple[str, str]:
            return moved(before[path].owner), moved(before[path].template or "")

        def new_origin(path: str) -> tuple[str, str]:
            return after[path].owner, after[path].template or ""

        return _pair(
            before,
            after,
            (lambda path: (old_origin(path), path), lambda path: (new_origin(path), path)),
            (
                lambda path: (old_origin(path), paths.name(path)),
                lambda path: (new_origin(path), paths.name(path)),
            ),
            (str, str),
            (old_origin, new_origin),
        )

    @cached_property
    def handed_over(self) -> dict[tuple[str, str], list[str]]:
        """For a unit and a moved source that it loses, the units that gain that source."""
        former: dict[str, list[str]] = {}
        for key, unit in self.before.units.items():
            for source in unit.sources.intersection(self.move.files):
                former.setdefault(source, []).append(key)
        found: dict[tuple[str, str], list[str]] = {}
        for source, keys in former.items():
            holders = self.holders.get(self.move.file(source), [])
            successors = set(map(self.units.get, keys))
            if receivers := [key for key in holders if key not in successors]:
                found |= {(key, source): receivers for key in keys if self.units.get(key) not in holders}
        return found

    @cached_property
    def holders(self) -> dict[str, list[str]]:
        """For each moved source, by its new path, the units that have it afterwards."""
        holders: dict[str, list[str]] = {}
        for key, unit in self.after.units.items():
            for source in unit.sources.intersection(self.move.origins):
                holders.setdefault(source, []).append(key)
        return holders

    def is_handed_over_by_author(self, source: str) -> bool:
        """Has someone moved the source by hand, to where only other units have it?"""
        holders = self.holders.get(self.move.file(source), [])
        if not holders or not self.move.is_made(source):
            return False
        former = {self.units.get(key) for key, unit in self.before.units.items() if source in unit.sources}
        return former.isdisjoint(holders)

    def image(self, file: str) -> str | None:
        """Where a tracked, generated or untracked file is afterwards. None if it was deleted."""
        move = self.move
        if file in move.old:
            return move.path(file)
        if file in self.before.generated:
            return self.generated.get(file, file)
        generator = self._generators.of(file, move.old)
        if generator is None:
            return file if paths.in_build_tree(file) else move.path(file)
        source = move.path(generator.source_of(file))
        return source and (generator.output_of(source) if source.endswith(generator.source) else file)

    @cached_property
    def gained_roots(self) -> list[str]:
        """The search roots that headers move into, if new to some unit or called `include` or the like."""
        move, roots = self.move, set[str]()
        for old, new in self.units.items():
            was, now = self.before.units[old].search_path, self.after.units[new].search_path
            roots.update(filter(filetypes.is_conventional_root, (root.path for root in now)))
            if was != now:
                roots |= {root.path for root in now} - {move.search_root(root.path) for root in was}
        headers = sorted(filter(filetypes.is_header, move.origins))
        return sorted(
            root
            for root in roots
            if any(not paths.is_within(move.origin(path), root) for path in under(headers, root))
        )

    @cached_property
    def changed_roots(self) -> set[str]:
        """The directories that some search path gains or loses."""
        before, after, move = self.before, self.after, self.move
        pairs = {(before.common_roots, after.common_roots)}
        pairs |= {
            (before.units[old].search_path, after.units[new].search_path) for old, new in self.units.items()
        }
        pairs |= {
            (before.units[old].search_path, after.units[new].search_path)
            for (old, _), receivers in self.handed_over.items()
            for new in receivers
        }
        pairs |= {
            (roots, after.directories.get(move.file(path), ())) for path, roots in before.directories.items()
        }
        return {
            path for old, new in pairs for path in {root.path for root in old} ^ {root.path for root in new}
        }


def followed(roots: Iterable[Root], move: Move) -> SearchPath:
    """A search path whose roots go with their headers."""
    return tuple(root._replace(path=move.search_root(root.path)) for root in roots)


def carried(given: BuildModel, move: Move) -> BuildModel:
    """What the user said of the build, as they would say it after the move."""
    units = {
        key: replace(
            unit, sources=set(map(move.file, unit.sources)), search_path=followed(unit.search_path, move)
        )
        for key, unit in given.units.items()
    }
    return BuildModel(units, common_roots=followed(given.common_roots, move))


def _pair(before: Iterable[str], after: Iterable[str], *traits: tuple[Trait, Trait]) -> dict[str, str]:
    """Pair items by each trait in turn. Equally many that share a trait are paired in their order."""
    pairs: dict[str, str] = {}
    for old_trait, new_trait in traits:
        taken = set(pairs.values())
        olds = _grouped((item for item in before if item not in pairs), old_trait)
        news = _grouped((item for item in after if item not in taken), new_trait)
        for trait, items in olds.items():
            if trait is not None and len(items) == len(news.get(trait, ())):
                pairs.update(zip(items, news[trait], strict=True))
    return pairs


def _grouped(items: Iterable[str], trait: Trait) -> dict[Hashable, list[str]]:
    groups: dict[Hashable, list[str]] = {}
    for item in items:
        groups.setdefault(trait(item), []).append(item)
    return groups
