"""Finds how far the components of a path lead in a tree."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from relocate.core import filetypes, paths
from relocate.core.generators import Generator, Generators
from relocate.core.snapshot import EXECUTABLE, REGULAR, Snapshot
from relocate.languages.text.read.wildcards import is_open_ended

_OBJECT = r"\.(?:(?:pic\.)?o|lo|obj|bc|d|Po|Plo|gcno)|\.?(?:\$[({]|@)(?i:o|lo|\w*obj\w*)[)}@]"
# A name with one of these endings stands for a file with one of those.
_STANDS_FOR = (
    (re.compile(rf"(.+?)({_OBJECT})"), (*sorted(filetypes.COMPILED), ".S")),
    (re.compile(r"(.+?)(\.\*)"), (".h", ".hpp", ".c", ".cc", ".cpp")),
)


class Base(NamedTuple):
    """A directory that a path may start from."""

    path: str
    # What makes it the start: that the file is in it, its own path, or its headers.
    known_by: Literal["file", "path", "headers"] = "path"
    # Nothing says that the path starts here, so it takes more to believe that it does.
    is_guess: bool = False
    # It mirrors the source tree, but holds only what the build writes.
    is_output: bool = False
    # With "file", the file that is in it, if that is not the one with the path.
    holder: str = ""


class Location(NamedTuple):
    """How far a spelling leads from a base."""

    base: Base
    path: str  # the last thing on the way that exists
    rest: tuple[str, ...]  # the components after it
    depth: int  # how many names matched
    derivation: Generator | None = None  # how the name in the text is made from that file's

    @property
    def is_whole(self) -> bool:
        return not self.rest

    @property
    def is_pattern(self) -> bool:
        return any(map(is_open_ended, self.rest))

    @property
    def tail(self) -> str:
        return "/".join(self.rest)


class Locator(NamedTuple):
    """Looks paths up in a tree, where an object or generated file leads to its source."""

    tree: Snapshot
    generators: Generators

    def locate(
        self, bases: Iterable[Base], parts: Sequence[str], implied: Sequence[str] = ()
    ) -> Location | None:
        """From the first base where all of it exists, or else from the one where most does."""
        best: Location | None = None
        for base in bases:
            found = self._walk(base, parts, implied)
            if found and found.is_whole:
                return found
            if found and (best is None or found.depth > best.depth):
                best = found
        return best

    def _walk(self, base: Base, parts: Sequence[str], implied: Sequence[str]) -> Location | None:
        here, depth = base.path, 0
        for index, part in enumerate(parts):
            step = paths.join(here, part)
            if paths.is_outside(step) or is_regular_file(self.tree, here):
                return None
            if part not in (".", ".."):
                if not self.tree.exists(step):
                    sources = self.derivations(step, implied) if index == len(parts) - 1 else ()
                    if found := next((each for each in sources if each.source_of(step) in self.tree), None):
                        return Location(base, found.source_of(step), (), depth + 1, found)
                    return Location(base, here, tuple(parts[index:]), depth)
                depth += 1
            here = step
        return Location(base, here, (), depth)

    def derivations(self, path: str, implied: Sequence[str] = ()) -> Iterator[Generator]:
        """The ways in which a name like `x.o` or `x.pb.h` could come from a tracked file's."""
        # The output of a template goes where the build says, which need not be beside it.
        yield from (
            each for each in self.generators.that_yield(path) if not each.source.startswith(each.output)
        )
        for pattern, suffixes in _STANDS_FOR:
            if found := pattern.fullmatch(path):
                own = [""] if filetypes.is_compiled(found[1]) else []
                yield from (Generator(suffix, found[2]) for suffix in (*own, *suffixes))
        yield from (Generator(suffix, "") for suffix in implied)

    def namesakes(self, name: str) -> list[Location]:
        """Every file that a name with no directory could mean."""

        def named(wanted: str, derivation: Generator | None) -> list[Location]:
            files = [path for path in self.tree.named(wanted) if paths.name(path) == wanted]
            return [Location(Base(paths.parent(path)), path, (), 1, derivation) for path in files]

        if exact := named(name, None):
            return exact
        derived = [found for each in self.derivations(name) for found in named(each.source_of(name), each)]
        # `x.*` stands for a header and its source together.
        return list({paths.stem(found.path): found for found in derived}.values())


def is_regular_file(tree: Snapshot, path: str) -> bool:
    """Nothing lies below one. A link or a submodule is tracked as a file too, but may hold others."""
    return tree.modes.get(path) in (REGULAR, EXECUTABLE)


def package_of(tree: Snapshot, path: str, entry_files: tuple[str, ...]) -> str | None:
    """The nearest directory above a file that has one of these build files."""
    return tree.nearest_with(paths.parent(path), entry_files) if path else None


def entry_file(tree: Snapshot, directory: str, names: Iterable[str]) -> str | None:
    return next((path for name in names if (path := paths.child(directory, name)) in tree), None)
