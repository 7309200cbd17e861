"""The options that several commands share."""

import os
from typing import Annotated

from typer import Option
from typer.models import OptionInfo


def switch(name: str, description: str) -> OptionInfo:
    """A flag whose default is in .relocate.toml."""
    option: OptionInfo = Option(f"--{name}/--no-{name}", help=description, show_default=False)
    return option


DryRun = Annotated[bool, Option("--dry-run", "-n", help="Print the patch and change nothing.")]
Json = Annotated[bool, Option("--json", help="Print the renames, edits and findings as JSON.")]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show every note, and why each reference was edited or left.")
]
Message = Annotated[str | None, Option("--message", "-m", metavar="TEXT", help="The commit message.")]
Commit = Annotated[bool | None, switch("commit", "Commit this change, and nothing else.")]
AllowErrors = Annotated[
    bool, Option("--allow-errors", help="Exit 0, and let --commit commit, in spite of errors.")
]
AllowDirty = Annotated[bool | None, switch("allow-dirty", "Accept unstaged edits, and keep them unstaged.")]


def _turn_cache_off(is_asked: bool) -> None:
    if is_asked:
        os.environ["RELOCATE_NO_CACHE"] = "1"  # so that a hook which this run starts heeds it too


NoCache = Annotated[
    bool, Option("--no-cache", callback=_turn_cache_off, help="Neither read nor write the cache.")
]
