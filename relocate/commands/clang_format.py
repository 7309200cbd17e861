"""Runs clang-format on a tree that exists only in memory."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.options import Formatter
from relocate.core.snapshot import Snapshot

_STYLE_FILES = (".clang-format", "_clang-format")
_IGNORE_FILE = ".clang-format-ignore"
_NO_STYLE_FOR_LANGUAGE = b"do(es) not support"
_REMEDY = "Correct that, or pass --no-format."

_Ranges = list[tuple[int, int]]


def find_formatter() -> Formatter:
    program = shutil.which(os.environ.get("CLANG_FORMAT") or "clang-format")
    if program is None:
        raise RelocateError(
            "--format needs clang-format, which was not found", "Put it on PATH, or name it in CLANG_FORMAT."
        )
    return partial(_format_tree, os.path.abspath(program))


def _above(tree: Snapshot, path: str, names: tuple[str, ...]) -> set[str]:
    places = (paths.child(directory, name) for directory in paths.ancestors(path) for name in names)
    return {place for place in places if place in tree}


def _format_tree(program: str, tree: Snapshot, lines: dict[str, _Ranges]) -> dict[str, bytes]:
    if lines and not any(tree.named(name) for name in _STYLE_FILES):
        raise RelocateError("--format found no tracked .clang-format", "Add one, or pass --no-format.")
    styled = [path for path in lines if _above(tree, path, _STYLE_FILES)]
    settings = {found for path in styled for found in _above(tree, path, (*_STYLE_FILES, _IGNORE_FILE))}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        # Copies at their new paths find the style file that applies there.
        for path in (*settings, *styled):
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_bytes(_read_through_link(tree, path))
        results = pool.map(lambda path: _format_file(program, scratch, path, lines[path]), styled)
        return {path: text for path, text in zip(styled, results, strict=True) if text != tree.read(path)}


def _read_through_link(tree: Snapshot, path: str) -> bytes:
    real = paths.join(paths.parent(path), tree.links[path]) if path in tree.links else path
    if real not in tree:
        raise RelocateError(f"{path} links to {real}, which git does not track", _REMEDY)
    return tree.read(real)


def _format_file(program: str, scratch: str, path: str, ranges: _Ranges) -> bytes:
    limits = [f"--lines={first}:{last}" for first, last in ranges]
    command = [program, "-i", "--style=file", "--fallback-style=none", *limits, f"./{path}"]
    try:
        done = subprocess.run(
            command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError as error:
        raise RelocateError(f"cannot run {program}: {error.strerror}", _REMEDY) from error
    if done.returncode and _NO_STYLE_FOR_LANGUAGE not in done.stderr:
        said = paths.decode(done.stderr).replace(scratch + os.sep, "").strip()
        raise RelocateError(f"clang-format failed on {path}: {said}", _REMEDY)
    return Path(scratch, path).read_bytes()
