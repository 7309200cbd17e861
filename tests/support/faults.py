"""Strikes a piece of work at its Nth write, in a forked process. The product has no hook for this.

A write is whatever Python's audit events report as changing a file, each `write` and `fsync`
on an open file, and each process that is started.
"""

import errno
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from enum import Enum, IntEnum
from typing import Any

from relocate.core.errors import RelocateError, UnfinishedError

_CHANGES = ("rename", "mkdir", "rmdir", "remove", "link", "symlink", "chmod", "chown", "truncate", "utime")
_WRITING_EVENTS = {"subprocess.Popen", *(f"os.{name}" for name in _CHANGES)}


class Fault(Enum):
    FULL_DISK = "full-disk"
    CTRL_C = "ctrl-c"
    KILL = "kill"

    def strike(self) -> None:
        if self is Fault.FULL_DISK:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        signal.raise_signal(signal.SIGINT if self is Fault.CTRL_C else signal.SIGKILL)


class Outcome(IntEnum):
    UNTOUCHED = 0  # the work ended before its Nth write
    FINISHED = 1
    GAVE_UP = 2
    CRASHED = 3
    KILLED = -signal.SIGKILL


def strike_at(
    number: int, fault: Fault, work: Callable[[], object], state: Callable[[], object] = object
) -> Outcome:
    """With `state`, a write counts only if that has changed since the last one that did."""
    writes, last = 0, None

    def count() -> None:
        nonlocal writes, last
        if threading.current_thread() is threading.main_thread() and last != (now := state()):
            writes, last = writes + 1, now
            if writes == number:
                fault.strike()

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        is_opened = (
            event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull
        )
        if event in _WRITING_EVENTS or is_opened:
            count()

    def profile(frame: object, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in ("write", "fsync"):
            count()

    def watched() -> Outcome:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(audit)
        sys.setprofile(profile)
        work()
        return Outcome.FINISHED if writes >= number else Outcome.UNTOUCHED

    return in_child(watched)


def in_child(work: Callable[[], Outcome]) -> Outcome:
    child = os.fork()
    if child:
        return Outcome(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    outcome = Outcome.CRASHED
    try:
        outcome = work()
    except UnfinishedError:
        traceback.print_exc()
    except (RelocateError, OSError, KeyboardInterrupt):
        outcome = Outcome.GAVE_UP
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(outcome)
