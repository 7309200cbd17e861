"""`migrate`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from relocate.cli import terminal
from relocate.cli.options import AllowDirty, AllowErrors, Commit, DryRun, Json, Message, NoCache, Verbose
from relocate.core import paths
from relocate.core.errors import RelocateError, counted, listing
from relocate.git.repository import Repository

if TYPE_CHECKING:
    from relocate.commands.migrating import LibraryUpdate, Migration


def migrate(
    library: Annotated[
        list[str] | None, Argument(metavar="(CLONE OLD..NEW | --map FILE)", hidden=True)
    ] = None,
    map_file: Annotated[
        str | None,
        Option("--map", metavar="FILE", help="Read the library's new names from FILE; - is standard input."),
    ] = None,
    print_map: Annotated[
        bool, Option("--print-map", help="Only print the public names that change, as a map for --map.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
    commit: Commit = None,
    message: Message = None,
    allow_errors: AllowErrors = False,
    allow_dirty: AllowDirty = None,
    verbose: Verbose = False,
    no_cache: NoCache = False,
) -> None:
    """Rewrite this project for the moves of a library that it uses.

    CLONE is a clone of the library. OLD is the version that this project is written for, and NEW the one
    that it is to use. The result is staged.
    """
    from relocate.cli import report
    from relocate.commands import migrating, moving

    library = library or []
    _require_clone_or_map(library, map_file)
    if print_map:
        if map_file is not None or as_json or commit or message is not None:
            raise RelocateError("--print-map only prints", "Give it CLONE and OLD..NEW, and no other flag.")
        _print_map(*library)
        return
    repository = Repository()
    flags = {"commit": commit, "allow_dirty": allow_dirty}
    chosen = moving.read_settings(
        repository, {name: value for name, value in flags.items() if value is not None}
    )
    moving.require_ready(repository)
    with terminal.progress("Reading the library", logged=False) as progress:
        update = (
            migrating.from_clone(*library) if map_file is None else migrating.from_map(repository, map_file)
        )
        progress("Planning")
        migration = migrating.propose(repository, update, chosen, message)
    proposal = migration.proposal
    failed = bool(proposal.plan.errors) and not allow_errors
    if dry_run or not proposal.change:
        _show(update, migration, as_json, verbose, dry_run)
        if proposal.change:
            report.show_dry_run("apply it")
    else:
        proposal.apply()
        with report.after_applying():
            _show(update, migration, as_json, verbose, dry_run)
            report.commit_or_show_next_step(proposal, chosen.commit, False, failed)
    raise typer.Exit(int(failed))


def _require_clone_or_map(library: list[str], map_file: str | None) -> None:
    if map_file is not None and library:
        raise RelocateError(
            "--map takes the place of CLONE and OLD..NEW", "Give either the map or the clone."
        )
    if map_file is None and len(library) != 2:
        remedy = "Use `relocate migrate CLONE OLD..NEW`, or --map FILE."
        raise RelocateError("migrate needs a library's clone and a range of its versions", remedy)


def _print_map(clone: str, revisions: str) -> None:
    from relocate.commands import migrating
    from relocate.migration.name_maps import map_lines

    with terminal.progress("Reading the library"):
        changes = migrating.from_clone(clone, revisions).changes
    terminal.write(paths.encode("".join(f"{line}\n" for line in map_lines(changes))))
    if not changes.counts():
        terminal.say("The library changes no public name.")


def _show(
    update: "LibraryUpdate", migration: "Migration", as_json: bool, verbose: bool, dry_run: bool
) -> None:
    from relocate.cli import report

    plan = migration.proposal.plan
    report.show_plan(plan, migration.proposal.patch if dry_run else None, as_json, verbose)
    kinds = ", ".join(counted(count, kind) for kind, count in update.changes.counts().items())
    terminal.say(f"The library changes {kinds or 'no public name'}.")
    report.show_edits(plan, dry_run)
    if migration.outdated:
        terminal.say(
            f"Its copy in {terminal.plain(listing(migration.outdated))} has the old layout: update that too."
        )
