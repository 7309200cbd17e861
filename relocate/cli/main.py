"""The entry point, and the one boundary at which an error becomes a message and an exit status."""

import gc
import os
import sys

from relocate.cli import terminal
from relocate.core import signals
from relocate.core.errors import RelocateError, UnfinishedError
from relocate.git import children

MUST_ACT, REFUSED, BUG, INTERRUPTED = 1, 2, 3, 130
_ROLLED_BACK = "Any change that was under way has been rolled back."


def main() -> None:
    _use_utf8_names()
    # A plan builds millions of small objects and frees almost none; collecting them only costs time.
    gc.disable()
    children.mark_all()
    try:
        try:
            signals.install()
            status = _run()
        finally:
            signals.hold()
    except (Exception, signals.Interrupted) as failure:
        status = _report(failure)
    finally:
        gc.freeze()  # or Python would collect them on its way out
    sys.exit(status)


def _use_utf8_names() -> None:
    """Start again in Python's UTF-8 mode if need be, so that a name is the same bytes on disk as in git."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _run() -> int:
    if sys.argv[1:] == ["check"]:  # typer takes longer to set up than the hook does to answer
        from relocate.cli import quick_check

        return quick_check.run()
    from relocate.cli.app import app

    app()
    return 0


def _report(failure: BaseException) -> int:
    """Say what went wrong, and return the exit status."""
    try:
        children.stop_all()
    except UnfinishedError as unstoppable:
        failure = unstoppable
    if isinstance(failure, UnfinishedError):
        terminal.error(failure.message, failure.remedy)
        return MUST_ACT
    if signals.interruption():  # Python and libraries may have wrapped it in an error of their own
        terminal.error("interrupted", _ROLLED_BACK)
        return INTERRUPTED
    if isinstance(failure, RelocateError):
        terminal.error(failure.message, failure.remedy)
        return REFUSED
    if isinstance(failure, OSError):
        terminal.error(str(failure), "Correct that, and run this again.")
        return REFUSED
    _report_bug(failure)
    return BUG


def _report_bug(error: BaseException) -> None:
    import traceback

    if os.environ.get("RELOCATE_DEBUG"):
        traceback.print_exception(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(place.filename)}:{place.lineno}"
    remedy = f"{_ROLLED_BACK} Please report this; RELOCATE_DEBUG=1 shows more."
    terminal.error(f"this is a bug in relocate: {error!r} at {where}", remedy)
