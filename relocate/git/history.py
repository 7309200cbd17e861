"""The moves that a run of commits made."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.errors import RelocateError
from relocate.core.mapping import Mapping, with_wildcards
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git import rename_detection
from relocate.git.entries import Difference, difference
from relocate.git.message import RecordedMove, recorded_moves
from relocate.git.objects import ObjectReader
from relocate.git.rename_detection import Side
from relocate.git.repository import Repository, nul_split, one_a_line
from relocate.git.snapshots import CommitSnapshot, EarlierSnapshot

_LOG = ("log", "--reverse", "--topo-order", "--no-show-signature", "-z")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
_LARGEST_FORWARDING_HEADER = 2000  # bytes


class PastMove(NamedTuple):
    """The move that one commit made."""

    commit: str
    # The same files in the two layouts.
    before: Snapshot
    after: Snapshot
    pairs: dict[str, str]
    # None for a move that was made by hand.
    record: RecordedMove | None


def renames_between(repository: Repository, base: str, tip: str) -> dict[str, str]:
    """Follow git's renames commit by commit, which still finds a file that was rewritten later."""
    renames = ("--format=", "--name-status", "-M", "--diff-filter=R")
    fields = nul_split(repository.run(*_LOG, *renames, f"{base}..{tip}", "--"))
    origins: dict[str, str] = {}
    for old, new in zip(fields[1::3], fields[2::3], strict=True):
        origins[new] = origins.pop(old, old)
    return {old: new for new, old in origins.items()}


def moves_between(repository: Repository, reader: ObjectReader, base: str, tip: str) -> Iterator[PastMove]:
    """Yield the moves of a range, oldest first, from each commit's trailers or else from its renames."""
    for parent, commit in _likely_steps(repository, _line_of_descent(repository, base, tip)):
        yield from _moves_of(repository, reader, parent, commit)


def _line_of_descent(repository: Repository, base: str, tip: str) -> dict[str, str]:
    """The parent of each commit on one way from base to tip, oldest first. A merge is one step."""
    listed = repository.line("rev-list", "--parents", "--ancestry-path", f"{base}..{tip}")
    parents = {commit: others for commit, *others in map(str.split, listed.splitlines())}
    line = {}
    while tip in parents:
        line[tip] = next(parent for parent in parents[tip] if parent in parents or parent == base)
        tip = line[tip]
    return dict(reversed(line.items()))


