"""Picks the commits to carry, foresees what git will make of their translations, and lets it apply them."""

import gc
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from relocate.commands import check_and_fix
from relocate.commands.baselines import Baseline, CheckScope
from relocate.commands.branches.routes import Routes
from relocate.commands.branches.translation import RoutedCommit, Translator
from relocate.commands.moving import read_settings
from relocate.core.codes import Code
from relocate.core.errors import RelocateError, listing
from relocate.core.plan import Finding
from relocate.git import commit_building, sequencer
from relocate.git.applying import locks
from relocate.git.entries import difference
from relocate.git.objects import ObjectReader
from relocate.git.repository import GitResult, Repository, nul_split

Progress = Callable[[str], None]


@dataclass
class CarryResult:
    """What a rebase or cherry-pick did, or would do."""

    # For each original commit, what git is given to apply. None if it only did what the moves do.
    translations: dict[str, str | None] = field(default_factory=dict)
    moves: list[tuple[str, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    merges_dropped: int = 0
    is_up_to_date: bool = False
    conflicts: list[str] = field(default_factory=list)
    # Why git stopped, or would.
    stopped: str = ""
    patch: bytes = b""

    @property
    def commits(self) -> list[str]:
        return list(filter(None, self.translations.values()))


def rebase(repository: Repository, upstream: str, dry_run: bool, progress: Progress) -> CarryResult:
    head, onto = _require_clean(repository), repository.require_commit(upstream)
    walk = ("rev-list", "--reverse", "--topo-order", "--no-merges", "--cherry-pick", "--right-only")
    commits = repository.line(*walk, f"{onto}...{head}").split()
    with repository.scratch_objects() if dry_run else nullcontext():
        reader = ObjectReader(repository)
        routes, passages = Routes(repository, reader), []
        for commit in commits:
            base = _merge_base(repository, commit, onto)
            passages.append(
                RoutedCommit(commit, base or commit, routes.between(base, base, onto) if base else [])
            )
        outcome = _translate(repository, reader, passages, onto, progress, name_origin=False)
        outcome.merges_dropped = int(repository.line("rev-list", "--count", "--merges", f"{onto}..{head}"))
        outcome.is_up_to_date = not outcome.merges_dropped and _merge_base(repository, head, onto) == onto
        _look_ahead(repository, outcome, passages, onto, dry_run)
    if not dry_run:
        _conclude(repository, outcome, sequencer.rebase(repository, onto, outcome.translations))
    return outcome


def cherry_pick(
    repository: Repository, revisions: Sequence[str], record_origin: bool, dry_run: bool, progress: Progress
) -> CarryResult:
    head, commits = _require_clean(repository), _named_commits(repository, revisions)
    _require_parents(repository, commits)
    with repository.scratch_objects() if dry_run else nullcontext():
        reader = ObjectReader(repository)
        routes = Routes(repository, reader)
        passages = [_passage_of_pick(repository, routes, commit, head, commits) for commit in commits]
        is_plain = not any(passage.steps for passage in passages)
        # Git's own -x would name the translated commit.
        name_origin = record_origin and not is_plain
        outcome = _translate(repository, reader, passages, head, progress, name_origin)
        empty = _look_ahead(repository, outcome, passages, head, dry_run)
    if outcome.commits and not dry_run:
        result = sequencer.cherry_pick(repository, outcome.commits, record_origin and is_plain)
        _conclude(repository, outcome, result)
    elif empty:
        outcome.conflicts, outcome.stopped = [], "Git would stop at a commit that changes nothing here."
    return outcome


def _require_clean(repository: Repository) -> str:
    """Refuse uncommitted changes and operations in progress, and return the id of HEAD."""
    repository.require_recovered()
    locks.require_index_unlocked(repository)
    repository.require_idle()
    head = repository.commit_id("HEAD")
    if head is None:
        raise RelocateError("this branch has no commit yet", "Make one first.")
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
    if rows := nul_split(repository.run("--no-optional-locks", *status)):
        files = listing([row[len("XY ") :] for row in rows])
        raise RelocateError(f"there are uncommitted changes in {files}", "Commit or stash them first.")
    return head


def _merge_base(repository: Repository, first: str, second: str) -> str | None:
    found = repository.attempt("merge-base", first, second)
    if found.status and repository.line("rev-parse", "--is-shallow-repository") == "true":
        raise _too_shallow(f"the history between {first[:12]} and {second[:12]}")
    return found.output.decode().strip() or None


def _too_shallow(lacking: str) -> RelocateError:
    return RelocateError(f"this shallow clone lacks {lacking}", "Fetch it with `git fetch --unshallow`.")


def _require_parents(repository: Repository, commits: list[str]) -> None:
    """Refuse a commit at a shallow clone's edge: git would take it for one that adds every file."""
    for commit in commits:
        if repository.commit_id(f"{commit}^") is None:
            header = repository.run("cat-file", "commit", commit).partition(b"\n\n")[0]
            if b"\nparent " in header:
                raise _too_shallow(f"the parent of {commit[:12]}")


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
    for commit in commits:
        if repository.commit_id(f"{commit}^2"):
            merge = commit[:12]
            remedy = f"Pick the commits that it merged: {merge}^1..{merge}^2."
            raise RelocateError(f"{merge} is a merge commit", remedy)
    return list(dict.fromkeys(commits))


def _passage_of_pick(
    repository: Repository, routes: Routes, commit: str, head: str, picked: list[str]
) -> RoutedCommit:
    """Find a picked commit's route. It starts before the whole run, so a picked move is made too."""
    root = repository.commit_id(f"{commit}^")
    while root in picked:
        root = repository.commit_id(f"{root}^")
    base = root and _merge_base(repository, root, head)
    if not root or not base:
        return RoutedCommit(commit, commit, [])
    return RoutedCommit(commit, root, routes.between(base, root, head))


def _translate(
    repository: Repository,
    reader: ObjectReader,
    passages: list[RoutedCommit],
    onto: str,
    progress: Progress,
    name_origin: bool,
) -> CarryResult:
    translator = Translator(repository, reader, read_settings(repository, {}).options(), onto)
    outcome = CarryResult()
    for number, passage in enumerate(passages, 1):
        if not passage.steps and not name_origin:
            outcome.translations[passage.commit] = passage.commit
            continue
        progress(f"Translating commit {number} of {len(passages)}")
        note = f"(cherry picked from commit {passage.commit})" if name_origin else ""
        translation = translator.translate(passage, note)
        outcome.translations[passage.commit] = translation.commit
        outcome.findings += translation.findings
        gc.collect()  # the command line turns the collector off, and each plan leaves its cycles behind
    moves = (move for passage in passages for step in passage.steps for move in step.move.mapping.moves())
    outcome.moves = list(dict.fromkeys(moves))
    return outcome


def _look_ahead(
    repository: Repository, outcome: CarryResult, passages: list[RoutedCommit], onto: str, dry_run: bool
) -> list[str]:
    """Find out what git will make of the commits. Returns those that will change nothing."""
    _require_room(repository, onto, outcome.commits)
    if not dry_run and not outcome.moves:
        return []
    forecast = commit_building.forecast(repository, onto, outcome.commits)
    if forecast.tree and outcome.moves:
        known = {(finding.path, finding.line) for finding in outcome.findings if finding.severity == "error"}
        stale = _stale_references(repository, passages[-1].commit, onto, forecast.tree)
        outcome.findings += [finding for finding in stale if (finding.path, finding.line) not in known]
    if dry_run:
        show = ("diff-tree", "-p", "--binary", "-M", "--root", "--format=%n# %s")
        outcome.patch = b"".join(repository.run(*show, commit) for commit in outcome.commits)
        outcome.conflicts = forecast.conflicts
    return forecast.empty


def _require_room(repository: Repository, onto: str, commits: list[str]) -> None:
    """Refuse if an untracked file is in the way, which git would find only half way through."""
    untracked = set(nul_split(repository.run("ls-files", "--others", "--exclude-standard", "-z")))
    if not untracked:
        return
    arriving = sequencer.written_paths(repository, onto, commits, "--diff-filter=A")
    if in_the_way := sorted(untracked.intersection(arriving)):
        raise RelocateError(
            f"the untracked {listing(in_the_way)} would be overwritten", "Move it aside first."
        )


def _stale_references(repository: Repository, original: str, onto: str, tree: str) -> list[Finding]:
    """Audit the result as a merge of the two sides, for what was right in each and is wrong in it."""
    changes = difference(repository, "diff-tree", original, tree)
    verdict = check_and_fix.check(repository, CheckScope([Baseline(original, changes, [onto])], tree))
    touched = difference(repository, "diff-tree", onto, tree)
    findings = verdict.plan.errors
    for edit in verdict.blocking:
        action = f"change {edit.old} to {edit.new}" if edit.old else f"add {edit.new.strip()}"
        findings.append(
            Finding(edit.path, edit.line, edit.column, "error", Code.STALE, f"{edit.reason}: {action}")
        )
    return [finding for finding in findings if finding.path in touched]


def _conclude(repository: Repository, outcome: CarryResult, result: GitResult) -> None:
    """Note in the outcome why git stopped, if it did."""
    if not result.status:
        return
    outcome.stopped = result.errors or "Git stopped."
    outcome.conflicts = nul_split(repository.attempt("diff", "--name-only", "-z", "--diff-filter=U").output)
