"""The entry point, and the one boundary at which an error becomes a message and an exit status."""

import gc
import os
import signal
import sys
import traceback
from types import FrameType

from relocate.cli import terminal
from relocate.core import signals
from relocate.core.errors import RelocateError, UnfinishedError

MUST_ACT, REFUSED, BUG, INTERRUPTED = 1, 2, 3, 130
_ROLLED_BACK = "Any change that was under way has been rolled back."


class _Interrupted(BaseException):
    """Not KeyboardInterrupt, which typer would turn into an exit status of its own."""


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise _Interrupted


def main() -> None:
    # A plan builds millions of small objects and frees almost none; collecting them only costs time.
    gc.disable()
    for number in signals.STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    try:
        sys.exit(_run())
    finally:
        gc.freeze()  # or Python would collect them on its way out


def _plain_check() -> int:
    """The hook runs on every commit, and setting typer up takes longer than most of its answers."""
    from relocate.commands import baselines
    from relocate.git.repository import Repository

    repository = Repository()
    comparison = baselines.for_check(repository, None)
    if not comparison.has_deletions:
        return 0
    from relocate.cli import checking

    return checking.run(repository, comparison)


def _run() -> int:
    try:
        if sys.argv[1:] == ["check"]:
            return _plain_check()
        from relocate.cli.commands import app

        app()
    except RelocateError as error:
        terminal.error(error.message, error.remedy)
        return MUST_ACT if isinstance(error, UnfinishedError) else REFUSED
    except _Interrupted:
        terminal.error("interrupted", _ROLLED_BACK)
        return INTERRUPTED
    except OSError as error:
        terminal.error(str(error), "Correct that, and run this again.")
        return REFUSED
    except Exception as error:
        if os.environ.get("RELOCATE_DEBUG"):
            traceback.print_exc()
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}:{place.lineno}"
        remedy = f"{_ROLLED_BACK} Please report this; RELOCATE_DEBUG=1 shows more."
        terminal.error(f"this is a bug in relocate: {error!r} at {where}", remedy)
        return BUG
    return 0
