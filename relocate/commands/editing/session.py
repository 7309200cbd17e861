"""One repository while an editor has it open."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from relocate.commands import moving
from relocate.commands.editing.offers import Offer, correcting_offer, forwarding_offer, offer_of
from relocate.commands.editing.outstanding import Outstanding, PlacedFinding, has_errors
from relocate.commands.editing.planning import foresee_on_disk, plan_on_disk, put_back
from relocate.commands.editing.unsaved import Buffers, UnsavedText
from relocate.commands.settings import Settings
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.plan import Plan
from relocate.core.reading import Project
from relocate.core.snapshot import Snapshot
from relocate.git.repository import Repository
from relocate.git.work_tree import WorkTree, WorkTreeSnapshot
from relocate.plan import planner

# An editor may show the edits and wait for a yes. After this, the rename is taken to be called off.
_PATIENCE_SECONDS = 300
# Each is kept with its readings. Past this, a rename waits for its whole plan.
_MOST_TREES_TO_AUDIT = 3


class _Configuration(NamedTuple):
    settings: Settings
    database_time: float | None
    options: Options


class Session:
    """It looks at the disk whenever it is given the buffers, so it need not be told of any change."""

    def __init__(self, repository: Repository, can_create: bool, checkpoint: Callable[[], None]) -> None:
        """`checkpoint` is called often during long work, and may raise to abandon it."""
        self.repository, self._can_create, self._checkpoint = repository, can_create, checkpoint
        self._work_tree = WorkTree(repository)
        self._unsaved = UnsavedText(self._work_tree)
        self._configuration = _Configuration(Settings(), None, Options())
        self._tree: WorkTreeSnapshot | None = None
        self._project: Project | None = None
        self._is_prepared = False
        # Offers that the editor has taken, until their renames show on disk; from then on, their plans.
        self._expected: list[Offer] = []
        self._made: list[Plan] = []
        # The renames that have been made, in order, from the first whose plan was only foreseen.
        self._unaudited: list[Offer] = []
        # Renamed files are followed even if git would ignore them at their new paths.
        self._arrivals: set[str] = set()
        self._outstanding = Outstanding()

    @property
    def findings(self) -> list[PlacedFinding]:
        planned = (offer for offer in (*self._unaudited, *self._expected) if not offer.foreseen_from)
        return [*self._outstanding.findings, *(each for offer in planned for each in offer.findings)]

    @property
    def is_waiting(self) -> bool:
        """For a rename to be made or audited, or an error to be mended."""
        return bool(self._expected or self._unaudited) or self._outstanding.may_have_errors

    def prepare(self, buffers: Buffers) -> None:
        """Read the project, so that the next rename finds it ready."""
        project = self._look(buffers)
        if not self._is_prepared:
            planner.prepare(project)
            self._is_prepared = True

    def review_findings(self) -> None:
        """On the tree as it was last seen."""
        if self._project and not self._unaudited:
            options = replace(self._configuration.options, namespaces=(), forward=False, formatter=None)
            self._outstanding.review(self._project, options)

    def before_rename(self, mapping: Mapping, buffers: Buffers) -> Offer:
        """The changes are addressed to the old paths. Call `expect` once the editor has them."""
        project = self._look(buffers)
        # An editor may ask about several renames before it makes any, and none may miss its audit.
        moving = mapping.renames(project.tree).keys()
        self._expected = [
            offer for offer in self._expected if offer.foreseen_from and moving.isdisjoint(offer.plan.pending)
        ]
        self._made = []
        return self._foreseen_offer(project, mapping) or self._offer(project.tree, mapping, is_made=False)

    def expect(self, offer: Offer) -> None:
        if offer.plan.pending:
            self._expected.append(offer)

    def after_rename(self, mapping: Mapping, buffers: Buffers) -> Offer | None:
        """What is left to do, addressed to the new paths. Call `settle` with the editor's answer."""
        self._look_at_disk(mapping)
        files = self._work_tree.files
        for number, made in enumerate(self._made):
            if mapping.rules.items() <= made.mapping.rules.items():
                # Some editors ask about many renames at once, and then tell of them one by one.
                self._made[number] = replace(made, forwarding={})
                tree = self._read(buffers).tree
                return forwarding_offer(made, tree, files) if self._can_create else None
        self._made = []
        backwards = mapping.reversed()
        origins = {path: origin for path in files if (origin := backwards(path)) != path}
        if not origins:
            return None
        self._unsaved.follow({old: new for new, old in origins.items()})
        return self._offer(put_back(self._read(buffers).tree, origins, {}, ()), mapping, is_made=True)

    def audit(self, buffers: Buffers) -> Offer | None:
        """Make the whole plan of the first rename that was only foreseen. Returns what is left to do."""
        if not self._unaudited or not (basis := self._unaudited[0].foreseen_from):
            return None
        foreseen = self._unaudited[0]
        try:
            audited = self._offer(basis.tree, foreseen.plan.mapping, is_made=True, earlier=basis)
            tree = self._look(buffers).tree
        except Exception:  # but not an interruption, after which it is tried again
            self._conclude(replace(foreseen, foreseen_from=None))
            raise
        # A later rename may have moved what the correction would name.
        is_latest, files = len(self._unaudited) == 1, self._work_tree.files
        correction = correcting_offer(
            foreseen, audited, tree, files, lambda path: is_latest and not self._unsaved.is_presumed(path)
        )
        originals = audited.originals | foreseen.originals
        self._conclude(replace(audited, originals=originals, findings=correction.findings))
        return correction

    def settle(self, offer: Offer, is_applied: bool) -> None:
        """The rename has been made, and the editor has taken the changes or declined them."""
        for path, change in offer.changes.items():
            if is_applied:
                self._unsaved.hold(path, change.new, offer.stamps.get(path))
        self._arrivals.update(offer.plan.pending.values())
        if offer.plan.pending:
            self._unaudited.append(offer)
            self._hand_over_findings()
        if offer.changes and not is_applied:
            self._outstanding.note_declined_edits()

    def forget(self, path: str) -> None:
        """The editor has closed the file, so the disk has its text."""
        self._unsaved.forget(path)

    def _conclude(self, audited: Offer) -> None:
        self._unaudited[0] = audited
        self._hand_over_findings()

    def _hand_over_findings(self) -> None:
        while self._unaudited and not self._unaudited[0].foreseen_from:
            offer = self._unaudited.pop(0)
            if not self._outstanding.may_have_errors:
                self._outstanding = Outstanding()
            expected = {path: change.new for path, change in offer.changes.items()}
            self._outstanding.add(offer.plan, offer.originals, expected, offer.findings)

    def _offer(
        self, tree: Snapshot, mapping: Mapping, is_made: bool, earlier: Project | None = None
    ) -> Offer:
        known = [project for project in (earlier, self._project) if project]
        plan = plan_on_disk(self._work_tree, tree, mapping, self._configuration.options, known)
        return offer_of(plan, tree, self._work_tree.files, is_made, self._can_create)

    def _foreseen_offer(self, project: Project, mapping: Mapping) -> Offer | None:
        """None if it has errors, since those are worth the wait for all of them."""
        kept = {project, *(offer.foreseen_from for offer in (*self._expected, *self._unaudited))} - {None}
        if not self._tree or len(kept) > _MOST_TREES_TO_AUDIT:
            return None
        plan = foresee_on_disk(self._work_tree, project, mapping, self._configuration.options)
        offer = plan and offer_of(plan, project.tree, self._work_tree.files, False, self._can_create)
        if not offer or has_errors(offer.findings):
            return None
        self._tree.pin({*offer.plan.pending, *offer.plan.pending.values(), *offer.changes})
        return replace(offer, foreseen_from=project)

    def _look(self, buffers: Buffers) -> Project:
        self._look_at_disk(Mapping({}))
        return self._read(buffers)

    def _look_at_disk(self, announced: Mapping) -> None:
        """Not every editor tells of a rename afterwards, so the disk says when an expected one is made."""
        arriving = [*(announced.renames(self._tree) if self._tree else {}).values()]
        arriving += [path for offer in self._expected for path in offer.plan.pending.values()]
        self._work_tree.refresh({*self._arrivals, *arriving})
        self._arrivals.intersection_update(self._work_tree.files)
        expected, self._expected = self._expected, []
        for offer in expected:
            if offer.is_on_disk(self._work_tree.files):
                self._made.append(offer.plan)
                self._unsaved.follow(offer.plan.pending)
                self.settle(offer, is_applied=True)
            elif time.monotonic() - offer.made_at <= _PATIENCE_SECONDS:
                self._expected.append(offer)

    def _read(self, buffers: Buffers) -> Project:
        """What the user sees, with the readings that still hold."""
        self._configure()
        unsaved = self._unsaved.texts(buffers)
        if not self._tree or self._tree.files is not self._work_tree.files or self._tree.unsaved != unsaved:
            self._tree = self._work_tree.snapshot(unsaved, self._checkpoint)
        if self._project is None or self._project.tree is not self._tree:
            known = self._project or planner.project_of(self._tree, self._configuration.options)
            self._project, self._is_prepared = known.on(self._tree), False
        return self._project

    def _configure(self) -> None:
        chosen = moving.read_settings(self.repository, {})
        database = chosen.compile_commands
        state = chosen, os.path.getmtime(database) if os.path.exists(database) else None
        if self._configuration[:2] != state:
            self._configuration = _Configuration(*state, moving.options_of(self.repository, chosen))
            self._project = None
