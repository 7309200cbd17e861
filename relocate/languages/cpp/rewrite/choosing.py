"""What to do about an include that would no longer mean its file: respell it, or ask the build for more."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.references import Place
from relocate.core.requests import ExportRequest, InstallRequest, Request, RootRequest
from relocate.languages.cpp import system
from relocate.languages.cpp.read.binding import BoundInclude
from relocate.languages.cpp.read.faults import finds_once_installed
from relocate.languages.cpp.rewrite.outlook import LaterSearch, Outlook
from relocate.languages.cpp.rewrite.spelling import Speller
from relocate.languages.cpp.rewrite.style import Style, spelled_directories


class Choice(NamedTuple):
    # The best that can be written with the build as it is, if anything can.
    spelling: str | None
    # What would allow a better one.
    requests: list[Request]


class InstalledNames(NamedTuple):
    includers: Collection[str]  # after the move
    header_before: Mapping[str, Place]
    header_after: Collection[str]


class Chooser:
    def __init__(self, outlook: Outlook, style: Style, asked_roots: Collection[str]) -> None:
        """`asked_roots` are the directories that the user wants to be search roots."""
        self._outlook, self._style, self._asked_roots = outlook, style, asked_roots
        self._change, self._speller = outlook.change, Speller(outlook, style)
        self._is_root_by_name = cache(self._is_named_as_a_root)

    def choose(self, bound: BoundInclude) -> Choice:
        old = bound.resolved[0].hits[0].file
        file = self._change.image(old)
        if file is None:
            return Choice(None, [])
        fallback = None
        for spelling in self._speller.spellings(bound):
            if not self._gained_root(bound, spelling, file) and not self._leaves_installed_tree(
                bound, spelling, old
            ):
                return Choice(spelling, self._for_root_moved_into(bound, old, file))
            fallback = fallback or spelling
        gained = self._gained_root(bound, fallback, file) if fallback else None
        requests = self._for_root_moved_into(bound, old, file) or list(self._for_root(bound, gained))
        return Choice(fallback, requests)

    def _is_named_as_a_root(self, directory: str) -> bool:
        """Would a reader take the directory for a search root, and not expect to see it in an include?"""
        if directory in self._asked_roots:
            return True
        if not filetypes.is_conventional_root(directory) or not self._change.before.units:
            return False
        return not system.shadowed_by(self._change.move.new, directory) and not self._style.spells_through(
            directory
        )

    def _gained_root(self, bound: BoundInclude, spelling: str, file: str) -> str | None:
        """The `include` or `src` that a new spelling would have and the old one lacks."""
        had = bound.spelling.split("/")
        gained = (path for path in spelled_directories(spelling, file) if paths.name(path) not in had)
        return next(filter(self._is_root_by_name, gained), None)

    def _for_root_moved_into(self, bound: BoundInclude, old: str, file: str) -> list[Request]:
        """A header that moves into such a directory, with the end of its path intact, keeps its spelling."""
        root = paths.without_tail(file, paths.join("", bound.spelling))
        if file == old and self._change.image(bound.path) == bound.path and bound.resolved[0].hits[0].root:
            return list(self._for_root(bound, root))  # neither end moves, so its root was lost
        if root is None or not (root in self._asked_roots or not paths.is_within(old, root)):
            return []
        # The system's own headers find a stand-in only by the name that it has.
        is_stand_in = bound.include.angled and "/" in bound.spelling and system.is_system_name(bound.spelling)
        return list(self._for_root(bound, root)) if is_stand_in or self._is_root_by_name(root) else []

    def for_users(self) -> Iterator[Request]:
        """Code outside the repository includes a library's headers too, so their spellings should hold."""
        for old, file in self._change.move.files.items():
            for root in (
                filter(self._is_for_headers, paths.ancestors(file)) if filetypes.is_header(old) else ()
            ):
                beside = paths.without_tail(old, paths.below(file, root))
                if beside is not None and not paths.is_within(old, root) and self._is_root_by_name(root):
                    contexts = self._outlook.old.binder.reach.of(old)
                    yield ExportRequest(
                        beside, root, tuple(sorted(key for each in contexts for key in each.units))
                    )

    def _is_for_headers(self, directory: str) -> bool:
        return directory in self._asked_roots or filetypes.is_include_directory(directory)

    def _for_root(self, bound: BoundInclude, root: str | None) -> Iterator[Request]:
        """Ask each unit that lacks it for this root, or else for the best for each file that is meant."""
        for lookup in self._outlook.lookups(bound):
            hits = lookup.binding.hits
            is_served = root is not None and self._outlook.means_the_same(bound, lookup, bound.spelling)
            if is_served or (lookup.binding.is_guess and self._has_surer_user(hits[0].file)):
                continue
            for hit in hits:
                file = self._change.image(hit.file)
                if file is None or (len(hits) > 1 and paths.without_tail(file, bound.spelling) is None):
                    continue
                wanted = (
                    root
                    if root is not None and len(hits) == 1
                    else self._best_root(file, bound.spelling, lookup)
                )
                beside = hit.root.path if hit.root else paths.parent(bound.path)
                allowed = hit.root.conditions if hit.root else frozenset()
                if not any(
                    other.path == wanted and other.conditions <= allowed and not other.is_quote_only
                    for other in lookup.search_path
                ):
                    units = (self._change.units.get(key, key) for key in lookup.units)
                    yield from (RootRequest(unit, beside, wanted, bound.path) for unit in units)

    def _has_surer_user(self, file: str) -> bool:
        """A unit that finds a header by an unknown way most likely has it from one that is known to."""
        return bool(self._outlook.old.binder.reach.of(file)[0].units)

    def _best_root(self, file: str, spelling: str, lookup: LaterSearch) -> str:
        """An include directory by name, or the root that keeps the spelling, or one that keeps its depth."""
        kept, above = paths.without_tail(file, spelling), list(paths.ancestors(file))
        nearest = max(min(spelling.count("/"), len(above) - 2), 0)
        conventional = list(filter(self._is_for_headers, above))
        options = [*conventional[:1], *([] if kept is None else [kept]), *above[nearest:]]
        # One that is on the path already did not help: an earlier root hides the file.
        present = {root.path for root in lookup.search_path if not (root.conditions or root.is_quote_only)}
        options = [root for root in options if root not in present] or options
        return next(
            (root for root in options if not system.shadowed_by(self._change.move.new, root)), options[0]
        )

    def _installations(self, bound: BoundInclude, old: str) -> Iterator[InstalledNames]:
        """Those of each build in whose installation the include held."""
        change = self._change
        for before, after in zip(change.before.installations, change.after.installations, strict=False):
            includers, names = after.get(change.move.file(bound.path)), before.get(old, {})
            if includers and finds_once_installed(bound.spelling, before.get(bound.path, ()), names):
                yield InstalledNames(includers, names, after.get(change.image(old) or "", {}))

    def _leaves_installed_tree(self, bound: BoundInclude, spelling: str, old: str) -> bool:
        return paths.climbs(spelling) and not all(
            finds_once_installed(spelling, includers, names)
            for includers, _, names in self._installations(bound, old)
        )

    def for_installing(self, bound: BoundInclude, spelling: str) -> Iterator[Request]:
        """Ask for the header to be installed where an installed includer looks for it."""
        old = bound.resolved[0].hits[0].file
        if self._change.image(old) is None or paths.climbs(spelling):
            return
        for includers, former_names, names in self._installations(bound, old):
            if not finds_once_installed(spelling, includers, names):
                name = paths.join(_installed_start(bound, spelling, includers, former_names), spelling)
                yield InstallRequest(old, name, next(iter(former_names.values())).path)


def _installed_start(
    bound: BoundInclude, spelling: str, includers: Collection[str], names: Collection[str]
) -> str:
    """The directory of the installed tree from which a new spelling starts."""
    includer, first = next(iter(includers)), spelling.partition("/")[0]
    above = [path for path in paths.ancestors(includer) if "/" in spelling and paths.name(path) == first]
    if above:
        return paths.parent(above[0])
    roots = [root for name in names if (root := paths.without_tail(name, bound.spelling)) is not None]
    keeps_root = bound.include.angled or ("/" in spelling and "/" in bound.spelling)
    return roots[0] if roots and keeps_root else paths.parent(includer)
