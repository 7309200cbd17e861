"""Finding the moves that were made without relocate: in commits, in the index, or only on disk."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from relocate.commands import submodule_bumps
from relocate.commands.baselines import Baseline, CheckScope
from relocate.commands.submodule_bumps import Bump, with_new_files, with_old_files
from relocate.core import filetypes, limits, paths
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.snapshot import SUBMODULE, Snapshot
from relocate.git import history, rename_detection
from relocate.git.conversions import Conversions
from relocate.git.entries import ASSUME_UNCHANGED, INTENT_TO_ADD, UNMERGED, Entry, staged_changes
from relocate.git.objects import blob_id, stored_form
from relocate.git.rename_detection import Inferred, Side
from relocate.git.snapshots import CommitSnapshot, EarlierSnapshot, IndexSnapshot, StoredSnapshot


class HandMove(NamedTuple):
    """The moves that were made since one baseline."""

    before: Snapshot
    mapping: Mapping
    # Deleted files that could be any of several added ones.
    unclear: dict[str, list[str]]
    # The other sides of a merge.
    others: list[Snapshot]
    # The submodules whose files moved. `before` and `others` have those files, as `mapping` names them.
    bumps: Sequence[Bump] = ()

    def applied_to(self, options: Options) -> Options:
        foreign = frozenset(path for bump in self.bumps for path in bump.files())
        return replace(options, unclear=self.unclear, foreign=foreign)


class UnstagedRenames(NamedTuple):
    """Renames that the index has heard of in part, or not at all."""

    pairs: dict[str, str]
    unclear: dict[str, list[str]]
    # The index entries that would make each pair either wholly staged or wholly unstaged.
    amendments: dict[str, Entry | None]


def since_baseline(
    baseline: Baseline,
    scope: CheckScope,
    stored: StoredSnapshot,
    current: Snapshot,
    on_disk: dict[str, str],
    given: Mapping | None,
) -> HandMove:
    """Pair the files that were deleted since a baseline with those that were added.

    `current` is `stored` with the renames in `on_disk`. `given` is what the user says moved.
    """
    repository = stored.repository
    before = EarlierSnapshot(stored, baseline.changes)
    told = given.renames(before) if given else {}
    known = {old: new for old, new in on_disk.items() if old in before}
    known |= {
        old: new for old, new in told.items() if new in current and (old not in current or new not in before)
    }
    taken = set(known.values())
    deleted, added = {}, {}
    for path, (old, new) in baseline.changes.items():
        if old and not new and path not in known:
            deleted[path] = old.oid
        elif new and not old and on_disk.get(path, path) not in taken:
            added[path] = stored.entry(path).oid
    hints: dict[str, str] = {}
    if deleted and added:
        tips = [scope.tip or "HEAD"] if scope.since else baseline.others
        for tip in tips:
            hints |= history.renames_between(repository, baseline.commit, tip)
    pairs, unclear = rename_detection.infer(Side(deleted, before.read), Side(added, stored.read), hints)
    pairs = {old: on_disk.get(new, new) for old, new in pairs.items() if not _changes_role(old, new)} | known
    bumps = list(submodule_bumps.bumps(repository, baseline))
    pairs |= {old: new for bump in bumps for old, new in bump.renames().items()}
    sides = (CommitSnapshot(repository, other, stored.reader) for other in baseline.others)
    others = [with_new_files(side, [bump for bump in bumps if bump.is_in(side)]) for side in sides]
    earlier = with_old_files(before, bumps)
    mapping = rename_detection.as_mapping(pairs, earlier, with_new_files(current, bumps))
    return HandMove(earlier, mapping, unclear, others, bumps)


def _changes_role(old: str, new: str) -> bool:
    """Did `x.h` become the template `x.h.in`, or the reverse? Includes then go on naming `x.h`."""
    was, now = (filetypes.language_suffix(path) != paths.suffix(path) for path in (old, new))
    return was != now


def on_disk(index: IndexSnapshot, untracked: list[str], given: Mapping | None) -> UnstagedRenames:
    """Find the renames made by plain `mv`, perhaps with a `git add` of only the old path or the new."""
    gone = {
        path: old
        for path, (old, new) in index.unstaged.items()
        if old and not new and old.mode != SUBMODULE and index.entry(path).flags != UNMERGED
    }
    # Git does not look for a file that it assumes unchanged, as under core.ignoreStat it assumes of all.
    assumed = (path for path in index.doubtful if index.entry(path).flags == ASSUME_UNCHANGED)
    gone |= {path: index.entry(path) for path in assumed if not os.path.lexists(index.repository.path(path))}
    intended = [path for path in index.doubtful if index.entry(path).flags == INTENT_TO_ADD]
    if not (gone or untracked or intended):
        return UnstagedRenames({}, {}, {})
    removed, added = _unpaired_staged(index)
    lost = gone | {path: entry for path, entry in removed.items() if index.on_disk(path) is None}
    arrived = [path for path in added if path not in gone]
    pairs, unclear = _pair_with_disk(index, lost, [*arrived, *intended, *untracked], given)
    pairs = {old: new for old, new in pairs.items() if old in gone or new not in added}
    amendments: dict[str, Entry | None] = {}
    for old, new in pairs.items():
        if old in removed:
            amendments[new] = removed[old]
        elif new in index:
            amendments[old if new in added else new] = None
    return UnstagedRenames(pairs, {old: places for old, places in unclear.items() if old in gone}, amendments)


def _unpaired_staged(index: IndexSnapshot) -> tuple[dict[str, Entry], set[str]]:
    """The staged deletions and additions that are not halves of one rename."""
    changes = staged_changes(index.repository, index.repository.commit_id("HEAD"))
    removed = {path: old for path, (old, new) in changes.items() if old and not new}
    added = {path: index.entry(path).oid for path, (old, new) in changes.items() if new and not old}
    deleted = Side({path: entry.oid for path, entry in removed.items()}, EarlierSnapshot(index, changes).read)
    pairs = rename_detection.infer(deleted, Side(added, index.read)).pairs
    unpaired = {path: entry for path, entry in removed.items() if path not in pairs}
    return unpaired, added.keys() - set(pairs.values())


def _pair_with_disk(
    index: IndexSnapshot, lost: dict[str, Entry], candidates: list[str], given: Mapping | None
) -> Inferred:
    def is_free(path: str) -> bool:
        return (path not in index or path in offered) and index.on_disk(path) is not None

    offered = set(candidates)
    known = {old: new for old in lost if given and (new := given(old)) != old and is_free(new)}
    deleted = {path: entry.oid for path, entry in lost.items() if path not in known}
    index.reader.fetch_missing(entry.oid for entry in lost.values() if entry.mode != SUBMODULE)
    kinds, taken = set(map(rename_detection.kind, deleted)), set(known.values())
    fitting = [path for path in candidates if rename_detection.kind(path) in kinds and path not in taken]
    pairs, unclear = rename_detection.infer(
        Side(deleted, lambda path: index.reader.read(deleted[path]) or b""),
        _as_if_added(index, fitting[: limits.PAIRING_UNTRACKED]),
    )
    pairs |= known
    # A tracked file can be ignored at its new path, and is then not among the candidates.
    taken, neighbours = set(pairs.values()), rename_detection.Neighbours(pairs)
    for old in deleted.keys() - pairs.keys() - unclear.keys():
        places = [new for new in neighbours.places(old) if new not in taken and is_free(new)]
        if len(places) == 1:
            pairs[old] = places[0]
            taken.add(places[0])
    return Inferred(pairs, unclear)


def _as_if_added(index: IndexSnapshot, files: list[str]) -> Side:
    """Files on disk in the form that git would store, so that they can be compared with blobs."""
    repository = index.repository
    conversions = Conversions(repository, files)
    filtered: dict[str, bytes] = {}
    ids = {}
    for path in files:
        if index.is_oversize(path) or (data := index.on_disk(path)) is None:
            continue
        if path in conversions.filters:
            filtered[path] = stored_form(repository, path, data)
        ids[path] = blob_id(repository, filtered.get(path) or conversions.decoded(path, data))
    return Side(ids, lambda path: filtered.get(path) or conversions.decoded(path, index.on_disk(path) or b""))
