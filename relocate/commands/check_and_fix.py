"""`relocate check` and `relocate fix`: the planner, for moves that were made without it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from relocate.commands import arguments, baselines, hand_moves, settings, submodule_bumps
from relocate.commands.baselines import CheckScope
from relocate.commands.hand_moves import HandMove, UnstagedRenames
from relocate.commands.proposal import Proposal
from relocate.commands.settings import Settings
from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.errors import RelocateError, unclear_move
from relocate.core.mapping import Mapping, with_wildcards
from relocate.core.options import Options
from relocate.core.plan import BLOCKING_KINDS, Edit, Finding, Plan
from relocate.core.snapshot import REGULAR, Overlay, Snapshot
from relocate.git import rename_detection
from relocate.git.applying import destinations, locks
from relocate.git.applying.change import Change
from relocate.git.entries import Entry
from relocate.git.patch import FileChange, file_patch
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot, IndexSnapshot, untracked_files
from relocate.git.staging import set_entries
from relocate.plan import planner

_NOT_MADE = (
    "The map tells of moves that were made. Add --since if they are committed, or use `relocate move --map`."
)


class CheckResult(NamedTuple):
    """What `check` found."""

    plan: Plan
    patch: bytes
    # The edits without which this change breaks the build.
    blocking: list[Edit]

    @property
    def failed(self) -> bool:
        return bool(self.blocking or self.plan.errors)


@dataclass
class Repair:
    """What `fix` will do."""

    proposal: Proposal
    patch: Callable[[], bytes]
    # Files that are repaired in the work tree only, because a commit is under way or they have conflicts.
    left_unstaged: list[str] = field(default_factory=list)
    conflicted: list[str] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        return self.proposal.plan

    @property
    def change(self) -> Change:
        return self.proposal.change

    def apply(self) -> None:
        if self.change:
            self.proposal.apply()


def check(repository: Repository, scope: CheckScope, explains: bool = False) -> CheckResult:
    stored = CommitSnapshot(repository, scope.tip) if scope.tip else IndexSnapshot(repository)
    chosen = settings.parse_settings(stored.read(settings.FILE) if settings.FILE in stored else None)
    moves = [
        hand_moves.since_baseline(baseline, scope, stored, stored, {}, None)
        for baseline in scope.baselines
        if baseline.may_have_moves
    ]
    plan, inherited = _plan_all(moves, stored, replace(chosen.options(), explains=explains))
    patch = b"".join(
        file_patch(repository, _change(stored, path, data)) for path, data in sorted(plan.contents.items())
    )
    blocking = [edit for edit in plan.edits if edit.kind in BLOCKING_KINDS and edit not in inherited]
    return CheckResult(plan, patch, blocking)


def _change(stored: Snapshot, path: str, data: bytes) -> FileChange:
    if path not in stored:
        return FileChange(None, path, REGULAR, None, data)
    return FileChange(path, path, stored.modes[path], stored.read(path), data)


def _plan_all(moves: list[HandMove], current: Snapshot, options: Options) -> tuple[Plan, set[Edit]]:
    """Plan each move on the result of the one before, as each side of a merge may have its own.

    Also returns the edits that one side of the merge needed already.
    """
    whole, inherited = Plan(Mapping({}), [], [], []), set()
    for move in moves:
        tree = Overlay(current, contents=whole.contents) if whole.contents else current
        if not move.mapping.rules and not move.bumps and move.before.modes.keys() <= tree.modes.keys():
            continue
        plan = planner.plan(
            move.before,
            submodule_bumps.with_new_files(tree, move.bumps),
            move.mapping,
            move.applied_to(options),
        )
        inherited |= _set_aside_inherited(plan, move, options)
        whole.mapping = Mapping(whole.mapping.rules | move.mapping.rules)
        whole.renames += plan.renames
        whole.edits += plan.edits
        whole.near_misses += plan.near_misses
        whole.findings += [finding for finding in plan.findings if finding.code != Code.NAMESPACE_OFFER]
        whole.contents |= plan.contents
        whole.needles = b"|".join(filter(None, (whole.needles, plan.needles)))
    whole.renames = list(dict.fromkeys(whole.renames))
    whole.findings = sorted(set(whole.findings))
    return whole, inherited


def _set_aside_inherited(plan: Plan, move: HandMove, options: Options) -> set[Edit]:
    """Take from the plan what the side that made the move chose to leave, and return the edits it needed."""
    inherited: set[Edit] = set()
    if not plan.edits and not plan.errors:
        return inherited
    for other in move.others:
        made = {old: new for old, new in move.mapping.renames(move.before).items() if new in other}
        theirs = planner.plan(
            move.before,
            other,
            rename_detection.as_mapping(made, move.before, other),
            move.applied_to(options),
        )
        # The two trees may have a file at different paths, and its lines at different places.
        edits = {(paths.name(edit.path), edit.old) for edit in theirs.edits}
        findings = {(paths.name(found.path), found.message) for found in theirs.findings}
        inherited |= {edit for edit in plan.edits if (paths.name(edit.path), edit.old) in edits}
        plan.findings = [
            found for found in plan.findings if (paths.name(found.path), found.message) not in findings
        ]
    wanted = {edit.path for edit in plan.edits if edit not in inherited or edit.kind in BLOCKING_KINDS}
    plan.edits = [edit for edit in plan.edits if edit.path in wanted]
    plan.contents = {path: data for path, data in plan.contents.items() if path in wanted}
    return inherited


def propose_fix(
    repository: Repository, since: str | None, chosen: Settings, map_file: str | None, explains: bool = False
) -> Repair:
    given = None if map_file is None else arguments.read_map(repository, map_file)
    options = replace(chosen.options(), explains=explains)
    if map_file and (own_map := arguments.repository_path(repository, map_file)):
        options = replace(options, leave=frozenset({own_map}))
    repository.require_recovered()
    locks.require_index_unlocked(repository)
    with ThreadPoolExecutor(1) as pool:
        untracked = pool.submit(untracked_files, repository)
        index = IndexSnapshot(repository)
    given = _with_wildcards(given, index, since) if given else None
    on_disk = hand_moves.on_disk(index, untracked.result(), given)
    with _amended(index, on_disk.amendments) as amended:
        proposal = _propose(amended, since, options, on_disk, given, untracked)
    entries = proposal.change.entries
    for path, amendment in on_disk.amendments.items():
        final = entries[path][1] if path in entries else amendment
        entries[path] = (index.entry(path) if path in index else None, final)
    repair = Repair(replace(proposal, index=index), proposal.patch)
    repair.conflicted = sorted({write.path for write in proposal.change.writes} & set(index.unmerged))
    if _must_not_stage(repository):
        repair.left_unstaged = sorted(entries)
        entries.clear()
    return repair


def _with_wildcards(given: Mapping, index: IndexSnapshot, since: str | None) -> Mapping:
    """A wildcard matches the files as they were: in the index, or before any change that is compared."""
    changed = (baseline.changes for baseline in baselines.for_fix(index.repository, since).baselines)
    return with_wildcards(given, sorted(set(index.modes).union(*changed)))


def _must_not_stage(repository: Repository) -> bool:
    """Is this a hook whose staging would do harm?

    pre-commit can put stashed work back over a hook's edits only if they are unstaged. And in
    a partial commit the index is a temporary one, so the real one would take the repairs back.
    """
    return bool(os.environ.get("PRE_COMMIT")) or repository.index_file.name.startswith("next-index-")


@contextmanager
def _amended(index: IndexSnapshot, entries: dict[str, Entry | None]) -> Iterator[IndexSnapshot]:
    """The index as it would be with these entries."""
    if not entries:
        yield index
        return
    with tempfile.TemporaryDirectory() as scratch:
        repository = index.repository.with_index(Path(scratch, "index"))
        shutil.copy2(index.repository.index_file, repository.index_file)
        set_entries(repository, entries)
        yield IndexSnapshot(repository)


def _propose(
    index: IndexSnapshot,
    since: str | None,
    options: Options,
    on_disk: UnstagedRenames,
    given: Mapping | None,
    untracked: Future[list[str]],
) -> Proposal:
    scope = baselines.for_fix(index.repository, since)
    unstaged = {old: new for old, new in on_disk.pairs.items() if old in index}
    current = Overlay(index, unstaged) if unstaged else index
    moves = [
        hand_moves.since_baseline(baseline, scope, index, current, on_disk.pairs, given)
        for baseline in scope.baselines
        if baseline.may_have_moves or given
    ]
    # A file that is new since the baseline has only the index to say where it was.
    followed = {new for move in moves for new in move.mapping.renames(move.before).values()}
    if rest := {old: new for old, new in unstaged.items() if new not in followed}:
        before = Overlay(current, {new: old for old, new in rest.items()})
        moves.append(HandMove(before, rename_detection.as_mapping(rest, before, current), {}, []))
    if given:
        _require_made(given, moves, current)
    proposal = Proposal(index, _plan_all(moves, current, options)[0], unstaged)
    proposal.plan.findings += [
        Finding(old, 1, 1, "error", Code.UNCLEAR_MOVE, unclear_move(old, places))
        for old, places in on_disk.unclear.items()
    ]
    for path in submodule_bumps.unreadable(index.repository, scope.baselines):
        message = f"the clone of {path} lacks its old or its new commit, so its moves are unknown; fetch them"
        proposal.plan.findings.append(Finding(path, 1, 1, "note", Code.UNREAD, message))
    if moves:
        proposal.write(lambda tree: _plan_all(moves, tree, options)[0], current, untracked)
        proposal.stage()
        written = {write.source for write in proposal.change.writes}
        destinations.require_no_links_above(index.repository, written)
    return proposal


def _require_made(given: Mapping, moves: list[HandMove], current: Snapshot) -> None:
    made = [pair for move in moves for pair in move.mapping.renames(move.before).items()]
    for rule in given.wildcards:
        if rule.old.rstrip("/") != rule.new and not any(
            rule.covers(was) and given(was) == now for was, now in made
        ):
            raise RelocateError(f"{rule.where}: nothing has moved from {rule.old} to {rule.new}", _NOT_MADE)
    for old, new in given.moves():
        if old in given.implied or any(
            paths.is_within(was, old) and paths.is_within(now, new) for was, now in made
        ):
            continue
        if current.exists(old) and given(new) == old:
            raise RelocateError(
                f"{given.places[old]}: fix cannot tell a swap of {old} and {new} from edits to both",
                "Swap them back, and give this map to `relocate move --map`.",
            )
        raise RelocateError(f"{given.places[old]}: nothing has moved from {old} to {new}", _NOT_MADE)