def _likely_steps(repository: Repository, line: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the parent and commit of each step that may have moved a file, from one cheap pass."""
    if not line:
        return
    request = one_a_line(f"{commit} {parent}" for commit, parent in line.items())
    listing = ("diff-tree", "--stdin", "-r", "-z", "--name-status", "--no-renames")
    fields = iter(nul_split(repository.run(*listing, stdin=request)))
    names: dict[str, dict[str, set[str]]] = {}
    for field in fields:
        if field in line:
            by_status = names[field] = {"A": set(), "D": set(), "M": set(), "T": set()}
        else:
            by_status[field].add(paths.name(next(fields)))
    recorded = repository.line("rev-list", "--no-walk", "--stdin", "--grep=Relocate:", stdin=one_a_line(line))
    for commit, found in names.items():
        added, deleted, modified = found["A"], found["D"], found["M"]
        # A header that leaves a forwarding header behind looks modified, beside an added namesake.
        if (added and deleted) or added & modified or commit in recorded:
            yield line[commit], commit


def _moves_of(repository: Repository, reader: ObjectReader, parent: str, commit: str) -> Iterator[PastMove]:
    messages = nul_split(repository.run(*_LOG, "--format=%B", f"{parent}..{commit}", "--"))
    changes = difference(repository, "diff-tree", parent, commit)
    result = CommitSnapshot(repository, commit, reader)
    earlier = EarlierSnapshot(result, changes)
    recorded = _borne_out(_records(repository, messages), commit, earlier, result, changes)
    yield from recorded

    # What the trailers leave unexplained was moved by hand.
    layout = recorded[-1].after if recorded else earlier
    origins = {_destination(path, recorded): path for path in changes if path in earlier}
    added = {path: new.oid for path, (_, new) in changes.items() if new and path not in layout}
    names = set(map(paths.name, added))
    deleted = {
        path: earlier.entry(origin).oid
        for path, origin in origins.items()
        if path not in result or (paths.name(path) in names and _became_forwarding(path, layout, result))
    }
    hints = renames_between(repository, parent, commit) if deleted and added and len(messages) > 1 else {}
    pairs = rename_detection.infer(Side(deleted, layout.read), Side(added, result.read), hints).pairs
    if pairs:
        yield PastMove(commit, layout, Overlay(layout, pairs), pairs, None)


def _became_forwarding(path: str, before: Snapshot, after: Snapshot) -> bool:
    """Is all that is left of a header an include of one with the same name?"""
    if not filetypes.is_header(path) or len(after.text(path)) > _LARGEST_FORWARDING_HEADER:
        return False
    include = re.compile(rb'#\s*include\s*["<](?:.*/)?%s[">]' % re.escape(paths.encode(paths.name(path))))
    return include.search(after.text(path)) is not None and include.search(before.text(path)) is None


def _records(repository: Repository, messages: list[str]) -> list[RecordedMove]:
    """Read the moves that messages record, a squash's quoted ones included. A revert has the opposite."""
    records: list[RecordedMove] = []
    for message in messages:
        found = _recorded_in(message)
        if not found and (revert := _REVERTS.search(message)) and repository.commit_id(revert[1]):
            reverted = repository.line(*_LOG, "-1", "--format=%B", revert[1], "--").rstrip("\0")
            found = [opposite(record) for record in reversed(_recorded_in(reverted))]
        records += found
    return records


def _recorded_in(message: str) -> list[RecordedMove]:
    paragraphs = re.split(r"\n\s*\n", message)
    if message.startswith("Squashed commit of the following:") or re.search(r"(?m)^commit \w{40}", message):
        paragraphs.reverse()  # `git merge --squash` lists the newest first
    return [record for paragraph in paragraphs for record in recorded_moves(paragraph)]


def opposite(record: RecordedMove) -> RecordedMove:
    """The record of moving everything back. Its rules are right only if no two directories were merged."""
    rules = {new: old for old, new in record.mapping.rules.items() if new}
    namespaces = ["=".join(reversed(pair.split("="))) for pair in record.namespaces]
    return record._replace(mapping=Mapping(rules), namespaces=namespaces, new_roots=())


def _borne_out(
    records: list[RecordedMove], commit: str, earlier: Snapshot, result: Snapshot, changes: Difference
) -> list[PastMove]:
    """Return the recorded moves if the tree agrees: trailers may be copied, or the move amended."""
    moves, layout = [], earlier
    for written in records:
        try:
            record = written._replace(mapping=_as_made(written.mapping, layout, result))
        except RelocateError:
            return []
        pairs = record.mapping.renames(layout)
        if any(new in layout and new not in pairs for new in pairs.values()):
            return []
        if pairs:
            moves.append(PastMove(commit, layout, Overlay(layout, pairs), pairs, record))
            layout = moves[-1].after
    sources = {old for move in moves for old in move.pairs if old in earlier}
    places = {old: new for old in sources if (new := _destination(old, moves)) != old}
    arrived = [old for old, new in places.items() if new in changes and changes[new][1]]
    stayed = [old for old in places.keys() - set(arrived) if old not in changes]
    most_arrived = len(arrived) > len(places) / 2
    return moves if most_arrived and not stayed else []


def _as_made(written: Mapping, layout: Snapshot, result: Snapshot) -> Mapping:
    """Expands a trailer's wildcards, holding back any match that did not move, as in a squash or a revert."""
    mapping = with_wildcards(written, layout.sorted_paths)
    stayed = (old for old in mapping.implied if result.exists(old) and not result.exists(mapping(old)))
    return mapping.with_rules({old: old for old in stayed})


def _destination(path: str, moves: list[PastMove]) -> str:
    for move in moves:
        path = move.pairs.get(path, path)
    return path
