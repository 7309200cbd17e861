"""A change to the work tree and index, and the single steps that make it."""

import hashlib
import os
import stat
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
    # Files and whole directories, tracked or not. They apply at once.
    renames: list[tuple[str, str]] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    entries: Difference = field(default_factory=dict)
    blobs: list[bytes] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.renames or self.writes or self.entries)


class Step(NamedTuple):
    """Paths are relative to the root. Every step can be taken back without needing disk space."""

    action: Literal["rename", "mkdir", "rmdir"]
    path: str
    to: str = ""
    # For a rename that puts new contents in place, their digest. For rmdir, the directory's mode.
    detail: str = ""


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def _overlap(renames: list[tuple[str, str]]) -> bool:
    """Does any destination lie on or across a source, on a file system that ignores case?"""
    sources, targets = ({path.casefold() for path in side} for side in zip(*renames, strict=True))
    return any(
        not others.isdisjoint((path, *paths.ancestors(path)))
        for these, others in ((sources, targets), (targets, sources))
        for path in these
    ) or _differ_in_case_only(renames)


def _differ_in_case_only(renames: list[tuple[str, str]]) -> bool:
    old, new = (
        {above for path in side for above in paths.ancestors(path)} for side in zip(*renames, strict=True)
    )
    return not {path.casefold() for path in old - new}.isdisjoint(path.casefold() for path in new - old)


def steps_for(repository: Repository, change: Change, hold: str) -> list[Step]:
    """`hold` is a directory for files that are out of place. New contents wait there as `new-N`."""
    numbered = list(enumerate(change.writes))
    steps = [
        Step("rename", write.source, f"{hold}/old-{n}") for n, write in numbered if write.before is not None
    ]
    replaced = {write.source for write in change.writes if write.before is not None}
    renames = [(source, target) for source, target in change.renames if source not in replaced]
    vacated = [source for source, _ in change.renames] + [
        write.source for write in change.writes if write.after is None
    ]
    arrivals = [target for _, target in renames] + [
        write.path for write in change.writes if write.after is not None
    ]
    removals = _removals(repository, vacated)
    # Forwarding headers go into a directory that has just left, and their undo brings it back.
    made = {
        above
        for write in change.writes
        if None in (write.before, write.after)
        for above in paths.ancestors(write.path if write.after else write.source)
    }
    refilled = any(source in made or target in made for source, target in change.renames)
    if change.renames and (refilled or _overlap(change.renames)):
        steps += [Step("rename", source, f"{hold}/moving-{n}") for n, (source, _) in enumerate(renames)]
        renames = [(f"{hold}/moving-{n}", target) for n, (_, target) in enumerate(renames)]
        steps += removals
        gone, removals = {*vacated, *(step.path for step in removals)}, []
    else:
        gone = set()
    steps += _creations(repository, arrivals, {target for _, target in renames}, gone)
    steps += [Step("rename", source, target) for source, target in renames]
    steps += [
        Step("rename", f"{hold}/new-{n}", write.path, digest(write.after))
        for n, write in numbered
        if write.after is not None
    ]
    return steps + removals


def _removals(repository: Repository, vacated: list[str]) -> list[Step]:
    directories = {above for path in vacated for above in paths.ancestors(path) if above} - set(vacated)
    steps = []
    for directory in sorted(directories, reverse=True):
        if os.path.isdir(repository.path(directory)) and not paths.is_outside(directory):
            mode = stat.S_IMODE(os.stat(repository.path(directory)).st_mode)
            steps.append(Step("rmdir", directory, detail=str(mode)))
    return steps


def _creations(
    repository: Repository, arrivals: list[str], arriving_whole: set[str], gone: set[str]
) -> list[Step]:
    needed = {
        above for parent in set(map(paths.parent, arrivals)) for above in (parent, *paths.ancestors(parent))
    }
    folded = {path.casefold() for path in gone}
    steps = []
    for directory in sorted(needed - {""}):
        lineage = (directory, *paths.ancestors(directory))
        may_go = not folded.isdisjoint(path.casefold() for path in lineage)
        if arriving_whole.isdisjoint(lineage) and (may_go or not os.path.isdir(repository.path(directory))):
            steps.append(Step("mkdir", directory))
    return steps
