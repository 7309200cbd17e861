"""The options that several commands share."""

from typing import Annotated

from typer import Option

DryRun = Annotated[bool, Option("--dry-run", "-n", help="Print the patch and change nothing.")]
Json = Annotated[bool, Option("--json", help="Print the renames, edits and findings as JSON.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Show every note.")]
