"""Which parts of a build can matter to a focus."""

from relocate.core import paths
from relocate.core.focus import Focus
from relocate.core.patterns import split_glob
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake import globbing
from relocate.languages.cmake.model import Footprint


def is_in_focus(call: Footprint, focus: Focus) -> bool:
    """Every call reads the path of its list file, whose name says nothing."""
    return (
        focus.is_named_in(call.words)
        or focus.covers(call.paths.split("\0"))
        or any(_may_match(pattern, focus) for pattern in call.patterns)
        or focus.is_named_in(call.inputs.replace("/CMakeLists.txt", "/"), only_in_paths=True)
    )


def _may_match(pattern: str, focus: Focus) -> bool:
    if split_glob(globbing.as_pattern(pattern))[0] not in focus.directories:
        return False
    return any(map(globbing.matcher(pattern, recursive=False).fullmatch, (*focus.files, *focus.directories)))


class UnreachedFiles:
    """Tells which of the files that the build does not reach are worth running."""

    def __init__(self, focus: Focus) -> None:
        self._focus = focus
        homes = set(map(paths.parent, focus.holders))
        self._above_holders = homes.union(focus.directories, *map(paths.ancestors, homes))

    def may_matter(self, tree: Snapshot, path: str) -> bool:
        """A list file gives search paths to the sources below it. A glob need not spell what it finds."""
        if paths.name(path) == "CMakeLists.txt":
            return paths.parent(path) in self._above_holders
        if path in self._focus.holders:
            return True
        return paths.parent(path) in self._focus.directories and b"GLOB" in tree.text(path)
