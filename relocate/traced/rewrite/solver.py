"""Chooses the literals to edit, so that every use of each one comes out right."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.traced import values
from relocate.traced.index import SiteKey, site_key, site_keys
from relocate.traced.rewrite import candidates
from relocate.traced.rewrite.candidates import Candidate, Position
from relocate.traced.rewrite.prediction import Replacement, WordPrediction
from relocate.traced.tracing import last_literal
from relocate.traced.values import Literal, Substitution, Word


class PathUse(Protocol):
    """The build takes `word`, made absolute as `whole`, to be `path`."""

    word: Word
    whole: Word
    path: str


AnyUse = TypeVar("AnyUse", bound=PathUse)


@dataclass(eq=False)
class Goal(Generic[AnyUse]):
    """What a use must name after the move."""

    use: AnyUse
    wanted: str | None  # None: what it named was deleted or scattered
    also_right: frozenset[str] = frozenset()
    # A firm goal names something real. A soft one is met if that is easy.
    firm: bool = True

    def accepts(self, path: str | None) -> bool:
        return path is not None and (path == self.wanted or path in self.also_right)


class Solver(ABC, Generic[AnyUse]):
    def __init__(self, prediction: WordPrediction, draft: Draft, pinned: Iterable[Word] = ()) -> None:
        """Nothing in the `pinned` words may change."""
        self._prediction = prediction
        self._draft = draft
        self._goals: list[Goal[AnyUse]] = []
        self._goals_at: dict[SiteKey, list[Goal[AnyUse]]] = {}
        self._indexed = 0
        # Goals that needed an edit, whether or not one was found.
        self.unmet: list[Goal[AnyUse]] = []
        self._pinned = {key for word in pinned for key in site_keys(word)}
        self.reasons: dict[SiteKey, str] = {}

    @abstractmethod
    def can_write(self, replacement: Replacement) -> bool:
        """Can the language hold this text at this place?"""

    def renames(self, trial: dict[SiteKey, Replacement]) -> bool | None:
        """Do these edits rename a target? None if they give it a name that it cannot have."""
        return False

    def directory_image(self, directory: str, goal: Goal[AnyUse]) -> str | None:
        """Where a directory on the way to a goal goes, if its files keep their places in it."""
        move = self._prediction.move
        wanted = move.directory(directory) if move.old.is_directory(directory) else None
        return wanted if wanted == directory or wanted in move.images(directory) else None

    def allows(self, candidate: Candidate, goal: Goal[AnyUse]) -> bool:
        """Is this a spelling that a maintainer of such a build would write?"""
        return True

    def is_met(self, goal: Goal[AnyUse]) -> bool:
        return goal.accepts(self._prediction.path(goal.use.whole))

    def meet(self, goals: list[Goal[AnyUse]]) -> None:
        self._goals += goals
        unmet = [goal for goal in goals if goal.wanted is not None and not self.is_met(goal)]
        self.unmet += unmet
        # Directories first: one edit to a variable often settles all the files under it.
        unmet.sort(key=lambda goal: (not goal.firm, goal.use.path in self._prediction.move.old))
        for goal in unmet:
            if not self.is_met(goal):
                self._follow_directories(goal)
        for goal in unmet:
            if not self.is_met(goal):
                self._respell(goal)

    def _follow_directories(self, goal: Goal[AnyUse]) -> None:
        """A literal that ends a directory's path, ahead of the rest, follows that directory."""
        prediction = self._prediction
        positions = list(candidates.positions(prediction, goal.use.whole))
        for position in positions:
            site, written, tail = position.site, position.text, position.tail
            ends_directory = tail.startswith("/") or written.endswith("/")
            directory = values.to_path(position.old_head + written)
            if not isinstance(site, Literal) or not tail or not ends_directory or directory is None:
                continue
            wanted = self.directory_image(directory, goal)
            if wanted is None or wanted == values.to_path(position.head + written):
                continue
            text = candidates.spell(prediction, position.head, written, "", wanted)
            replacements = [position.showing(text or "")]
            if paths.climbs(text or "") and not paths.climbs(site.text):
                replacements = (
                    candidates.in_place_of_climb(prediction, positions, site, wanted) or replacements
                )
            is_on_the_way = paths.is_within(goal.wanted or "", wanted) and site.text.strip("/")
            if text is not None and is_on_the_way and self._outcome(replacements) is not None:
                self._accept(replacements, f"{paths.display(directory)} is now {paths.display(wanted)}")
                return

    def _respell(self, goal: Goal[AnyUse]) -> None:
        use, wanted = goal.use, goal.wanted or ""
        best: tuple[tuple[int, ...], Candidate] | None = None
        for order, candidate in enumerate(candidates.for_path(self._prediction, use.whole, use.path, wanted)):
            if not goal.firm and candidate.replacements[-1].site is not last_literal(use.word):
                continue
            outcome = self._outcome(candidate.replacements, goal) if self.allows(candidate, goal) else None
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
        words = (goal.use.whole for goal in self.goals_at([key]) if goal.firm)
        sites = (position.site for word in words for position in candidates.positions(self._prediction, word))
        return any(site_key(site) == key and site.text != replacement.site.text for site in sites)

    def _reach(self, position: Position, wanted: str, settled: int) -> int:
        """How far an edit goes beyond the file: least is best."""
        if isinstance(position.site, Substitution):
            return 2
        written, tail = position.text, position.tail
        directory = values.to_path(position.old_head + written)
        names_directory = tail and directory is not None and (tail.startswith("/") or written.endswith("/"))
        if not names_directory or self._prediction.move.directory(directory or "") != directory:
            return 0
        return 1 if settled > 1 else 3

    def _outcome(
        self, replacements: list[Replacement], goal: Goal[AnyUse] | None = None
    ) -> tuple[int, bool] | None:
        """How many goals an edit settles and whether it renames anything; None if it does harm."""
        chosen = self._prediction.replacements
        trial = {site_key(replacement.site): replacement for replacement in replacements}
        if not all(key not in chosen and self._may_edit(replacement) for key, replacement in trial.items()):
            return None
        settled = 0
        try:
            chosen.update(trial)
            if goal and not self.is_met(goal):
                return None
            unmet = []
            for other in self.goals_at(trial):
                if self.is_met(other):
                    settled += 1
                elif other.firm or (
                    other.wanted is not None and self._prediction.move.new.exists(other.wanted)
                ):
                    unmet.append(other)
                    if len(unmet) in (1, 8) and self._any_met_without(unmet, trial):
                        return None
            renames = self.renames(trial)
            return None if renames is None or self._any_met_without(unmet, trial) else (settled, renames)
        finally:
            for key in trial:
                del chosen[key]

    def _any_met_without(self, goals: list[Goal[AnyUse]], trial: dict[SiteKey, Replacement]) -> bool:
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
        return not off_limits and self.can_write(replacement)

    def goals_at(self, keys: Collection[SiteKey]) -> Iterable[Goal[AnyUse]]:
        """Those that an edit of these sites would affect, each once."""
        for goal in self._goals[self._indexed :]:
            for key in set(site_keys(goal.use.whole)):
                self._goals_at.setdefault(key, []).append(goal)
        self._indexed = len(self._goals)
        return dict.fromkeys(goal for key in keys for goal in self._goals_at.get(key, []))

    def _accept(self, replacements: list[Replacement], reason: str) -> None:
        for replacement in replacements:
            self._prediction.replacements[site_key(replacement.site)] = replacement
            self.reasons[site_key(replacement.site)] = reason

    def spell_exactly(self, word: Word, wanted: str, reason: str, others: Iterable[Word] = ()) -> None:
        """Make a word come to this text, by an edit that is no part of the `others`."""
        if self._prediction.text(word) == wanted:
            return
        shared = {key for other in others for key in site_keys(other)}
        for replacement in reversed(list(candidates.for_text(self._prediction, word, wanted))):
            if site_key(replacement.site) not in shared and self._outcome([replacement]) is not None:
                self._accept([replacement], reason)
                return
