"""Which parts of a build can matter to a focus."""

from functools import lru_cache

from relocate.core import paths
from relocate.core.focus import Focus
from relocate.core.patterns import split_glob
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake import globbing
from relocate.languages.cmake.model import Footprint


def is_in_focus(call: Footprint, focus: Focus) -> bool:
    return (
        focus.is_named_in(call.words)
        or focus.covers(call.paths.split("\0"))
        or any(_may_match(pattern, focus) for pattern in call.patterns)
        or any(_has_path_in_focus(text, focus) for text in call.inputs)
    )


@lru_cache(maxsize=1024)  # most calls have the same inputs
def _has_path_in_focus(text: str, focus: Focus) -> bool:
    """Every call reads the path of its list file, whose name says nothing."""
    return ("/" in text or "." in text) and focus.is_named_in(
        text.replace("/CMakeLists.txt", "/"), only_in_paths=True
    )


def _may_match(pattern: str, focus: Focus) -> bool:
    if split_glob(globbing.as_pattern(pattern))[0] not in focus.directories:
        return False
    return any(map(globbing.matcher(pattern, recursive=False).fullmatch, (*focus.files, *focus.directories)))


class UnreachedFiles:
    """Tells which of the files that the build does not reach are worth running."""

    def __init__(self, focus: Focus) -> None:
        self._focus = focus
        self._above_holders = paths.directories_above(focus.holders)

    def may_matter(self, tree: Snapshot, path: str) -> bool:
        """A list file gives search paths to the sources below it. A glob need not spell what it finds."""
        if paths.name(path) == "CMakeLists.txt":
            return paths.parent(path) in self._above_holders
        if path in self._focus.holders:
            return True
        return paths.parent(path) in self._focus.directories and b"GLOB" in tree.text(path)
