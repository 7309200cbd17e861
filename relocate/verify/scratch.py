"""Copies of a tree in a scratch directory, and the programs that run in them."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from relocate.core.move import Move
from relocate.core.snapshot import EXECUTABLE, SUBMODULE, SYMLINK, Snapshot

# Under a git hook, these would point the project's own git commands at the real repository.
_OF_THE_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


class Copies:
    """Makes copies of the trees before and after a move. Each is a `source` directory in one of its own."""

    def __init__(self, scratch: Path, move: Move, after: Snapshot, work_tree: Path) -> None:
        self._scratch, self.move, self._after, self._work_tree = scratch, move, after, work_tree

    def before(self) -> Path:
        tree = self.move.before
        return self._copy(tree, {path: self._work_tree / path for path in tree.submodules})

    def after(self) -> Path:
        submodules = self.move.before.submodules
        return self._copy(self._after, {self.move.file(path): self._work_tree / path for path in submodules})

    def _copy(self, tree: Snapshot, checkouts: dict[str, Path]) -> Path:
        source = Path(tempfile.mkdtemp(dir=self._scratch), "source")
        export(tree, source, checkouts)
        return source


@contextmanager
def scratch_copies(move: Move, after: Snapshot, work_tree: Path) -> Iterator[Copies]:
    with tempfile.TemporaryDirectory(prefix="relocate-verify-", ignore_cleanup_errors=True) as scratch:
        yield Copies(Path(scratch).resolve(), move, after, work_tree)


def export(tree: Snapshot, directory: Path, checkouts: dict[str, Path]) -> None:
    """`checkouts` says where each submodule's files can be copied from."""
    now = time.time()
    for path, mode in tree.modes.items():
        place = directory / path
        place.parent.mkdir(parents=True, exist_ok=True)
        if mode == SUBMODULE and checkouts[path].is_dir():
            shutil.copytree(checkouts[path], place, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        elif mode == SYMLINK:
            place.symlink_to(tree.links[path])
        elif mode != SUBMODULE:
            place.write_bytes(tree.read(path))
            place.chmod(0o755 if mode == EXECUTABLE else 0o644)
            # Or make would rebuild a tracked output that happened to be written before its input.
            os.utime(place, (now, now))


def run(command: Sequence[str] | str, directory: Path) -> subprocess.CompletedProcess[bytes]:
    """A string is for the shell, and all that it says is in `stdout`."""
    env = {name: value for name, value in os.environ.items() if name not in _OF_THE_REPOSITORY}
    env["GIT_CEILING_DIRECTORIES"] = str(directory.parent)
    is_line = isinstance(command, str)
    # A file and no pipe, which a job that is left in the background would keep open.
    with tempfile.TemporaryFile() as output:
        done = subprocess.run(
            command,
            shell=is_line,
            cwd=directory,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output if is_line else subprocess.PIPE,
            check=False,
        )
        output.seek(0)
        done.stdout = output.read()
    return done
