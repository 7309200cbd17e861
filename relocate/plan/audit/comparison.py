"""The two trees that the audit compares, and what it has reported so far."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from relocate.core.build_change import BuildChange
from relocate.core.codes import Code
from relocate.core.job import Job
from relocate.core.plan import Severity
from relocate.core.reading import BuildReading, Reading
from relocate.core.references import Place, Reference, Referent

# A file of `move.old`, and an offset in it.
FileOffset = tuple[str, int]


@dataclass
class Sides:
    """One language's readings of the two trees."""

    old: Reading
    new: Reading
    old_references: list[Reference]
    new_references: list[Reference]
    change: BuildChange


class Comparison:
    def __init__(self, job: Job, languages: Sequence[type[Reading]]) -> None:
        self.job, self.move, self.draft = job, job.move, job.draft
        self.result = job.result()
        self.old_names, self.new_names = job.names(), job.names_in_result()
        # Sources are read under the build that they were written for, and a build as it stands today.
        self.change = job.build_change()
        if job.has_authors_build:
            self.change = BuildChange(self.move, job.todays_build, self.result.build, job.old.generators)
        self.languages = [self._read(language) for language in languages]
        # The files that have a finding, or an ignore comment in place of one. Another would repeat it.
        self.explained: set[str] = set()
        self._reported = {(found.path, found.line, found.severity) for found in self.draft.findings()}

    def _read(self, language: type[Reading]) -> Sides:
        old, new = self.job.old.reading(language), self.result.reading(language)
        change = self.change if isinstance(old, BuildReading) else self.job.build_change()
        return Sides(
            old, new, list(old.references(self.old_names)), list(new.references(self.new_names)), change
        )

    def in_old(self, place: Place) -> FileOffset:
        """Where a place of the result was before the edits."""
        path = self.move.origin(place.path)
        return path, self.draft.offsets(path).backward(place.start)

    def is_removed(self, place: Place) -> bool:
        """For a place in the old tree."""
        offsets = self.draft.offsets(place.path)
        return offsets.removes(*place[1:]) or offsets.forward(place.end) <= offsets.forward(place.start)

    def is_edited(self, place: Place) -> bool:
        """For a place in the result."""
        return place.start in self.new_names.spans.get(place.path, ())

    @cached_property
    def listed(self) -> set[str]:
        """By their old paths, the files that some build surely names, before or after."""
        was = {path for path, _ in self._listings(lambda sides: sides.old_references)}
        return was | {
            self.move.origin(path) for path, _ in self._listings(lambda sides: sides.new_references)
        }

    def is_made_up(self, reference: Reference, path: str) -> bool:
        """Does only today's text in the old layout give this meaning? A corrected filter can do that."""
        if not (self.job.has_authors_build and reference.is_optional and self.move.before.exists(path)):
            return False
        return all(
            (reference.site.path, unit, path) not in self._original_uses for unit in _units_of(reference)
        )

    @cached_property
    def _original_uses(self) -> set[tuple[str, str, str]]:
        readings = map(self.job.original.reading, self.job.original.build_systems)
        references = (reference for reading in readings for reference in reading.references(self.old_names))
        return {
            (reference.site.path, unit, path)
            for reference in references
            if reference.referent is not Referent.GLOB
            for unit in _units_of(reference)
            for path in reference.paths
        }

    def is_listed_anew(self, path: str) -> bool:
        """Does a build name this file's image at a place that did not name the file?"""
        return path in self._listed_anew

    @cached_property
    def _listed_anew(self) -> set[str]:
        was = {(path, site[:2]) for path, site in self._listings(lambda sides: sides.old_references)}
        now = self._listings(lambda sides: sides.new_references)
        return {path for path, _ in {(self.move.origin(path), self.in_old(site)) for path, site in now} - was}

    def _listings(self, side: Callable[[Sides], list[Reference]]) -> Iterator[tuple[str, Place]]:
        for sides in self.languages:
            if isinstance(sides.old, BuildReading):
                files = (reference for reference in side(sides) if reference.referent is Referent.FILE)
                yield from ((path, reference.site) for reference in files for path in reference.paths)

    def report(self, at: FileOffset, code: Code, message: str, severity: Severity = "error") -> None:
        """Unless a rewriter has given up on that line: it has told why, which the audit cannot."""
        if not self.was_reported(at, "error"):
            self.draft.report(*at, severity, code, message)

    def was_reported(self, at: FileOffset, severity: Severity) -> bool:
        """Has a rewriter left a finding on that line?"""
        return (self.move.file(at[0]), self.draft.position(*at)[0], severity) in self._reported


def _units_of(reference: Reference) -> list[str]:
    return [unit for meaning in reference.meanings for unit in meaning.contexts] or [""]
