"""Runs commands in turn on one tree, and compares their medians."""

import os
import shlex
import statistics
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Sample(NamedTuple):
    seconds: float  # of CPU, with that of its children
    megabytes: float


def shell(command: str, directory: Path) -> None:
    subprocess.run(command, shell=True, cwd=directory, check=True, stdout=subprocess.DEVNULL)


def measure(command: str, directory: Path) -> Sample:
    """Exit status 1 is a result too: `check` gives it for a stale move."""
    process = subprocess.Popen(
        command, shell=True, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"`{command}` exited with {process.returncode} in {directory}")
    return Sample(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def medians(contenders: list[Callable[[], Sample]], runs: int) -> list[Sample]:
    """The contenders alternate."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [median(samples) for samples in zip(*rounds, strict=True)]


def median(samples: Sequence[Sample]) -> Sample:
    """Of the times, with the greatest memory."""
    return Sample(statistics.median(s.seconds for s in samples), max(s.megabytes for s in samples))


def show(work: str, ours: Sample, other: Sample, name: str) -> None:
    ratio = f"{ours.seconds / other.seconds:6.2f} x {name} ({other.seconds:.2f} s)"
    print(f"{work:56} {ours.seconds:6.2f} s {ours.megabytes:5.0f} MB  {ratio}", flush=True)


def then_reset(command: str, directory: Path, prepare: str = "") -> Callable[[], Sample]:
    def run() -> Sample:
        shell(prepare, directory)
        sample = measure(command, directory)
        shell("git reset -q --hard && git update-index -q --refresh", directory)
        return sample

    return run


def pipeline(old: str, new: str, excluded: list[str]) -> str:
    """What people use today. Excluded files are moved back."""
    source, target = shlex.quote(old), shlex.quote(new)
    steps = [f"mkdir -p {shlex.quote(os.path.dirname(new) or '.')}", f"git mv {source} {target}"]
    if excluded:
        steps += [f"mkdir {source}", f"git mv {shlex.join(f'{new}/{name}' for name in excluded)} {source}"]
    # People search for the path as includes spell it.
    spelled, respelled = (path.removeprefix("include/") for path in (old, new))
    script = shlex.quote(f"s#{spelled}#{respelled}#g")
    steps += [f"git grep -lzF {shlex.quote(spelled)} | xargs -0r sed -i {script}", "git add -u"]
    return " && ".join(steps)
