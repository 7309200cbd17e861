"""Asks the compiler which of a project's files each source reads."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tests.trials.recording_compiler import dependencies

_COMPILERS = ("cc", "gcc", "c++", "g++")
_RECORDER = Path(__file__).with_name("recording_compiler.py")


class Edge(NamedTuple):
    # Empty if the build does not tell.
    target: str
    source: str
    read: str


class BuildFailed(Exception):
    pass


def from_cmake(root: Path, defines: list[str]) -> set[Edge]:
    build = root.parent / "build"
    shutil.rmtree(build, ignore_errors=True)
    flags = [f"-D{define}" for define in ("CMAKE_EXPORT_COMPILE_COMMANDS=ON", *defines)]
    _output(["cmake", "-B", str(build), "-G", "Ninja", *flags], root)

    def name(path: Path) -> str:
        if path.is_relative_to(root):
            return str(path.relative_to(root))
        return f"<generated>/{path.name}" if path.is_relative_to(build) else ""

    def edges(unit: dict[str, str]) -> set[Edge]:
        words, directory = shlex.split(unit["command"]), Path(unit["directory"])
        at = words.index("-o")
        target = re.findall(r"CMakeFiles/(.+?)\.dir/", words[at + 1])[0]
        rule = _output([*words[:at], *words[at + 2 :], "-M"], directory)
        names = [name((directory / path).resolve()) for path in dependencies(rule)]
        return {Edge(target, names[0], read) for read in names if read}

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return set().union(*pool.map(edges, json.loads((build / "compile_commands.json").read_text())))


def from_command(root: Path, command: str) -> set[Edge]:
    """Run any build in a copy of the tree, with stand-in compilers that log what they would read."""
    copy, programs, log = (root.parent / name for name in ("copy", "programs", "log"))
    for folder in (copy, programs):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    programs.mkdir()
    log.write_text("")
    for compiler in _COMPILERS:
        if real := shutil.which(compiler):
            recorder = shlex.join(map(str, (sys.executable, "-IS", _RECORDER, real, root, copy, log)))
            (programs / compiler).write_text(f'#!/bin/sh\nexec {recorder} "$@"\n')
            (programs / compiler).chmod(0o755)
    _output(["env", f"PATH={programs}{os.pathsep}{os.environ['PATH']}", "sh", "-c", command], copy)
    return {Edge("", *json.loads(line)) for line in log.read_text().splitlines()}


def _output(command: list[str], directory: Path) -> str:
    done = subprocess.run(command, cwd=directory, capture_output=True, errors="replace")
    if done.returncode:
        raise BuildFailed(" ".join((done.stderr.strip() or done.stdout).split())[-300:] or "the build failed")
    return done.stdout
