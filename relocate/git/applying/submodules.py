"""The two pointers that tie a submodule's checkout to its repository."""

import os
import shutil
import tempfile
from collections.abc import Iterator

from relocate.core import paths
from relocate.git.applying.change import Write
from relocate.git.repository import Repository, nul_split
from relocate.git.snapshots import read_disk

_POINTER = b"gitdir: "
# `git sparse-checkout` moves core.worktree from the first to the second.
_CONFIG_FILES = ("config", "config.worktree")


def reconnect(repository: Repository, old: str, new: str, outermost: str) -> Iterator[Write]:
    """The writes that keep a moved submodule working, and those nested in it."""
    checkout = repository.path(old)
    if os.path.realpath(checkout) != os.path.normpath(checkout):
        return  # nothing is written through a link
    pointer = read_disk(f"{checkout}/.git")
    if pointer and pointer.startswith(_POINTER):
        store = os.path.realpath(os.path.join(checkout, paths.decode(pointer.removeprefix(_POINTER).strip())))
        # A nested submodule's repository may itself be inside what moves.
        if not paths.is_within(_spelled(store, repository.root), outermost):
            updated = _POINTER + paths.encode(_spelled(store, repository.path(new))) + b"\n"
            if updated != pointer:
                yield Write(f"{old}/.git", f"{new}/.git", pointer, updated)
            yield from _set_work_tree(repository, store, new)
    for nested in _nested_paths(repository, checkout):
        yield from reconnect(repository, f"{old}/{nested}", f"{new}/{nested}", outermost)


def _spelled(path: str, start: str | os.PathLike[str]) -> str:
    return os.path.relpath(path, start).replace(os.sep, "/")


def _nested_paths(repository: Repository, checkout: str) -> list[str]:
    listed = repository.attempt("config", f"--file={checkout}/.gitmodules", "-z", "--get-regexp", r"\.path$")
    found = {paths.join("", row.partition("\n")[2]) for row in nul_split(listed.output)}
    return sorted(path for path in found if path and not paths.is_outside(path))


def _set_work_tree(repository: Repository, store: str, checkout: str) -> Iterator[Write]:
    for config in (os.path.join(store, name) for name in _CONFIG_FILES):
        if repository.attempt("config", f"--file={config}", "core.worktree").status:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copy(config, scratch)
            work_tree = _spelled(repository.path(checkout), store)
            repository.run("config", f"--file={copy}", "core.worktree", work_tree)
            place = _spelled(os.path.realpath(config), repository.root)
            yield Write(place, place, read_disk(repository.path(place)), read_disk(copy))
