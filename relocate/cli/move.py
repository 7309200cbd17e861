"""`move` and `undo`."""

import glob
import os
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from relocate.cli import terminal
from relocate.cli.options import (
    AllowDirty,
    AllowErrors,
    Commit,
    DryRun,
    Json,
    Message,
    NoCache,
    Verbose,
    switch,
)
from relocate.core.errors import RelocateError
from relocate.git.repository import Repository

if TYPE_CHECKING:
    from relocate.commands.proposal import Proposal


def _complete_path(incomplete: str) -> list[str]:
    return [path + "/" * os.path.isdir(path) for path in sorted(glob.glob(glob.escape(incomplete) + "*"))]


def move(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="(SRC... DST | --map FILE)", hidden=True, autocompletion=_complete_path),
    ] = None,
    exact: Annotated[bool, Option("-T", help="Take DST as the exact new name, merging directories.")] = False,
    map_file: Annotated[
        str | None,
        Option("--map", metavar="FILE", help="Read `old -> new` rules from FILE; - is standard input."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(
            metavar="PATTERN", help="Leave behind what this gitignore pattern matches in SRC. Repeatable."
        ),
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    commit: Commit = None,
    message: Message = None,
    split: Annotated[
        bool | None,
        switch("split", "With --commit, commit the bare renames first, so git follows every file."),
    ] = None,
    allow_errors: AllowErrors = False,
    allow_dirty: AllowDirty = None,
    target: Annotated[
        str | None, Option(metavar="NAME", help="Hand the moved sources to this CMake target.")
    ] = None,
    include_dir: Annotated[
        list[str] | None,
        Option(
            metavar="DIR", help="Make DIR a search root, so includes spelled from there stay. Repeatable."
        ),
    ] = None,
    namespace: Annotated[
        list[str] | None, Option(metavar="OLD=NEW|auto", help="Change the namespace of the moved code too.")
    ] = None,
    guards: Annotated[
        bool | None, switch("guards", "Rename header guards that spell the path. On by default.")
    ] = None,
    mentions: Annotated[
        bool | None, switch("mentions", "Follow paths outside C and CMake. On by default.")
    ] = None,
    forward: Annotated[bool | None, switch("forward", "Leave a forwarding header at each old path.")] = None,
    format_lines: Annotated[bool | None, switch("format", "Run clang-format on the changed lines.")] = None,
    compile_commands: Annotated[
        str | None, Option(metavar="FILE", help="Take search paths from this compilation database.")
    ] = None,
    verify: Annotated[
        bool | None,
        switch("verify", "First prove the move with CMake or Meson, which run the project's code."),
    ] = None,
    verify_with: Annotated[
        str | None,
        Option(
            metavar="COMMAND", help="First run this in a copy of the result, and refuse the move if it fails."
        ),
    ] = None,
    define: Annotated[
        list[str] | None,
        Option("-D", metavar="NAME=VALUE", help="A CMake variable or Meson option for --verify."),
    ] = None,
    verbose: Verbose = False,
    no_cache: NoCache = False,
) -> None:
    """Move files, rewrite what names them, and stage it all.

    As with git mv, SRC goes inside DST if that is a directory, and otherwise becomes DST.
    .relocate.toml may set the default of each flag that has a --no- form.
    """
    from relocate.cli import report
    from relocate.commands import moving

    paths = paths or []
    _require_paths_or_map(paths, exact, map_file)
    flags = {
        "commit": commit,
        "split": split,
        "allow_dirty": allow_dirty,
        "guards": guards,
        "mentions": mentions,
        "forward": forward,
        "format": format_lines,
        "verify": verify,
        "compile_commands": compile_commands,
        "namespace": namespace or None,
        "define": define or None,
    }
    repository = Repository()
    given = {name: value for name, value in flags.items() if value is not None}
    chosen = moving.read_settings(repository, given)
    if split and not chosen.commit:
        raise RelocateError("--split makes commits", "Add --commit.")
    if define and not chosen.verify:
        raise RelocateError("-D is for the CMake or Meson runs of --verify", "Add --verify.")
    if verify_with is not None and not verify_with.strip():
        raise RelocateError("--verify-with names no command", "Check the variables in the command line.")
    request = moving.MoveRequest(
        paths[:-1],
        "".join(paths[-1:]),
        exact,
        map_file,
        exclude or (),
        target,
        message,
        include_dir or (),
        verify_with,
        explains=verbose,
    )
    with terminal.progress("Planning") as progress:
        proposal = moving.propose(repository, request, chosen, progress)
    failed = bool(proposal.plan.errors) and not allow_errors
    if dry_run:
        _show(proposal, as_json, verbose, dry_run)
        report.show_dry_run("make the move")
    else:
        proposal.apply()
        with report.after_applying():
            _show(proposal, as_json, verbose, dry_run)
            report.commit_or_show_next_step(proposal, chosen.commit, chosen.split, failed)
    raise typer.Exit(int(failed))


def _require_paths_or_map(paths: list[str], exact: bool, map_file: str | None) -> None:
    if map_file is not None and (paths or exact):
        raise RelocateError("--map takes the place of SRC, DST and -T", "Give either the map or the paths.")
    if map_file is None and len(paths) < 2:
        raise RelocateError(
            "move needs a source and a destination", "Use `relocate move SRC... DST`, or --map FILE."
        )


def _show(proposal: "Proposal", as_json: bool, verbose: bool, dry_run: bool) -> None:
    from relocate.cli import report

    report.show_plan(proposal.plan, proposal.patch if dry_run else None, as_json, verbose)
    report.show_summary(proposal.plan, proposal.travellers, dry_run)
    for proof in proposal.proofs:
        terminal.say(terminal.plain(proof))


def undo() -> None:
    """Take back the last uncommitted move, fix or migration.

    Run it again for the one before. It also restores what an interrupted run left.
    """
    from relocate.git.applying import undoing

    undone = undoing.undo(Repository())
    terminal.say(f"Took back: {terminal.plain(undone)}")
