"""What can be wrong with a tree's headers, though every include in it finds a file."""

from collections.abc import Iterable, Iterator
from itertools import product

from relocate.core import paths
from relocate.core.build import BuildModel
from relocate.core.codes import Code
from relocate.core.references import Fault, Place
from relocate.core.snapshot import Snapshot
from relocate.languages.cpp import system
from relocate.languages.cpp.read.binding import Binder, BoundInclude


def hidden_standard_headers(tree: Snapshot, roots: Iterable[str]) -> Iterator[Fault]:
    """A file called `time.h` on a search path replaces the real one, even inside the system's headers."""
    for root in roots:
        for path in sorted(system.shadowed_by(tree, root)):
            name = paths.name(path)
            message = f"this file would hide the standard <{name}>; choose another name or place"
            yield Fault(Place(path, 0, 0), Code.CAPTURED_INCLUDE, message, subject=name)


def lost_once_installed(build: BuildModel, includes: Iterable[BoundInclude]) -> Iterator[Fault]:
    """An include in an installed header must hold in the installed tree too."""
    for bound, installed in product(includes, filter(None, build.installations)):
        includers = installed.get(bound.path)
        if not includers or not bound.resolved or bound.include.kind == "probe":
            continue
        names = list(installed.get(bound.resolved[0].hits[0].file, ()))
        if not finds_once_installed(bound.spelling, includers, names):
            fate = f"is installed as {paths.display(names[0])}" if names else "is not installed"
            message = (
                f"once installed, this will not find {bound.spelling}, which {fate}; adjust the install rule"
            )
            yield Fault(bound.at, Code.INSTALLED_INCLUDE, message)


def lost_once_copied(binder: Binder, includes: Iterable[BoundInclude]) -> Iterator[Fault]:
    """An include in a header that is also read as a copy must hold from the copy's place too."""
    for bound in includes:
        for copy in binder.copies(bound.path) if bound.resolved and bound.include.kind == "include" else ():
            home = None if bound.include.angled else paths.parent(copy)
            if not any(
                binder.search.find(bound.spelling, home, each.search_path) for each in binder.reach.of(copy)
            ):
                message = f"the copy {paths.display(copy)} will not find {bound.spelling}; copy that to match"
                yield Fault(bound.at, Code.INCLUDE, message)


def finds_once_installed(spelling: str, includers: Iterable[str], names: Iterable[str]) -> bool:
    """Does the spelling lead from a header installed as one of `includers` to one of `names`?"""
    beside = {paths.join(paths.parent(includer), spelling) for includer in includers}
    return any(name in beside or paths.without_tail(name, spelling) is not None for name in names)
