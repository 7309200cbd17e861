"""What the two shuffles share: random moves, and the verdict on each."""

import argparse
import random
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

from tests.support.repos import Repo
from tests.trials.running import directory, measured, parser_for

OUTCOMES = """
A move that does not hold is `told` if the mover exited non-zero, and `SILENT` if it claimed success. One that
holds although the mover exited non-zero is an `alarm`.
"""
_MOST_DRAWS = 100_000
_SHARE_THAT_MUST_HOLD = 0.95

Move = tuple[str, str]
# Tells what is wrong with the work tree after a move. Nothing if the move holds.
Judge = Callable[[str, str], str]


def shuffle_parser(target: str, description: str | None) -> argparse.ArgumentParser:
    parser = parser_for(target, f"{description}{OUTCOMES}")
    parser.add_argument("project", type=directory, help="it is copied, and its build or tests are run")
    parser.add_argument("-n", type=int, default=20, help="how many moves")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mover", default="relocate move", help="a command that takes OLD and NEW")
    return parser


def random_moves(
    files: Sequence[PurePosixPath], folders: Sequence[PurePosixPath], seed: int, lifts: bool
) -> Iterator[Move]:
    """Rename, nest or adopt a folder or a file. With `lifts`, a folder may also go to the root."""
    if not files or not folders:
        raise SystemExit("there is nothing to move: choose a project whose sources are in folders")
    rng = random.Random(seed)
    for _ in range(_MOST_DRAWS):
        file, folder, other = rng.choice(files), rng.choice(folders), rng.choice(folders)
        old, new = rng.choice(
            [
                (folder, folder.with_name("renamed")),
                (folder, folder.parent / "deeper" / folder.name),
                *([(folder, PurePosixPath("lifted"))] if lifts else []),
                (folder, other / "adopted"),
                (file, file.with_stem("renamed")),
                (file, file.parent / "sub" / file.name),
                (file, other / file.name),
            ]
        )
        if not new.is_relative_to(old):
            yield str(old), str(new)


def shuffle(repo: Repo, moves: Iterable[Move], judge: Judge, mover: str, count: int) -> int:
    """Make and judge the moves, each on the original tree. Returns the exit status."""
    tally = Counter[str]()
    _reset(repo)
    for old, new in islice((move for move in moves if not (repo.root / move[1]).exists()), count):
        run = measured(repo, *shlex.split(mover), old, new)
        problem = judge(old, new) if (repo.root / new).exists() else "nothing moved"
        if problem:
            outcome = "told" if run.status and "Traceback" not in run.said else "SILENT"
        else:
            outcome = "alarm" if run.status else "holds"
        tally[outcome] += 1
        print(f"{outcome:6} exit {run.status}  {old} -> {new}  {problem}", flush=True)
        if outcome in ("alarm", "told"):
            print(" " * 8, next((line for line in run.said.splitlines() if "error" in line), "")[:300])
        _reset(repo)
    print(f"{tally['holds']} hold, {tally['alarm']} alarms, {tally['told']} told, {tally['SILENT']} silent")
    return int(tally["SILENT"] > 0 or tally["holds"] < _SHARE_THAT_MUST_HOLD * count)


def _reset(repo: Repo) -> None:
    repo.git("reset", "--quiet", "--hard")
    repo.git("clean", "--quiet", "-fdx")
