"""What CMake adds to the choice of literals: the build tree, removals from lists, and targets' names."""

import re
from collections.abc import Collection, Iterable
from itertools import chain

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cmake.model import Use
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cmake.rewrite.goals import CMakeGoal, Goals
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.languages.cmake.rewrite.writing import can_write
from relocate.traced import values
from relocate.traced.index import SiteKey
from relocate.traced.rewrite.prediction import Replacement
from relocate.traced.rewrite.solver import Solver

NameKey = tuple[str, str, str]

_TARGET_NAME = re.compile(r"[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*")


class CMakeSolver(Solver[Use]):
    _prediction: Prediction

    def __init__(self, reading: CMakeReading, goals: Goals, prediction: Prediction, draft: Draft) -> None:
        self._evaluation = evaluation = reading.evaluation
        super().__init__(prediction, draft, evaluation.pinned)
        self._staying_at, self._name_index = goals.staying_at, reading.indexes.names
        self._names = reading.indexes.defined_names
        self.renamed: dict[NameKey, str] = {}

    def can_write(self, replacement: Replacement) -> bool:
        return can_write(replacement.text, replacement.site.argument)

    def directory_image(self, directory: str, goal: CMakeGoal) -> str | None:
        if paths.in_build_tree(directory):
            return self._prediction.build_path(directory, goal.use.directory)
        return super().directory_image(directory, goal)

    def goals_at(self, keys: Collection[SiteKey]) -> Iterable[CMakeGoal]:
        return chain(super().goals_at(keys), self._staying_at(keys))

    def renames(self, trial: dict[SiteKey, Replacement]) -> bool | None:
        renames = False
        for (top, kind, old), word in self._name_index.holding(trial):
            new = self._prediction.text(word)
            if new != old and new != self.renamed.get((top, kind, old)):
                is_taken = (top, kind, new) in self._names
                if is_taken or (kind == "target" and not _TARGET_NAME.fullmatch(new)):
                    return None
                renames = True
        return renames

    def follow_names(self) -> None:
        """Where an edit or the move itself renamed a target or test, rename its uses."""
        for _ in range(2):  # renaming a target can rename the test that is called after it
            for key in self._changed_names():
                old, words = key[2], self._names[key]
                new = next((text for text in map(self._prediction.text, words) if text != old), None)
                if new is not None and values.UNKNOWN not in new:
                    self.renamed[key] = new
                    for word in words:
                        self.spell_exactly(word, new, f"the {key[1]} {old} is now {new}")

    def _changed_names(self) -> list[NameKey]:
        prediction, index = self._prediction, self._name_index
        keys = [key for site in prediction.replacements for key, _ in index.holding([site])]
        keys += [
            key
            for key, word in prediction.changing(index)
            if self._names[key][word] and prediction.text(word) != key[2]
        ]
        return list(dict.fromkeys(keys))

    def follow_removals(self) -> None:
        for element, remover in self._evaluation.same_text:
            if not values.is_absolute(element.text):
                wanted = self._prediction.text(element)
                self.spell_exactly(remover, wanted, f"it must go on matching {wanted}")
