"""Runs clang-format on a tree that exists only in memory."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.options import Formatter
from relocate.core.snapshot import Snapshot

_STYLE_FILES = (".clang-format", "_clang-format", ".clang-format-ignore")


def find_formatter() -> Formatter:
    program = shutil.which(os.environ.get("CLANG_FORMAT") or "clang-format")
    if program is None:
        raise RelocateError(
            "--format needs clang-format, which was not found", "Put it on PATH, or name it in CLANG_FORMAT."
        )
    return lambda tree, lines: _format(program, tree, lines)


def _format(program: str, tree: Snapshot, lines: dict[str, list[tuple[int, int]]]) -> dict[str, bytes]:
    styles = {
        style
        for path in lines
        for above in paths.ancestors(path)
        for name in _STYLE_FILES
        if (style := paths.child(above, name)) in tree
    }
    if lines and not any(tree.named(name) for name in _STYLE_FILES[:2]):
        raise RelocateError("--format found no tracked .clang-format", "Add one, or leave out --format.")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        # Copies at their new paths find the style file that applies there.
        for path in (*styles, *lines):
            real = paths.join(paths.parent(path), tree.links[path]) if path in tree.links else path
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_bytes(tree.read(real) if real in tree else b"")

        def run(path: str) -> bytes:
            ranges = [f"--lines={first}:{last}" for first, last in lines[path]]
            command = [program, "-i", "--style=file", "--fallback-style=none", *ranges, f"./{path}"]
            done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
            if done.returncode:
                said = paths.decode(done.stderr).replace(scratch + os.sep, "").strip()
                raise RelocateError(
                    f"clang-format failed on {path}: {said}", "Correct that, or leave out --format."
                )
            return Path(scratch, path).read_bytes()

        return {
            path: text
            for path, text in zip(lines, pool.map(run, lines), strict=True)
            if text != tree.read(path)
        }
