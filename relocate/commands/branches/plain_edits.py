"""Tells which commits need no plan, as they only edit text that is well away from any reference.

Such a commit is the same change in every layout, so only the paths of its files are translated. The test
errs on the side of planning.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from relocate.commands.branches.routes import RouteStep
from relocate.core import filetypes, paths
from relocate.core.snapshot import EXECUTABLE, REGULAR, Snapshot
from relocate.core.text import is_lfs_pointer, to_text
from relocate.git.entries import Difference, Entry
from relocate.git.objects import ObjectReader

# Not every header suffix: CMake or Make may read a `.inc` or a `.def`.
_CODE = frozenset({".c", ".cc", ".cpp", ".cxx", ".cu", ".m", ".mm", ".h", ".hh", ".hpp", ".hxx", ".cuh"})
_PROSE = frozenset({".md", ".rst", ".adoc"})
_TAKES_A_FILE = re.compile(
    r"#\s*(?:include|import|embed)|__has_(?:include|embed)|\bimport\s*[\"<]|(?i:incbin)"
)
_BARE_ANGLED_INCLUDE = re.compile(r"\s*#\s*include\s*<([\w.]+)>\s*")
_BLOCK_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_WORD = re.compile(r"[\w.+/\\\"'`<>-]+")
_SEPARATOR = re.compile(r"[/\\\"'`<>]")
_PLAIN_NAME = re.compile(r"[\w.+-]+")


class PlainEdits:
    """For the commits that take one route. `tree` is where their branch begins."""

    def __init__(self, reader: ObjectReader, tree: Snapshot, steps: list[RouteStep]) -> None:
        self._reader, self._tree, self._steps = reader, tree, steps
        self._names = {name.lower() for step in steps for name in step.names}
        self._odd_names = [name for name in self._names if not _PLAIN_NAME.fullmatch(name)]

    def places(self, parent: str, changes: Difference) -> dict[str, str] | None:
        """Where each file that a commit changes goes. None if the commit needs a plan."""
        if any(step.move.namespaces for step in self._steps):
            return None
        places = {path: self._place(parent, path) for path in changes}
        for path, place in places.items():
            if place is None or not self._is_plain(path, place != path, *changes[path]):
                return None
        return {path: place for path, place in places.items() if place}

    def _place(self, parent: str, path: str) -> str | None:
        """None if the file would meet another, such as a forwarding header."""
        for step in self._steps:
            place = step.place(path)
            if place == path and path in step.pairs.values():
                return None
            if place != path and ("\n" in place or self._reader.read(f"{parent}:{place}") is not None):
                return None
            path = place
        return path

    def _is_plain(self, path: str, moves: bool, old: Entry | None, new: Entry | None) -> bool:
        if paths.suffix(path) not in _CODE | _PROSE or not (
            old and new and new.mode in (REGULAR, EXECUTABLE)
        ):
            return False
        before, after = self._text(old), self._text(new)
        if before is None or after is None or old.mode != new.mode:
            return False
        if _commented_includes(before) != _commented_includes(after):
            return False
        return not any(self._may_refer(line, path, moves) for line in _around_changes(before, after))

    def _text(self, entry: Entry) -> str | None:
        data = self._reader.read(entry.oid)
        is_as_stored = data is not None and to_text(data) == data and not is_lfs_pointer(data)
        return paths.decode(data or b"") if is_as_stored else None

    def _may_refer(self, line: str, path: str, moves: bool) -> bool:
        if _TAKES_A_FILE.search(line):
            angled = _BARE_ANGLED_INCLUDE.fullmatch(line)
            if not angled or self._tree.named(angled[1]):
                return True
        line = line.lower()
        if any(name in line for name in self._odd_names) or self._may_hold_guard(line, path, moves):
            return True
        is_code = filetypes.is_c_family(path)
        for word in _WORD.findall(line):
            parts = _SEPARATOR.split(word.replace("->", " "))
            names = {piece for part in parts for piece in (part, part.strip("."), *part.split("."))}
            is_like_a_path = len(parts) > 1 or "." in word or not is_code
            if is_like_a_path and not self._names.isdisjoint(names):
                return True
            # From a file that moves, a relative path to anything may break.
            if moves and is_like_a_path and any(map(self._is_tracked_name, parts)):
                return True
        return False

    def _may_hold_guard(self, line: str, path: str, moves: bool) -> bool:
        if not line.lstrip().startswith("#") and "defined" not in line:
            return False
        names = self._names | ({paths.stem(paths.name(path)).lower()} if moves else set())
        letters = re.sub(r"[\W_]", "", line)
        return any(re.sub(r"[\W_]", "", name) in letters for name in names)

    def _is_tracked_name(self, name: str) -> bool:
        return name == ".." or name.rstrip(".") in self._tracked_names

    @cached_property
    def _tracked_names(self) -> set[str]:
        return {name for path in self._tree.modes for name in path.lower().split("/")}


def at_places(changes: Difference, places: dict[str, str]) -> list[dict[str, Entry | None]]:
    """The entries that put the changed files at their places: as they were before, and after."""
    return [
        dict.fromkeys(places) | {place: changes[path][side] for path, place in places.items()}
        for side in (0, 1)
    ]


def _around_changes(before: str, after: str) -> set[str]:
    """The lines that differ, with two on either side: git takes changes that touch for a conflict."""
    old, new = Counter(_triples(before)), Counter(_triples(after))
    return {line for triple in (old - new) + (new - old) for line in triple}


def _triples(text: str) -> Iterator[tuple[str, str, str]]:
    lines = ["", "", *text.split("\n"), "", ""]
    return zip(lines, lines[1:], lines[2:], strict=False)


def _commented_includes(text: str) -> list[str]:
    return [comment for comment in _BLOCK_COMMENT.findall(text) if _TAKES_A_FILE.search(comment)]
