"""`rebase`, `cherry-pick` and `merge`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from relocate.cli import terminal
from relocate.cli.options import DryRun, Message, NoCache
from relocate.core.errors import counted, listing
from relocate.git.repository import Repository

if TYPE_CHECKING:
    from relocate.commands.branches.carrying import Outcome
    from relocate.commands.branches.merging import MergeResult
    from relocate.commands.branches.rebase_and_pick import CarryResult

Verbose = Annotated[bool, Option("--verbose", "-v", help="Show every note.")]


def rebase(
    upstream: Annotated[str, Argument(metavar="UPSTREAM", hidden=True)],
    dry_run: DryRun = False,
    verbose: Verbose = False,
    no_cache: NoCache = False,
) -> None:
    """Rebase the current branch across the moves in UPSTREAM.

    UPSTREAM is a branch or a commit. Merge commits are dropped, as git does.
    After a conflict, go on with git rebase --continue, --skip or --abort.
    """
    from relocate.commands.branches import rebase_and_pick

    with terminal.progress("Reading history", logged=False) as progress:
        outcome = rebase_and_pick.rebase(Repository(), upstream, dry_run, progress)
    raise typer.Exit(_show_carried(outcome, "rebase", dry_run, verbose))


def cherry_pick(
    commits: Annotated[list[str], Argument(metavar="COMMIT...", hidden=True)],
    record_origin: Annotated[bool, Option("-x", help="Name the original commit in the message.")] = False,
    dry_run: DryRun = False,
    verbose: Verbose = False,
    no_cache: NoCache = False,
) -> None:
    """Apply commits from a branch with another layout.

    Each COMMIT may be a range. Merge commits are refused.
    After a conflict, go on with git cherry-pick --continue, --skip or --abort.
    """
    from relocate.commands.branches import rebase_and_pick

    with terminal.progress("Reading history", logged=False) as progress:
        outcome = rebase_and_pick.cherry_pick(Repository(), commits, record_origin, dry_run, progress)
    raise typer.Exit(_show_carried(outcome, "cherry-pick", dry_run, verbose))


def merge(
    commit: Annotated[str, Argument(metavar="COMMIT", hidden=True)],
    message: Message = None,
    no_commit: Annotated[bool, Option("--no-commit", help="Stop before the merge commit is made.")] = False,
    no_ff: Annotated[bool, Option("--no-ff", help="Make a merge commit even for a fast-forward.")] = False,
    ff_only: Annotated[bool, Option("--ff-only", help="Refuse anything but a fast-forward.")] = False,
    dry_run: DryRun = False,
    verbose: Verbose = False,
    no_cache: NoCache = False,
) -> None:
    """Merge COMMIT across the moves that either side has made.

    The result is an ordinary merge commit.
    After a conflict, go on with git merge --continue or --abort.
    """
    from relocate.commands.branches import merging

    request = merging.MergeRequest(commit, message, no_commit, no_ff, ff_only)
    with terminal.progress("Reading history", logged=False) as progress:
        outcome = merging.merge(Repository(), request, dry_run, progress)
    raise typer.Exit(_show(outcome, "merge", _merge_summary(outcome, commit, dry_run), dry_run, verbose))


def _show_carried(outcome: "CarryResult", command: str, dry_run: bool, verbose: bool) -> int:
    if outcome.merges_dropped:
        merges = counted(outcome.merges_dropped, "merge commit")
        terminal.say(f"Dropping {merges}, as git rebase does: the commits go in a line.")
    return _show(outcome, command, _carry_summary(outcome, dry_run), dry_run, verbose)


def _show(outcome: "Outcome", command: str, summary: str, dry_run: bool, verbose: bool) -> int:
    """Print the outcome, and return the exit status."""
    from relocate.cli import report

    terminal.write_patch(outcome.patch)
    report.show_findings(outcome.findings, verbose)
    if outcome.conflicts:
        verb = "There would be a conflict" if dry_run else "Stopped at a conflict"
        terminal.say(f"{verb} in {terminal.plain(listing(outcome.conflicts, 10))}.")
    elif outcome.stopped:
        terminal.say(terminal.plain(outcome.stopped))
    else:
        terminal.say("The branch is up to date." if outcome.is_up_to_date else summary)
    has_stopped = bool(outcome.conflicts or outcome.stopped)
    if outcome.errors:
        report.show_error_count(len(outcome.errors))
    if dry_run:
        report.show_dry_run(command)
    elif has_stopped:
        go_on, go_back = f"`git {command} --continue`", f"`git {command} --abort`"
        terminal.say(f"Resolve it and run {go_on}, or go back with {go_back}.")
    return int(has_stopped or bool(outcome.errors))


def _carry_summary(outcome: "CarryResult", dry_run: bool) -> str:
    if not outcome.commits:
        return "No commit is left to carry."
    carried = f"{'Would carry' if dry_run else 'Carried'} {counted(len(outcome.commits), 'commit')}"
    return carried + _across(outcome)


def _merge_summary(outcome: "MergeResult", commit: str, dry_run: bool) -> str:
    if outcome.is_fast_forward:
        return f"{'Would fast-forward' if dry_run else 'Fast-forwarded'} to {terminal.plain(commit)}."
    summary = f"{'Would merge' if dry_run else 'Merged'} {terminal.plain(commit)}{_across(outcome)}"
    if not outcome.is_uncommitted:
        return summary
    first = "correct the errors, stage that, then " if outcome.errors else ""
    return f"{summary}\nStaged, not committed. Next: {first}git merge --continue (or: git merge --abort)"


def _across(outcome: "Outcome") -> str:
    from relocate.cli import report

    return f" across {report.describe_moves(outcome.moves)}" if outcome.moves else "; no move lies between."
