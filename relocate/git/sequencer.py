"""Hands commits to `git rebase`, `git cherry-pick` or `git merge`.

Each is a context manager that yields git's result. If git is interrupted or gives up, or the block
raises, everything is put back.
"""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.git.checkpoint import undone_on_failure
from relocate.git.repository import GitResult, Repository, configured, nul_split, one_a_line

_OWN_TODO_LIST = configured("rebase.missingCommitsCheck=ignore", "rebase.rebaseMerges=false")
_STOPPED = 1  # git's exit status at a conflict; a fatal error has another
_UPDATE_REFS_SINCE = (2, 38)
_STRATEGY = "relocate"


class MergeSides(NamedTuple):
    """The commits whose trees a merge combines, in place of the true ones."""

    bases: list[str]
    ours: str
    theirs: str
    # The merged tree, if it is known and has no conflict.
    result: str | None = None


@contextmanager
def rebase(repository: Repository, onto: str, translations: Mapping[str, str | None]) -> Iterator[GitResult]:
    """Rebase the branch, picking each of its commits' translations. None drops a commit."""
    picks = list(filter(None, translations.values()))
    stacked = _stacked_branches(repository)
    followers = [branch for commit in translations for branch in stacked.get(commit, ())]
    with undone_on_failure(
        repository, "rebase", written_paths(repository, onto, picks), followers
    ) as scratch:
        if picks == list(translations):
            yield _run(repository, "rebase", "--quiet", onto)
            return
        # An interactive rebase, given its list. A conflict then stops as usual, and --abort works.
        todo = scratch / "todo"
        todo.write_bytes(_todo_list(repository, translations, stacked))
        arguments = ("rebase", "--quiet", "--interactive", "--no-autosquash", "--empty=drop", onto)
        editor = {"GIT_SEQUENCE_EDITOR": f"cp {shlex.quote(todo.as_posix())}"}
        yield _run(repository, *_OWN_TODO_LIST, *arguments, env=editor)


@contextmanager
def cherry_pick(repository: Repository, commits: Sequence[str], record_origin: bool) -> Iterator[GitResult]:
    with undone_on_failure(repository, "cherry-pick", written_paths(repository, "HEAD", commits)):
        yield _run(repository, "cherry-pick", *(["-x"] if record_origin else []), *commits)


@contextmanager
def merge(
    repository: Repository, revision: str, flags: Sequence[str], sides: MergeSides | None
) -> Iterator[GitResult]:
    """Merge a revision. With `sides`, a strategy merges those, and git does all else as it always does."""
    commits = [sides.ours, sides.theirs] if sides else [repository.require_commit(revision)]
    files = set[str]().union(*(written_paths(repository, commit, ()) for commit in commits))
    arguments = ("merge", "--quiet", "--no-edit", *flags)
    with undone_on_failure(repository, "merge", files) as scratch:
        if sides is None:
            yield _run(repository, *arguments, "--end-of-options", revision)
            return
        failure = _write_strategy(scratch, sides, revision)
        search_path = {"PATH": os.pathsep.join([str(scratch), *os.get_exec_path()])}
        result = _run(
            repository, *arguments, f"--strategy={_STRATEGY}", "--end-of-options", revision, env=search_path
        )
        if failure.exists():
            raise _refusal(paths.decode(failure.read_bytes()).strip())
        yield result


def _write_strategy(directory: Path, sides: MergeSides, label: str) -> Path:
    """Write the program that git runs as a merge strategy. Returns the file in which it tells of a failure.

    It reports a failure or a signal as a conflict. Git would answer the truth with a hard reset, which
    overwrites the edits that it was told to overlook.
    """
    failure, said = (shlex.quote((directory / name).as_posix()) for name in ("failure", "said"))
    give_up = f"{{ mv {said} {failure}; exit {_STOPPED}; }}"
    lines = ["#!/bin/sh", f"trap 'exit {_STOPPED}' INT TERM HUP"]
    lines += [f"git read-tree -m -u HEAD {sides.result or sides.ours} 2>{said} || {give_up}"]
    if sides.result is None:
        labels = f"GITHEAD_{sides.ours}=HEAD GITHEAD_{sides.theirs}={shlex.quote(label)}"
        commits = " ".join([*sides.bases, "--", sides.ours, sides.theirs])
        lines += [
            f"{labels} git merge-recursive --histogram {commits} 2>{said} && exit",
            f"test $? = {_STOPPED} || {give_up}",
            f"exit {_STOPPED}",
        ]
    program = directory / f"git-merge-{_STRATEGY}"
    program.write_bytes(paths.encode("\n".join(lines) + "\n"))
    program.chmod(0o700)
    return directory / "failure"


def written_paths(repository: Repository, onto: str, commits: Sequence[str], *filters: str) -> set[str]:
    """The paths that git writes in checking out `onto` and applying the commits."""
    names = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--no-commit-id", *filters)
    checked_out = repository.run(*names, "HEAD", onto, "--")
    applied = repository.run(*names, "--root", "--stdin", stdin=one_a_line(commits)) if commits else b""
    return set(nul_split(checked_out + applied))


def _run(repository: Repository, *arguments: str, env: Mapping[str, str] | None = None) -> GitResult:
    """Run git, which must finish or stop where the user can go on. It may give up after writing files."""
    result = repository.run_with_hooks(*arguments, env=env)
    if result.status and not (result.status == _STOPPED and repository.operation_in_progress()):
        raise _refusal(result.errors)
    return result


def _refusal(said: str) -> RelocateError:
    return RelocateError(f"git refused:\n{said}", "Correct that, and run this again.")


def _stacked_branches(repository: Repository) -> dict[str, list[str]]:
    """By commit, the branches that `rebase.updateRefs` moves: those that no worktree has checked out."""
    branches: dict[str, list[str]] = {}
    if repository.git_version < _UPDATE_REFS_SINCE or not repository.is_enabled("rebase.updateRefs"):
        return branches
    columns = "--format=%(objectname) %(refname) %(if)%(worktreepath)%(then)busy%(end)%(symref)"
    for row in repository.line("for-each-ref", columns, "refs/heads").split("\n"):
        commit, _, rest = row.partition(" ")
        branch, _, obstacle = rest.partition(" ")
        if not obstacle:
            branches.setdefault(commit, []).append(branch)
    return branches


def _todo_list(
    repository: Repository, translations: Mapping[str, str | None], stacked: Mapping[str, list[str]]
) -> bytes:
    subjects = {}
    if picks := list(filter(None, translations.values())):
        log = ("log", "-z", "--no-walk", "--no-show-signature", "--format=%H %s", "--stdin")
        subjects = dict(row.split(" ", 1) for row in nul_split(repository.run(*log, stdin=one_a_line(picks))))
    lines = []
    for original, pick in translations.items():
        if pick:
            lines.append(f"pick {pick} {subjects[pick]}\n")
        lines += [f"update-ref {branch}\n" for branch in stacked.get(original, ())]
    return paths.encode("".join(lines) or "noop\n")
