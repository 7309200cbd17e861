"""Edits the CMake files so that each path names what it named before."""

from collections.abc import Collection

from relocate.core.focus import TooNarrow
from relocate.core.job import Job, Unforeseeable
from relocate.core.language import Rewriter
from relocate.core.requests import (
    ExportRequest,
    FormsRequest,
    InstallRequest,
    Request,
    RootRequest,
    StubRequest,
)
from relocate.core.snapshot import Overlay
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cmake.rewrite import autogen, handover, subdirectories
from relocate.languages.cmake.rewrite.containers import widen_containers
from relocate.languages.cmake.rewrite.filters import follow_filters, follow_name_patterns
from relocate.languages.cmake.rewrite.foresight import foreseen_build
from relocate.languages.cmake.rewrite.globs import GlobKeeper
from relocate.languages.cmake.rewrite.goals import CMakeGoal, Goals
from relocate.languages.cmake.rewrite.install_destinations import Mirrors
from relocate.languages.cmake.rewrite.install_rules import install_as, install_stubs, still_public
from relocate.languages.cmake.rewrite.installed_code import follow_installed_paths
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.languages.cmake.rewrite.search_roots import RootAdder
from relocate.languages.cmake.rewrite.solver import CMakeSolver
from relocate.languages.cmake.rewrite.template_overrides import add_overrides
from relocate.languages.cmake.rewrite.writing import write_replacements


class CMakeRewriter(Rewriter):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._old = job.old.reading(CMakeReading)
        self._prediction = Prediction(self.move, self._old.evaluation)

    def rewrite(self) -> None:
        old, prediction, draft = self._old.evaluation, self._prediction, self.draft
        handed_over = handover.hand_over(old, prediction, draft, self.job.options.target)
        unmet = self._edit_literals()
        subdirectories.give_build_directories(old, prediction, draft)
        subdirectories.add_module_paths(prediction, draft, unmet)
        unmet = add_overrides(prediction, draft, unmet, old.repeated)
        follow_filters(old, prediction, draft)
        follow_name_patterns(old, prediction, draft)
        autogen.keep_resource_names(old, prediction, draft)
        if not self.job.foresees:
            self._restore_what_is_lost(handed_over)
        elif any(goal.firm for goal in unmet):
            raise Unforeseeable  # the build will break, and only a reading tells how
        else:
            self.job.assume(CMakeReading, foreseen_build(self._old, prediction))
        if self._moves_installed_files():
            follow_installed_paths(self._old, self.job.build_change(), draft)
        handover.suggest_targets(old, prediction, draft, handed_over)

    def _restore_what_is_lost(self, handed_over: dict[str, str]) -> None:
        """The edits that take a reading of the result."""
        old, prediction = self._old.evaluation, self._prediction
        if old.globs:
            self._glob_keeper().restore_leavers(handed_over)
            self._glob_keeper().exclude_newcomers(handed_over)
        if any(target.scanned for target in old.targets.values()):
            autogen.list_scanned_headers(old, prediction, self.draft, self.job.build_change())
        if self._moves_installed_files():
            self.fulfil(still_public(self._old, self.job.result().reading(CMakeReading), prediction))

    def _moves_installed_files(self) -> bool:
        return not self._old.installed.keys().isdisjoint(self.move.files)

    def _edit_literals(self) -> list[CMakeGoal]:
        """Returns the goals that no literal can meet."""
        old, prediction, draft = self._old.evaluation, self._prediction, self.draft
        given = self.job.result().reading(CMakeReading) if self.job.has_authors_build else None
        mirrors = Mirrors(self._old, prediction, draft)
        mirrors.split_rules()
        goals = Goals(self._old, prediction, draft, given)
        in_sources = goals.in_sources()
        widen_containers(old, prediction, draft, in_sources)
        solver = CMakeSolver(self._old, goals, prediction, draft)
        solver.meet(in_sources)
        solver.meet(goals.in_build_tree())
        solver.follow_removals()
        solver.follow_names()
        mirrors.follow(solver)
        write_replacements(draft, prediction.replacements, solver.reasons)
        mirrors.keep_root_names()
        return [goal for goal in solver.unmet if not solver.is_met(goal)]

    def _glob_keeper(self) -> GlobKeeper:
        """It compares the globs with what they find once the edits so far are made."""
        job = self.job
        original, old, after = (
            project.reading(CMakeReading).evaluation for project in (job.original, job.old, job.result())
        )
        return GlobKeeper(original, old, after, self._prediction, self.draft, job.build_change().units)

    def fulfil(self, requests: Collection[Request]) -> None:
        if requests and self.job.foresees:
            raise Unforeseeable
        if requests and self._old.left_out:
            raise TooNarrow  # a request may concern any target
        if roots := [request for request in requests if isinstance(request, RootRequest)]:
            RootAdder(self._old.evaluation, self._prediction, self.draft, self.job.build_change()).add(roots)
        if exports := [request for request in requests if isinstance(request, ExportRequest)]:
            adder = RootAdder(self._old.evaluation, self._prediction, self.draft, self.job.build_change())
            adder.export(exports, self.job.result().reading(CMakeReading).evaluation)
        if forms := [request for request in requests if isinstance(request, FormsRequest)]:
            change = self.job.build_change()
            autogen.add_form_directories(self._old.evaluation, self._prediction, self.draft, forms, change)
        if installs := [request for request in requests if isinstance(request, InstallRequest)]:
            install_as(self._old, self._prediction, self.draft, installs)
        if stubs := {request.path: request.text for request in requests if isinstance(request, StubRequest)}:
            result = self.job.result()
            with_stubs = result.on(Overlay(result.tree, contents=stubs)).reading(CMakeReading)
            install_stubs(self._old, with_stubs, self._prediction, self.draft, set(stubs))
