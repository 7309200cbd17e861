"""Takes a journal's steps on disk, and takes them back.

The progress file gains one byte before each step, and loses it once the step has been taken back.
"""

import errno
import os
import shutil
import stat
from pathlib import Path

from relocate.core.errors import RelocateError, UnfinishedError, listing
from relocate.git.applying.change import DiskStep, digest
from relocate.git.snapshots import read_disk

_BEGUN, _NEEDLESS = b".", b"-"


def is_real_directory(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _is_empty_directory(path: str) -> bool:
    return is_real_directory(path) and not os.listdir(path)


def take(root: Path, steps: list[DiskStep], progress_file: Path) -> None:
    with open(progress_file, "xb", buffering=0) as progress:
        for step in steps:
            path, to = os.path.join(root, step.path), os.path.join(root, step.to)
            if step.action == "rename":
                if os.path.lexists(to):
                    raise RelocateError(f"{step.to} is in the way", "Move it aside, and run this again.")
                progress.write(_BEGUN)
                _rename(path, to)
            elif step.action == "mkdir" and not is_real_directory(path):
                progress.write(_BEGUN)
                os.mkdir(path)
                _set_mode(path, step.detail)
            elif step.action == "rmdir" and _is_empty_directory(path):
                progress.write(_BEGUN)
                os.rmdir(path)
            else:
                progress.write(_NEEDLESS)


def _set_mode(directory: str, mode: str) -> None:
    if mode and stat.S_IMODE(os.stat(directory).st_mode) != int(mode):
        os.chmod(directory, int(mode))


def _rename(source: str, target: str) -> None:
    try:
        os.rename(source, target)
    except OSError as error:
        # In a container, overlayfs will not rename a directory that came with the image.
        if error.errno != errno.EXDEV or not is_real_directory(source):
            raise
        os.mkdir(target)
        shutil.copymode(source, target)
        for name in os.listdir(source):
            _rename(os.path.join(source, name), os.path.join(target, name))
        os.rmdir(source)


def take_back(root: Path, steps: list[DiskStep], progress_file: Path) -> None:
    """Reverse the steps that were begun. It is safe to stop at any point and run again."""
    marks = progress_file.read_bytes()
    begun = [(number, step) for number, step in enumerate(steps[: len(marks)]) if marks[number] in _BEGUN]
    _require_unedited(root, [step for _, step in begun])
    for number, step in reversed(begun):
        path, to = os.path.join(root, step.path), os.path.join(root, step.to)
        if step.action == "rename" and os.path.lexists(to):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _put_back(to, path)
        elif step.action == "mkdir" and _is_empty_directory(path):
            os.rmdir(path)
        elif step.action == "rmdir":
            os.makedirs(path, exist_ok=True)
            _set_mode(path, step.detail)
        os.truncate(progress_file, number)


def _require_unedited(root: Path, begun: list[DiskStep]) -> None:
    """Refuse to throw away new contents that are neither ours nor a copy of what they replaced."""
    edited = []
    for step in begun:
        if step.action == "rename" and step.detail:
            now = read_disk(os.path.join(root, step.to))
            if digest(now) not in ("", step.detail) and now != read_disk(os.path.join(root, step.replaced)):
                edited.append(step.to)
    if edited:
        raise UnfinishedError(
            f"{listing(edited)} changed after the move was interrupted",
            "Move your version out of the way, and run `relocate undo` again.",
        )


def _put_back(moved: str, home: str) -> None:
    """Move a path home, which half of a directory or the copy from a `git checkout` may have taken."""
    if not os.path.lexists(home):
        _rename(moved, home)
    elif is_real_directory(moved) and is_real_directory(home):
        for name in os.listdir(moved):
            _put_back(os.path.join(moved, name), os.path.join(home, name))
        os.rmdir(moved)
    elif (data := read_disk(moved)) is not None and data == read_disk(home):
        os.replace(moved, home)
    else:
        raise UnfinishedError(
            f"{home} appeared after the move was interrupted",
            "Move it out of the way, and run `relocate undo` again.",
        )
