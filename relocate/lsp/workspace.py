"""From the editor's addresses to repositories and their paths, and back."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.mapping import Mapping


class Location(NamedTuple):
    """A file in a checkout."""

    root: Path
    path: str
    # The root as the editor spells it, which may be through a symbolic link.
    spelled_root: Path


def locate(uri: str, is_followed: bool = True) -> Location | None:
    """None outside any checkout. Unless it `is_followed`, a link or a checkout is itself the file."""
    spelled = to_fs_path(uri)
    if not spelled or "\0" in spelled:
        return None
    place = Path(os.path.normpath(spelled))
    real = Path(os.path.realpath(place)) if is_followed else Path(os.path.realpath(place.parent), place.name)
    above = (real, *real.parents) if is_followed else real.parents
    root = next((directory for directory in above if os.path.exists(directory / ".git")), None)
    if root is None or ".git" in real.relative_to(root).parts:
        return None
    spelled_root = next(
        (each for each in (place, *place.parents) if Path(os.path.realpath(each)) == root), root
    )
    return Location(root, paths.join("", real.relative_to(root).as_posix()), spelled_root)


class Buffer(NamedTuple):
    """An open document at one moment."""

    uri: str
    version: int | None
    text: bytes


class Checkout(NamedTuple):
    """One repository as the editor has it at one moment."""

    root: Path
    spelled_root: Path
    buffers: dict[str, Buffer]

    @property
    def texts(self) -> dict[str, bytes]:
        return {path: buffer.text for path, buffer in self.buffers.items()}

    def uri(self, path: str) -> str:
        return self.buffers[path].uri if path in self.buffers else (self.spelled_root / path).as_uri()


def checkout_at(location: Location, documents: Iterable[TextDocument]) -> Checkout:
    buffers = {
        found.path: Buffer(document.uri, document.version, document.source.encode(errors="replace"))
        for document in documents
        if (found := locate(document.uri)) and found.root == location.root
    }
    return Checkout(location.root, location.spelled_root, buffers)


def mappings(renames: Sequence[types.FileRename]) -> list[tuple[Location, Mapping]]:
    """The renames of each checkout. Those of files that are in none are passed over."""
    found: dict[Path, tuple[Location, Mapping]] = {}
    for rename in renames:
        old, new = locate(rename.old_uri, is_followed=False), locate(rename.new_uri, is_followed=False)
        if old is None or old == new:
            continue
        if new is None or new.root != old.root:
            raise RelocateError(f"{old.path} leaves its repository", "Change what names it by hand.")
        found.setdefault(old.root, (old, Mapping({})))[1].rules[old.path] = new.path
    return list(found.values())
