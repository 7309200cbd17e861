"""The commands. Each imports its workflow when it runs, so that the commit hook starts quickly."""

import shlex
from typing import Annotated

import typer
from typer import Argument, Option

from relocate.cli import terminal
from relocate.core.errors import RelocateError, counted
from relocate.git.repository import Repository

app = typer.Typer(
    help="git mv that keeps a C or C++ project building.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

DryRun = Annotated[bool, Option("--dry-run", "-n", help="Print the patch and change nothing.")]
Json = Annotated[bool, Option("--json", help="Print the renames, edits and findings as JSON.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Show every note.")]
Since = Annotated[
    str | None, Option(metavar="REV", help="Take the moves since the merge base of REV and HEAD.")
]


def _switch(name: str, description: str) -> typer.models.OptionInfo:
    """A flag whose default is in .relocate.toml."""
    option: typer.models.OptionInfo = Option(f"--{name}/--no-{name}", help=description, show_default=False)
    return option


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"relocate {version('git-relocate')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _complete_path(incomplete: str) -> list[str]:
    import glob
    import os

    return [path + "/" * os.path.isdir(path) for path in sorted(glob.glob(glob.escape(incomplete) + "*"))]


@app.command()
def move(
    paths: Annotated[
        list[str] | None,
        Argument(
            metavar="SRC... DST",
            help="What to move, and where to, as for git mv.",
            autocompletion=_complete_path,
        ),
    ] = None,
    exact: Annotated[bool, Option("-T", help="Take DST as the exact new name, merging directories.")] = False,
    map_file: Annotated[
        str | None,
        Option("--map", metavar="FILE", help="Read `old -> new` rules from FILE; - is standard input."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Leave behind what this gitignore pattern matches in SRC."),
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    commit: Annotated[bool | None, _switch("commit", "Commit the move, and nothing else.")] = None,
    message: Annotated[
        str | None, Option("--message", "-m", metavar="TEXT", help="The commit message.")
    ] = None,
    split: Annotated[
        bool | None, _switch("split", "Commit the bare renames first, so git follows every file.")
    ] = None,
    allow_errors: Annotated[
        bool, Option("--allow-errors", help="Commit and exit 0 in spite of errors.")
    ] = False,
    allow_dirty: Annotated[
        bool | None, _switch("allow-dirty", "Accept unstaged edits, and keep them unstaged.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="NAME", help="Hand the moved sources to this CMake target.")
    ] = None,
    namespace: Annotated[
        list[str] | None, Option(metavar="OLD=NEW|auto", help="Change the namespace of the moved code too.")
    ] = None,
    guards: Annotated[
        bool | None, _switch("guards", "Rename header guards that spell the path. On by default.")
    ] = None,
    mentions: Annotated[
        bool | None, _switch("mentions", "Follow paths outside C and CMake. On by default.")
    ] = None,
    forward: Annotated[bool | None, _switch("forward", "Leave a forwarding header at each old path.")] = None,
    format_lines: Annotated[bool | None, _switch("format", "Run clang-format on the changed lines.")] = None,
    compile_commands: Annotated[
        str | None, Option(metavar="FILE", help="Take search paths from this compilation database.")
    ] = None,
    verify: Annotated[
        bool | None, _switch("verify", "First prove the move with CMake. Runs the project's CMake code.")
    ] = None,
    define: Annotated[
        list[str] | None, Option("-D", metavar="NAME=VALUE", help="A CMake variable for --verify.")
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Move files, rewrite what names them, and stage it all."""
    from relocate.cli import report
    from relocate.workflows import moving

    paths = paths or []
    if map_file is not None and (paths or exact):
        raise RelocateError("--map takes the place of SRC, DST and -T", "Give either the map or the paths.")
    if map_file is None and len(paths) < 2:
        raise RelocateError(
            "move needs a source and a destination", "Use `relocate move SRC... DST`, or --map FILE."
        )
    flags = {
        "commit": commit,
        "split": split,
        "allow_dirty": allow_dirty,
        "guards": guards,
        "mentions": mentions,
    }
    given = flags | {
        "forward": forward,
        "format": format_lines,
        "verify": verify,
        "compile_commands": compile_commands,
    }
    given |= {"namespace": namespace or None, "define": define or None}
    repository = Repository()
    chosen = moving.read_settings(
        repository, {name: value for name, value in given.items() if value is not None}
    )
    if split and not chosen.commit and not dry_run:
        raise RelocateError("--split makes commits", "Add --commit.")
    if define and not chosen.verify:
        raise RelocateError("-D is for the CMake runs of --verify", "Add --verify.")
    request = moving.Request(paths[:-1], "".join(paths[-1:]), exact, map_file, exclude or (), target, message)
    with terminal.progress("Planning") as progress:
        proposal = moving.propose(repository, request, chosen, progress)
    plan = proposal.plan
    if not dry_run:
        proposal.apply()
    if as_json:
        report.write_json(plan)
    elif dry_run:
        terminal.write_patch(proposal.patch())
    report.show_findings(plan.findings, verbose)
    report.show_summary(plan, proposal.travellers, dry_run)
    failed = bool(plan.errors) and not allow_errors
    if chosen.verify:
        terminal.say("Verified: CMake and the compiler see the same build.")
    if dry_run:
        terminal.say("Nothing was changed. Run this again without -n to make the move.")
    elif chosen.commit and not failed:
        terminal.say(f"Committed as {', '.join(moving.commit(proposal, chosen.split))}.")
    else:
        terminal.say(
            f"Staged{', not committed' * chosen.commit}. Next: {moving.commit_command(repository)} (or: relocate undo)"
        )
    raise typer.Exit(int(failed))


@app.command()
def check(
    since: Since = None,
    as_json: Json = False,
    github: Annotated[bool, Option("--github", help="Print GitHub Actions annotations.")] = False,
    verbose: Verbose = False,
) -> None:
    """Show what the staged moves leave stale. For hooks and CI."""
    from relocate.workflows import baselines

    if as_json and github:
        raise RelocateError("--json and --github both use standard output", "Choose one.")
    repository = Repository()
    comparison = baselines.compare(repository, since, may_use_hook_range=True)
    if not any(baseline.has_deletions for baseline in comparison.baselines) and not as_json:
        return
    from relocate.cli import report
    from relocate.workflows import repairing

    with terminal.progress("Checking"):
        verdict = repairing.check(repository, comparison)
    plan, failed = verdict.plan, bool(verdict.blocking or verdict.errors)
    fix_command = "relocate fix" + (f" --since {shlex.quote(comparison.since)}" if comparison.since else "")
    findings = verdict.errors + [finding for finding in plan.findings if finding.severity == "note"]
    if as_json:
        report.write_json(plan)
    elif github:
        report.write_annotations(verdict.blocking, findings)
    elif failed:
        terminal.write_patch(verdict.patch)
    if failed or verbose:
        report.show_findings(findings, verbose)
    if verdict.blocking:
        terminal.say(
            f"The move leaves stale: {report.describe_edits(verdict.blocking)}. To repair and stage them, run: {fix_command}"
        )
    if verdict.errors:
        terminal.say(f"{counted(len(verdict.errors), 'error needs', 'errors need')} your attention.")
    if plan.renames and not failed:
        optional = (
            f" `{fix_command}` would also update {report.describe_edits(plan.edits)}." if plan.edits else ""
        )
        terminal.say(
            f"{counted(len(plan.renames), 'file')} moved, and the build's references follow.{optional}"
        )
    raise typer.Exit(int(failed))


@app.command()
def fix(
    since: Since = None,
    map_file: Annotated[
        str | None,
        Option("--map", metavar="FILE", help="Say which file became which, as `old -> new` rules."),
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Repair and stage the references to files that were moved by hand."""
    from relocate.cli import report
    from relocate.workflows import arguments, baselines, moving, repairing

    repository = Repository()
    comparison = baselines.compare(repository, since, may_use_hook_range=True)
    given = None if map_file is None else arguments.read_map(repository, map_file)
    with terminal.progress("Planning"):
        proposal = repairing.propose_fix(repository, comparison, moving.read_settings(repository, {}), given)
    plan = proposal.plan
    if proposal.change and not dry_run:
        proposal.apply()
    if as_json:
        report.write_json(plan)
    elif dry_run:
        terminal.write_patch(proposal.patch())
    report.show_findings(plan.findings, verbose)
    if plan.renames or plan.errors:
        report.show_summary(plan, [], dry_run, moved="Found the move of")
    else:
        terminal.say("No move was found." + ("" if since else " For one that is committed, add --since REV."))
    if proposal.change:
        terminal.say(
            "Nothing was changed. Run this again without -n to repair it."
            if dry_run
            else "Staged. Next: git commit (or: relocate undo)"
        )
    raise typer.Exit(int(bool(plan.errors)))


@app.command()
def undo() -> None:
    """Take back the last uncommitted move or fix, or one that was interrupted."""
    from relocate.git import records

    undone = records.undo(Repository())
    terminal.say(f"Took back: {terminal.plain(undone)}")


@app.command()
def rebase(
    upstream: Annotated[str, Argument(metavar="UPSTREAM", help="The branch or commit to rebase onto.")],
    dry_run: DryRun = False,
    verbose: Verbose = False,
) -> None:
    """Rebase the current branch over the moves in UPSTREAM. Merge commits are dropped, as git does."""
    from relocate.cli import report
    from relocate.workflows import branches

    with terminal.progress("Reading history", logged=False) as progress:
        outcome = branches.rebase(Repository(), upstream, dry_run, progress)
    raise typer.Exit(report.show_outcome(outcome, "rebase", dry_run, verbose))


@app.command()
def cherry_pick(
    commits: Annotated[
        list[str], Argument(metavar="COMMIT...", help="Commits or ranges, as for git cherry-pick.")
    ],
    record_origin: Annotated[bool, Option("-x", help="Name the original commit in the message.")] = False,
    dry_run: DryRun = False,
    verbose: Verbose = False,
) -> None:
    """Apply commits from a branch with another layout. Merge commits are refused."""
    from relocate.cli import report
    from relocate.workflows import branches

    with terminal.progress("Reading history", logged=False) as progress:
        outcome = branches.cherry_pick(Repository(), commits, record_origin, dry_run, progress)
    raise typer.Exit(report.show_outcome(outcome, "cherry-pick", dry_run, verbose))
