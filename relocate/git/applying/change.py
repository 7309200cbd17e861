"""A change to the work tree and index, and the single steps that make it."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from relocate.core import paths
from relocate.git.entries import Difference
from relocate.git.repository import Repository


class Write(NamedTuple):
    """New contents for the file that is at `source` now and at `path` afterwards. None is no file."""

    source: str
    path: str
    before: bytes | None
    after: bytes | None


@dataclass
class Change:
    """Renames and writes in the work tree, and the index entries that go with them."""

    # Files and whole directories, tracked or not. They apply at once.
    renames: list[tuple[str, str]] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    entries: Difference = field(default_factory=dict)
    blobs: list[bytes] = field(default_factory=list)
    # Directories that an undo brings back or keeps, empty or not.
    directory_modes: dict[str, int] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.renames or self.writes or self.entries)


class DiskStep(NamedTuple):
    """One rename, mkdir or rmdir, from the root. None destroys a file, so each can be taken back."""

    action: Literal["rename", "mkdir", "rmdir"]
    path: str
    to: str = ""
    # For a rename that puts new contents in place, their digest. For a directory, its mode, if known.
    detail: str = ""
    # For new contents, where the file that they replace is held.
    replaced: str = ""


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def held_old(hold: str, number: int) -> str:
    return f"{hold}/old-{number}"


def held_new(hold: str, number: int) -> str:
    return f"{hold}/new-{number}"


def directories_above(files: Iterable[str]) -> set[str]:
    """Every directory that holds one of these paths, at any depth, but for the root."""
    parents = set(map(paths.parent, files))
    return {above for parent in parents for above in (parent, *paths.ancestors(parent))} - {""}


def steps_for(repository: Repository, change: Change, hold: str) -> list[DiskStep]:
    """Turn a change into steps. `hold` is for files that are out of place, and has the new contents."""
    replaced = {n: write.source for n, write in enumerate(change.writes) if write.before is not None}
    steps = [DiskStep("rename", source, held_old(hold, n)) for n, source in replaced.items()]
    held = set(replaced.values())
    renames = [(source, target) for source, target in change.renames if source not in held]
    placements = [
        DiskStep("rename", held_new(hold, n), write.path, digest(write.after), held_old(hold, n))
        for n, write in enumerate(change.writes)
        if write.after is not None
    ]
    # Deepest first. A directory that is not empty by then stays.
    emptied = _modes(repository, _left_behind(change) - change.directory_modes.keys())
    removals = [DiskStep("rmdir", path, detail=str(emptied[path])) for path in sorted(emptied, reverse=True)]
    gone: set[str] = set()
    if _must_clear_first(change):
        steps += [DiskStep("rename", source, f"{hold}/moving-{n}") for n, (source, _) in enumerate(renames)]
        steps += removals
        renames = [(f"{hold}/moving-{n}", target) for n, (_, target) in enumerate(renames)]
        gone, removals = _vacated(change) | {step.path for step in removals}, []
    arrivals = {target for _, target in renames}
    for directory in _missing(repository, arrivals, [step.to for step in placements], gone):
        steps.append(DiskStep("mkdir", directory, detail=str(change.directory_modes.get(directory, ""))))
    steps += [DiskStep("rename", source, target) for source, target in renames]
    return steps + placements + removals


def _must_clear_first(change: Change) -> bool:
    """Does anything arrive where something leaves, as in a swap, or on a file system that ignores case?"""
    sources, targets = {old for old, _ in change.renames}, {new for _, new in change.renames}
    # Forwarding headers go into a directory that has just left, and their undo brings it back.
    refilled = directories_above(write.path for write in change.writes if None in (write.before, write.after))
    above_sources, above_targets = directories_above(sources), directories_above(targets)
    return (
        not refilled.isdisjoint(sources | targets)
        or _meet(sources, targets | above_targets)
        or _meet(targets, above_sources)
        or _meet(above_sources - above_targets, above_targets - above_sources)
    )


def _meet(first: set[str], second: set[str]) -> bool:
    return not set(map(str.casefold, first)).isdisjoint(map(str.casefold, second))


def _vacated(change: Change) -> set[str]:
    deleted = {write.source for write in change.writes if write.after is None}
    return deleted | {source for source, _ in change.renames}


def _left_behind(change: Change) -> set[str]:
    """The directories that the change may leave empty."""
    vacated = _vacated(change)
    return directories_above(vacated) - vacated


def directories_to_restore(repository: Repository, change: Change) -> dict[str, int]:
    """Find the modes of the directories that the change may remove, and of the empty ones it fills."""
    filled = directories_above(target for _, target in change.renames) - _vacated(change)
    empty = {path for path in _modes(repository, filled) if not os.listdir(repository.path(path))}
    return _modes(repository, _left_behind(change) | empty)


def _modes(repository: Repository, directories: set[str]) -> dict[str, int]:
    return {
        directory: stat.S_IMODE(os.stat(repository.path(directory)).st_mode)
        for directory in directories
        if os.path.isdir(repository.path(directory)) and not paths.is_outside(directory)
    }


def _missing(repository: Repository, arrivals: set[str], written: list[str], gone: set[str]) -> Iterator[str]:
    """The directories that may have to be made, outermost first."""
    folded = set(map(str.casefold, gone))
    for directory in sorted(directories_above([*arrivals, *written])):
        lineage = (directory, *paths.ancestors(directory))
        may_go = not folded.isdisjoint(map(str.casefold, lineage))
        if arrivals.isdisjoint(lineage) and (may_go or not os.path.isdir(repository.path(directory))):
            yield directory
