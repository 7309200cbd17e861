"""Pairs each old reference with its twins: those of the result that are used at the same place."""

from collections.abc import Collection
from itertools import product

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.errors import unclear_move
from relocate.core.references import Meaning, Place, Reference, Referent
from relocate.plan.audit.comparison import Comparison, FileOffset, Sides


class Twins:
    def __init__(self, comparison: Comparison, sides: Sides) -> None:
        self.comparison, self.sides, self.move = comparison, sides, comparison.move
        self._at: dict[FileOffset, list[Reference]] = {}
        for reference in sides.new_references:
            self._at.setdefault(comparison.in_old(reference.site), []).append(reference)
        self._globs: dict[Place, Reference] | None = None
        self._surely_found: dict[FileOffset, set[str]] = {}
        self._template_names: dict[FileOffset, set[str]] = {}

    def of(self, reference: Reference) -> list[Reference]:
        return self._at.get(reference.site[:2], [])

    def surely_find(self, reference: Reference) -> set[str]:
        """All that a reference's twins lead to, without a guess."""
        site = reference.site[:2]
        if site not in self._surely_found:
            meanings = (meaning for twin in self.of(reference) for meaning in twin.meanings)
            self._surely_found[site] = {path for each in meanings if not each.is_guess for path in each.paths}
        return self._surely_found[site]

    def template_names(self, reference: Reference) -> set[str]:
        """Those of its twins that have unknown parts. A function's statement may have thousands."""
        site = reference.site[:2]
        if site not in self._template_names:
            templates = (twin for twin in self.of(reference) if twin.referent is Referent.TEMPLATE)
            self._template_names[site] = {twin.name for twin in templates}
        return self._template_names[site]

    def matches_of_pattern(self, at: Place) -> set[str] | None:
        """If a glob is written at this place of the old tree, what the globs of its statement match now."""
        if self._globs is None:
            self._globs = {
                each.at: each for each in self.sides.old_references if each.referent is Referent.GLOB
            }
        return self.surely_find(self._globs[at]) if at in self._globs else None

    def found_by(
        self, twin: Reference, later: Meaning, reference: Reference, earlier: Meaning
    ) -> Collection[str]:
        """What one twin finds. A guess counts only from a start for which the old tree gave evidence."""
        if not later.is_guess:
            return later.paths
        images = {self.sides.change.image(path) for path in earlier.paths}
        gained = {
            self.move.file(path) for path in earlier.paths if self.move.has_gained_root(path, twin.name)
        }
        return (self._from_evident_starts(twin, later, reference, earlier) & images) | gained

    def _from_evident_starts(
        self, twin: Reference, later: Meaning, reference: Reference, earlier: Meaning
    ) -> set[str]:
        move, starts = self.move, set(self.sides.old.assumed_roots(reference.at.path))
        if earlier.is_guess or not later.contexts:
            roots = (paths.without_tail(path, paths.join("", reference.name)) for path in earlier.paths)
            # A file that was found beside the reference says nothing of the search path.
            beside = None if earlier.is_guess else paths.parent(reference.at.path)
            starts.update(root for root in roots if root is not None and root != beside)
        followed = {move.search_root(start) for start in starts} | {move.directory(start) for start in starts}
        if earlier.is_guess or not later.contexts:
            followed.update(self.sides.change.gained_roots)
        return {paths.join(start, twin.name) for start in followed if start is not None}

    def report(self, reference: Reference, code: Code, message: str) -> None:
        """Report that a reference breaks, unless its author has dealt with it."""
        comparison, at = self.comparison, reference.at[:2]
        is_known = comparison.was_reported(at, "note") or reference.at.path in comparison.job.options.leave
        if reference.severity == "note":
            if not is_known and not self._is_settled(reference):
                comparison.report(at, code, message, "note")
        elif not self._is_settled(reference):
            comparison.explained.update(reference.paths)
            comparison.report(at, code, message)

    def report_deleted(self, reference: Reference, path: str, verb: str) -> None:
        if places := self.comparison.job.options.unclear.get(path):
            self.report(reference, Code.UNCLEAR_MOVE, unclear_move(path, places))
        else:
            message = f"{path} was deleted, but is still {verb}; remove this or restore it"
            self.report(reference, Code.DELETED, message)

    def _is_settled(self, reference: Reference) -> bool:
        comparison, (path, start, end) = self.comparison, reference.at
        same = [twin for twin in self.of(reference) if comparison.in_old(twin.at) == (path, start)]
        if any(comparison.is_edited(twin.at) for twin in same):
            return False
        means: set[str] = set()
        for twin in same:
            for later, earlier in product(twin.meanings, reference.meanings):
                evident = (
                    self._from_evident_starts(twin, later, reference, earlier)
                    if later.is_guess
                    else later.paths
                )
                means |= later.paths & evident
        means -= self.move.deleted  # one that is still on disk is no part of the commit
        return self.move.is_settled(path, comparison.draft.source(path)[start:end], reference.paths, means)
