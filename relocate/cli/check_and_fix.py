"""`check` and `fix`."""

import shlex
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from relocate.cli import quick_check, terminal
from relocate.cli.options import DryRun, Json, NoCache, Verbose
from relocate.core.errors import RelocateError, listing
from relocate.git.repository import Repository

if TYPE_CHECKING:
    from relocate.commands.check_and_fix import Repair

Since = Annotated[
    str | None, Option(metavar="REV", help="Also cover the commits since HEAD branched from REV.")
]


def check(
    since: Since = None,
    as_json: Json = False,
    github: Annotated[bool, Option("--github", help="Print GitHub Actions annotations.")] = False,
    verbose: Verbose = False,
    no_cache: NoCache = False,
) -> None:
    """Show what moves made by hand leave stale.

    For hooks and CI. It reads what is staged, writes nothing, and exits 1 if the build's references do
    not follow. It is silent if no file was moved or deleted.
    """
    if as_json and github:
        raise RelocateError("--json and --github both use standard output", "Choose one.")
    raise typer.Exit(quick_check.run(since, as_json, github, verbose))


def fix(
    since: Since = None,
    map_file: Annotated[
        str | None,
        Option(
            "--map",
            metavar="FILE",
            help="Say which file became which, as `old -> new` rules; - is standard input.",
        ),
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    verbose: Verbose = False,
    no_cache: NoCache = False,
) -> None:
    """Repair what moves made by hand leave stale, and stage it.

    It finds moves made with git mv or plain mv, and those inside a submodule whose new commit is staged.
    Your other edits stay unstaged.
    """
    from relocate.cli import report
    from relocate.commands import check_and_fix, moving

    repository = Repository()
    with terminal.progress("Planning"):
        repair = check_and_fix.propose_fix(
            repository, since, moving.read_settings(repository, {}), map_file, verbose
        )
    if not dry_run:
        repair.apply()
    with report.after_applying() if repair.change and not dry_run else nullcontext():
        _show_repair(repair, since, dry_run, as_json, verbose)
    raise typer.Exit(int(bool(repair.plan.errors or repair.left_unstaged)))


def _show_repair(repair: "Repair", since: str | None, dry_run: bool, as_json: bool, verbose: bool) -> None:
    from relocate.cli import report

    plan = repair.plan
    report.show_plan(plan, repair.patch if dry_run else None, as_json, verbose)
    if plan.renames:
        terminal.say(f"Found the move of {report.describe_renames(plan)}")
        report.show_edits(plan, dry_run)
    elif plan.errors:
        report.show_error_count(len(plan.errors))
    else:
        terminal.say("No move was found." + ("" if since else " For one that is committed, add --since REV."))
    if repair.change or repair.left_unstaged:
        _show_next_step(repair, dry_run)


def _show_next_step(repair: "Repair", dry_run: bool) -> None:
    from relocate.cli import report

    has_errors = bool(repair.plan.errors)
    if dry_run:
        report.show_dry_run("repair it")
    elif repair.left_unstaged:
        add = f"git add -- {terminal.plain(shlex.join(repair.left_unstaged))}"
        terminal.say(f"The repairs are in the work tree. Review them, run `{add}`, and commit again.")
    elif repair.conflicted:
        files = terminal.plain(listing(repair.conflicted))
        report.show_next_step(f"Staged, except in {files}", "resolve the conflicts there", has_errors)
    else:
        report.show_next_step("Staged", "git commit", has_errors)
