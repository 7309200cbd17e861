"""Runs relocate and the `git mv` and sed pipeline in turn, and prints median ratios and peak memory."""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench import trees
from tests.bench.measuring import Sample, measure, medians, pipeline, shell, then_reset

RELOCATE = shlex.quote(str(Path(sys.executable).with_name("relocate")))
MLX5 = ("include/linux/mlx5", "include/linux/connectx")
ETHERNET = ("drivers/net/ethernet", "drivers/net/eth")


def show(work: str, ours: Sample, other: Sample, name: str) -> None:
    ratio = f"{ours.seconds / other.seconds:5.1f} x {name} ({other.seconds:.2f} s)"
    print(f"{work:48} {ours.seconds:6.2f} s {ours.megabytes:5.0f} MB  {ratio}", flush=True)


def against_pipeline(tree: Path, old: str, new: str, excluded: list[str], runs: int) -> Sample:
    flags = [word for name in excluded for word in ("--exclude", name)]
    ours = then_reset(f"{RELOCATE} move {shlex.join([old, new, *flags])}", tree)
    result, rival = medians([ours, then_reset(pipeline(old, new, excluded), tree)], runs)
    show(f"{tree.name}: {old}", result, rival, "pipeline")
    return result


def on_linux(tree: Path, runs: int) -> None:
    for move in (MLX5, ETHERNET):
        against_pipeline(tree, *move, [], runs)
    start_up = f"{shlex.quote(sys.executable)} -c 'import typer, git'"
    idle = medians([lambda: measure(f"{RELOCATE} check", tree), lambda: measure(start_up, tree)], 4 * runs)
    show("check, no move staged", *idle, "import typer, git")
    check = then_reset(f"{RELOCATE} check", tree, prepare=f"git mv {shlex.join(MLX5)}")
    preview = then_reset(f"{RELOCATE} move -n {shlex.join(MLX5)}", tree)
    show("check, the mlx5 move staged", *medians([check, preview], runs), "move -n")


def on_generated(scratch: Path, modules: int, runs: int) -> None:
    small, large = (
        against_pipeline(trees.generated(scratch, size), "src/core", "src/base/core", [], runs)
        for size in (modules, 10 * modules)
    )
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    print(f"10 times the size takes {time:.1f} x the time and {memory:.1f} x the memory")


def on_named(scratch: Path, repository: Path, move: list[str], excluded: list[str], runs: int) -> None:
    """On a clone, since every run ends in `git reset --hard`."""
    with tempfile.TemporaryDirectory(dir=scratch) as directory:
        clone = Path(directory, repository.resolve().name)
        subprocess.run(["git", "clone", "--quiet", "--shared", repository, clone], check=True)
        shell("sleep 1 && git update-index -q --refresh", clone)
        against_pipeline(clone, move[0], move[1], excluded, runs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=...", description=__doc__)
    parser.add_argument("--only", choices=["linux", "generated"], help="leave out the other built-in input")
    parser.add_argument("--modules", type=int, default=50, help="size of the smaller generated project")
    parser.add_argument("--repo", type=Path, help="time a move in this repository instead")
    parser.add_argument("--move", nargs=2, metavar=("OLD", "NEW"), help="the move for --repo")
    parser.add_argument("--exclude", action="append", default=[], help="a file of OLD that stays")
    parser.add_argument("--runs", type=int, default=3)
    default_scratch = Path(tempfile.gettempdir(), "relocate-bench")
    parser.add_argument("--scratch", type=Path, default=default_scratch, help="where the trees are kept")
    arguments = parser.parse_args()
    if bool(arguments.repo) != bool(arguments.move):
        parser.error("--repo and --move go together")
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    if arguments.repo:
        on_named(arguments.scratch, arguments.repo, arguments.move, arguments.exclude, arguments.runs)
        return
    if arguments.only != "linux":
        on_generated(arguments.scratch, arguments.modules, arguments.runs)
    if arguments.only != "generated":
        if tree := trees.linux(arguments.scratch):
            on_linux(tree, arguments.runs)
        else:
            print("Linux is left out: install Debian's linux-source-6.1 package.")


main()
