"""The table of commands. Each imports its workflow when it runs, so that the commit hook starts quickly."""

from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from relocate.cli import branches, check_and_fix, lsp, migrate, move
from relocate.core.errors import RelocateError


class _Command(TyperCommand):
    """A command whose usage shows each argument by its metavar alone, without Python types and braces."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (param for param in self.params if param.param_type_name == "argument")
        return ["[OPTIONS]", *(str(argument.metavar) for argument in arguments)]


class _CarryingCommand(_Command):
    """A command that sends the user to git's own for --continue, --skip and --abort."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args[:1] in (["--continue"], ["--skip"], ["--abort"]) and not ctx.resilient_parsing:
            raise RelocateError(f"{args[0]} is left to git", f"Run `git {self.name} {args[0]}`.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    help="git mv that keeps a C or C++ project building.",
    epilog="Exit status: 0 done, 1 a person must act, 2 refused with nothing changed.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (move.move, check_and_fix.check, check_and_fix.fix, move.undo):
    app.command(cls=_Command)(command)
for carrier in (branches.rebase, branches.cherry_pick, branches.merge):
    app.command(cls=_CarryingCommand)(carrier)
for command in (migrate.migrate, lsp.lsp):
    app.command(cls=_Command)(command)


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
