"""Respells each include that would no longer mean its file."""

from collections.abc import Iterator
from dataclasses import replace

from relocate.core import paths
from relocate.core.build import Known
from relocate.core.build_change import BuildChange
from relocate.core.codes import Code
from relocate.core.job import Job
from relocate.core.language import Rewriter
from relocate.core.requests import Request
from relocate.languages.cpp import system
from relocate.languages.cpp.read.binding import BoundInclude
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.cpp.rewrite.choosing import Chooser
from relocate.languages.cpp.rewrite.outlook import Outlook
from relocate.languages.cpp.rewrite.style import Style


class CppRewriter(Rewriter):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._decided_for: BuildChange | None = None

    def _decide(self) -> None:
        """Choose the spellings for the build as it is edited so far, unless that is done."""
        job = self.job
        if job.build_change() is self._decided_for:
            return
        self._decided_for = job.build_change()
        change, names = _with_handed_over_apart(self._decided_for), job.names()
        old = (job.old if change is self._decided_for else job.old.built_as(change.before)).reading(
            CppReading
        )
        self._includes = [bound for bound in old.includes(names) if bound.resolved]
        self._outlook = Outlook(old, job.result(), change, self._includes)
        style = Style(old, self.move, old.files(names.holders))
        self._chooser = Chooser(self._outlook, style, job.options.new_roots)
        self._stale = {
            bound: self._chooser.choose(bound) for bound in self._includes if self._is_stale(bound)
        }

    def _is_stale(self, bound: BoundInclude) -> bool:
        outlook, move = self._outlook, self.move
        if outlook.is_right(bound, bound.spelling):
            return False
        lookups = outlook.lookups(bound)
        meant = [hit.file for lookup in lookups for hit in lookup.binding.hits]
        found = [outlook.find(bound, lookup, bound.spelling) for lookup in lookups]
        means = [hit.file for hits in found for hit in hits] if all(found) else []
        if move.is_settled(bound.at.path, paths.encode(bound.include.written), meant, means):
            return False
        if all(lookup.binding.context.known is Known.ALL for lookup in lookups):
            return True
        return not any(move.has_gained_root(file, bound.spelling) for file in meant)

    def requests(self) -> Iterator[Request]:
        """Search roots first, since the spellings that they allow decide what must be installed where."""
        self._decide()
        if exports := set(self._chooser.for_users()) - self.job.requested:
            yield from exports
            return
        editable = [
            bound for bound in self._includes if not self.draft.is_ignored(bound.at.path, bound.at.start)
        ]
        roots = [
            request for bound in editable if bound in self._stale for request in self._stale[bound].requests
        ]
        if not self.job.requested.issuperset(roots):
            yield from roots
            return
        for bound in editable:
            if spelling := self._stale[bound].spelling if bound in self._stale else bound.spelling:
                yield from self._chooser.for_installing(bound, spelling)

    def rewrite(self) -> None:
        self._decide()
        for bound, choice in self._stale.items():
            if choice.spelling is not None:
                self._respell(bound, choice.spelling)
                self._check_stand_in(bound)

    def _check_stand_in(self, bound: BoundInclude) -> None:
        """The system's own headers include each other by name, and so found the project's copy too."""
        binding = bound.resolved[0]
        if not (bound.include.angled and binding.context.units and system.is_system_name(bound.spelling)):
            return
        file = binding.hits[0].file
        if system.is_copy_of_kernel_header(self.move.old.text(file)):
            message = f"the system's headers will now get their own <{bound.spelling}>, not this copy"
            self.draft.report(file, 0, "error", Code.CAPTURED_INCLUDE, f"{message}; keep its name")

    def _respell(self, bound: BoundInclude, spelling: str) -> None:
        old = bound.resolved[0].hits[0].file
        reason = paths.fate(old, self._outlook.change.image(old) or old)
        written = paths.restyled(bound.include.written, spelling)
        path, start, end = bound.at
        if not self.draft.replace(path, start, end, written, "include", reason) and self.draft.is_protected(
            path
        ):
            self.draft.report(path, start, "error", Code.INCLUDE, f"{bound.include} must become {spelling}")


def _with_handed_over_apart(change: BuildChange) -> BuildChange:
    """Sources that change units form units of their own, so that what they include goes with them."""
    if not change.handed_over:
        return change
    units = {key: replace(unit, sources=set(unit.sources)) for key, unit in change.before.units.items()}
    successors = dict(change.units)
    for (key, source), receivers in change.handed_over.items():
        units[key].sources.remove(source)
        for receiver in receivers:
            part = f"{key} -> {receiver}"
            units.setdefault(part, replace(units[key], sources=set())).sources.add(source)
            successors[part] = receiver
    return change.starting_from(replace(change.before, units=units), successors)
