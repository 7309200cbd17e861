"""Writing to the terminal: colour, progress, and text that is not valid UTF-8."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from relocate.core.errors import RelocateError

BOLD, RED, GREEN, CYAN = "1", "31", "32", "36"

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_QUIET_SECONDS = 1.0


def _is_terminal(stream: TextIO | None) -> bool:
    """Is the stream a terminal? It is None if it was closed when Python started."""
    return stream is not None and stream.isatty()


def _discard(stream: TextIO) -> None:
    """Send a broken stream to the null device, or Python would fail on its buffer again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def has_colour(stream: TextIO | None) -> bool:
    return _is_terminal(stream) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def is_hook_log() -> bool:
    """Is this a hook whose output a person reads? Git sends both of a hook's streams to one place."""
    if os.environ.get("PRE_COMMIT"):
        return True
    return "GIT_INDEX_FILE" in os.environ and bool(sys.stdout and sys.stderr) and os.path.sameopenfile(1, 2)


def paint(text: str, colour: str) -> str:
    return f"\x1b[{colour}m{text}\x1b[m" if has_colour(sys.stderr) else text


def plain(text: str) -> str:
    """Escape control characters, so that a file name cannot steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def say(line: str) -> None:
    """Print a line on standard error. A closed stream must not stop a move or change its exit status."""
    if sys.stderr is None:
        return
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def error(message: str, remedy: str) -> None:
    say(f"{paint('error:', RED)} {plain(message)}")
    if remedy:
        say(plain(remedy))


def write(data: bytes) -> None:
    if sys.stdout is None:
        return
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # the pager was closed
        _discard(sys.stdout)
    except OSError as failure:
        _discard(sys.stdout)
        raise RelocateError(
            f"cannot write to standard output: {failure.strerror}", "Send it somewhere else."
        ) from None


def write_patch(patch: bytes) -> None:
    if not has_colour(sys.stdout):
        write(patch)
        return
    lines, in_header = [], True
    for line in patch.split(b"\n")[:-1]:
        in_header = line.startswith(b"diff --git ") or (in_header and not line.startswith(b"@@"))
        colour = BOLD if in_header else {b"@": CYAN, b"-": RED, b"+": GREEN}.get(line[:1])
        lines.append(b"\x1b[%sm%s\x1b[m\n" % (colour.encode(), line) if colour else line + b"\n")
    write(b"".join(lines))


@contextmanager
def progress(first_step: str, logged: bool = True) -> Iterator[Callable[[str], None]]:
    """On a terminal, shows the current step once a second has passed. Elsewhere, may log each later step."""
    if not _is_terminal(sys.stderr):
        yield lambda step: say(f"{step}...") if logged else None
        return
    steps, finished, started = [first_step], threading.Event(), time.monotonic()

    def show() -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        width = 0
        while not finished.is_set():
            line = f"{steps[-1]}... {time.monotonic() - started:.0f} s"
            width = max(width, len(line))
            print("\r" + line.ljust(width), end="", file=sys.stderr, flush=True)
            finished.wait(0.2)
        print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield steps.append
    finally:
        finished.set()
        thread.join()
