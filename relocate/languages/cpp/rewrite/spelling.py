"""Chooses a new spelling for an include that would no longer mean its file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from relocate.core import paths
from relocate.core.build import Known, Root
from relocate.languages.cpp.read.binding import BoundInclude
from relocate.languages.cpp.rewrite.outlook import Lookup, Outlook

# Where a spelling starts: a search root, or None for the including file's own directory.
Start = str | None


class Speller:
    def __init__(self, outlook: Outlook, files: Iterable[str]) -> None:
        """`files` are those that the move concerns, whose style stands for the project's."""
        self._outlook, self._move, self._files = outlook, outlook.change.move, list(files)
        self._style_of = cache(self._count_starts)

    def choose(self, bound: BoundInclude) -> str | None:
        return next((text for text in self._spellings(bound) if self._fits(bound, text)), None)

    def _fits(self, bound: BoundInclude, spelling: str) -> bool:
        forbidden = "\n\r\\" + (">" if bound.include.angled else '"')
        if not spelling or any(char in spelling for char in forbidden):
            return False
        return self._outlook.is_right(bound, spelling)

    def _spellings(self, bound: BoundInclude) -> Iterator[str]:
        """Its own start first, then other roots in the prevailing style, and `..` last."""
        outlook = self._outlook
        lookup = outlook.lookups(bound)[0]
        root, old = lookup.binding.hits[0]
        file = outlook.change.image(old)
        if file is None:
            return
        spelling, home = bound.spelling, outlook.home(bound)
        start = home if root is None else self._followed(root, lookup)
        same_start = self._from(start, file) if start is not None else None
        if same_start and (paths.climbs(spelling) or not paths.climbs(same_start)):
            yield ("./" if spelling.startswith("./") and not paths.climbs(same_start) else "") + same_start
        if self._move.old.links:
            yield paths.join(paths.parent(spelling), paths.relative(file, paths.parent(old)))
        yield from self._from_any_start(bound, lookup, file)
        if home is not None and (climbing := self._from(home, file)):
            yield climbing

    def _from_any_start(self, bound: BoundInclude, lookup: Lookup, file: str) -> list[str]:
        roots = lookup.search_path + self._outlook.evident_roots(bound, lookup)
        starts: dict[Start, str | None] = {root.path: root.path for root in roots}
        starts[None] = self._outlook.home(bound)
        options = {}
        for start, directory in starts.items():
            text = None if directory is None else self._from(directory, file)
            if text and not paths.climbs(text):
                options[start] = text
        if len(options) < 2:
            return list(options.values())
        here, everywhere = self._style_of(bound.path), self._project_style
        ranked = sorted(options, key=lambda start: (-here[start], -everywhere[start], len(options[start])))
        return [options[start] for start in ranked]

    def _followed(self, root: Root, lookup: Lookup) -> str:
        if lookup.binding.is_guess or all(other.path != root.path for other in lookup.search_path):
            return self._move.search_root(root.path)
        return root.path

    def _from(self, directory: str, file: str) -> str | None:
        if paths.in_build_tree(directory) and self._outlook.search.is_derived(file):
            directory = directory.removeprefix(paths.BUILD_TREE).lstrip("/")
        if paths.in_build_tree(directory) != paths.in_build_tree(file) or paths.is_outside(directory):
            return None
        return paths.relative(file, directory)

    @cached_property
    def _project_style(self) -> Counter[Start]:
        counts: Counter[Start] = Counter()
        for path in self._files:
            counts.update(self._style_of(path))
        return counts

    def _count_starts(self, path: str) -> Counter[Start]:
        """How many of a file's includes are spelled from each start."""
        old = self._outlook.old
        context = old.binder.reach.of(path)[0]
        roots = context.search_path
        if context.known is not Known.ALL:
            roots += old.binder.suffixes.inferred_roots(path)
        counts: Counter[Start] = Counter()
        for include in old.sources.includes(path):
            hits = old.binder.search.find(
                include.spelling, None if include.angled else paths.parent(path), roots
            )
            counts.update(hit.root and self._move.search_root(hit.root.path) for hit in hits[:1])
        return counts
