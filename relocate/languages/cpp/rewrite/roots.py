"""The search roots to ask the build for, when an include has no spelling without one."""

from collections.abc import Iterator

from relocate.core import paths
from relocate.core.build import SearchPath
from relocate.core.language import RootRequest
from relocate.core.snapshot import Snapshot
from relocate.languages.cpp import system
from relocate.languages.cpp.read.binding import BoundInclude
from relocate.languages.cpp.rewrite.outlook import Outlook


def roots_for(outlook: Outlook, bound: BoundInclude) -> Iterator[RootRequest]:
    for lookup in outlook.lookups(bound):
        hits = lookup.binding.hits
        for hit in hits:
            file = outlook.change.image(hit.file)
            if file is None or (len(hits) > 1 and paths.without_tail(file, bound.spelling) is None):
                continue
            beside = hit.root.path if hit.root else paths.parent(bound.path)
            wanted = _root_for(outlook.change.move.new, file, bound.spelling, lookup.search_path)
            if all(root.path != wanted for root in lookup.search_path):
                yield from (
                    RootRequest(outlook.change.units.get(key, key), beside, wanted) for key in lookup.units
                )


def _root_for(tree: Snapshot, file: str, spelling: str, present: SearchPath) -> str:
    """The root that keeps the spelling, or else as many of its directories as there are."""
    kept = paths.without_tail(file, spelling)
    above = list(paths.ancestors(file))
    nearest = max(min(spelling.count("/"), len(above) - 2), 0)
    options = ([] if kept is None else [kept]) + above[nearest:]
    # One that is on the path already did not help: an earlier root hides the file.
    options = [root for root in options if all(root != other.path for other in present)] or options
    return next((root for root in options if not system.shadowed_by(tree, root)), options[0])
