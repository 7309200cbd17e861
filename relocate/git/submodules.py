"""The two pointers that tie a submodule's checkout to its repository."""

import os
import shutil
import tempfile
from collections.abc import Iterator

from relocate.core import paths
from relocate.git.change import Write
from relocate.git.repository import Repository, nul_split
from relocate.git.snapshots import read_disk

_POINTER = b"gitdir: "


def reconnect(repository: Repository, old: str, new: str, outermost: str) -> Iterator[Write]:
    """The writes that keep a moved submodule working, and those nested in it."""
    pointer = read_disk(repository.path(f"{old}/.git"))
    if pointer and pointer.startswith(_POINTER):
        store = os.path.normpath(
            os.path.join(repository.path(old), paths.decode(pointer[len(_POINTER) :].strip()))
        )
        # A nested submodule's repository may itself be inside what moves.
        if not paths.is_within(_spelled(store, repository.root), outermost):
            yield from _repoint(repository, old, new, pointer, store)
    listed = repository.attempt(
        "config", "--file", repository.path(f"{old}/.gitmodules"), "-z", "--get-regexp", r"\.path$"
    )
    for row in nul_split(listed.output):
        nested = paths.join("", row.partition("\n")[2])
        if nested and not paths.is_outside(nested):
            yield from reconnect(repository, f"{old}/{nested}", f"{new}/{nested}", outermost)


def _spelled(path: str, start: str | os.PathLike[str]) -> str:
    return os.path.relpath(path, start).replace(os.sep, "/")


def _repoint(repository: Repository, old: str, new: str, pointer: bytes, store: str) -> Iterator[Write]:
    updated = _POINTER + paths.encode(_spelled(store, repository.path(new))) + b"\n"
    if updated != pointer:
        yield Write(f"{old}/.git", f"{new}/.git", pointer, updated)
    config = os.path.join(store, "config")
    if not os.path.isfile(config):
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copy(config, scratch)
        repository.run("config", "--file", copy, "core.worktree", _spelled(repository.path(new), store))
        place = _spelled(config, repository.root)
        yield Write(place, place, read_disk(config), read_disk(copy))
