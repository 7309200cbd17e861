"""The moves that come with a new commit of a submodule."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from relocate.commands.baselines import Baseline
from relocate.core import paths
from relocate.core.graft import mounted
from relocate.core.snapshot import Snapshot
from relocate.git.clones import Clone, clone_of_submodule
from relocate.git.net_moves import net_renames
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot


class Bump(NamedTuple):
    """A submodule, with its trees before and after."""

    path: str
    before: CommitSnapshot
    after: CommitSnapshot

    def renames(self) -> dict[str, str]:
        """A header that left a forwarding one behind still works, and is left out."""
        pairs = net_renames(self.before, self.after)
        stale = (pairs.keys() - self.after.modes.keys()) | (pairs.keys() & pairs.values())
        return {paths.child(self.path, old): paths.child(self.path, pairs[old]) for old in sorted(stale)}

    def is_in(self, tree: CommitSnapshot) -> bool:
        return self.path in tree and tree.entry(self.path).oid == self.after.tree

    def files(self) -> set[str]:
        return {paths.child(self.path, file) for tree in (self.before, self.after) for file in tree.modes}


def bumps(repository: Repository, baseline: Baseline) -> Iterator[Bump]:
    """Those that take a file away. One is passed over unless the submodule's clone has both commits."""
    for path, commits in baseline.bumped.items():
        if clone := _clone_with(repository, path, commits):
            before = CommitSnapshot(clone, commits[0])
            after = CommitSnapshot(clone, commits[1], before.reader)
            if before.modes.keys() - after.modes.keys():
                yield Bump(path, before, after)


def unreadable(repository: Repository, baselines: Iterable[Baseline]) -> list[str]:
    """The submodules that `bumps` passes over."""
    bumped = (pair for baseline in baselines for pair in baseline.bumped.items())
    return sorted({path for path, commits in bumped if not _clone_with(repository, path, commits)})


def _clone_with(repository: Repository, path: str, commits: Iterable[str]) -> Clone | None:
    clone = clone_of_submodule(repository, path)
    return clone if clone and all(map(clone.commit_id, commits)) else None


def with_old_files(tree: Snapshot, found: Iterable[Bump]) -> Snapshot:
    for bump in found:
        tree = mounted(tree, bump.path, bump.before)
    return tree


def with_new_files(tree: Snapshot, found: Iterable[Bump]) -> Snapshot:
    for bump in found:
        tree = mounted(tree, bump.path, bump.after)
    return tree
