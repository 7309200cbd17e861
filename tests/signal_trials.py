"""Sends signals to the writing commands at random moments, and checks that each exit status tells the truth.

A moment is a random number of git commands into the run, plus a random delay. Run it with `make signals`.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.support.environment import isolate
from tests.support.interrupting import WRITERS, prepared, running_in_group, state
from tests.support.repos import Repo

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Trials:
    """One command, with the states before and after it when it is left alone."""

    def __init__(self, scratch: Path, name: str) -> None:
        self._scratch, self._trace, self._name = scratch, scratch / "trace", name
        self._template = prepared(scratch / name, WRITERS[name])
        self._before = state(self._template)
        repo, process = self._start()
        said = process.communicate()[0]
        assert process.returncode == 0, said
        self._length, self._after = self._git_commands(), state(repo)

    def _start(self) -> tuple[Repo, subprocess.Popen[str]]:
        root = self._scratch / "repo"
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(self._template.root, root)
        self._trace.write_text("")
        return Repo(root), subprocess.Popen(
            ["relocate", *WRITERS[self._name].arguments.split()],
            cwd=root,
            env=os.environ | {"GIT_TRACE": str(self._trace)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        )

    def _git_commands(self) -> int:
        return self._trace.read_bytes().count(b"built-in: git")

    def run(self, chance: random.Random) -> tuple[int, str]:
        """Returns the exit status, and what was wrong."""
        # Planning writes nothing, so the later of two draws is taken.
        moment = max(chance.randint(1, self._length) for _ in range(2))
        send, delay = chance.choice((os.kill, os.killpg)), chance.expovariate(200)
        numbers = chance.choices(SIGNALS, k=chance.choice((1, 1, 3)))
        repo, process = self._start()
        while self._git_commands() < moment and process.poll() is None:
            time.sleep(0.001)
        for number in numbers:
            time.sleep(delay)
            with suppress(ProcessLookupError):
                if process.returncode is None:
                    send(process.pid, number)
        status = process.wait()
        left, said = running_in_group(process.pid), process.communicate()[0]
        if status == 1 and "To go back, run" in said:
            for lock in repo.root.glob(".git/**/*.lock"):
                lock.unlink()
            repo.shell(said.split("`")[-2])
        expected, found = (self._after if status == 0 else self._before), state(repo)
        faults = [key for key in expected if found[key] != expected[key]]
        faults += ["children"] * bool(left and status) + ["traceback"] * ("Traceback" in said)
        faults += ["exit status"] * (status not in (0, 1, 130))
        how = f"{send.__name__} {numbers} at git command {moment}"
        return status, f"{how}: {faults} {left}\n{said}{found['status']}" if faults else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    isolate()
    for number in SIGNALS:  # a shell's background job would hand them on as ignored
        signal.signal(number, signal.SIG_DFL)
    chance, names, statuses, wrong = random.Random(options.seed), list(WRITERS), Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        trials = {name: Trials(Path(scratch), name) for name in names}
        for number in range(options.count):
            name = names[number % len(names)]
            status, fault = trials[name].run(chance)
            statuses[name, status] += 1
            if fault:
                wrong += 1
                print(f"WRONG {name}, exit {status}, {fault}", flush=True)
    for (name, status), count in sorted(statuses.items()):
        print(f"{name}: exit {status}, {count} times")
    print(f"{wrong} of {options.count} runs left something other than their exit status says")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
