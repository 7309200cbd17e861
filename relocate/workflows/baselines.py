"""The commits that `check` and `fix` compare with. Quick, since most commits end here."""

import os
from typing import NamedTuple

from relocate.core.errors import RelocateError
from relocate.git.entries import Difference, difference, staged_changes
from relocate.git.repository import Repository


class Baseline(NamedTuple):
    commit: str
    changes: Difference

    @property
    def has_deletions(self) -> bool:
        return any(new is None for _, new in self.changes.values())


class Comparison(NamedTuple):
    # One for a plain commit or a range, and one for each parent of a merge.
    baselines: list[Baseline]
    # The commit to check, in place of the index.
    tip: str | None = None
    since: str | None = None


def compare(repository: Repository, since: str | None, may_use_hook_range: bool) -> Comparison:
    repository.require_recovered()
    tip = None
    if (
        since is None
        and may_use_hook_range
        and os.environ.get("PRE_COMMIT_FROM_REF")
        and os.environ.get("PRE_COMMIT_TO_REF")
    ):
        since, tip = (
            os.environ["PRE_COMMIT_FROM_REF"],
            repository.require_commit(os.environ["PRE_COMMIT_TO_REF"]),
        )
    if since is None:
        head = repository.commit_id("HEAD")
        commits = [head, *repository.merging()] if head else []
    else:
        found = repository.attempt(
            "merge-base", repository.require_commit(since), tip or repository.require_commit("HEAD")
        )
        if found.status:
            remedy = "In a shallow clone, fetch more history: `git fetch --unshallow`."
            raise RelocateError(f"{since} and HEAD have no commit in common", remedy)
        commits = [found.output.decode().strip()]
    baselines = [
        Baseline(
            commit,
            difference(repository, "diff-tree", "-r", commit, tip)
            if tip
            else staged_changes(repository, commit),
        )
        for commit in commits
    ]
    return Comparison(baselines, tip, since)
