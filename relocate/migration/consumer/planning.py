"""One plan for all that a library's changes ask of a project."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from relocate.core import patterns
from relocate.core.draft import Draft
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.plan import Plan
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import rename_detection
from relocate.languages.cpp.read.reading import CppReading
from relocate.migration.consumer import namespaces
from relocate.migration.consumer.copies import Copy
from relocate.migration.consumer.header_names import HeaderNames
from relocate.migration.consumer.includes import IncludeRewriter
from relocate.migration.consumer.labels import LabelRewriter
from relocate.migration.consumer.mentions import follow_mentions
from relocate.migration.consumer.modules import follow_modules
from relocate.migration.consumer.targets import follow_targets
from relocate.migration.name_changes import NameChanges
from relocate.plan import planner
from relocate.plan.unread import report_unread_files


def plan(tree: Snapshot, changes: NameChanges, copies: Sequence[Copy] | None, options: Options) -> Plan:
    """`copies` are the library's in this tree. None if there is no clone to know them by."""
    migration = _Migration(tree, copies or (), options)
    if copies:
        migration.follow_copies()
    migration.follow_names(changes, knows_copies=copies is not None)
    migration.follow_modules(changes)
    migration.follow_namespaces(changes)
    return migration.result()


class _Migration:
    """Each step is made on the result of the one before."""

    def __init__(self, tree: Snapshot, copies: Sequence[Copy], options: Options) -> None:
        self._tree, self._copies = tree, copies
        self._options = replace(options, foreign=frozenset(path for copy in copies for path in copy.paths))
        self._plan = Plan(Mapping({}), [], [], [])
        self._needles: list[bytes] = []

    def result(self) -> Plan:
        self._plan.edits.sort(key=lambda edit: (edit.path, edit.line, edit.column))
        # A copy's moves and the public names may both tell of one reference.
        by_place = {(found.path, found.line, found.column): found for found in reversed(self._plan.findings)}
        self._plan.findings = sorted(by_place.values())
        self._plan.needles = b"|".join(self._needles) or patterns.any_of([])
        return self._plan

    def _with_new_library(self) -> Snapshot:
        tree: Snapshot = Overlay(self._tree, contents=self._plan.contents)
        for copy in self._copies:
            tree = copy.after(tree)
        return tree

    def _add(self, step: Plan) -> None:
        self._plan.edits += step.edits
        self._plan.findings += step.findings
        self._plan.contents |= step.contents

    @contextmanager
    def _drafting(self, tree: Snapshot, not_edited: Iterable[str]) -> Iterator[Draft]:
        options = replace(self._options, foreign=self._options.foreign.union(not_edited))
        draft = Draft(Move(tree, tree, Mapping({})), options)
        yield draft
        draft.keep_columns()
        self._add(Plan(Mapping({}), [], draft.edits(), draft.findings(), contents=draft.contents()))

    def follow_copies(self) -> None:
        """To the planner, the library's moves are ones that were made by hand in this tree."""
        before, after = self._tree, self._with_new_library()
        for copy in self._copies:
            before = copy.before(before)
        renames = {old: new for copy in self._copies for old, new in copy.renames.items()}
        step = planner.plan(before, after, rename_detection.as_mapping(renames, before, after), self._options)
        self._needles.append(step.needles)
        self._add(step)

    def follow_names(self, changes: NameChanges, knows_copies: bool) -> None:
        tree, options = self._with_new_library(), self._options
        project, headers = planner.project_of(tree, options), HeaderNames(changes, tree, knows_copies)
        labels = {old: new for old, new in changes.targets.items() if old.startswith("@")}
        targets = {old: new for old, new in changes.targets.items() if old not in labels}
        self._needles.append(patterns.any_of([*headers.search_words(), *targets, *("@" * bool(labels))]))
        with self._drafting(tree, options.leave) as draft:
            if words := headers.search_words():
                holders = tree.search(patterns.any_of(words), *CppReading.computed_forms) - options.foreign
                includes = IncludeRewriter(draft, project, headers)
                includes.rewrite(holders)
                self._plan.near_misses += includes.near_misses
                report_unread_files(draft, holders, words)
            if labels:
                LabelRewriter(draft, labels).rewrite(everywhere=options.mentions)
            if words:
                follow_mentions(draft, headers, holders, everywhere=options.mentions)
            if targets:
                follow_targets(draft, project, targets, options.foreign)

    def follow_modules(self, changes: NameChanges) -> None:
        """A copy's modules are in the tree, where the planner has followed them."""
        if changes.modules:
            self._needles.append(patterns.any_of(name.rpartition(".")[2] for name in changes.modules))
            with self._drafting(self._with_new_library(), self._options.leave) as draft:
                follow_modules(draft, changes.modules, self._options)

    def follow_namespaces(self, changes: NameChanges) -> None:
        for step in namespaces.steps(changes):
            self._needles.append(patterns.any_of(scope[-1].decode() for scope in step.changes))
            hidden = self._options.foreign & self._tree.modes.keys()
            stand_ins = step.stand_ins()
            tree = Overlay(self._tree, contents=self._plan.contents | stand_ins, removed=hidden)
            with self._drafting(tree, stand_ins) as draft:
                step.follow(draft)
