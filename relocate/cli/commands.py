"""The table of commands. Each imports its workflow when it runs, so that the commit hook starts quickly."""

from typing import Annotated

import typer
from typer import Option

from relocate.cli import carry, move, repair

app = typer.Typer(
    help="git mv that keeps a C or C++ project building.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (move.move, repair.check, repair.fix, move.undo, carry.rebase, carry.cherry_pick):
    app.command()(command)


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
