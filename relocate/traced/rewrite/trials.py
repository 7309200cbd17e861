"""Repairs that no one literal can make are tried: the build is read again with each, until one helps."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple

from relocate.core import limits
from relocate.core.build_change import BuildChange
from relocate.core.draft import Draft
from relocate.core.job import Job
from relocate.core.references import Place
from relocate.traced.model import Role, Use
from relocate.traced.reading import AnyModel, TracedReading


class TextEdit(NamedTuple):
    at: Place
    text: str


def insertion(path: str, offset: int, text: str) -> TextEdit:
    return TextEdit(Place(path, offset, offset), text)


# Edits that are made together.
Repair = Sequence[TextEdit]
# A statement of the old build, a file of the new tree, and the way in which the one takes the other.
Taking = tuple[str, int, str, bool, bool]


class Outcome(Generic[AnyModel]):
    """The build with some edits, and what it takes that it should not, or no longer takes."""

    def __init__(self, job: Job, old: AnyModel, reading: TracedReading[AnyModel], draft: Draft) -> None:
        move = self._move = job.move
        self._original = job.original.reading(type(reading)).model_for(job.moved_names)
        self._draft = draft
        self.model = reading.model_for(job.moved_names_in(draft))
        self.change = BuildChange(move, old.build, reading.build, job.old.generators)
        was = {
            self._before(use): use
            for use in old.uses
            if use.role is Role.FILE and use.path not in move.deleted
        }
        now = {self._after(use): use for use in self.model.uses if use.role is Role.FILE}
        sites = {taking[:3] for taking in now}
        self._newly_compiled = {
            use.path for taking, use in now.items() if use.is_source and taking not in was
        }
        # Uses of the old build.
        self.lost = {
            taking: use
            for taking, use in was.items()
            if taking not in now
            and not use.is_side_task
            and not use.is_doubtful
            and (taking[:3] in sites or not self._is_kept(use))
        }
        # Uses of the new build.
        self.joined = {
            taking: use
            for taking, use in now.items()
            if taking not in was and use.is_source and not self._may_join(use)
        }

    def _before(self, use: Use) -> Taking:
        return (
            use.site.path,
            use.site.start,
            self._move.file(use.path),
            use.listed is not None,
            use.is_made_by_default,
        )

    def _after(self, use: Use) -> Taking:
        path, start, _ = self.in_old(use.site)
        return path, start, use.path, use.listed is not None, use.is_made_by_default

    def in_old(self, place: Place) -> Place:
        path = self._move.origin(place.path)
        return Place(path, *map(self._draft.offsets(path).backward, place[1:]))

    def _is_kept(self, use: Use) -> bool:
        """Do its units get it some other way, or has its author taken it from them?"""
        change, image = self.change, self._move.file(use.path)
        if self._move.is_made(use.path) and (
            (not use.units and image in self._newly_compiled) or self._is_made_up(use)
        ):
            return True
        units = [change.after.units.get(change.units.get(key, "")) for key in use.units]
        return change.is_handed_over_by_author(use.path) or (
            bool(units) and all(unit and unit.has(image) for unit in units)
        )

    def _is_made_up(self, use: Use) -> bool:
        """A filter that its author has corrected lets the file through in the old layout."""
        others = (other for other in self._original.uses if other.path == use.path)
        return use.is_matched and not any(
            other.site.path == use.site.path and other.units == use.units and not other.is_side_task
            for other in others
        )

    def _may_join(self, use: Use) -> bool:
        move, change, old = self._move, self.change, self._move.origin(use.path)
        if move.is_made(old) or use.path in move.added:
            return True
        had = {change.units.get(key) for key, unit in change.before.units.items() if old in unit.sources}
        return not use.is_matched and bool(use.units) and use.units <= had

    @property
    def troubles(self) -> set[Taking]:
        return self.lost.keys() | self.joined.keys()


class Trials(Generic[AnyModel]):
    def __init__(self, job: Job, old: AnyModel, reading: type[TracedReading[AnyModel]]) -> None:
        self._job, self._old, self._reading = job, old, reading
        self._left = limits.BUILD_TRIALS
        self._latest: tuple[TracedReading[AnyModel], Outcome[AnyModel]] | None = None

    @property
    def now(self) -> Outcome[AnyModel]:
        """With the edits made so far."""
        reading = self._job.result().reading(self._reading)
        if self._latest is None or self._latest[0] is not reading:
            self._latest = reading, Outcome(self._job, self._old, reading, self._job.draft.fork())
        return self._latest[1]

    def make_first(
        self, repairs: Iterable[Repair], reason: str, works: Callable[[Outcome[AnyModel]], bool] | None = None
    ) -> bool:
        """Make the first repair that does no harm and that `works`, or else that lessens the troubles."""
        troubles = self.now.troubles
        for repair in filter(None, repairs):
            trial = self._job.draft.fork()
            if self._left <= 0 or not make(trial, repair, reason):
                continue
            self._left -= 1
            reading = self._job.result().on(trial.result()).reading(self._reading)
            outcome = Outcome(self._job, self._old, reading, trial)
            if outcome.troubles <= troubles and (works(outcome) if works else outcome.troubles != troubles):
                return make(self._job.draft, repair, reason)
        return False


def make(draft: Draft, repair: Repair, reason: str) -> bool:
    """An edit takes the place of any that were made inside it."""
    for edit in repair:
        draft.withdraw(*edit.at)
    return all(draft.replace(*edit.at, edit.text, "build", reason) for edit in repair)
