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
        # An offer that the editor has taken, until its rename shows on disk; and from then on, its plan.
        self._expected: Offer | None = None
        self._made: Plan | None = None
        # A foreseen offer whose rename has been made, until it is audited.
        self._unaudited: Offer | None = None
        # Renamed files are followed even if git would ignore them at their new paths.
        self._arrivals: set[str] = set()
        self._outstanding = Outstanding()

    @property
    def findings(self) -> list[PlacedFinding]:
        latest = self._expected or self._unaudited
        return [*self._outstanding.findings, *(latest.findings if latest else ())]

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
        self._expected = self._made = None
        self._put_off_audit()
        return self._foreseen_offer(project, mapping) or self._offer(project.tree, mapping, is_made=False)

    def expect(self, offer: Offer) -> None:
        self._expected = offer if offer.plan.pending else None

    def after_rename(self, mapping: Mapping, buffers: Buffers) -> Offer | None:
        """What is left to do, addressed to the new paths. Call `settle` with the editor's answer."""
        self._look_at_disk(mapping)
        files, made = self._work_tree.files, self._made
        if made and mapping.rules.items() <= made.mapping.rules.items():
            # Some editors ask about many renames at once, and then tell of them one by one.
            self._made = replace(made, forwarding={})
            tree = self._read(buffers).tree
            return forwarding_offer(made, tree, files) if self._can_create else None
        self._made = None
        backwards = mapping.reversed()
        origins = {path: origin for path in files if (origin := backwards(path)) != path}
        if not origins:
            return None
        self._put_off_audit()
        self._unsaved.follow({old: new for new, old in origins.items()})
        return self._offer(put_back(self._read(buffers).tree, origins, {}, ()), mapping, is_made=True)

    def audit(self, buffers: Buffers) -> Offer | None:
        """Make the whole plan of a rename whose edits were only foreseen. Returns what is left to do."""
        if not (foreseen := self._unaudited):
            return None
        try:
            tree = self._look(buffers).tree
            audited = self._audited_offer(foreseen, tree)
        except Exception:
            self._put_off_audit()
            raise
        if not audited:
            self._put_off_audit()
            return None
        self._unaudited, audited.originals = None, audited.originals | foreseen.originals
        self._await_mending(audited)
        return correcting_offer(foreseen, audited, tree, self._work_tree.files)

    def settle(self, offer: Offer, is_applied: bool) -> None:
        """The rename has been made, and the editor has taken the changes or declined them."""
        for path, change in offer.changes.items():
            if is_applied:
                self._unsaved.hold(path, change.new, offer.stamps.get(path))
        self._arrivals.update(offer.plan.pending.values())
        if offer.foreseen_from:
            self._unaudited = offer
        elif offer.plan.pending:
            self._await_mending(offer)

    def forget(self, path: str) -> None:
        """The editor has closed the file, so the disk has its text."""
        self._unsaved.forget(path)

    def _await_mending(self, offer: Offer) -> None:
        if not self._outstanding.may_have_errors:
            self._outstanding = Outstanding()
        expected = {path: change.new for path, change in offer.changes.items()}
        self._outstanding.add(offer.plan, offer.originals, expected, offer.findings)

    def _put_off_audit(self) -> None:
        """The next review judges that rename, together with those that follow it."""
        if self._unaudited:
            self._await_mending(self._unaudited)
            self._outstanding.doubt()
            self._unaudited = None

    def _offer(
        self, tree: Snapshot, mapping: Mapping, is_made: bool, earlier: Project | None = None
    ) -> Offer:
        known = [project for project in (earlier, self._project) if project]
        plan = plan_on_disk(self._work_tree, tree, mapping, self._configuration.options, known)
        return offer_of(plan, tree, self._work_tree.files, is_made, self._can_create)

    def _foreseen_offer(self, project: Project, mapping: Mapping) -> Offer | None:
        """None if it has errors, since those are worth the wait for all of them."""
        plan = foresee_on_disk(self._work_tree, project, mapping, self._configuration.options)
        offer = plan and offer_of(plan, project.tree, self._work_tree.files, False, self._can_create)
        return replace(offer, foreseen_from=project) if offer and not has_errors(offer.findings) else None

    def _audited_offer(self, foreseen: Offer, tree: Snapshot) -> Offer | None:
        """None if the files have since moved again."""
        plan = foreseen.plan
        origins = {new: old for old, new in plan.pending.items() if new in tree}
        before = put_back(tree, origins, foreseen.originals, plan.contents.keys() - foreseen.originals.keys())
        if plan.mapping.renames(before) != plan.pending:
            return None
        return self._offer(before, plan.mapping, is_made=True, earlier=foreseen.foreseen_from)

    def _look(self, buffers: Buffers) -> Project:
        self._look_at_disk(Mapping({}))
        return self._read(buffers)

    def _look_at_disk(self, announced: Mapping) -> None:
        """Not every editor tells of a rename afterwards, so the disk says when the expected one is made."""
        offer = self._expected
        arriving = announced.renames(self._tree) if self._tree else {}
        arriving |= offer.plan.pending if offer else {}
        self._work_tree.refresh({*self._arrivals, *arriving.values()})
        self._arrivals.intersection_update(self._work_tree.files)
        if offer and offer.is_on_disk(self._work_tree.files):
            self._expected, self._made = None, offer.plan
            self._unsaved.follow(offer.plan.pending)
            self.settle(offer, is_applied=True)
        elif offer and time.monotonic() - offer.made_at > _PATIENCE_SECONDS:
            self._expected = None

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
