"""What CMake adds to the choice of literals: the build tree, removals from lists, and targets' names."""

import re
from functools import cached_property

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cmake.model import Directory, Evaluation, Role, Use
from relocate.languages.cmake.rewrite.goals import CMakeGoal
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.languages.cmake.rewrite.writing import can_write
from relocate.traced import tracing, values
from relocate.traced.rewrite.prediction import Replacement, SiteKey
from relocate.traced.rewrite.solver import Goal, Solver, site_keys
from relocate.traced.values import Derived, Word

NameKey = tuple[str, str, str]

_TARGET_NAME = re.compile(r"[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*")


class CMakeSolver(Solver[Use]):
    _prediction: Prediction

    def __init__(self, evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
        super().__init__(prediction, draft, evaluation.pinned)
        self._evaluation = evaluation
        self._names = {key: found for key, found in evaluation.names.items() if any(found.values())}
        self.renamed: dict[NameKey, str] = {}

    def can_write(self, replacement: Replacement) -> bool:
        return can_write(replacement.text, replacement.site.argument)

    def directory_image(self, directory: str, goal: CMakeGoal) -> str | None:
        if paths.in_build_tree(directory):
            return self._prediction.build_path(directory, goal.use.directory)
        return super().directory_image(directory, goal)

    def follow_build_tree(self, uses: list[Use]) -> list[CMakeGoal]:
        """Paths in the build tree come second, since the edits so far decide where it all goes."""
        prediction, outputs = self._prediction, self._evaluation.outputs

        def wanted(path: str, user: Directory) -> str:
            mirrored = prediction.build_path(path, user)
            if path not in outputs:
                return mirrored
            word = outputs[path].word
            return (prediction.path(word) or mirrored) if self._is_computed(word) else mirrored

        goals = [
            Goal(
                use, wanted(use.path, use.directory), firm=use.path in outputs and use.role is not Role.OUTPUT
            )
            for use in uses
            if not self._is_computed(use.whole)
        ]
        self.meet(goals)
        return goals

    def _is_computed(self, word: Word) -> bool:
        """Does the word take its name from a source, and so follow that source by itself?"""
        edited = any(key in self._prediction.replacements for key in site_keys(word))
        return edited or any(
            isinstance(part, Derived) and part.operation is not values.normalize
            for part in tracing.leaves(word)
        )

    @cached_property
    def _names_at(self) -> dict[SiteKey, list[tuple[NameKey, Word]]]:
        index: dict[SiteKey, list[tuple[NameKey, Word]]] = {}
        for name_key, names in self._names.items():
            for word in names:
                for key in site_keys(word):
                    index.setdefault(key, []).append((name_key, word))
        return index

    def renames(self, trial: dict[SiteKey, Replacement]) -> bool | None:
        renames = False
        for (top, kind, old), word in (entry for key in trial for entry in self._names_at.get(key, [])):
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
        edited = self._prediction.replacements
        keys = [name_key for key in edited for name_key, _ in self._names_at.get(key, [])]
        keys += [
            key
            for key, names in self._names.items()
            if any(defines and self._prediction.text(word) != key[2] for word, defines in names.items())
        ]
        return list(dict.fromkeys(keys))

    def follow_removals(self) -> None:
        for element, remover in self._evaluation.same_text:
            if not values.is_absolute(element.text):
                wanted = self._prediction.text(element)
                self.spell_exactly(remover, wanted, f"it must go on matching {wanted}")
