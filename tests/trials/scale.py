"""Prints relocate's CPU time and peak memory on generated trees, at one and ten times a size.

It fails if an axis costs more than twelve times as much at ten times the size.
"""

import argparse
import sys

from tests.trials.axes import AXES, Workload
from tests.trials.running import Run, measured, parser_for, scratch_repo

_MOST_GROWTH = 1.2  # of the cost, over that of the size
_SECONDS, _KILOBYTES = 120, 3_000_000
_LIMITED = f'ulimit -t {_SECONDS} && ulimit -v {_KILOBYTES} && exec "$@"'


def run_on(workload: Workload, program: str) -> Run:
    with scratch_repo() as repo:
        repo.write(workload.files)
        repo.git("init", "--quiet", "--initial-branch=main")
        repo.git("-c", "core.bigFileThreshold=1", "add", "--all")  # one pack is quicker than loose objects
        repo.commit_as_base()
        repo.shell(workload.setup)
        return measured(repo, "sh", "-c", _LIMITED, "sh", program, *workload.command.split())


def axis_and_sizes(argument: str) -> tuple[str, list[int]]:
    name, _, sizes = argument.partition(":")
    if name not in AXES:
        raise argparse.ArgumentTypeError(f"the axes are {', '.join(AXES)}")
    usual = AXES[name].usual_size
    return name, list(map(int, sizes.split(","))) if sizes else [usual, 10 * usual]


def main(words: list[str] | None = None) -> int:
    parser = parser_for("scale", __doc__)
    parser.add_argument(
        "axes", nargs="*", type=axis_and_sizes, metavar="AXIS[:SIZE,SIZE]", help="default: all"
    )
    parser.add_argument("--program", default="relocate", help="measure this other relocate")
    arguments = parser.parse_args(words)
    status = 0
    for name, sizes in arguments.axes or map(axis_and_sizes, AXES):
        runs = [run_on(AXES[name].workload(size), arguments.program) for size in sizes]
        first, last = runs[0], runs[-1]
        time, memory = last.seconds / first.seconds, last.megabytes / first.megabytes
        cells = (
            f"{size}: {run.seconds:.2f} s, {run.megabytes:.0f} MB, exit {run.status}"
            for size, run in zip(sizes, runs, strict=True)
        )
        said = last.said[:200] if last.status else ""
        print(f"{name:16} {' | '.join(cells)} | time x{time:.1f}, memory x{memory:.1f}", said, flush=True)
        has_answered = all(run.status in (0, 1, 2) for run in runs)
        status |= not has_answered or max(time, memory) > _MOST_GROWTH * sizes[-1] / sizes[0]
    return status


if __name__ == "__main__":
    sys.exit(main())
