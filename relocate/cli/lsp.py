"""`lsp`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from relocate.cli.options import NoCache
from relocate.core import signals
from relocate.core.errors import RelocateError


def lsp(
    # Some editors pass this to every server.
    stdio: Annotated[bool, Option("--stdio", hidden=True)] = True,
    no_cache: NoCache = False,
) -> None:
    """Follow the renames made in an editor.

    It speaks the Language Server Protocol on standard input and output, and writes no file.
    """
    if find_spec("pygls") is None:
        raise RelocateError("`relocate lsp` needs pygls", "Install it with: pip install 'git-relocate[lsp]'")
    from relocate.lsp.server import serve

    signals.uninstall()
    serve()
