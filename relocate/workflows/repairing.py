"""`relocate check` and `relocate fix`: the planner, for moves that were made without it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

from relocate import planner
from relocate.core import paths
from relocate.core.errors import RelocateError, listing
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.plan import BLOCKING_KINDS, Edit, Finding, Plan
from relocate.core.snapshot import SUBMODULE, Overlay, Snapshot
from relocate.git import destinations, history, inference, locks
from relocate.git.entries import UNMERGED, blob_id
from relocate.git.inference import Side
from relocate.git.patch import FileChange, file_patch
from relocate.git.repository import Repository
from relocate.git.snapshots import (
    CommitSnapshot,
    EarlierSnapshot,
    IndexSnapshot,
    StoredSnapshot,
    untracked_files,
)
from relocate.workflows import settings
from relocate.workflows.baselines import Baseline, Comparison
from relocate.workflows.proposal import Proposal
from relocate.workflows.settings import Settings

_MOST_UNTRACKED = 20_000


class HandMove(NamedTuple):
    before: Snapshot
    mapping: Mapping
    unclear: dict[str, list[str]]


@dataclass
class Verdict:
    plan: Plan
    patch: bytes
    # The edits without which the build breaks.
    blocking: list[Edit]
    errors: list[Finding]
    deleted: int


def _hand_move(
    baseline: Baseline,
    stored: StoredSnapshot,
    current: Snapshot,
    plain: dict[str, str],
    since: bool,
    given: Mapping | None,
) -> HandMove:
    """`plain` holds the renames that the index has not been told of."""
    before = EarlierSnapshot(
        stored,
        {
            path: pair
            for path, pair in baseline.changes.items()
            if not (pair[1] and pair[1].flags == UNMERGED)
        },
    )
    deleted = {path: old.oid for path, (old, new) in baseline.changes.items() if old and not new}
    added = {path: new.oid for path, (old, new) in baseline.changes.items() if new and not old and new.oid}
    hints = history.renames_between(stored.repository, baseline.commit) if since else {}
    known = {old: new for old, new in (given.renames(before) if given else {}).items() if new in current}
    deleted = {path: oid for path, oid in deleted.items() if path not in known}
    added = {path: oid for path, oid in added.items() if plain.get(path, path) not in known.values()}
    pairs, unclear = inference.infer(Side(deleted, before.read), Side(added, stored.read), hints.items())
    pairs = {old: plain.get(new, new) for old, new in pairs.items()} | {
        old: new for old, new in plain.items() if old in before
    }
    return HandMove(before, inference.as_mapping(pairs | known, before, current), unclear)


def _plan_all(moves: list[HandMove], current: Snapshot, options: Options) -> Plan:
    """In a merge each parent may have moved files, and each plan starts from the one before."""
    whole = Plan(Mapping({}), [], [], [])
    for before, mapping, unclear in moves:
        plan = planner.plan(
            before, Overlay(current, contents=whole.contents) if whole.contents else current, mapping, options
        )
        whole.mapping = Mapping(whole.mapping.rules | mapping.rules)
        whole.renames += plan.renames
        whole.edits += plan.edits
        whole.findings += [
            _with_doubt(finding, unclear) for finding in plan.findings if finding.code != "namespace-offer"
        ]
        whole.contents |= plan.contents
        whole.needles = b"|".join(filter(None, (whole.needles, plan.needles)))
    whole.findings = sorted(set(whole.findings))
    return whole


def _with_doubt(finding: Finding, unclear: dict[str, list[str]]) -> Finding:
    old = finding.message.partition(" was deleted")[0]
    if finding.code != "deleted" or old not in unclear:
        return finding
    message = f"it is unclear whether {old} became {listing(unclear[old], 3)}; say which with `relocate fix --map FILE`"
    return replace(finding, code="unclear-move", message=message)


def check(repository: Repository, comparison: Comparison) -> Verdict:
    stored = CommitSnapshot(repository, comparison.tip) if comparison.tip else IndexSnapshot(repository)
    chosen = settings.parse_settings(stored.read(settings.FILE) if settings.FILE in stored else None)
    baselines = [baseline for baseline in comparison.baselines if baseline.has_deletions]
    moves = [_hand_move(baseline, stored, stored, {}, bool(comparison.since), None) for baseline in baselines]
    plan = _plan_all(moves, stored, chosen.options())
    blocking, errors = [edit for edit in plan.edits if edit.kind in BLOCKING_KINDS], plan.errors
    if len(comparison.baselines) > 1:
        parents = [EarlierSnapshot(stored, baseline.changes) for baseline in comparison.baselines]
        blocking = [edit for edit in blocking if not _is_in_every_parent(edit, stored, parents, plan)]
        errors = [error for error in errors if not _is_in_every_parent(error, stored, parents, plan)]
    patch = b"".join(
        file_patch(repository, FileChange(path, path, stored.modes[path], stored.read(path), data))
        for path, data in sorted(plan.contents.items())
    )
    deleted = {path for baseline in baselines for path, (_, new) in baseline.changes.items() if new is None}
    return Verdict(plan, patch, blocking, errors, len(deleted - {rename.old for rename in plan.renames}))


def _is_in_every_parent(
    place: Edit | Finding, current: Snapshot, parents: list[EarlierSnapshot], plan: Plan
) -> bool:
    """Then the side that made the move had the stale line already, and the merge is not to blame."""
    lines = current.text(place.path).splitlines()
    names = [place.path, *(rename.old for rename in plan.renames if rename.new == place.path)]
    line = lines[place.line - 1] if place.line <= len(lines) else b""
    return all(any(line in parent.text(name).splitlines() for name in names) for parent in parents)


def _plain_renames(
    index: IndexSnapshot, untracked: list[str], given: Mapping | None
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Files that are gone from the work tree, paired with untracked ones."""
    repository = index.repository
    gone = {
        path: old.oid
        for path, (old, new) in index.unstaged.items()
        if old and not new and old.mode != SUBMODULE and index.entry(path).flags != UNMERGED
    }
    known = {
        old: new
        for old in gone
        if given and (new := given(old)) != old and new not in index and index.on_disk(new) is not None
    }
    if len(gone) == len(known):
        return known, {}
    kinds = {paths.suffix(path)[:2] for path in gone}
    fitting = [path for path in untracked if paths.suffix(path)[:2] in kinds and not index.is_oversize(path)]

    def read(path: str) -> bytes:
        return (index.on_disk(path) or b"").replace(b"\r\n", b"\n")

    added = {
        path: blob_id(repository, index.on_disk(path) or b"")
        for path in fitting[:_MOST_UNTRACKED]
        if path not in known.values()
    }
    pairs, unclear = inference.infer(
        Side({path: oid for path, oid in gone.items() if path not in known}, index.read), Side(added, read)
    )
    return pairs | known, unclear


