"""Runs the command line in a fork of the test process, which saves importing it for each of many runs."""

import gc
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import relocate.cli.app
import relocate.cli.report
import relocate.commands.branches
import relocate.git.applying.undoing
from relocate.cli.main import main


class ForkedRun:
    """A run of relocate that has started, in a process group of its own."""

    def __init__(self, directory: Path, *arguments: str) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `wait`)
        self.said = ""
        self.pid = os.fork()
        if self.pid:
            with suppress(OSError):  # whichever of the two comes first
                os.setpgid(self.pid, self.pid)
            return
        status = 99
        try:
            self._become_relocate(directory, arguments)
            main()
        except SystemExit as end:
            status = int(end.code or 0)
        finally:
            os._exit(status)

    def _become_relocate(self, directory: Path, arguments: tuple[str, ...]) -> None:
        gc.freeze()  # or a collection would walk, and so copy, all of pytest
        os.setpgid(0, 0)
        os.chdir(directory)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        os.dup2(self._output.fileno(), 1)
        os.dup2(self._output.fileno(), 2)
        sys.stdout = sys.stderr = open(2, "w")  # noqa: SIM115
        sys.argv = ["relocate", *arguments]

    def wait(self) -> int:
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        with self._output:
            self._output.seek(0)
            self.said = self._output.read().decode(errors="replace")
        return status


def relocate_in(directory: Path, *arguments: str, status: int = 0) -> str:
    """Run relocate to its end, and return what it said."""
    run = ForkedRun(directory, *arguments)
    assert run.wait() == status, run.said
    return run.said


def warm_up(directory: Path, source: str, destination: str) -> None:
    """Plan a move in this process, so that its forks find the modules loaded and the patterns compiled."""
    relocate.plan_move(source, destination, cwd=directory)
