"""Runs relocate in turn with its first release, or with `git mv` and sed. Prints CPU time and peak memory."""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

from tests.bench import projects, server, trees
from tests.bench.measuring import Sample, measure, medians, pipeline, show, then_reset

RELOCATE = shlex.quote(str(Path(sys.executable).with_name("relocate")))
MLX5 = ("include/linux/mlx5", "include/linux/connectx")
ETHERNET = ("drivers/net/ethernet", "drivers/net/eth")


def against_pipeline(tree: Path, old: str, new: str, excluded: list[str], runs: int) -> Sample:
    flags = [word for name in excluded for word in ("--exclude", name)]
    ours = then_reset(f"{RELOCATE} move --no-cache {shlex.join([old, new, *flags])}", tree)
    result, rival = medians([ours, then_reset(pipeline(old, new, excluded), tree)], runs)
    show(f"{tree.name}: {old}", result, rival, "pipeline")
    return result


def on_linux(tree: Path, release: str, runs: int) -> None:
    for old, new in (MLX5, ETHERNET):
        commands = [f"{RELOCATE} move --no-cache {old} {new}", f"{release} move {old} {new}"]
        commands.append(pipeline(old, new, []))
        ours, earlier, rival = medians([then_reset(command, tree) for command in commands], runs)
        show(f"Linux: {old}", ours, rival, "pipeline")
        show("Linux: the same", ours, earlier, "the release")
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=...", description=__doc__)
    inputs = ["generated", "server", "linux", "projects"]
    parser.add_argument("--only", choices=inputs, action="append", help="leave out the other inputs")
    parser.add_argument("--modules", type=int, default=50, help="size of the smaller generated project")
    for name in projects.COMMITS:
        parser.add_argument(f"--{name}", type=Path, metavar="CLONE", help="a clone of it, for its rows")
    parser.add_argument(
        "--release", type=Path, help="the first release's program, if it is installed already"
    )
    parser.add_argument("--repo", type=Path, help="time a move in this repository instead")
    parser.add_argument("--move", nargs=2, metavar=("OLD", "NEW"), help="the move for --repo")
    parser.add_argument("--exclude", action="append", default=[], help="a file of OLD that stays")
    parser.add_argument("--runs", type=int, default=3)
    default_scratch = Path(tempfile.gettempdir(), "relocate-bench")
    parser.add_argument("--scratch", type=Path, default=default_scratch, help="where the trees are kept")
    arguments = parser.parse_args()
    if bool(arguments.repo) != bool(arguments.move):
        parser.error("--repo and --move go together")
    scratch, runs, chosen = arguments.scratch.resolve(), arguments.runs, arguments.only or inputs
    scratch.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments.repo:
        with trees.clone(scratch, arguments.repo) as tree:
            against_pipeline(tree, *arguments.move, arguments.exclude, runs)
        return
    if "generated" in chosen:
        on_generated(scratch, arguments.modules, runs)
    if "server" in chosen:
        server.show_memory(scratch)

    def release() -> str:
        return shlex.quote(str(arguments.release or projects.install_release(scratch)))

    if "linux" in chosen:
        if tree := trees.linux(scratch):
            on_linux(tree, release(), runs)
        else:
            print("Linux is left out: install Debian's linux-source-6.1 package.")
    if "projects" in chosen:
        if clones := {name: path for name in projects.COMMITS if (path := getattr(arguments, name))}:
            projects.Comparison(RELOCATE, release(), scratch, runs).run(clones)
        else:
            print("The real projects are left out: name clones with --paddle, --abseil and --cmake.")


main()
