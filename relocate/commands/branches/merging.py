"""`relocate merge`: git merges the two sides as they would be in one layout."""

from contextlib import nullcontext
from dataclasses import dataclass

from relocate.commands.branches import carrying
from relocate.commands.branches.carrying import Outcome, Progress
from relocate.commands.branches.forks import Fork
from relocate.commands.branches.plain_edits import PlainEdits, at_places
from relocate.commands.branches.routes import Routes, described
from relocate.commands.moving import read_settings
from relocate.core.errors import RelocateError
from relocate.git import commit_building, sequencer
from relocate.git.commit_building import CommitBatch, TreeChange
from relocate.git.entries import Entry, difference
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository
from relocate.git.sequencer import MergeSides
from relocate.git.snapshots import CommitSnapshot

# By commit, the entries in which its stand-in differs from it.
_Entries = dict[str, dict[str, Entry | None]]


@dataclass(frozen=True)
class MergeRequest:
    """What the user asked `merge` to do. The flags are git's."""

    revision: str
    message: str | None = None
    no_commit: bool = False
    no_ff: bool = False
    ff_only: bool = False

    def flags(self) -> list[str]:
        switches = {"--no-commit": self.no_commit, "--no-ff": self.no_ff, "--ff-only": self.ff_only}
        message = [] if self.message is None else [f"--message={self.message}"]
        return [*(flag for flag, is_set in switches.items() if is_set), *message]


@dataclass
class MergeResult(Outcome):
    """What a merge did, or would do."""

    is_fast_forward: bool = False
    # False if one side has all the moves, and the other only edits that need no plan.
    is_planned: bool = False
    # Is the merge staged, for the user to commit?
    is_uncommitted: bool = False


def merge(repository: Repository, request: MergeRequest, dry_run: bool, progress: Progress) -> MergeResult:
    ours, theirs = carrying.require_clean(repository), repository.require_commit(request.revision)
    bases = carrying.merge_bases(repository, ours, theirs)
    if bases == [theirs]:
        return MergeResult(is_up_to_date=True)
    outcome = MergeResult(is_fast_forward=_is_fast_forward(repository, request, ours, bases))
    with repository.scratch_objects() if dry_run else nullcontext():
        sides = None if bases == [ours] else _translated(repository, ours, theirs, bases, outcome, progress)
        merged = sides or MergeSides(bases, ours, theirs)
        forecast = commit_building.forecast_merge(repository, merged.ours, merged.theirs)
        if forecast.tree:
            carrying.require_room(repository, forecast.tree)
        if sides and forecast.tree and not forecast.has_conflicts:
            sides = sides._replace(result=forecast.tree)
            if outcome.is_planned:
                progress("Checking the result")
                outcome.audit(repository, ours, theirs, forecast.tree)
                outcome.audit(repository, theirs, ours, forecast.tree)
        if dry_run:
            outcome.conflicts = forecast.conflicts
            outcome.stopped = "There would be a conflict." if forecast.has_conflicts else ""
            if forecast.tree:
                outcome.patch = repository.run("diff-tree", "-p", "--binary", "-M", ours, forecast.tree)
            return outcome
    flags = request.flags() + (["--no-commit"] if outcome.errors else [])
    with sequencer.merge(repository, request.revision, flags, sides) as result:
        outcome.note_stop(repository, result)
        outcome.is_uncommitted = repository.operation_in_progress() == "merge"
    return outcome


def _is_fast_forward(repository: Repository, request: MergeRequest, ours: str, bases: list[str]) -> bool:
    """Also refuses what git would, so that a dry run does too, and before any planning."""
    if request.no_ff and request.ff_only:
        raise RelocateError("--no-ff and --ff-only contradict each other", "Choose one.")
    if not bases:
        remedy = "To join them all the same, use `git merge --allow-unrelated-histories`."
        raise RelocateError(f"{request.revision} and HEAD have no commit in common", remedy)
    setting = repository.attempt("config", "merge.ff").output.strip()
    if bases == [ours]:
        return request.ff_only or not (request.no_ff or setting == b"false")
    if request.ff_only or (setting == b"only" and not request.no_ff):
        remedy = "Merge with --no-ff, or use `relocate rebase`."
        raise RelocateError(f"HEAD cannot be fast-forwarded to {request.revision}", remedy)
    return False


def _translated(
    repository: Repository, ours: str, theirs: str, bases: list[str], outcome: MergeResult, progress: Progress
) -> MergeSides | None:
    """Write stand-ins for the sides and their ancestors, in one layout. None if no move lies between."""
    reader = ObjectReader(repository)
    routes = Routes(repository, reader)
    # After criss-cross merges there are several bases. Git merges those first, over their own.
    generations = [bases]
    while len(generations[-1]) > 1:
        generations.append(carrying.merge_bases(repository, *generations[-1]))
    forks = [
        Fork(commit, routes.between(commit, commit, ours), routes.between(commit, commit, theirs))
        for generation in generations
        for commit in generation
    ]
    forks.sort(key=lambda fork: (fork.commit not in bases, len(fork.ours + fork.theirs)))
    outcome.moves = described(step for fork in forks for step in fork.ours + fork.theirs)
    if not outcome.moves:
        return None

    batch = CommitBatch(repository, reader)
    entries = _without_a_plan(repository, reader, forks, ours, theirs)
    if entries is None:
        progress("Translating both sides")
        entries = _planned(batch, CommitSnapshot(repository, ours, reader), theirs, forks, outcome)
    numbers: dict[str, int] = {}
    parents: list[int] = []
    for generation in [*reversed(generations), [ours, theirs]]:
        for commit in generation:
            numbers[commit] = batch.add_commit(commit, TreeChange(commit, entries[commit]), parents)
        parents = [numbers[commit] for commit in generation]
    written = batch.write()
    return MergeSides(
        [written[numbers[base]] for base in bases], written[numbers[ours]], written[numbers[theirs]]
    )


def _without_a_plan(
    repository: Repository, reader: ObjectReader, forks: list[Fork], ours: str, theirs: str
) -> _Entries | None:
    """If the side with no move has only plain edits, the files that it edits just go to their places."""
    base, our_steps, their_steps = forks[0]
    if len(forks) > 1 or (our_steps and their_steps):
        return None
    editing, moving = (theirs, ours) if our_steps else (ours, theirs)
    changes = difference(repository, "diff-tree", base, editing)
    plain = PlainEdits(reader, CommitSnapshot(repository, base, reader), our_steps or their_steps)
    places = plain.places(base, changes)
    if places is None:
        return None
    before, after = at_places(changes, places)
    return {base: before, editing: after, moving: {}}


def _planned(
    batch: CommitBatch, ours: CommitSnapshot, theirs: str, forks: list[Fork], outcome: MergeResult
) -> _Entries:
    # These load the planner.
    from relocate.commands.branches.joint_layout import in_joint_layout
    from relocate.commands.branches.moved_trees import Replayer

    replayer = Replayer(read_settings(ours.repository, {}).options())
    joint = in_joint_layout(replayer, ours, CommitSnapshot(ours.repository, theirs, ours.reader), forks)
    outcome.is_planned = True
    outcome.findings += joint.findings
    trees = joint.ancestors | {ours.tree: joint.ours, theirs: joint.theirs}
    return {commit: tree.entries(batch) for commit, tree in trees.items()}
