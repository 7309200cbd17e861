"""What the trials share: their command line, scratch repositories, and runs with their cost."""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.environment import isolate
from tests.support.repos import Repo

# What Debian adds to a source package is no part of the project.
_NOT_COPIED = shutil.ignore_patterns(".git", ".pc", "debian")


class Run(NamedTuple):
    """A finished command. The time is CPU time, and includes that of its children."""

    status: int
    said: str
    seconds: float
    megabytes: float


def parser_for(target: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"make {target} ARGS=...",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def directory(argument: str) -> Path:
    """An argument that must name a directory."""
    if not os.path.isdir(argument):
        raise argparse.ArgumentTypeError(f"{argument} is not a directory")
    return Path(argument).resolve()


def find_clone(clones: Path, name: str) -> Path | None:
    """The clone of `owner/name`, in a folder that has one or both parts for its name."""
    folders = (clones / name, clones / name.partition("/")[2])
    return next((folder for folder in folders if folder.is_dir()), None)


@contextmanager
def scratch_repo() -> Iterator[Repo]:
    """An empty work tree, in a directory that also holds the cache and whatever else the trial needs."""
    with tempfile.TemporaryDirectory() as scratch:
        isolate()
        os.environ["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        repo = Repo(Path(scratch).resolve() / "repo")
        repo.root.mkdir()
        yield repo


@contextmanager
def scratch_clone(clone: Path) -> Iterator[Repo]:
    """It borrows the clone's objects, and has nothing checked out."""
    with scratch_repo() as repo:
        made = measured(repo, "git", "clone", "--quiet", "--shared", "--no-checkout", clone, ".")
        if made.status:
            raise SystemExit(f"cannot clone {clone}: {made.said}")
        yield repo


@contextmanager
def scratch_copy(project: Path) -> Iterator[Repo]:
    """A repository with the project's files in one commit."""
    with scratch_repo() as repo:
        shutil.copytree(project, repo.root, symlinks=True, ignore=_NOT_COPIED, dirs_exist_ok=True)
        repo.commit_as_base()
        yield repo


def measured(repo: Repo, *command: str | Path, **environment: str) -> Run:
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            cwd=repo.root,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = output.read().decode(errors="replace")
    return Run(process.returncode, said, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
