"""Paths with unknown parts. The same values of those parts must lead to each file that they could mean."""

import re
from collections.abc import Collection, Sequence

from relocate.core import paths
from relocate.core.errors import listing
from relocate.core.move import Move
from relocate.core.references import Reference
from relocate.plan.audit.twins import Twins

_UNKNOWN_PART = re.compile(f"{paths.UNKNOWN}+")


def check_template(twins: Twins, template: Reference) -> None:
    later = twins.template_names(template)
    # A file that the build names outright is accounted for there.
    lost = [
        path for path in _lost_matches(twins.move, template, later) if path not in twins.comparison.listed
    ]
    if lost:
        message = f"{paths.display(template.name)} may mean {listing(lost, 3)}, which moved; check it by hand"
        twins.report(template, template.code, message)


def _lost_matches(move: Move, template: Reference, twins: Collection[str]) -> list[str]:
    """What the template may have meant, and none of its twins can."""
    pattern = "([^/]*)".join(map(re.escape, _UNKNOWN_PART.split(template.name)))
    has_any_start = any(meaning.is_guess for meaning in template.meanings)
    finder = re.compile(("(?:(.*)/)?" if has_any_start else "()") + pattern, re.DOTALL)
    lost = []
    is_unchanged = template.name in twins and not has_any_start
    for path in sorted(template.paths):
        image = move.path(path)
        if image is None or (is_unchanged and image == path) or not (found := finder.fullmatch(path)):
            continue
        start, *values = found.groups("")
        starts = [move.search_root(start)]
        if has_any_start and start == paths.parent(template.at.path):
            starts.append(paths.parent(move.file(template.at.path)))
        if not any(paths.join(place, _filled(twin, values)) == image for twin in twins for place in starts):
            lost.append(path)
    return lost


def _filled(name: str, values: Sequence[str]) -> str:
    rest = iter(values)
    return _UNKNOWN_PART.sub(lambda _: next(rest, ""), name)
