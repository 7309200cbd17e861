"""The text that the editor holds, where the disk has other text or none."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from relocate.core.snapshot import EXECUTABLE, REGULAR
from relocate.core.text import to_text
from relocate.git.work_tree import Stamp, WorkTree

# The text of the editor's open files, by their paths.
Buffers = Mapping[str, bytes]


class _HeldEdit(NamedTuple):
    text: bytes
    # Of the file on disk, when the editor was given the edit.
    stamp: Stamp


class UnsavedText:
    """An editor shows a server only the buffers of its languages, but holds the edits of others unsaved too.

    So an edit that it was given is taken to be there, until the file is saved or its buffer is shown.
    """

    def __init__(self, work_tree: WorkTree) -> None:
        self._work_tree = work_tree
        self._held: dict[str, _HeldEdit] = {}
        # If one of these buffers has no file, that was renamed or deleted, and is not yet to be written.
        self._had_files: set[str] = set()

    def hold(self, path: str, text: bytes, stamp: Stamp | None) -> None:
        """A file that the editor has created has no stamp yet. It is empty on disk until it is saved."""
        created = self._work_tree.files.get(path)
        if stamp is None and created and not created.stamp.size:
            stamp = created.stamp
        if stamp:
            self._held[path] = _HeldEdit(text, stamp)

    def is_presumed(self, path: str) -> bool:
        """Is the file's text only what the editor was asked to make of it?"""
        return path in self._held

    def follow(self, renames: Mapping[str, str]) -> None:
        self._held = {renames.get(path, path): held for path, held in self._held.items()}
        self._had_files.update(renames)

    def forget(self, path: str) -> None:
        self._held.pop(path, None)

    def texts(self, buffers: Buffers) -> dict[str, bytes]:
        """Of each file that differs from the disk."""
        files = self._work_tree.files
        self._had_files = {path for path in buffers if path in files or path in self._had_files}
        self._held = {
            path: held
            for path, held in self._held.items()
            if path not in buffers and path in files and files[path].stamp == held.stamp
        }
        texts = {path: held.text for path, held in self._held.items()}
        return texts | {path: text for path, text in buffers.items() if self._is_unsaved(path, text)}

    def _is_unsaved(self, path: str, text: bytes) -> bool:
        file = self._work_tree.files.get(path)
        if file is None:  # it is new, or gone, or ignored
            return path not in self._had_files and not os.path.lexists(self._work_tree.repository.path(path))
        return file.stamp.mode in (REGULAR, EXECUTABLE) and to_text(file.read() or b"") != text
