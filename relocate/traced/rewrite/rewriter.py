"""The steps by which a build follows a move. Each build says how it writes them."""

from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterable
from functools import cached_property, partial
from typing import Generic

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.job import Job
from relocate.core.language import Rewriter
from relocate.core.patterns import glob_regex, split_glob
from relocate.core.requests import InstallRequest, Request, RootRequest, StubRequest
from relocate.traced import tracing
from relocate.traced.index import SiteKey, site_key
from relocate.traced.model import Install, Role, Target, Use, as_glob, matching
from relocate.traced.reading import AnyModel, TracedReading, is_evident
from relocate.traced.rewrite import installs
from relocate.traced.rewrite.goals import goal_of
from relocate.traced.rewrite.prediction import Replacement, WordPrediction
from relocate.traced.rewrite.solver import Goal
from relocate.traced.rewrite.solving import UseSolver
from relocate.traced.rewrite.trials import Outcome, Repair, Trials
from relocate.traced.values import Literal, Word


class TracedRewriter(Rewriter, Generic[AnyModel]):
    """It edits literals where that is enough, and tries larger repairs for what is left."""

    reading: type[TracedReading[AnyModel]]
    solver_type: type[UseSolver] = UseSolver

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.prediction = WordPrediction(self.move)
        self._written: set[SiteKey] = set()

    @cached_property
    def old(self) -> AnyModel:
        return self.job.old.reading(self.reading).model_for(self.job.moved_names)

    @cached_property
    def trials(self) -> Trials[AnyModel]:
        return Trials(self.job, self.old, self.reading)

    @property
    def has_edited(self) -> bool:
        return not self.old.files_read.isdisjoint(self.draft.old_spans())

    def rewrite(self) -> None:
        if not self.old.files_read:
            return
        goals = [self.goal_of(use) for use in self.old.uses if is_evident(use, self.move.old)]
        distinct = list(
            {_identity(goal): goal for goal in reversed(goals) if goal.wanted is not None}.values()
        )[::-1]
        unmet = self._edit_literals(distinct, [], may_climb=False)
        self.follow_literals()
        if unmet or any(map(self._may_change_files, goals)):
            self._restore()
            self._exclude()
            lost = {use.path for use in self.trials.now.lost.values()}
            unmet = [goal for goal in unmet if goal.use.path in lost or goal.use.role is not Role.FILE]
        if unmet:
            others = [goal for goal in distinct if goal.use.role is not Role.PATTERN and goal not in unmet]
            self._report_unwritable(self._edit_literals(unmet, others, may_climb=True))
        self.finish()

    def _may_change_files(self, goal: Goal[Use]) -> bool:
        """Could a rule lose or gain a file here, though the goal is met?"""
        use = goal.use
        if use.is_matched and use.path in self.move.files:
            return True
        now = self.prediction.path(use.whole)
        if use.role is Role.PATTERN:
            return any(map(glob_regex(as_glob(now or use.path)).fullmatch, self.move.origins))
        return use.role is Role.FILE and now != self.move.file(use.path)

    def goal_of(self, use: Use) -> Goal[Use]:
        return goal_of(use, self.prediction)

    def _edit_literals(
        self, goals: list[Goal[Use]], kept: list[Goal[Use]], may_climb: bool
    ) -> list[Goal[Use]]:
        """Returns the goals that are still unmet."""
        solver = self.solver_type(self.old, self.prediction, self.draft, may_climb)
        solver.meet([*goals, *filter(solver.is_met, kept)])
        for key, replacement in self.prediction.replacements.items():
            if key not in self._written and not (
                isinstance(replacement.site, Literal) and replacement.text == replacement.site.text
            ):
                self.draft.replace(*key, self.written(replacement), "build", solver.reasons[key])
            self._written.add(key)
        return [goal for goal in solver.unmet if not solver.is_met(goal)]

    def _report_unwritable(self, unmet: list[Goal[Use]]) -> None:
        for goal in unmet:
            is_needed = goal.firm and not goal.use.is_side_task and goal.use.role is not Role.PATTERN
            if is_needed and goal.wanted and self.is_unwritable(goal.wanted):
                message = f"{goal.wanted} cannot be written in this build's files; choose another name"
                self.draft.report(*goal.use.at[:2], "error", Code.UNWRITABLE, message)

    def is_unwritable(self, path: str) -> bool:
        return self.solver_type.unwritable.search(path) is not None

    @abstractmethod
    def written(self, replacement: Replacement) -> str:
        """The text that takes the place of a site."""

    def follow_literals(self) -> None:
        """Make the edits that those of the literals call for."""
        return

    def finish(self) -> None:
        """Mend what is wrong with the edited build, though it has all its files."""
        return

    def _restore(self) -> None:
        """Files that leave one place for one directory are restored together."""
        tried: set[Hashable] = set()
        while True:
            groups: dict[Hashable, dict[str, Use]] = {}
            for use in sorted(self.trials.now.lost.values(), key=lambda use: not use.is_source):
                image = self.move.file(use.path)
                if not self.is_unwritable(image):
                    groups.setdefault((use.site, self.origin_of(use), paths.parent(image)), {})[use.path] = (
                        use
                    )
            key = next((key for key in groups if key not in tried), None)
            if key is None:
                return
            tried.add(key)
            reason = f"it would lose {listing(sorted(map(self.move.file, groups[key])), 3)}"
            lost = list(groups[key].values())
            self.trials.make_first(self.restorations(lost), reason, partial(_has_again, lost))

    def origin_of(self, use: Use) -> Hashable:
        return use.at if use.is_matched else use.path

    @abstractmethod
    def restorations(self, lost: list[Use]) -> Iterable[Repair]:
        """Ways to give these uses of the old build their files again, best first."""

    def _exclude(self) -> None:
        for path in sorted({use.path for use in self.trials.now.joined.values() if use.is_matched}):
            for use in [use for use in self.trials.now.joined.values() if use.path == path]:
                at = self.trials.now.in_old(use.at)
                is_still_in = any(each.path == path for each in self.trials.now.joined.values())
                if is_still_in and self.trials.make_first(
                    self.exclusions(use), f"{path} would join through a pattern"
                ):
                    message = (
                        f"{path} would match a pattern here, and is kept out; remove that if it should join"
                    )
                    self.draft.report(at.path, at.start, "note", Code.ENTERS_GLOB, message)

    def exclusions(self, joined: Use) -> Iterable[Repair]:
        """Ways to keep the file of a use of the new build out of the pattern that found it."""
        return ()

    def names_or_pattern(self, lost: list[Use]) -> list[str]:
        """The new paths of files that left a pattern, or one pattern for several if it takes in no others."""
        images = sorted(self.move.file(use.path) for use in lost)
        pattern = paths.child(paths.parent(images[0]), "*" + paths.suffix(images[0]))
        is_exact = len(images) > 1 and split_glob(pattern)[0] == paths.parent(images[0])
        return [pattern] if is_exact and matching(self.move.new, pattern) == images else images

    def spelled(self, path: str, base: Word) -> str:
        """A path as it is written from a directory of the old build, wherever that goes."""
        return paths.relative(path, self.prediction.path(base) or "") or "."

    def fulfil(self, requests: Collection[Request]) -> None:
        if not self.old.files_read:
            return
        for unit, beside, wanted in sorted({each[:3] for each in requests if isinstance(each, RootRequest)}):
            has_root = partial(_has_root, unit, wanted)
            if (
                unit in self.trials.now.model.targets
                and not has_root(self.trials.now)
                and not (self.is_unwritable(wanted) or paths.in_build_tree(wanted))
            ):
                keys = [old for old, new in self.trials.now.change.units.items() if new == unit]
                repairs = (
                    repair
                    for key in keys
                    for repair in self.new_roots(key, self.old.targets[key], beside, wanted)
                )
                self.trials.make_first(
                    repairs, f"includes are spelled from {paths.display(wanted)}", has_root
                )
        wanted_names = {
            each.path: each.name
            for each in requests
            if isinstance(each, InstallRequest) and each.rule_file in self.old.files_read
        }
        if wanted_names:
            installs.install_as(self, wanted_names)
        if stubs := {each.path for each in requests if isinstance(each, StubRequest)}:
            installs.install_stubs(self, stubs)

    @abstractmethod
    def new_roots(self, key: str, target: Target, beside: str, wanted: str) -> Iterable[Repair]:
        """Ways to put `wanted` on a target's search path. `beside` served before."""

    def install_rule(self, install: Install, file: str, directory: str) -> Repair:
        """A rule, after that of `install`, which installs a file into a directory."""
        return ()

    def removal(self, use: Use) -> Repair:
        """Takes a file out of the list in which it is written."""
        return ()


def _identity(goal: Goal[Use]) -> Hashable:
    """A list that many rules take gives the same goal for each."""
    use = goal.use
    joined = [
        site_key(site) for site in tracing.substitutions(use.whole) if site.argument.at != site_key(site)
    ]
    return use.path, use.role, goal.wanted, *map(site_key, tracing.literals(use.whole)), *joined


def _has_again(uses: list[Use], outcome: Outcome[AnyModel]) -> bool:
    return set(uses).isdisjoint(outcome.lost.values())


def _has_root(unit: str, path: str, outcome: Outcome[AnyModel]) -> bool:
    target = outcome.model.targets.get(unit)
    roots = target.unit.search_path if target else ()
    return any(root.path == path and not root.conditions and not root.is_quote_only for root in roots)
