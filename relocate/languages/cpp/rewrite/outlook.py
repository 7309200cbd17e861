"""What a spelling would find after the move, from where an include then stands."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.build import Known, Root, SearchPath
from relocate.core.build_change import BuildChange, followed
from relocate.core.reading import Project
from relocate.languages.cpp.read.binding import Binding, BoundInclude
from relocate.languages.cpp.read.reach import Context, borrowed
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.cpp.read.search import HeaderSearch, Hit


class LaterSearch(NamedTuple):
    """One search path under which an include is looked up after the move, and what it found before."""

    binding: Binding
    search_path: SearchPath
    # The units that have it, by their keys before the move.
    units: tuple[str, ...]


class Outlook:
    def __init__(
        self, old: CppReading, result: Project, change: BuildChange, includes: Iterable[BoundInclude]
    ) -> None:
        self.old, self.change, self._move = old, change, change.move
        meant = {hit.file for bound in includes for binding in bound.bindings for hit in binding.hits}
        untracked = [
            file for file in meant if file not in old.tree and not old.binder.search.is_derived(file)
        ]
        images = {change.image(file) or file for file in untracked}
        # An include that its author has corrected may lead to the real one of that name.
        names = {paths.name(file) for file in images if not paths.in_build_tree(file)}
        images.update(file for file in result.build.made_in_place if paths.name(file) in names)
        self.search = HeaderSearch(result, images)
        self._search_paths = cache(self._search_paths_after)
        self._evident = cache(lambda path: followed(map(Root, old.assumed_roots(path)), self._move))
        self._with_roots = cache(self._extended)

    def _extended(self, search_path: SearchPath, old_roots: SearchPath) -> SearchPath:
        """Whatever gives a root that was only inferred is taken to gain the roots that the units gain."""
        gained = tuple(map(Root, self.change.gained_roots)) if old_roots else ()
        return search_path + followed(old_roots, self._move) + gained

    def home(self, bound: BoundInclude) -> str | None:
        compiled = self.old.binder.compiled_as(bound.path)
        return None if bound.home is None else paths.parent(self.change.image(compiled) or compiled)

    def lookups(self, bound: BoundInclude) -> list[LaterSearch]:
        found = []
        for binding in bound.resolved:
            guessed = tuple(hit.root for hit in binding.hits if hit.root and binding.is_guess)
            for search_path, units in self._search_paths(binding.context).items():
                found.append(
                    LaterSearch(
                        binding, self._with_roots(search_path, guessed) if guessed else search_path, units
                    )
                )
        return found

    def _search_paths_after(self, context: Context) -> dict[SearchPath, tuple[str, ...]]:
        after = self.change.after
        if not context.units:
            return {self._borrowed_after(context): ()}
        found: dict[SearchPath, list[str]] = {}
        for key in sorted(context.units):
            unit = after.units.get(self.change.units.get(key, ""))
            has_sources = unit is not None and bool(unit.sources)
            roots = (
                unit.search_path + after.common_roots
                if unit and has_sources
                else followed(context.search_path, self._move)
            )
            found.setdefault(roots, []).append(key)
        return {roots: tuple(keys) for roots, keys in found.items()}

    def _borrowed_after(self, context: Context) -> SearchPath:
        """Whatever compiles a file that no unit reaches is taken to gain the roots that the units gain."""
        change, build_file = self.change, self._move.file(context.build_file or "")
        if build_file in change.after.directories:
            lenders = [change.units[key] for key in context.lenders if key in change.units]
            roots = borrowed(change.after, build_file, lenders)
        else:
            roots = followed(context.search_path, self._move) + change.after.common_roots
        return roots + tuple(map(Root, change.gained_roots))

    def evident_roots(self, bound: BoundInclude, lookup: LaterSearch) -> SearchPath:
        """Where the search path is not all known, the roots on which the file's other includes rely."""
        if lookup.binding.context.known is Known.ALL:
            return ()
        roots: SearchPath = self._evident(bound.path)
        return roots

    def find(self, bound: BoundInclude, lookup: LaterSearch, spelling: str) -> tuple[Hit, ...]:
        if bound.include.kind == "next":
            return self.search.find_next(spelling, self._move.file(bound.path), lookup.search_path)
        home = self.home(bound)
        if hits := self.search.find(spelling, home, lookup.search_path):
            return hits
        if home is not None and paths.is_outside(beside := paths.join(home, spelling)):
            return (Hit(None, beside),)
        return self.search.find(spelling, None, self.evident_roots(bound, lookup))

    def is_right(self, bound: BoundInclude, spelling: str) -> bool:
        """Would this spelling mean what the include meant, under every search path?"""
        return all(self.means_the_same(bound, lookup, spelling) for lookup in self.lookups(bound))

    def means_the_same(self, bound: BoundInclude, lookup: LaterSearch, spelling: str) -> bool:
        was, now = lookup.binding.hits, self.find(bound, lookup, spelling)
        if {hit.file for hit in now} != {self.change.image(hit.file) for hit in was}:
            return False
        # A root that is there only on some branches must not stand in for one that always was.
        allowed = frozenset[str]().union(*(hit.root.conditions for hit in was if hit.root))
        return any(hit.root is None or hit.root.conditions <= allowed for hit in now)
