"""The commits that `check` and `fix` compare with. Quick, since most commits end here."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from relocate.core.errors import RelocateError
from relocate.core.snapshot import SUBMODULE
from relocate.git.entries import Difference, difference, staged_changes
from relocate.git.repository import Repository


class Baseline(NamedTuple):
    """A commit to compare with, and what has changed since it."""

    commit: str
    changes: Difference
    # The other sides of a merge. What is stale in one of them already is not the merge's doing.
    others: Sequence[str] = ()

    @property
    def bumped(self) -> dict[str, tuple[str, str]]:
        """The old and the new commit of each submodule that has another."""
        pairs = ((path, old, new) for path, (old, new) in self.changes.items() if old and new)
        return {path: (old.oid, new.oid) for path, old, new in pairs if old.mode == new.mode == SUBMODULE}

    @property
    def may_have_moves(self) -> bool:
        return any(new is None for _, new in self.changes.values()) or bool(self.bumped)


class CheckScope(NamedTuple):
    """What `check` or `fix` looks at: the index or a commit, and the baselines behind it."""

    # One for a plain commit or a range, and one for each side of a merge.
    baselines: list[Baseline]
    # The commit to check, in place of the index.
    tip: str | None = None
    since: str | None = None

    @property
    def may_have_moves(self) -> bool:
        return any(baseline.may_have_moves for baseline in self.baselines)


def for_check(repository: Repository, since: str | None) -> CheckScope:
    if since is None and (hook_range := _hook_range()):
        return _compare(repository, hook_range[0], repository.require_commit(hook_range[1]))
    return _compare(repository, since, None)


def for_fix(repository: Repository, since: str | None) -> CheckScope:
    """Choose the baselines of `fix`. It always compares the index, since that is what it repairs."""
    if since is None and (hook_range := _hook_range()):
        since = hook_range[0]
    return _compare(repository, since, None)


def missing_from_disk(repository: Repository) -> list[str]:
    """The files that a plain `mv` or `rm` took away. None in a hook, which is about one commit alone."""
    if os.environ.keys() & {"GIT_INDEX_FILE", "PRE_COMMIT"}:
        return []
    return list(difference(repository, "diff-files", "--diff-filter=D", "--ignore-submodules=all"))


def _hook_range() -> tuple[str, str] | None:
    """pre-commit's --from-ref and --to-ref."""
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return (start, end) if start and end else None


def _compare(repository: Repository, since: str | None, tip: str | None) -> CheckScope:
    repository.require_recovered()
    sides = _sides_of_commit(repository) if since is None else _sides_of_range(repository, since, tip)
    baselines = [Baseline(commit, _changes(repository, commit, tip), sides[commit]) for commit in sides]
    return CheckScope(baselines, tip, since)


def _changes(repository: Repository, commit: str, tip: str | None) -> Difference:
    if tip is None:
        return staged_changes(repository, commit)
    return difference(repository, "diff-tree", commit, tip)


def _sides_of_commit(repository: Repository) -> dict[str, list[str]]:
    head = repository.commit_id("HEAD")
    parents = [head, *repository.merging()] if head else []
    return {parent: [other for other in parents if other != parent] for parent in parents}


def _sides_of_range(repository: Repository, since: str, tip: str | None) -> dict[str, list[str]]:
    """The merge base, and the branch as it was before each time that it merged `since` in.

    CI often checks such a merge. A move that came with it lies before the merge base,
    and shows only against the branch's own side.
    """
    if not since:
        raise RelocateError("--since names no commit", "Check the variables in the command line.")
    tip = tip or repository.commit_id("HEAD")
    if tip is None:
        raise RelocateError("this branch has no commit yet", "Leave out --since.")
    found = repository.attempt("merge-base", repository.require_commit(since), tip)
    if found.status:
        remedy = "In a shallow clone, fetch more history: `git fetch --unshallow`."
        raise RelocateError(f"{since} and HEAD have no commit in common", remedy)
    base = found.output.decode().strip()
    rows = [row.split() for row in repository.line("rev-list", "--parents", f"{base}..{tip}").splitlines()]
    own = {commit for commit, *_ in rows}
    sides: dict[str, list[str]] = {base: []}
    for _, *parents in rows:
        if not own.issuperset(parents):
            sides |= {side: [base] for side in parents if side in own and _lacks(repository, side, base)}
    return sides


def _lacks(repository: Repository, commit: str, ancestor: str) -> bool:
    return repository.attempt("merge-base", "--is-ancestor", ancestor, commit).status != 0
