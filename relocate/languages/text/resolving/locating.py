"""What a path-like text names before the move, and where that goes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.move import Move
from relocate.core.snapshot import EXECUTABLE, REGULAR, Snapshot
from relocate.languages.text.resolving.wildcards import is_open_ended

_SOURCES = (*sorted(filetypes.COMPILED), ".S")
_OBJECT = r"\.(?:(?:pic\.)?o|lo|obj|d|Po|Plo|gcno)|\.?(?:\$[({]|@)(?i:o|lo|\w*obj\w*)[)}@]"
# A name that ends in one of these derives from a file that ends in one of those.
_DERIVED = (
    (re.compile(rf"(.+?)({_OBJECT})"), _SOURCES),
    (re.compile(r"(.+?)((?:\.grpc)?\.pb\.(?:h|cc|o)|_pb2(?:_grpc)?\.py)"), (".proto",)),
    (re.compile(r"(.+?)(\.\*)"), (".h", ".hpp", ".c", ".cc", ".cpp")),
)


class Anchor(NamedTuple):
    """A directory that a path may start from, before and after the move."""

    old: str
    new: str
    # Nothing says that the path starts here, so it takes more to believe that it does.
    is_guess: bool = False
    # It mirrors the source tree, but holds only what the build writes.
    is_output: bool = False


class Derivation(NamedTuple):
    """How the name in the text is made from a tracked file's."""

    dropped: str
    added: str

    def apply(self, path: str) -> str:
        keeps_suffix = path.endswith(self.dropped)
        return (path.removesuffix(self.dropped) if keeps_suffix else paths.stem(path)) + self.added


class Location(NamedTuple):
    """How far a spelling leads from an anchor."""

    anchor: Anchor
    path: str  # the last thing on the way that exists
    rest: tuple[str, ...]  # the components after it
    depth: int  # how many names matched
    derivation: Derivation | None = None

    @property
    def is_whole(self) -> bool:
        return not self.rest

    @property
    def is_pattern(self) -> bool:
        return any(map(is_open_ended, self.rest))


def locate(
    tree: Snapshot, anchors: Iterable[Anchor], parts: Sequence[str], implied: Sequence[str] = ()
) -> Location | None:
    """From the first anchor where all of it exists, or else from the one where most does."""
    best: Location | None = None
    for anchor in anchors:
        found = _walk(tree, anchor, parts, implied)
        if found and found.is_whole:
            return found
        if found and (best is None or found.depth > best.depth):
            best = found
    return best


def _walk(tree: Snapshot, anchor: Anchor, parts: Sequence[str], implied: Sequence[str]) -> Location | None:
    here, depth = anchor.old, 0
    for index, part in enumerate(parts):
        step = paths.join(here, part)
        if paths.is_outside(step) or is_regular_file(tree, here):
            return None
        if part not in (".", ".."):
            if not tree.exists(step):
                for source, derivation in _sources(step, implied) if index == len(parts) - 1 else ():
                    if source in tree:
                        return Location(anchor, source, (), depth + 1, derivation)
                return Location(anchor, here, tuple(parts[index:]), depth)
            depth += 1
        here = step
    return Location(anchor, here, (), depth)


def is_regular_file(tree: Snapshot, path: str) -> bool:
    """Nothing lies below one. A link or a submodule is tracked as a file too, but may hold others."""
    return tree.modes.get(path) in (REGULAR, EXECUTABLE)


def _sources(path: str, implied: Sequence[str] = ()) -> Iterator[tuple[str, Derivation]]:
    """The files from which a name like `x.o` or `x.pb.h` could derive."""
    for pattern, suffixes in _DERIVED:
        if found := pattern.fullmatch(path):
            stem, ending = found.groups()
            if filetypes.is_compiled(stem):
                yield stem, Derivation("", ending)
            yield from ((stem + suffix, Derivation(suffix, ending)) for suffix in suffixes)
    yield from ((path + suffix, Derivation(suffix, "")) for suffix in implied)


def namesakes(tree: Snapshot, name: str) -> list[Location]:
    """Every file that a name with no directory could mean."""

    def named(wanted: str, derivation: Derivation | None) -> list[Location]:
        files = [path for path in tree.named(wanted) if paths.name(path) == wanted]
        homes = [paths.parent(path) for path in files]
        return [
            Location(Anchor(home, home), path, (), 1, derivation)
            for home, path in zip(homes, files, strict=True)
        ]

    if exact := named(name, None):
        return exact
    derived = [found for source, derivation in _sources(name) for found in named(source, derivation)]
    # `x.*` stands for a header and its source together.
    return list({paths.stem(found.path): found for found in derived}.values())


def destination(move: Move, location: Location) -> str | None:
    """Where the part that exists goes. None if it was deleted or scattered."""
    moved = move.path(location.path)
    return location.derivation.apply(moved) if moved and location.derivation else moved


def package_of(tree: Snapshot, path: str, entry_files: Sequence[str]) -> str | None:
    """The nearest directory above a file that has one of these build files."""
    return next((above for above in paths.ancestors(path) if entry_file(tree, above, entry_files)), None)


def entry_file(tree: Snapshot, directory: str, names: Iterable[str]) -> str | None:
    return next((path for name in names if (path := paths.child(directory, name)) in tree), None)
