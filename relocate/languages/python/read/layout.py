"""Where the imports of a tree start, and so what each module is called."""

import re
import sys
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from relocate.core import paths
from relocate.core.snapshot import Snapshot
from relocate.languages.python import files
from relocate.languages.python.read.distributions import SETTINGS_FILES, Distribution, Root
from relocate.languages.python.syntax.code import is_script
from relocate.languages.python.syntax.file_paths import FilePath, import_roots

_ROOT_NAME = re.compile(
    r"(?i)src|sources?|libs?|py(?:thon)?[23]?|(?:site-)?packages|bindings|(?:third|3rd)[-_]?party|vendor|external"
)
# The interpreter has loaded these before it looks in a script's directory.
_PRELOADED = frozenset({*sys.builtin_module_names, "abc", "codecs", "encodings", "io", "os", "site", "stat"})


class Trust(Enum):
    """How sure it is that a root is on a file's import path, which decides what is looked for there."""

    SCRIPT = auto()  # it comes first, so any name
    DECLARED = auto()  # any but the standard library's
    LIKELY = auto()  # nor a dependency's
    PACKAGES = auto()  # and only a directory


class Start(NamedTuple):
    root: Root
    trust: Trust


def is_named_like_a_root(directory: str) -> bool:
    return _ROOT_NAME.fullmatch(paths.name(directory)) is not None


class Layout:
    def __init__(self, tree: Snapshot) -> None:
        self.tree = tree
        self.is_package = cache(self._is_package)
        self.top_package = cache(self._top_package)
        self.root_of = cache(self._root_of)
        self.starts = cache(self._starts)
        self._shared_starts = cache(self._starts_in)

    @cached_property
    def distributions(self) -> list[Distribution]:
        """A `setup.py` inside a package only configures that package, unless it chooses packages itself."""
        homes = {paths.parent(path) for name in SETTINGS_FILES for path in self.tree.named(name)}
        outer = (
            home
            for home in sorted(homes)
            if not (home and self.is_package(paths.parent(home)) and self.is_package(home))
        )
        found = (Distribution(self.tree, home) for home in outer)
        return [
            each
            for each in found
            if not (each.directory and self.is_package(each.directory)) or each.uses_setuptools_lists
        ]

    @cached_property
    def declared_roots(self) -> dict[str, Root]:
        roots = [root for each in self.distributions for root in each.roots]
        return {root.directory: root for root in reversed(roots)}

    @cached_property
    def _projects(self) -> set[str]:
        return {distribution.directory for distribution in self.distributions}

    @cached_property
    def requirements(self) -> set[str]:
        return Distribution(self.tree, "").requirements.union(
            *(each.requirements for each in self.distributions)
        )

    @cached_property
    def module_directories(self) -> set[str]:
        """Those that hold a module, at any depth."""
        suffixes = (*files.MODULE_SUFFIXES, files.PROTO)
        return paths.directories_above(path for path in self.tree.modes if path.endswith(suffixes))

    def _is_package(self, directory: str) -> bool:
        return files.init_of(self.tree, directory) is not None

    def _top_package(self, directory: str) -> str | None:
        """The outermost regular package that holds a directory, or is it."""
        declared = self.declared_roots.get(directory)
        if not directory or (declared and not declared.prefix):
            return None
        outer = None if declared else self.top_package(paths.parent(directory))
        return outer or (directory if self.is_package(directory) else None)

    def _root_of(self, directory: str) -> Root:
        """The root from which the modules in a directory are named."""
        top = self.top_package(directory)
        start = directory if top is None else paths.parent(top)
        if top in self.declared_roots:
            return self.declared_roots[top]
        for above in (start, *paths.ancestors(start)):
            # Below a root that is there only for packages, a directory is a namespace package.
            if above in self.declared_roots and above not in self._projects:
                return self.declared_roots[above]
            if above in self._projects or is_named_like_a_root(above):
                break
        return Root(start)

    def name_of(self, path: str) -> tuple[str, ...]:
        """The parts of a module's name, from its own root."""
        return self.root_of(paths.parent(path)).name_of(files.location(path)) or ()

    @cached_property
    def _package_roots(self) -> list[Start]:
        roots = set()
        for directory in self.module_directories:
            root = self.root_of(directory)
            if root.directory != directory or is_named_like_a_root(directory):
                roots.add(root)
            if is_named_like_a_root(directory) and self.top_package(directory) == directory:
                roots.add(Root(directory))  # its `__init__.py` may be a stray one
        return [
            Start(root, Trust.LIKELY if is_named_like_a_root(root.directory) else Trust.PACKAGES)
            for root in sorted(roots)
        ]

    def _starts(self, path: str) -> list[Start]:
        """The roots in which a file's absolute names are looked up, in order."""
        home, text = paths.parent(path), self.tree.text(path) if files.is_source(self.tree, path) else b""
        is_run = is_script(text)
        added = [Start(root, Trust.DECLARED) for root in self._added_roots(path, text)]
        found = self._shared_starts(home, is_run or files.is_test(path))
        if self.root_of(home) == Root(home):
            return [Start(Root(home), Trust.SCRIPT if text else Trust.LIKELY), *added, *found]
        # A file in a package that is run as a script sees its siblings too.
        return [
            *added,
            *found,
            *[Start(Root(home), Trust.LIKELY)] * bool(text and (is_run or files.is_test(path))),
        ]

    def _starts_in(self, directory: str, is_run: bool) -> list[Start]:
        def nearest_first(start: Start) -> tuple[int, int]:
            return -paths.shared_depth(start.root.directory, directory), start.trust.value

        found = [Start(self.root_of(directory), Trust.DECLARED)]
        around = [directory, *paths.ancestors(directory)]
        for conftest in (paths.child(above, "conftest.py") for above in around):
            if conftest in self.tree:
                roots = [
                    self.root_of(paths.parent(conftest)),
                    *self._added_roots(conftest, self.tree.text(conftest)),
                ]
                found += [Start(root, Trust.DECLARED) for root in roots]
        declared = [
            Start(root, Trust.DECLARED)
            for each in self.distributions
            for root in each.roots + each.tool_roots
        ]
        # A module may be imported by a script further up, and so see that script's directory.
        above = [each for each in around[1:] if self.root_of(each) == Root(each)]
        others = [Start(Root(each), Trust.PACKAGES if is_run else Trust.LIKELY) for each in above]
        found += sorted([*declared, Start(Root(""), Trust.LIKELY)], key=nearest_first)
        return list(dict.fromkeys(found + sorted(others + self._package_roots, key=nearest_first)))

    def _added_roots(self, path: str, text: bytes) -> Iterator[Root]:
        for added in import_roots(text):
            directories = self._meanings(path, added) if not added.is_open_ended else ()
            yield from [Root(each) for each in directories if each in self.module_directories][:1]

    @staticmethod
    def _meanings(path: str, added: FilePath) -> list[str]:
        starts = [paths.parent(path)] if added.start == "file" else paths.ancestors(path)
        return [paths.join(start, added.spelling) for start in starts if added.steps or added.anchor]

    def is_foreign(self, name: str) -> bool:
        """Is it that of a standard module, or of a dependency?"""
        return name in sys.stdlib_module_names or name.lower() in self.requirements

    def may_hold(self, start: Start, name: str) -> bool:
        """Could a top-level name be this tree's, and be found from there?"""
        if start.trust is Trust.SCRIPT:
            return name not in _PRELOADED
        if name in sys.stdlib_module_names:
            return False
        return start.trust is Trust.DECLARED or name.lower() not in self.requirements
