"""Decides when Ctrl-C, SIGTERM and SIGHUP may stop a run.

The command line starts out interruptible. The first signal raises `Interrupted` and holds all later
ones, so nothing disturbs the rollback. A change that stands holds them too, and the run then finishes.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# Windows has no SIGHUP, and only Windows has SIGBREAK.
_STOPPING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


class Interrupted(BaseException):
    """A signal stopped the run. Not KeyboardInterrupt, which typer turns into an exit status of its own."""


class _State:
    # False under the Python API, where the signals belong to the caller.
    is_installed: bool = False
    is_interruptible: bool = False
    received: int | None = None
    has_interrupted: bool = False


_state = _State()


def install() -> None:
    """Take over the signals of this process, but for those that it was told to ignore."""
    _state.is_installed = _state.is_interruptible = True
    sys.unraisablehook = _retry_if_swallowed
    for number in _heeded():
        signal.signal(number, _on_signal)


def uninstall() -> None:
    """Let a signal end the process at once, for a command that has nothing to roll back."""
    _state.is_installed = False
    for number in _heeded():
        signal.signal(number, signal.SIG_DFL)


def interruption() -> int | None:
    """The signal that stopped this run, if one has."""
    return _state.received if _state.has_interrupted else None


def hold() -> None:
    """Let no signal stop the rest of the run, or the programs that it starts from now on."""
    if _state.is_installed:
        _state.is_interruptible = False
        _block(True)


@contextmanager
def interruptible() -> Iterator[None]:
    """Let signals through, even one that was held, and hold them afterwards. The caller must roll back."""
    try:
        _release()
        raise_if_received()
        yield
    finally:
        hold()


@contextmanager
def undisturbed() -> Iterator[None]:
    """Keep signals from a block that must not stop half way. This serves under the Python API too."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = {number: signal.signal(number, _note) for number in _heeded()}
    was_blocked = _block(True)
    try:
        yield
    finally:
        _block(was_blocked)
        for number, handler in earlier.items():
            signal.signal(number, handler)


def raise_if_received() -> None:
    """Act on a signal that could not stop the run when it came."""
    if _state.received and _state.is_interruptible and threading.current_thread() is threading.main_thread():
        _state.has_interrupted = True
        hold()
        raise Interrupted


def _heeded() -> list[int]:
    return [number for number in _STOPPING if signal.getsignal(number) not in (signal.SIG_IGN, None)]


def _release() -> None:
    if _state.is_installed:
        _state.is_interruptible = True
        _block(False)


def _block(blocked: bool) -> bool:
    """Set the signal mask, which a child inherits, and return what it was. Ctrl-C goes to children too."""
    if not hasattr(signal, "pthread_sigmask"):
        return False
    how = signal.SIG_BLOCK if blocked else signal.SIG_UNBLOCK
    return signal.SIGTERM in signal.pthread_sigmask(how, _STOPPING)


def _note(number: int, frame: FrameType | None) -> None:
    _state.received = _state.received or number


def _on_signal(number: int, frame: FrameType | None) -> None:
    _note(number, frame)
    raise_if_received()


def _retry_if_swallowed(unraisable: Any) -> None:
    """Python drops what is raised in a finalizer. The next git command then raises it again."""
    if isinstance(unraisable.exc_value, Interrupted):
        _block(False)
        _state.has_interrupted, _state.is_interruptible = False, True
    else:
        sys.__unraisablehook__(unraisable)
