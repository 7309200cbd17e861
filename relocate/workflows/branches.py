"""`relocate rebase` and `relocate cherry-pick`."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from relocate.core import paths
from relocate.core.errors import RelocateError, listing
from relocate.core.plan import Finding
from relocate.git import locks, rewriting
from relocate.git.repository import Repository, Result, nul_split
from relocate.workflows.moving import read_settings
from relocate.workflows.translation import Step, Translator

Progress = Callable[[str], None]


@dataclass
class Outcome:
    commits: list[str] = field(default_factory=list)
    moves: list[tuple[str, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    merges_dropped: int = 0
    conflicts: list[str] = field(default_factory=list)
    # What git said, if it stopped.
    stopped: str | None = None
    patch: bytes = b""


def _require_clean(repository: Repository) -> str:
    repository.require_recovered()
    locks.require_index_unlocked(repository)
    repository.require_idle()
    head = repository.require_commit("HEAD")
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
    if rows := nul_split(repository.run("--no-optional-locks", *status)):
        raise RelocateError(
            f"{listing([row[3:] for row in rows])} has uncommitted changes", "Commit or stash them first."
        )
    return head


def _merge_base(repository: Repository, first: str, second: str) -> str:
    found = repository.attempt("merge-base", first, second)
    if found.status:
        remedy = "Use git's own command, or in a shallow clone fetch more history."
        raise RelocateError(f"{first[:12]} and {second[:12]} have no commit in common", remedy)
    return found.output.decode().strip()


def _translate(
    translator: Translator, outcome: Outcome, commit: str, steps: list[Step], onto: str, note: str = ""
) -> None:
    translated, findings = translator.translate(commit, steps, onto, note)
    outcome.commits.append(translated)
    outcome.findings += findings
    outcome.moves = list(
        dict.fromkeys([*outcome.moves, *(move for step in steps for move in step.move.mapping.moves())])
    )


def _preview(repository: Repository, outcome: Outcome, onto: str) -> None:
    for commit in outcome.commits:
        outcome.patch += repository.run(
            "diff-tree", "-p", "--binary", "-M", "--root", "--format=%n# %s", commit
        )
    outcome.conflicts = rewriting.foresee_conflicts(repository, onto, outcome.commits)


def _conclude(repository: Repository, outcome: Outcome, result: Result) -> None:
    if not result.status:
        return
    said = (paths.decode(result.output) + result.errors).strip()
    if not repository.operation_in_progress() and not (repository.git_dir / "sequencer").exists():
        raise RelocateError(f"git refused:\n{said}", "Correct that, and run this again.")
    outcome.stopped = said
    outcome.conflicts = nul_split(repository.run("diff", "--name-only", "-z", "--diff-filter=U"))


def rebase(repository: Repository, upstream: str, dry_run: bool, progress: Progress) -> Outcome:
    head, onto = _require_clean(repository), repository.require_commit(upstream)
    outcome = Outcome(
        merges_dropped=int(repository.line("rev-list", "--count", "--merges", f"{onto}..{head}"))
    )
    walk = ("rev-list", "--reverse", "--topo-order", "--no-merges", "--cherry-pick", "--right-only")
    commits = repository.line(*walk, f"{onto}...{head}").split()
    with repository.scratch_objects() if dry_run else nullcontext():
        translator = Translator(repository, read_settings(repository, {}).options())
        routes = [translator.route(_merge_base(repository, commit, onto), onto) for commit in commits]
        for number, (commit, steps) in enumerate(zip(commits, routes, strict=True), 1):
            if steps:
                progress(f"Translating commit {number} of {len(commits)}")
                _translate(translator, outcome, commit, steps, onto)
            else:
                outcome.commits.append(commit)
        if dry_run:
            _preview(repository, outcome, onto)
            return outcome
    if any(routes):
        subjects = [
            repository.line("log", "-1", "--no-show-signature", "--format=%s", commit) for commit in commits
        ]
        _conclude(repository, outcome, rewriting.rebase_onto(repository, onto, outcome.commits, subjects))
    else:
        _conclude(repository, outcome, repository.as_user("rebase", "--quiet", onto))
    return outcome


def cherry_pick(
    repository: Repository, revisions: Sequence[str], record_origin: bool, dry_run: bool, progress: Progress
) -> Outcome:
    head, outcome = _require_clean(repository), Outcome()
    commits = [commit for revision in revisions for commit in _named_commits(repository, revision)]
    if not commits:
        raise RelocateError(f"{' '.join(revisions)} holds no commit", "Write a range as OLDER..NEWER.")
    if merges := [commit[:12] for commit in commits if repository.commit_id(f"{commit}^2")]:
        raise RelocateError(
            f"{listing(merges)} is a merge commit", "Pick the commits that it merged: MERGE^1..MERGE^2."
        )
    with repository.scratch_objects() if dry_run else nullcontext():
        translator = Translator(repository, read_settings(repository, {}).options())
        routes = [_route_between(repository, translator, commit, head, commits) for commit in commits]
        for number, (commit, steps) in enumerate(zip(commits, routes, strict=True) if any(routes) else (), 1):
            progress(f"Translating commit {number} of {len(commits)}")
            _translate(
                translator,
                outcome,
                commit,
                steps,
                head,
                f"(cherry picked from commit {commit})" * record_origin,
            )
        outcome.commits = outcome.commits or commits
        if dry_run:
            _preview(repository, outcome, head)
            return outcome
    flags = ["-x"] * (record_origin and not any(routes))
    _conclude(repository, outcome, repository.as_user("cherry-pick", *flags, *outcome.commits))
    return outcome


def _named_commits(repository: Repository, revision: str) -> list[str]:
    if ".." not in revision:
        return [repository.require_commit(revision)]
    for end in revision.replace("...", "..").split(".."):
        repository.require_commit(end or "HEAD")
    return repository.line(
        "rev-list", "--reverse", "--topo-order", "--end-of-options", revision, "--"
    ).split()


def _route_between(
    repository: Repository, translator: Translator, commit: str, head: str, picked: list[str]
) -> list[Step]:
    """Back to the layout that both sides started from, then forward to HEAD's. A move that is itself picked stays."""
    parent = repository.commit_id(f"{commit}^")
    while parent in picked:
        parent = repository.commit_id(f"{parent}^")
    found = repository.attempt("merge-base", parent, head) if parent else None
    if parent is None or found is None or found.status:
        return []
    base = found.output.decode().strip()
    back, forward = translator.route(base, parent, backwards=True), translator.route(base, head)
    # Moves that both sides made cancel out.
    theirs = translator.route(base, parent) if back and forward else []
    shared = next(
        (at for at, pair in enumerate(zip(theirs, forward, strict=False)) if pair[0].move != pair[1].move),
        min(len(theirs), len(forward)),
    )
    return back[: len(back) - shared] + forward[shared:]
