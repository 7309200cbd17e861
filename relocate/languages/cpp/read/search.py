"""Which file an include means in one tree, as the compiler would find it."""

from collections.abc import Collection, Iterable
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from relocate.core import paths
from relocate.core.build import Root, SearchPath
from relocate.core.reading import Project

ABOVE = ".."
_LONG_SEARCH_PATH = 8


class Hit(NamedTuple):
    root: Root | None  # None: the including file's own directory
    file: str


class HeaderSearch:
    def __init__(self, project: Project, untracked: Collection[str] = ()) -> None:
        """`untracked` are files that are known to be there, though neither git nor the build lists them."""
        self.snapshot = project.tree
        self._generators = project.generators
        self._generated = project.build.generated
        self._untracked = untracked
        self._generated_by_name: dict[str, list[str]] = {}
        for path in self._generated:
            self._generated_by_name.setdefault(paths.name(path), []).append(path)
        self._found: dict[tuple[str, int, bool, bool], tuple[Hit, ...]] = {}
        self._search_paths: dict[int, SearchPath] = {}

    def is_derived(self, path: str) -> bool:
        """Does a well-known generator make this file from a tracked source?"""
        return self._generators.of(path, self.snapshot) is not None

    def is_made_by_a_tool(self, path: str) -> bool:
        """As `is_derived`, but not from a template, whose output has a name like any other header's."""
        generator = None if path in self.snapshot else self._generators.of(path, self.snapshot)
        return generator is not None and not generator.source.startswith(generator.output)

    def knows_name(self, name: str) -> bool:
        return bool(self.snapshot.named(name)) or name in self._generated_by_name

    def file_at(self, path: str, derived: bool) -> str | None:
        if derived:
            mirrored = path.removeprefix(paths.BUILD_TREE + "/")
            return mirrored if self.is_derived(mirrored) else None
        if path in self.snapshot.modes or path in self._generated or path in self._untracked:
            return path
        real = self.snapshot.through_links(path)
        return real if real is not path and real in self.snapshot else None

    def find(self, spelling: str, home: str | None, search_path: SearchPath) -> tuple[Hit, ...]:
        """Every file that the spelling can mean, across the branches of the build."""
        for derived in (False, True):
            if home is not None and (file := self.file_at(paths.join(home, spelling), derived)):
                return (Hit(None, file),)
            if hits := self._on_path(spelling, search_path, derived, is_quoted=home is not None):
                return hits
        return ()

    def _on_path(
        self, spelling: str, search_path: SearchPath, derived: bool, is_quoted: bool
    ) -> tuple[Hit, ...]:
        key = (spelling, id(search_path), derived, is_quoted)  # hashing a long search path would dominate
        if key not in self._found:
            self._search_paths[id(search_path)] = search_path
            hits = []
            for root in self._worth_trying(spelling, search_path, derived):
                if root.is_quote_only and not is_quoted:
                    continue
                if file := self.file_at(self._from_root(root.path, spelling), derived):
                    hits.append(Hit(root, file))
                    if not root.conditions:
                        break
            self._found[key] = tuple(hits)
        return self._found[key]

    def _worth_trying(self, spelling: str, search_path: SearchPath, derived: bool) -> Iterable[Root]:
        """Of a long search path, only the roots from which the spelling leads to a file of its name."""
        if len(search_path) < _LONG_SEARCH_PATH or self._untracked or self.snapshot.directory_links:
            return search_path
        tail = paths.join("", spelling)
        name = paths.name(tail)
        if derived:
            return search_path if self._generators.named(name, self.snapshot) else ()
        namesakes = self.snapshot.named(name) + self._generated_by_name.get(name, [])
        if paths.climbs(spelling) or len(namesakes) > len(search_path):
            return search_path
        fitting = {ABOVE, *(paths.without_tail(file, tail) for file in namesakes)}
        return compress(search_path, map(fitting.__contains__, map(attrgetter("path"), search_path)))

    def _from_root(self, root: str, spelling: str) -> str:
        """From the directory above the checkout, a spelling starts with the checkout's own name."""
        if root == ABOVE and (inside := spelling.partition("/")[2]) in self.snapshot:
            return inside
        return paths.join(root, spelling)

    def reached_from(self, roots: Collection[str], spelling: str) -> dict[str, str]:
        """The tracked or generated file that the spelling means from each root, where there is one."""
        name = paths.name(spelling)
        namesakes = self.snapshot.named(name) + self._generated_by_name.get(name, [])
        if not namesakes:
            return {}
        if len(namesakes) < len(roots) and not paths.climbs(spelling) and not self.snapshot.directory_links:
            tail = paths.join("", spelling)
            fitting = (paths.without_tail(file, tail) for file in namesakes)
            roots = [root for root in fitting if root is not None and root in roots] + [ABOVE] * (
                ABOVE in roots
            )
        files = {root: self.file_at(self._from_root(root, spelling), False) for root in roots}
        return {root: file for root, file in files.items() if file}

    def find_next(self, spelling: str, includer: str, search_path: SearchPath) -> tuple[Hit, ...]:
        """`#include_next` starts after the root that holds the including file."""
        own = next(
            (i for i, root in enumerate(search_path) if paths.join(root.path, spelling) == includer), -1
        )
        return self.find(spelling, None, search_path[own + 1 :])

    def by_suffix(self, spelling: str) -> list[Hit]:
        """The files that some include directory would reach with this spelling."""
        tail = paths.join("", spelling)
        name = paths.name(tail)
        files = self.snapshot.named(name) or self._generators.named(name, self.snapshot)
        return [
            Hit(Root(root), file) for file in files if (root := paths.without_tail(file, tail)) is not None
        ]

    def in_true_case(self, spelling: str, directories: list[str]) -> str | None:
        """The spelling in the letter case of the one file that it fits."""
        namesakes = self.snapshot.named(paths.name(spelling))
        tail = spelling.lstrip("./").lower()
        fits = [path for path in namesakes if ("/" + path.lower()).endswith("/" + tail)]
        reached = {paths.join(directory, spelling).lower() for directory in directories} if fits else set()
        fits = [path for path in fits if path.lower() in reached] or fits
        return spelling[: -len(tail)] + fits[0][-len(tail) :] if len(fits) == 1 else None
