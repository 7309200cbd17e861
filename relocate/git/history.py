"""The moves that a run of commits made."""

from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.git import inference
from relocate.git.entries import ObjectReader, difference
from relocate.git.inference import Side
from relocate.git.message import RecordedMove, recorded_moves
from relocate.git.repository import Repository, nul_split
from relocate.git.snapshots import CommitSnapshot, EarlierSnapshot


class PastMove(NamedTuple):
    move: RecordedMove
    parent: str
    commit: str
    is_recorded: bool = False


def renames_between(repository: Repository, base: str, tip: str = "HEAD") -> dict[str, str]:
    """Git's renames, commit by commit, which still finds a file that was rewritten later."""
    log = ("log", "--reverse", "--topo-order", "--format=", "--name-status", "-z", "-M", "--diff-filter=R")
    fields = nul_split(repository.run(*log, "--no-show-signature", f"{base}..{tip}", "--"))
    origins: dict[str, str] = {}
    for old, new in zip(fields[1::3], fields[2::3], strict=False):
        origins[new] = origins.pop(old, old)
    return {old: new for new, old in origins.items()}


def moves_between(repository: Repository, base: str, tip: str) -> list[PastMove]:
    """Oldest first: from the trailers where a commit has them, and otherwise from its renames."""
    reader = ObjectReader(repository)
    return [
        move
        for parent, commit in _line_of_descent(repository, base, tip)
        for move in _moves_of(repository, reader, parent, commit)
    ]


def _line_of_descent(repository: Repository, base: str, tip: str) -> list[tuple[str, str]]:
    """The steps from base to tip that delete a file or carry a trailer. A merge is one step."""
    rows = [
        row.split()
        for row in repository.line("rev-list", "--parents", "--ancestry-path", f"{base}..{tip}").splitlines()
    ]
    parents = {commit: others for commit, *others in rows}
    steps = []
    while tip in parents:
        parent = next(other for other in parents[tip] if other in parents or other == base)
        steps.append((parent, tip))
        tip = parent
    request = "".join(f"{commit} {parent}\n" for parent, commit in steps).encode()
    listed = repository.run(
        "diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=D", stdin=request
    )
    wanted = set(nul_split(listed)) | set(
        repository.line("rev-list", "--grep=^Relocate:", *(f"^{base}", steps[0][1])).split() if steps else ()
    )
    return [step for step in reversed(steps) if step[1] in wanted]


def _moves_of(repository: Repository, reader: ObjectReader, parent: str, commit: str) -> Iterator[PastMove]:
    messages = nul_split(
        repository.run(
            "log",
            "--reverse",
            "--topo-order",
            "-z",
            "--no-show-signature",
            "--format=%B",
            f"{parent}..{commit}",
            "--",
        )
    )
    records = [recorded_moves(message) for message in messages]
    recorded = [move for record in records for move in record or []]
    changes = difference(repository, "diff-tree", "-r", parent, commit)
    deleted = {path: old.oid for path, (old, new) in changes.items() if old and not new}
    added = {path: new.oid for path, (old, new) in changes.items() if new and not old}
    if records == [[]] and not deleted:
        return
    # A trailer counts only if the tree bears it out: it may have been copied, or the commit reverted.
    if recorded and any(
        paths.is_within(path, old) for old, _ in recorded[0].mapping.moves() for path in changes
    ):
        yield from (PastMove(move, parent, commit, is_recorded=True) for move in recorded)
        for path in list(deleted):
            new = path
            for move in recorded:
                new = move.mapping(new)
            if new != path:
                del deleted[path]
                added.pop(new, None)
    if deleted and added:
        sides = (Side(ids, lambda path, ids=ids: reader.read(ids[path]) or b"") for ids in (deleted, added))  # type: ignore[misc]
        if pairs := inference.infer(*sides).pairs:  # type: ignore[arg-type]
            after = CommitSnapshot(repository, commit, reader)
            yield PastMove(
                RecordedMove(inference.as_mapping(pairs, EarlierSnapshot(after, changes), after)),
                parent,
                commit,
            )
