"""Chooses the literals to edit, so that every use of each one comes out right."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cmake import tracing, values
from relocate.languages.cmake.model import Directory, Evaluation, Role, Use
from relocate.languages.cmake.rewrite import candidates
from relocate.languages.cmake.rewrite.candidates import Candidate, Position
from relocate.languages.cmake.rewrite.goals import Goal
from relocate.languages.cmake.rewrite.prediction import Prediction, Replacement, SiteKey, site_key
from relocate.languages.cmake.rewrite.writing import can_write
from relocate.languages.cmake.tracing import last_literal
from relocate.languages.cmake.values import Derived, Literal, Substitution, Word

NameKey = tuple[str, str, str]

_TARGET_NAME = re.compile(r"[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*")


def _site_keys(word: Word) -> Iterator[SiteKey]:
    for part in word.parts:
        if isinstance(part, Literal | Substitution):
            yield site_key(part)
        if isinstance(part, Substitution):
            yield from _site_keys(part.word)
        elif isinstance(part, Derived):
            for source in part.inputs:
                yield from _site_keys(source)


class Solver:
    def __init__(self, evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
        self._evaluation = evaluation
        self._prediction = prediction
        self._draft = draft
        self._goals: list[Goal] = []
        self._goals_at: dict[SiteKey, list[Goal]] = {}
        self._indexed = 0
        self._names = {key: found for key, found in evaluation.names.items() if any(found.values())}
        # Goals that needed an edit, whether or not one was found.
        self.unmet: list[Goal] = []
        self._pinned = {key for word in evaluation.pinned for key in _site_keys(word)}
        self.reasons: dict[SiteKey, str] = {}
        self.renamed: dict[NameKey, str] = {}

    def is_met(self, goal: Goal) -> bool:
        return goal.accepts(self._prediction.path(goal.use.whole))

    def meet(self, goals: list[Goal]) -> None:
        self._goals += goals
        unmet = [goal for goal in goals if goal.wanted is not None and not self.is_met(goal)]
        self.unmet += unmet
        # Directories first: one edit to a variable often settles all the files under it.
        unmet.sort(key=lambda goal: (not goal.firm, goal.use.path in self._prediction.move.old))
        for goal in unmet:
            if goal.firm and not self.is_met(goal):
                self._follow_directories(goal)
        for goal in unmet:
            if not self.is_met(goal):
                self._respell(goal)

    def follow_build_tree(self, uses: list[Use]) -> list[Goal]:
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
        edited = any(key in self._prediction.replacements for key in _site_keys(word))
        return edited or any(
            isinstance(part, Derived) and part.operation is not values.normalize
            for part in tracing.leaves(word)
        )

    def _follow_directories(self, goal: Goal) -> None:
        """A literal that ends a directory's path, ahead of the rest, follows that directory."""
        prediction, move = self._prediction, self._prediction.move
        positions = list(candidates.positions(prediction, goal.use.whole))
        for site, old_head, head, tail, _ in positions:
            ends_directory = tail.startswith("/") or site.text.endswith("/")
            directory = values.to_path(old_head + site.text)
            if not isinstance(site, Literal) or not tail or not ends_directory or directory is None:
                continue
            wanted = move.directory(directory) if move.old.is_directory(directory) else None
            is_scattered = wanted not in (None, directory) and wanted not in move.images(directory)
            if wanted is None or is_scattered or wanted == values.to_path(head + prediction.part_text(site)):
                continue
            text = candidates.spell(prediction, head, site.text, "", wanted)
            replacements = [Replacement(site, text or "")]
            if paths.climbs(text or "") and not paths.climbs(site.text):
                replacements = (
                    candidates.in_place_of_climb(prediction, positions, site, wanted) or replacements
                )
            is_on_the_way = paths.is_within(goal.wanted or "", wanted) and site.text.strip("/")
            if text is not None and is_on_the_way and self._outcome(replacements) is not None:
                self._accept(replacements, f"{paths.display(directory)} is now {paths.display(wanted)}")
                return

    def _respell(self, goal: Goal) -> None:
        use, wanted = goal.use, goal.wanted or ""
        best: tuple[tuple[int, ...], Candidate] | None = None
        for order, candidate in enumerate(candidates.for_path(self._prediction, use.whole, use.path, wanted)):
            if not goal.firm and candidate.replacements[-1].site is not last_literal(use.word):
                continue
            outcome = self._outcome(candidate.replacements, goal)
            if outcome is not None and not any(map(self._drops_other_values, candidate.replacements)):
                settled, renames = outcome
                rank = (
                    candidate.is_last_resort,
                    renames,
                    candidate.adds_climb,
                    self._reach(candidate.position, wanted, settled),
                    -settled,
                    any(replacement.text == "." for replacement in candidate.replacements),
                    -order,
                )
                best = (rank, candidate) if best is None or rank < best[0] else best
        if best:
            self._accept(best[1].replacements, paths.fate(use.path, wanted))

    def _drops_other_values(self, replacement: Replacement) -> bool:
        """A variable that has other values too cannot give way to one path."""
        if replacement.variable is None:
            return False
        key = site_key(replacement.site)
        words = (goal.use.whole for goal in self._goals_at.get(key, []) if goal.firm)
        sites = (position.site for word in words for position in candidates.positions(self._prediction, word))
        return any(site_key(site) == key and site.text != replacement.site.text for site in sites)

    def _reach(self, position: Position, wanted: str, settled: int) -> int:
        """How far an edit goes beyond the file: least is best."""
        site, old_head, _, tail, _ = position
        if isinstance(site, Substitution):
            return 2
        directory = values.to_path(old_head + site.text)
        names_directory = tail and directory is not None and (tail.startswith("/") or site.text.endswith("/"))
        if not names_directory or self._prediction.move.directory(directory or "") != directory:
            return 0
        return 1 if settled > 1 else 3

    def _outcome(self, replacements: list[Replacement], goal: Goal | None = None) -> tuple[int, bool] | None:
        """How many goals an edit settles and whether it renames anything; None if it does harm."""
        chosen = self._prediction.replacements
        trial = {site_key(replacement.site): replacement for replacement in replacements}
        if not all(key not in chosen and self._may_edit(replacement) for key, replacement in trial.items()):
            return None
        self._index()
        settled = 0
        try:
            chosen.update(trial)
            if goal and not self.is_met(goal):
                return None
            unmet = []
            for other in dict.fromkeys(found for key in trial for found in self._goals_at.get(key, [])):
                if self.is_met(other):
                    settled += 1
                elif other.firm or (
                    other.wanted is not None and self._prediction.move.new.exists(other.wanted)
                ):
                    unmet.append(other)
                    if len(unmet) in (1, 8) and self._any_met_without(unmet, trial):
                        return None
            renames = self._renames(trial)
            return None if renames is None or self._any_met_without(unmet, trial) else (settled, renames)
        finally:
            for key in trial:
                del chosen[key]

    def _any_met_without(self, goals: list[Goal], trial: dict[SiteKey, Replacement]) -> bool:
        chosen = self._prediction.replacements
        for key in trial:
            del chosen[key]
        met = any(map(self.is_met, goals))
        chosen.update(trial)
        return met

    def _may_edit(self, replacement: Replacement) -> bool:
        path, start, _ = site_key(replacement.site)
        off_limits = self._draft.is_protected(path) or self._draft.is_ignored(path, start)
        off_limits = off_limits or site_key(replacement.site) in self._pinned
        return not off_limits and can_write(replacement.text, replacement.site.argument)

    def _index(self) -> None:
        for goal in self._goals[self._indexed :]:
            for key in set(_site_keys(goal.use.whole)):
                self._goals_at.setdefault(key, []).append(goal)
        self._indexed = len(self._goals)

    @cached_property
    def _names_at(self) -> dict[SiteKey, list[tuple[NameKey, Word]]]:
        index: dict[SiteKey, list[tuple[NameKey, Word]]] = {}
        for name_key, names in self._names.items():
            for word in names:
                for key in _site_keys(word):
                    index.setdefault(key, []).append((name_key, word))
        return index

    def _renames(self, trial: dict[SiteKey, Replacement]) -> bool | None:
        renames = False
        for (top, kind, old), word in (entry for key in trial for entry in self._names_at.get(key, [])):
            new = self._prediction.text(word)
            if new != old and new != self.renamed.get((top, kind, old)):
                is_taken = (top, kind, new) in self._names
                if is_taken or (kind == "target" and not _TARGET_NAME.fullmatch(new)):
                    return None
                renames = True
        return renames

    def _accept(self, replacements: list[Replacement], reason: str) -> None:
        for replacement in replacements:
            self._prediction.replacements[site_key(replacement.site)] = replacement
            self.reasons[site_key(replacement.site)] = reason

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

    def spell_exactly(self, word: Word, wanted: str, reason: str, others: Iterable[Word] = ()) -> None:
        """Make a word come to this text, by an edit that is no part of the `others`."""
        if self._prediction.text(word) == wanted:
            return
        shared = {key for other in others for key in _site_keys(other)}
        for replacement in reversed(list(candidates.for_text(self._prediction, word, wanted))):
            if site_key(replacement.site) not in shared and self._outcome([replacement]) is not None:
                self._accept([replacement], reason)
                return
