"""Taking the last recorded change back, unless that would lose later work."""

import os
from collections.abc import Iterator

from relocate.core.errors import RelocateError, listing
from relocate.core.snapshot import SUBMODULE
from relocate.git.applying import destinations, recording, transaction
from relocate.git.applying.change import Change, Write, digest
from relocate.git.applying.transaction import entry_at
from relocate.git.applying.undo_records import Record, damage_remedy, newest_first, read_record
from relocate.git.entries import ASSUME_UNCHANGED, Difference, Entry, staged_changes
from relocate.git.message import is_continuation
from relocate.git.objects import ObjectReader
from relocate.git.repository import Repository, nul_split
from relocate.git.snapshots import IndexSnapshot, read_disk

_PATHS_TO_FIND_A_COMMIT = 20


def undo(repository: Repository) -> str:
    """Take back the last change, or an interrupted one, and return what it was."""
    with transaction.opened(repository) as writer:
        if writer.recover() == "move":
            return "the interrupted move"
        index = IndexSnapshot(repository)
        for record in map(read_record, newest_first(repository)):
            if not _was_taken_back(index, record):
                _require_uncommitted(repository, record)
                writer.unmake(_reversal(index, record), index, record.directory)
                recording.tidy_up(repository)
                return record.message.subject
    raise RelocateError(
        "there is nothing to undo", "relocate undo takes back an uncommitted `move`, `fix` or `migrate`."
    )


def _holds(index: IndexSnapshot, path: str, *entries: Entry | None) -> bool:
    """Does the index have one of these? Under core.ignoreStat, git sets assume-unchanged as it goes."""

    def comparable(entry: Entry | None) -> Entry | None:
        return entry and entry._replace(flags=entry.flags.replace(ASSUME_UNCHANGED, ""))

    return comparable(entry_at(index, path)) in map(comparable, entries)


def _was_taken_back(index: IndexSnapshot, record: Record) -> bool:
    """Has `git reset --hard` or `git stash` undone it? A plain `git reset` leaves the files moved."""
    if any(not _holds(index, path, old) for path, (old, _) in record.entries.items()):
        return False
    arrivals = (path for path, (old, _) in record.entries.items() if old is None)
    return all(index.on_disk(path) is None for path in arrivals) and all(
        digest(index.on_disk(write.path)) != write.digest for write in record.writes
    )


def _require_uncommitted(repository: Repository, record: Record) -> None:
    head = repository.commit_id("HEAD")
    if head in (None, record.head) or not record.entries:
        return
    staged = staged_changes(repository, head)
    if any(
        path in staged and transaction.same_content(staged[path][1], new)
        for path, (_, new) in record.entries.items()
    ):
        return
    if commits := _commits_of(repository, record):
        raise RelocateError(
            f"the last change ({record.message.subject}) has been committed",
            f"Take it back with `git revert {' '.join(reversed(commits))}`.",
        )


def _commits_of(repository: Repository, record: Record) -> list[str]:
    """The first commit since the record that touches its paths, and those that continue it."""
    since = f"{record.head}..HEAD" if record.head and repository.commit_id(record.head) else "HEAD"
    # The files that came or went tell best.
    telling = sorted(record.entries, key=lambda path: all(record.entries[path]))[:_PATHS_TO_FIND_A_COMMIT]
    touching = repository.line(
        "rev-list", "--reverse", since, "--", *(f":(literal){path}" for path in telling)
    ).split()
    if not touching:
        return []
    commits = [repository.line("rev-parse", "--short", touching[0])]
    log = ("log", "-z", "--no-show-signature", "--reverse", "--ancestry-path", "--format=%h %B")
    for row in nul_split(repository.run(*log, f"{touching[0]}..HEAD", "--")):
        commit, _, message = row.partition(" ")
        if not is_continuation(message):
            break
        commits.append(commit)
    return commits


def _reversal(index: IndexSnapshot, record: Record) -> Change:
    repository = index.repository
    destinations.require_no_links_above(
        repository, {*(path for pair in record.renames for path in pair), *(w.path for w in record.writes)}
    )
    writes = list(_restoring_writes(index, record))
    if later := _changed_since(index, record, writes):
        raise RelocateError(
            f"{listing(sorted(later))} changed after the move, and undo would overwrite that",
            "Take back or stash those changes first, or move the files back with `relocate move`.",
        )
    _require_blobs(repository, record.entries)
    return Change(
        [(new, old) for old, new in record.renames],
        writes,
        {path: (entry_at(index, path), old) for path, (old, _) in record.entries.items()},
        directory_modes=record.directory_modes,
    )


def _changed_since(index: IndexSnapshot, record: Record, restoring: list[Write]) -> set[str]:
    pairs = zip(record.writes, restoring, strict=True)
    changed = {written.path for written, write in pairs if digest(write.before) != written.digest}
    # An entry that has been unstaged is already as undo wants it.
    changed |= {path for path, pair in record.entries.items() if not _holds(index, path, *pair)}
    for _, new in record.renames:
        changed.update(path for path in index.under(new) if path not in record.entries)
        if not os.path.lexists(index.repository.path(new)):
            changed.add(new)
    return changed


def _restoring_writes(index: IndexSnapshot, record: Record) -> Iterator[Write]:
    originals = read_disk(str(record.directory / "originals")) or b""
    if len(originals) != sum(write.size or 0 for write in record.writes):
        raise RelocateError(f"{record.directory / 'originals'} is damaged", damage_remedy(record.directory))
    offset = 0
    for source, path, size, _ in record.writes:
        original = None if size is None else originals[offset : offset + size]
        yield Write(path, source, index.on_disk(path), original)
        offset += size or 0


def _require_blobs(repository: Repository, entries: Difference) -> None:
    reader = ObjectReader(repository)
    kept = {new.oid for _, new in entries.values() if new}
    for path, (old, _) in entries.items():
        if old and old.oid not in kept and old.mode != SUBMODULE and reader.read(old.oid) is None:
            raise RelocateError(
                f"git has pruned the earlier version of {path}", "Move the files back with `relocate move`."
            )
