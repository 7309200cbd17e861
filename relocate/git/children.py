"""Stops the programs that an interrupted run started: git, its hooks and filters, and their children."""

import os
import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from relocate.core import signals
from relocate.core.errors import UnfinishedError, listing

if TYPE_CHECKING:
    from psutil import Process

# Children stay in our process group, as they may ask for a passphrase. This tells them from the rest of it.
_MARK = "RELOCATE_PID"
_CTRL_C_SECONDS, _TERMINATE_SECONDS, _KILL_SECONDS, _POLL_SECONDS = 2, 3, 3, 0.01


def mark_all() -> None:
    """Mark every program that this process will start, so that one is still found once its parent dies."""
    os.environ[_MARK] = str(os.getpid())


def stop_all() -> None:
    """After an interruption, return only when no child is running. Otherwise do nothing."""
    received = signals.interruption()
    if received is None:
        return
    # Hooks tidy up after Ctrl-C, as pre-commit does by putting unstaged work back. A second one, after
    # the terminal's, would cut that short.
    if os.name == "posix" and signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        _signal_and_wait(None if received == signal.SIGINT else signal.SIGINT, _CTRL_C_SECONDS)
    _signal_and_wait(signal.SIGTERM, _TERMINATE_SECONDS)
    if left := _signal_and_wait(getattr(signal, "SIGKILL", signal.SIGTERM), _KILL_SECONDS):
        ids = listing([str(process.pid) for process in left])
        raise UnfinishedError(
            f"interrupted, and process {ids} will not stop", "End it, and see `git status`."
        )


def _signal_and_wait(number: int | None, seconds: float) -> set["Process"]:
    """Returns the children that are left when the time is up."""
    import psutil

    deadline = time.monotonic() + seconds
    running = _running(set())
    if number:
        # Parents first: a `git merge` that saw its child die would answer with a hard reset.
        for process in sorted(running, key=_depth):
            with suppress(psutil.Error):
                process.send_signal(number)
    while running and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        running = _running(running)
    return running


def _depth(process: "Process") -> int:
    import psutil

    with suppress(psutil.Error):
        return len(process.parents())
    return 0


def _running(known: set["Process"]) -> set["Process"]:
    """Our descendants, less any daemon, such as gpg-agent, that has left the process group."""
    import psutil

    us = psutil.Process()
    descendants = known.union(us.children(recursive=True))
    running = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process == us or (os.name == "posix" and os.getpgid(process.pid) != os.getpgrp()):
                continue
            is_ours = process in descendants or process.environ().get(_MARK) == str(us.pid)
            if is_ours and process.status() != psutil.STATUS_ZOMBIE:
                running.add(process)
    return running
