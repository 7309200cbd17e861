"""`--verify-with`: the user's own command, as the judge of a move."""

from collections.abc import Callable

from relocate.core import paths
from relocate.core.errors import RelocateError, counted
from relocate.verify.scratch import Copies, run

_SHOWN_LINES = 200


def run_command(copies: Copies, command: str, progress: Callable[[str], None]) -> None:
    """Raises RelocateError unless the command succeeds in the tree after the move."""
    progress("Running the command after the move")
    source = copies.after()
    done = run(command, source)
    if not done.returncode:
        return
    lines = paths.decode(done.stdout).replace(f"{source}/", "").splitlines()
    if (hidden := len(lines) - _SHOWN_LINES) > 0:
        lines = [f"({counted(hidden, 'earlier line')})", *lines[hidden:]]
    progress("Running the command before the move")
    if run(command, copies.before()).returncode:
        verdict = "fails after the move, and without the move too"
        remedy = "Nothing was changed. It must pass in a copy of the tracked files, from the root."
    else:
        verdict = "passes before the move and fails after it"
        remedy = "Nothing was changed. To make the move anyway and finish it by hand, drop --verify-with."
    raise RelocateError("\n".join([f"`{command}` {verdict}, with status {done.returncode}", *lines]), remedy)
