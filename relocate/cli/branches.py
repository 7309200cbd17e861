"""`rebase` and `cherry-pick`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from relocate.cli import terminal
from relocate.cli.options import DryRun, Verbose
from relocate.core.errors import counted, listing
from relocate.git.repository import Repository

if TYPE_CHECKING:
    from relocate.commands.branches import CarryResult


def rebase(
    upstream: Annotated[str, Argument(metavar="UPSTREAM", hidden=True)],
    dry_run: DryRun = False,
    verbose: Verbose = False,
) -> None:
    """Rebase the current branch across the moves in UPSTREAM.

    UPSTREAM is a branch or a commit. Merge commits are dropped, as git does.
    After a conflict, go on with git rebase --continue, --skip or --abort.
    """
    from relocate.commands import branches

    with terminal.progress("Reading history", logged=False) as progress:
        outcome = branches.rebase(Repository(), upstream, dry_run, progress)
    raise typer.Exit(_show(outcome, "rebase", dry_run, verbose))


def cherry_pick(
    commits: Annotated[list[str], Argument(metavar="COMMIT...", hidden=True)],
    record_origin: Annotated[bool, Option("-x", help="Name the original commit in the message.")] = False,
    dry_run: DryRun = False,
    verbose: Verbose = False,
) -> None:
    """Apply commits from a branch with another layout.

    Each COMMIT may be a range. Merge commits are refused.
    After a conflict, go on with git cherry-pick --continue, --skip or --abort.
    """
    from relocate.commands import branches

    with terminal.progress("Reading history", logged=False) as progress:
        outcome = branches.cherry_pick(Repository(), commits, record_origin, dry_run, progress)
    raise typer.Exit(_show(outcome, "cherry-pick", dry_run, verbose))


def _show(outcome: "CarryResult", command: str, dry_run: bool, verbose: bool) -> int:
    """Print the outcome, and return the exit status."""
    from relocate.cli import report

    terminal.write_patch(outcome.patch)
    report.show_findings(outcome.findings, verbose)
    if outcome.merges_dropped:
        merges = counted(outcome.merges_dropped, "merge commit")
        terminal.say(f"Dropping {merges}, as git rebase does: the commits go in a line.")
    if outcome.conflicts:
        verb = "There would be a conflict" if dry_run else "Stopped at a conflict"
        terminal.say(f"{verb} in {terminal.plain(listing(outcome.conflicts, 10))}.")
    elif outcome.stopped:
        terminal.say(terminal.plain(outcome.stopped))
    else:
        terminal.say(_summary(outcome, dry_run))
    has_stopped = bool(outcome.conflicts or outcome.stopped)
    if dry_run:
        terminal.say("Nothing was changed.")
    elif has_stopped:
        go_on, go_back = f"`git {command} --continue`", f"`git {command} --abort`"
        terminal.say(f"Resolve it and run {go_on}, or go back with {go_back}.")
    errors = sum(finding.severity == "error" for finding in outcome.findings)
    if errors:
        report.show_error_count(errors)
    return int(has_stopped or errors > 0)


def _summary(outcome: "CarryResult", dry_run: bool) -> str:
    from relocate.cli import report

    if outcome.is_up_to_date:
        return "The branch is up to date."
    if not outcome.commits:
        return "No commit is left to carry."
    carried = f"{'Would carry' if dry_run else 'Carried'} {counted(len(outcome.commits), 'commit')}"
    if not outcome.moves:
        return f"{carried}; no move lies between."
    return f"{carried} across {report.describe_moves(outcome.moves)}"
