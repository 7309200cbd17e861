"""The spellings with which an include would still mean its file, best first."""

from collections.abc import Iterator

from relocate.core import paths
from relocate.core.build import Root
from relocate.languages.cpp.read.binding import BoundInclude
from relocate.languages.cpp.read.search import ABOVE
from relocate.languages.cpp.rewrite.outlook import LaterSearch, Outlook
from relocate.languages.cpp.rewrite.style import Relative, Start, Style


class Speller:
    def __init__(self, outlook: Outlook, style: Style) -> None:
        self._outlook, self._style, self._move = outlook, style, outlook.change.move

    def spellings(self, bound: BoundInclude) -> Iterator[str]:
        """Those that are right under every search path: in its own form, then in the prevailing style."""
        lookup = self._outlook.lookups(bound)[0]
        file = self._outlook.change.image(lookup.binding.hits[0].file)
        if file is None:
            return
        yield from (text for text in self._in_the_same_form(bound, lookup, file) if self._fits(bound, text))
        options = {
            start: text
            for start, text in self._from_each_start(bound, lookup, file)
            if self._fits(bound, text)
        }
        # With no precedent, the shortest from a root comes first, and `..` last.
        plain_order = sorted(options, key=lambda start: (start is Relative.CLIMBING, len(options[start])))
        yield from (options[start] for start in self._style.ranked(bound.path, plain_order))

    def _fits(self, bound: BoundInclude, spelling: str) -> bool:
        forbidden = "\n\r\\" + (">" if bound.include.angled else '"')
        if not spelling or any(char in spelling for char in forbidden):
            return False
        return self._outlook.is_right(bound, spelling)

    def _in_the_same_form(self, bound: BoundInclude, lookup: LaterSearch, file: str) -> Iterator[str]:
        spelling, (root, old) = bound.spelling, lookup.binding.hits[0]
        if paths.name(file) != paths.name(old) and paths.parent(file) == paths.parent(old):
            yield paths.child(paths.parent(spelling), paths.name(file))
        if root and root.path == ABOVE:
            yield paths.child(spelling.partition("/")[0], file)
        start = self._outlook.home(bound) if root is None else self._followed(root, lookup)
        same_start = self._from(start, file) if start is not None else None
        if same_start and (paths.climbs(spelling) or not paths.climbs(same_start)):
            yield ("./" if spelling.startswith("./") and not paths.climbs(same_start) else "") + same_start
        if paths.parent(spelling) and self._move.old.links:
            yield paths.join(paths.parent(spelling), paths.relative(file, paths.parent(old)))

    def _from_each_start(
        self, bound: BoundInclude, lookup: LaterSearch, file: str
    ) -> Iterator[tuple[Start, str]]:
        for root in lookup.search_path + self._outlook.evident_roots(bound, lookup):
            if (text := self._from(root.path, file)) and not paths.climbs(text):
                yield root.path, text
        home = self._outlook.home(bound)
        if home is not None and (text := self._from(home, file)):
            yield Relative.CLIMBING if paths.climbs(text) else Relative.BESIDE, text

    def _followed(self, root: Root, lookup: LaterSearch) -> str:
        if lookup.binding.is_guess or all(other.path != root.path for other in lookup.search_path):
            return self._move.search_root(root.path)
        return root.path

    def _from(self, directory: str, file: str) -> str | None:
        if paths.in_build_tree(directory) and self._outlook.search.is_derived(file):
            directory = directory.removeprefix(paths.BUILD_TREE).lstrip("/")
        if paths.in_build_tree(directory) != paths.in_build_tree(file) or paths.is_outside(directory):
            return None
        return paths.relative(file, directory)
