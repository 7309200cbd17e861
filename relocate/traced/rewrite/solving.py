"""The solver, for the builds that have a `Model`."""

import re
from typing import ClassVar

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.traced import values
from relocate.traced.index import SiteKey, WordIndex
from relocate.traced.model import Model, Use
from relocate.traced.rewrite.candidates import Candidate
from relocate.traced.rewrite.prediction import Replacement, WordPrediction
from relocate.traced.rewrite.solver import Goal, Solver


class UseSolver(Solver[Use]):
    # What a new name cannot hold in the language.
    unwritable: ClassVar[re.Pattern[str]] = re.compile(r"[\r\n]")

    def __init__(self, model: Model, prediction: WordPrediction, draft: Draft, may_climb: bool) -> None:
        """Unless it `may_climb`, it does not write `src/../lib/a.c`."""
        super().__init__(prediction, draft)
        self._model, self._may_climb = model, may_climb
        self._names = WordIndex(model.names, lambda name: name)

    def can_write(self, replacement: Replacement) -> bool:
        marks = set(self.unwritable.findall(replacement.text))
        return marks.issubset(replacement.site.text) and not marks.intersection(self._new_names)

    @property
    def _new_names(self) -> str:
        return "".join(self._prediction.move.arrivals)

    def allows(self, candidate: Candidate, goal: Goal[Use]) -> bool:
        if self._may_climb or not candidate.adds_climb:
            return True
        start = values.to_path(candidate.position.head)
        return start is not None and start == self._prediction.path(goal.use.base)

    def renames(self, trial: dict[SiteKey, Replacement]) -> bool | None:
        names = self._names.holding(trial)
        if any("/" in self._prediction.text(name) and "/" not in name.text for name in names):
            return None
        return any("/" not in name.text for name in names)

    def is_met(self, goal: Goal[Use]) -> bool:
        """An earlier way that finds another file shows when the build is read again."""
        if super().is_met(goal):
            return True
        ways, ending = goal.use.ways() if goal.use.ways else (), paths.suffix(goal.wanted or "")
        return any(
            goal.accepts(self._prediction.path(way)) for way in ways if way.text.lower().endswith(ending)
        )
