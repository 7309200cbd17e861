"""Composes the moves between two commits into one."""

from relocate.git import history, rename_detection
from relocate.git.rename_detection import Side
from relocate.git.snapshots import CommitSnapshot


def net_renames(before: CommitSnapshot, after: CommitSnapshot) -> dict[str, str]:
    """Where each file of one commit is in another, if it has moved. Either may be the older, or neither."""
    origins = {path: path for path in before.modes}
    for pairs in _steps(before, after):
        origins |= {new: origins.pop(old) for old, new in pairs.items() if old in origins}
    renames = {old: new for new, old in origins.items() if old != new and new in after}
    # History does not tell of a file that was copied in one commit and deleted in another, or may be missing.
    lost = before.modes.keys() - after.modes.keys() - renames.keys()
    found = after.modes.keys() - before.modes.keys() - set(renames.values())
    deleted, added = (
        Side({path: tree.entry(path).oid for path in sorted(files)}, tree.read)
        for tree, files in ((before, lost), (after, found))
    )
    return renames | rename_detection.infer(deleted, added).pairs


def _steps(before: CommitSnapshot, after: CommitSnapshot) -> list[dict[str, str]]:
    """The renames of each move, back to the common ancestor and then forward."""
    repository = before.repository
    base = repository.attempt("merge-base", before.tree, after.tree).output.decode().strip()
    if not base:
        return []
    back, forward = (
        [move.pairs for move in history.moves_between(repository, before.reader, base, tip.tree)]
        for tip in (before, after)
    )
    return [{new: old for old, new in pairs.items()} for pairs in reversed(back)] + forward
