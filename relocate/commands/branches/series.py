"""Writes the translations of a series of commits."""

from typing import TYPE_CHECKING, NamedTuple

from relocate.commands.branches.plain_edits import PlainEdits, at_places
from relocate.commands.branches.routes import RouteStep
from relocate.core.options import Options
from relocate.core.plan import Finding
from relocate.git.commit_building import CommitBatch, TreeChange
from relocate.git.commit_series import CommitSeries
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository

if TYPE_CHECKING:
    from relocate.commands.branches.translation import Translator


class RoutedCommit(NamedTuple):
    """A commit to carry, and the steps to the layout that it goes to."""

    commit: str
    # The newest ancestor that is not carried with it.
    root: str
    steps: list[RouteStep]


class TranslatedSeries:
    """Each commit is copied with a translated tree, onto a stand-in for its parent with one too."""

    def __init__(self, repository: Repository, reader: ObjectReader, series: CommitSeries, onto: str) -> None:
        self._repository, self._reader, self._series, self._onto = repository, reader, series, onto
        self._batch = CommitBatch(repository, reader)
        self._numbers: dict[str, tuple[int, int]] = {}
        self._plain_edits: dict[str, PlainEdits] = {}
        self._translator: Translator | None = None
        self._last_planned: int | None = None
        # The planner has audited this tree.
        self.last_planned_tree = ""

    @property
    def has_plans(self) -> bool:
        return self._last_planned is not None

    def add(self, routed: RoutedCommit, options: Options, note: str) -> list[Finding]:
        """Translate a commit, and return what could not be. `note` is a line for its message."""
        commit, root, steps = routed
        parent = self._series.parent(commit) or self._repository.empty_tree
        findings: list[Finding] = []
        places = self._places_without_a_plan(routed, parent)
        if places is None:
            old, new, findings = self._planning(options).translate(commit, root, steps)
            before, after = old.entries(self._batch), new.entries(self._batch)
        else:
            before, after = at_places(self._series.changes(commit), places)
        stand_in = self._batch.add_commit(commit, TreeChange(parent, before))
        copy = self._batch.add_commit(commit, TreeChange(commit, after), [stand_in], note)
        self._numbers[commit] = stand_in, copy
        if places is None:
            self._last_planned = copy
        return findings

    def _places_without_a_plan(self, routed: RoutedCommit, parent: str) -> dict[str, str] | None:
        commit, root, steps = routed
        if not steps:
            return {}
        if root not in self._plain_edits:
            self._plain_edits[root] = PlainEdits(self._reader, self._series.snapshot(root), steps)
        return self._plain_edits[root].places(parent, self._series.changes(commit))

    def _planning(self, options: Options) -> "Translator":
        from relocate.commands.branches.translation import Translator  # it loads the planner

        self._translator = self._translator or Translator(self._series, options, self._onto)
        return self._translator

    def write(self) -> dict[str, str | None]:
        """The translation of each commit that was added. None if it only did what the moves do."""
        written, tree_id = self._batch.write(), self._reader.tree_id
        if self._last_planned is not None:
            self.last_planned_tree = tree_id(written[self._last_planned])
        translations: dict[str, str | None] = {}
        for commit, (stand_in, copy) in self._numbers.items():
            is_emptied = self._series.changes(commit) and tree_id(written[stand_in]) == tree_id(written[copy])
            translations[commit] = None if is_emptied else written[copy]
        return translations
