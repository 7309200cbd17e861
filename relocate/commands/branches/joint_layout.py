"""Brings the two sides of a merge, and their common ancestors, into the layout that has the moves of both."""

from typing import NamedTuple

from relocate.commands.branches.forks import Fork, follow
from relocate.commands.branches.moved_trees import MovedTree, Replayer
from relocate.commands.branches.routes import RouteStep
from relocate.commands.branches.their_spelling import conformed
from relocate.commands.branches.translation import untranslated
from relocate.core.mapping import Mapping
from relocate.core.plan import Finding
from relocate.git.entries import difference
from relocate.git.message import RecordedMove
from relocate.git.snapshots import CommitSnapshot, StoredSnapshot


class JointTrees(NamedTuple):
    """The trees of a merge, in one layout."""

    ours: MovedTree
    theirs: MovedTree
    # By commit.
    ancestors: dict[str, MovedTree]
    findings: list[Finding]


def in_joint_layout(
    replayer: Replayer, ours: CommitSnapshot, theirs: CommitSnapshot, forks: list[Fork]
) -> JointTrees:
    """The first fork is a merge base, whose moves the sides get. The others are further ancestors."""
    repository, first = ours.repository, forks[0]
    ancestors = [
        _ancestor(replayer, CommitSnapshot(repository, fork.commit, ours.reader), fork) for fork in forks
    ]
    base = ancestors[0]
    routes = [(ours, first.ours, first.only_theirs), (theirs, first.theirs, first.only_ours)]
    sides = [_side(replayer, first, base.stored, *route) for route in routes]
    findings, places = [], base.places()
    for at, (stored, _, steps) in enumerate(routes):
        if steps:
            changes = difference(repository, "diff-tree", first.commit, stored.tree)
            findings += untranslated(base, sides[at], changes, steps)
            files = [places.get(path, path) for path in changes]
            *ancestors, sides[at] = conformed(
                ancestors[0], [*ancestors, sides[at]], files, sides[1 - at].files
            )
    by_commit = {fork.commit: tree for fork, tree in zip(forks, ancestors, strict=True)}
    return JointTrees(sides[0], sides[1], by_commit, findings)


def _ancestor(replayer: Replayer, stored: StoredSnapshot, fork: Fork) -> MovedTree:
    """A file that the sides took to different places stays, so that git sees a conflict."""
    tree = replayer.replay(stored, fork.ours + fork.only_theirs)
    goals = {path: fork.joint_place(path) or path for path in _moved_files(stored, fork)}
    return _corrected(replayer, tree, goals)


def _side(
    replayer: Replayer,
    fork: Fork,
    base: StoredSnapshot,
    stored: StoredSnapshot,
    own: list[RouteStep],
    others: list[RouteStep],
) -> MovedTree:
    unshared = [step for step in own if step in fork.only_ours or step in fork.only_theirs]
    tree = replayer.replay(stored, [_redirected(step, unshared) for step in others])
    places = {path: follow(path, own) for path in _moved_files(base, fork)}
    goals = {place: fork.joint_place(path) or place for path, place in places.items()}
    return _corrected(replayer, tree, goals)


def _redirected(step: RouteStep, own: list[RouteStep]) -> RouteStep:
    """What the other side moves into a directory that this side has moved goes straight to where that is."""
    mapping = step.move.mapping
    places = {old: follow(new, own) for old, new in mapping.moves() if follow(old, own) == old}
    rules = {old: place for old, place in places.items() if place != mapping.rules[old]}
    return step._replace(move=step.move._replace(mapping=mapping.with_rules(rules)))


def _moved_files(base: StoredSnapshot, fork: Fork) -> list[str]:
    """The files that may need both sides' moves."""
    if not fork.only_ours or not fork.only_theirs:
        return []
    return sorted({path for step in fork.ours + fork.theirs for path in step.pairs if path in base})


def _corrected(replayer: Replayer, tree: MovedTree, goals: dict[str, str]) -> MovedTree:
    """Move on the files that are not at their goals. `goals` goes by their stored paths."""
    places = tree.places()
    pairs = {places.get(path, path): goal for path, goal in goals.items() if path in tree.stored}
    pairs = {place: goal for place, goal in pairs.items() if place != goal}
    step = RouteStep(RecordedMove(Mapping(pairs)), pairs, frozenset(), set(), False, is_recorded=False)
    return replayer.go_on(tree, [step]) if pairs else tree
