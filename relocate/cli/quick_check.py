"""`check`, as far as it can be answered without the planner. Most commits end here."""

from relocate.cli import terminal
from relocate.commands import baselines
from relocate.core.errors import listing
from relocate.git.repository import Repository


def run(since: str | None = None, as_json: bool = False, github: bool = False, verbose: bool = False) -> int:
    """Returns the exit status."""
    repository, status = Repository(), 0
    scope = baselines.for_check(repository, since)
    if scope.may_have_moves or as_json:
        from relocate.cli import check_output

        status = check_output.run(repository, scope, as_json, github, verbose)
    if not status and (missing := baselines.missing_from_disk(repository)):
        files = terminal.plain(listing(missing, 3))
        terminal.say(f"Not checked, since it is not staged: the move or deletion of {files}.")
        terminal.say("Stage it, or run: relocate fix")
    return status
