"""`relocate rebase` and `relocate cherry-pick`: chooses the commits, and has git apply their translations."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from relocate.commands.branches import carrying
from relocate.commands.branches.carrying import Outcome, Progress
from relocate.commands.branches.routes import Routes, described
from relocate.commands.branches.series import RoutedCommit, TranslatedSeries
from relocate.commands.moving import read_settings
from relocate.core import signals
from relocate.core.errors import RelocateError
from relocate.git import commit_building, sequencer
from relocate.git.commit_series import CommitSeries
from relocate.git.objects import ObjectReader
from relocate.git.repository import GitResult, Repository, one_a_line


@dataclass
class CarryResult(Outcome):
    """What a rebase or cherry-pick did, or would do."""

    # For each original commit, what git is given to apply. None if it only did what the moves do.
    translations: dict[str, str | None] = field(default_factory=dict)
    merges_dropped: int = 0

    @property
    def commits(self) -> list[str]:
        return list(filter(None, self.translations.values()))


def rebase(repository: Repository, upstream: str, dry_run: bool, progress: Progress) -> CarryResult:
    head, onto = carrying.require_clean(repository), repository.require_commit(upstream)
    walk = ("rev-list", "--reverse", "--topo-order", "--no-merges", "--cherry-pick", "--right-only")
    commits = repository.line(*walk, f"{onto}...{head}").split()
    with repository.scratch_objects() if dry_run else nullcontext():
        carrier = _Carrier(repository, commits, onto)
        outcome = carrier.translate(carrier.routes_from_bases(), progress, name_origin=False)
        outcome.merges_dropped = int(repository.line("rev-list", "--count", "--merges", f"{onto}..{head}"))
        is_ahead = carrying.merge_bases(repository, head, onto) == [onto]
        outcome.is_up_to_date = is_ahead and not outcome.merges_dropped
        if dry_run:
            carrier.foresee()
        else:
            carrier.apply(sequencer.rebase(repository, onto, outcome.translations))
    return outcome


def cherry_pick(
    repository: Repository, revisions: Sequence[str], record_origin: bool, dry_run: bool, progress: Progress
) -> CarryResult:
    head, commits = carrying.require_clean(repository), _named_commits(repository, revisions)
    with repository.scratch_objects() if dry_run else nullcontext():
        carrier = _Carrier(repository, commits, head)
        carrier.require_one_parent_each()
        routed = carrier.routes_from_roots()
        is_plain = not any(commit.steps for commit in routed)
        # Git's own -x would name the translated commit.
        outcome = carrier.translate(routed, progress, name_origin=record_origin and not is_plain)
        if dry_run and carrier.foresee().meets_empty_commit:
            outcome.stopped = "Git would stop at a commit that changes nothing here."
        elif outcome.commits and not dry_run:
            carrier.apply(sequencer.cherry_pick(repository, outcome.commits, record_origin and is_plain))
    return outcome


def _named_commits(repository: Repository, revisions: Sequence[str]) -> list[str]:
    commits = []
    for revision in revisions:
        if ".." in revision:
            for end in revision.replace("...", "..").split(".."):
                repository.require_commit(end or "HEAD")
            walk = ("rev-list", "--reverse", "--topo-order", "--end-of-options")
            commits += repository.line(*walk, revision, "--").split()
        else:
            commits.append(repository.require_commit(revision))
    if not commits:
        raise RelocateError(f"{' '.join(revisions)} holds no commit", "Write a range as OLDER..NEWER.")
    return list(dict.fromkeys(commits))


class _Carrier:
    """Takes some commits onto another."""

    def __init__(self, repository: Repository, commits: list[str], onto: str) -> None:
        self._repository, self._commits, self._onto = repository, commits, onto
        self._reader = ObjectReader(repository)
        self._series = CommitSeries(repository, self._reader, commits)
        self._routes = Routes(repository, self._reader)
        self._translated = TranslatedSeries(repository, self._reader, self._series, onto)
        self._outcome = CarryResult()
        self._roots: dict[str, str | None] = {}
        self._bases: dict[str, str | None] = {}

    def require_one_parent_each(self) -> None:
        for commit in self._commits:
            parents, name = self._series.parents[commit], commit[:12]
            if len(parents) > 1:
                remedy = f"Pick the commits that it merged: {name}^1..{name}^2."
                raise RelocateError(f"{name} is a merge commit", remedy)
            # At a shallow clone's edge, git would take the commit for one that adds every file.
            if not parents and b"\nparent " in (self._reader.read(commit) or b"").partition(b"\n\n")[0]:
                raise carrying.too_shallow(f"the parent of {name}")

    def routes_from_bases(self) -> list[RoutedCommit]:
        """Route each commit from where its branch left the other side."""
        routed = []
        for commit in self._commits:
            base = self._base(self._root(commit) or commit)
            steps = self._routes.between(base, base, self._onto) if base else []
            routed.append(RoutedCommit(commit, base or commit, steps))
        return routed

    def routes_from_roots(self) -> list[RoutedCommit]:
        """Route each commit from before the whole run, so that a picked move is made too."""
        routed = []
        for commit in self._commits:
            root = self._root(commit)
            base = root and self._base(root)
            steps = self._routes.between(base, root, self._onto) if root and base else []
            routed.append(RoutedCommit(commit, root or commit, steps))
        return routed

    def _root(self, commit: str) -> str | None:
        """The newest ancestor that is not carried."""
        root = self._series.parent(commit)
        while root in self._series.parents:
            root = self._roots[root] if root in self._roots else self._series.parent(root)
        self._roots[commit] = root
        return root

    def _base(self, commit: str) -> str | None:
        if commit not in self._bases:
            self._bases[commit] = next(iter(carrying.merge_bases(self._repository, commit, self._onto)), None)
        return self._bases[commit]

    def translate(self, routed: list[RoutedCommit], progress: Progress, name_origin: bool) -> CarryResult:
        outcome, options = self._outcome, read_settings(self._repository, {}).options()
        for number, commit in enumerate(routed, 1):
            if commit.steps or name_origin:
                progress(f"Translating commit {number} of {len(routed)}")
                note = f"(cherry picked from commit {commit.commit})" if name_origin else ""
                outcome.findings += self._translated.add(commit, options, note)
        outcome.translations = {commit: commit for commit in self._commits} | self._translated.write()
        routes = {commit.root: commit.steps for commit in routed}
        outcome.moves = described(step for steps in routes.values() for step in steps)
        carrying.require_room(self._repository, self._onto, outcome.commits)
        return outcome

    def foresee(self) -> commit_building.Forecast:
        repository, outcome = self._repository, self._outcome
        forecast = commit_building.forecast_picks(repository, self._reader, self._onto, outcome.commits)
        outcome.conflicts = forecast.conflicts
        if forecast.tree and not forecast.has_conflicts:
            self._audit(forecast.tree)
        show = ("diff-tree", "-p", "--binary", "-M", "--root", "--format=%n# %s", "--stdin")
        outcome.patch = repository.run(*show, stdin=one_a_line(outcome.commits))
        return forecast

    def apply(self, git: AbstractContextManager[GitResult]) -> None:
        with git as result:
            self._outcome.note_stop(self._repository, result)
            if not result.status:
                with signals.interruptible():
                    self._audit(self._reader.tree_id(self._repository.require_commit("HEAD")))

    def _audit(self, tree: str) -> None:
        """Check the result as a merge of the two sides, unless that can show nothing new."""
        if self._translated.has_plans and tree != self._translated.last_planned_tree:
            self._outcome.audit(self._repository, self._commits[-1], self._onto, tree)
