"""What a path-like text names before the move, and where that goes."""

import re
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.move import Move
from relocate.core.patterns import glob_regex
from relocate.mentions.scanning import VARIABLE

_OPEN_ENDED = re.compile(rf"{VARIABLE}|[*?%]")
_OBJECT = re.compile(rf"\.(?:o|lo|obj|d|Po|Plo|gcno|pic\.o|(?:c|cc|cpp)\.o)|\.?(?:{VARIABLE})")
_FROM_PROTO = re.compile(r"(?:\.grpc)?\.pb\.(?:h|cc)|_pb2(?:_grpc)?\.py")
_PROJECT_FILES = (
    "CMakeLists.txt", "Makefile", "Makefile.am", "configure.ac", "meson.build", "WORKSPACE", "MODULE.bazel",
    "setup.py", "pyproject.toml", "README.md", "README",
)  # fmt: skip


class Location(NamedTuple):
    """How far a spelling leads from an anchor."""

    anchor: str
    path: str  # the last thing on the way that exists
    rest: tuple[str, ...]  # the components after it
    depth: int  # how many names matched
    # For `x.o` and the like: the source that `path` stands for ends in this instead.
    ending: str | None = None

    @property
    def is_whole(self) -> bool:
        return not self.rest

    @property
    def is_pattern(self) -> bool:
        return any(_OPEN_ENDED.search(part) for part in self.rest)


class Locator:
    def __init__(self, move: Move) -> None:
        self._move = move
        self._projects: dict[str, list[str]] = {}

    def projects_around(self, path: str) -> list[str]:
        directory = paths.parent(path)
        if directory not in self._projects:
            self._projects[directory] = [
                above
                for above in paths.ancestors(path)
                if above and any(f"{above}/{name}" in self._move.old for name in _PROJECT_FILES)
            ]
        return self._projects[directory]

    def best(self, anchors: list[str], parts: list[str]) -> Location | None:
        """The first anchor from which all of it exists, or else the one from which most does."""
        partial: Location | None = None
        for anchor in anchors:
            found = self._walk(anchor, parts)
            if found and found.is_whole:
                return found
            if found and (partial is None or found.depth > partial.depth):
                partial = found
        return partial

    def _walk(self, anchor: str, parts: list[str]) -> Location | None:
        old, here, depth = self._move.old, anchor, 0
        for index, part in enumerate(parts):
            step = paths.join(here, part)
            if paths.is_outside(step):
                return None
            if not old.exists(step):
                source = self.source_of(here, part) if index == len(parts) - 1 else None
                if source:
                    return Location(anchor, source[0], (), depth + 1, source[1])
                return Location(anchor, here, tuple(parts[index:]), depth)
            here, depth = step, depth + (part not in (".", ".."))
        return Location(anchor, here, (), depth)

    def source_of(self, directory: str | None, name: str) -> tuple[str, str] | None:
        """The tracked file from which a name like `x.o` or `x.pb.h` derives, and that name's ending."""
        found = re.match(r"[\w+-]+?(?=[.$]|_pb2)", name)
        if not found:
            return None
        stem, ending = found[0], name[found.end() :]
        if _OBJECT.fullmatch(ending):
            suffixes = [*sorted(filetypes.COMPILED), ".S"]
        else:
            suffixes = (
                [".proto"]
                if _FROM_PROTO.fullmatch(ending)
                else [".h", ".c", ".hpp", ".cpp", ".cc"] * (ending == ".*")
            )
        old = self._move.old
        if directory is None:
            sources = [
                path
                for suffix in suffixes
                for path in old.named(stem + suffix)
                if paths.name(path) == stem + suffix
            ]
            sources = sources[: len(sources) == 1]
        else:
            sources = [path for suffix in suffixes if (path := paths.child(directory, stem + suffix)) in old]
        if len({paths.stem(self._move.file(source)) for source in sources}) != 1:
            return None
        return sources[0], ending

    def destination(self, location: Location) -> str | None:
        """Where the part that exists goes. None if it was deleted or scattered."""
        moved = self._move.path(location.path)
        if moved is None or location.ending is None:
            return moved
        doubled = location.ending.startswith(paths.suffix(location.path) + ".")
        return (moved if doubled else paths.stem(moved)) + location.ending.removeprefix(
            paths.suffix(location.path) * doubled
        )

    def pattern_changes(
        self, location: Location, new_directory: str
    ) -> tuple[list[str], list[str], str | None]:
        """The files that leave a pattern, those that enter it, and the directory where all its matches now are."""
        move = self._move
        tail = re.sub(rf"(?:{VARIABLE})+|%", "*", "/".join(location.rest))
        was, now = glob_regex(paths.child(location.path, tail)), glob_regex(paths.child(new_directory, tail))
        leaving = [old for old, new in move.files.items() if was.fullmatch(old) and not now.fullmatch(new)]
        entering = [new for old, new in move.files.items() if now.fullmatch(new) and not was.fullmatch(old)]
        home = None
        if leaving and len(leaving) == sum(
            1 for path in move.old.under(location.path) if was.fullmatch(path)
        ):
            homes = {
                paths.without_tail(move.file(path), paths.below(path, location.path)) for path in leaving
            }
            home = homes.pop() if len(homes) == 1 else None
        if home is not None:
            there = glob_regex(paths.child(home, tail))
            home = (
                home
                if sum(1 for path in move.new.under(home) if there.fullmatch(path)) == len(leaving)
                else None
            )
        return leaving, entering, home
