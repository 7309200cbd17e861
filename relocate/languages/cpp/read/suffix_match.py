"""Where the search path is unknown or incomplete, the end of a file's path has to do."""

from relocate.core import filetypes, paths
from relocate.core.build import Known, Root, SearchPath
from relocate.languages.cpp import system
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.read import makefile_flags
from relocate.languages.cpp.read.reach import Context
from relocate.languages.cpp.read.search import HeaderSearch, Hit

# A tree with this many headers in `linux/` or `sys/` is that system, not a shim for it.
_WHOLE_SYSTEM = 100


class SuffixMatcher:
    def __init__(self, sources: Sources, search: HeaderSearch) -> None:
        self._tree, self._sources, self._search = sources.snapshot, sources, search
        self._inferred: dict[str, SearchPath] = {}

    def by_suffix(self, path: str, spelling: str, angled: bool, contexts: list[Context]) -> tuple[Hit, ...]:
        """What an include in `path` may mean, though no known search path finds it."""
        hits = [hit for hit in self._search.by_suffix(spelling) if hit.file != path]
        if not hits:
            return ()
        rules_out_a_bare_name = Known.IN_TREE if angled else Known.ALL
        if "/" not in spelling and all(context.known >= rules_out_a_bare_name for context in contexts):
            # Where a tool such as protoc writes is seldom known, so no search path rules its output out.
            return self._nearest([hit for hit in hits if self._search.is_made_by_a_tool(hit.file)], path)
        if system.is_system_name(spelling):
            hits = [
                hit
                for hit in hits
                if hit.root in self.inferred_roots(path) or self._is_whole_system(hit, spelling)
            ] or [hit for hit in hits if self._is_given_by_flag(hit, path)]
        return self._nearest(hits, path)

    def is_spelled_otherwise(self, path: str, spelling: str, contexts: list[Context], guess: Hit) -> bool:
        """A file that spells a library's headers from a known root means another by a shorter name."""
        root = guess.root.path if guess.root else ""
        if not contexts[0].units or "/" not in spelling or paths.is_within(path, root):
            return False
        spells_from_above = False
        for include in self._sources.includes(path):
            known = self._search.find(include.spelling, None, contexts[0].search_path)
            spells_from_above |= any(
                hit.root and hit.root.path and paths.is_within(hit.file, root) for hit in known
            )
            is_other_guess = not known and include.spelling != spelling
            if is_other_guess and any(
                hit.root == guess.root for hit in self._search.by_suffix(include.spelling)
            ):
                return False
        return spells_from_above

    def _is_given_by_flag(self, hit: Hit, includer: str) -> bool:
        """Does a Makefile above the includer pass this root, or one between the two?"""
        if hit.root is None:
            return False
        between = (
            above for above in paths.ancestors(hit.file) if paths.parent(above) == paths.parent(includer)
        )
        homes = (*paths.ancestors(includer), *between)
        return any(makefile_flags.passes(self._tree, home, hit.root.path) for home in homes)

    def _is_whole_system(self, hit: Hit, spelling: str) -> bool:
        return "/" in spelling and len(self._tree.under(paths.parent(hit.file))) >= _WHOLE_SYSTEM

    @staticmethod
    def _nearest(hits: list[Hit], includer: str) -> tuple[Hit, ...]:
        """Among several, one that lies in the includer's own part of the tree wins. Otherwise all count."""

        def nearness(hit: Hit) -> int:
            root = hit.root.path if hit.root else ""
            depth = paths.shared_depth(root, paths.parent(includer))
            rest = root.split("/")[depth:]
            return depth if not any(rest) or (len(rest) == 1 and filetypes.is_conventional_root(root)) else -1

        best = max(map(nearness, hits), default=0)
        nearest = [hit for hit in hits if nearness(hit) == best]
        if len(nearest) == 1:
            return tuple(nearest)
        return tuple(Hit(Root(hit.root.path, frozenset("?")), hit.file) for hit in nearest if hit.root)

    def inferred_roots(self, path: str) -> SearchPath:
        """Roots that must be on this file's search path, since its other includes rely on them."""
        if path not in self._inferred:
            roots: dict[Root, None] = {}
            for include in self._sources.includes(path):
                spelling = include.spelling
                beside = not include.angled and paths.join(paths.parent(path), spelling) in self._tree
                hits = [] if system.is_system_name(spelling) or beside else self._search.by_suffix(spelling)
                if len(hits) == 1 and hits[0].root and self._sources.is_live(path, include.at):
                    roots[hits[0].root] = None
            self._inferred[path] = tuple(roots)
        return self._inferred[path]