def propose_fix(
    repository: Repository, comparison: Comparison, chosen: Settings, given: Mapping | None
) -> Proposal:
    locks.require_index_unlocked(repository)
    with ThreadPoolExecutor(1) as pool:
        untracked = pool.submit(untracked_files, repository)
        index = IndexSnapshot(repository)
        plain, unclear = _plain_renames(index, untracked.result(), given)
    current = Overlay(index, plain) if plain else index
    baselines = [baseline for baseline in comparison.baselines if baseline.has_deletions or plain or given]
    moves = [
        _hand_move(baseline, index, current, plain, bool(comparison.since), given) for baseline in baselines
    ]
    if plain and not moves:
        moves = [HandMove(index, inference.as_mapping(plain, index, current), {})]
    if given:
        _require_made(given, moves)
    options = chosen.options()
    proposal = Proposal(index, _plan_all(moves, current, options), plain)
    for old, new in unclear.items():
        message = f"it is unclear whether this file became {listing(new, 3)}; say which with --map"
        proposal.plan.findings.append(Finding(old, 1, 1, "error", "unclear-move", message))
    if moves:
        proposal.write(lambda tree: _plan_all(moves, tree, options), current, untracked)
        proposal.stage()
        destinations.require_no_links_above(repository, {write.source for write in proposal.change.writes})
    return proposal


def _require_made(given: Mapping, moves: list[HandMove]) -> None:
    made = [pair for move in moves for pair in move.mapping.renames(move.before).items()]
    for old, new in given.moves():
        if not any(paths.is_within(was, old) and paths.is_within(now, new) for was, now in made):
            remedy = "The map tells of moves that were made. Add --since if they are committed, or use `relocate move --map`."
            raise RelocateError(f"nothing has moved from {old} to {new}", remedy)
