"""Undo records: what each applied move changed, and taking the last one back."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from relocate.core.errors import RelocateError, listing
from relocate.core.snapshot import SUBMODULE
from relocate.git import destinations, storage, transaction
from relocate.git.change import Change, Write, digest, directories_to_restore
from relocate.git.entries import Difference, ObjectReader, staged_changes
from relocate.git.message import Message, is_continuation
from relocate.git.repository import Repository, nul_split
from relocate.git.snapshots import IndexSnapshot, read_disk
from relocate.git.transaction import entry_at

RECORD_FORMAT = 1
MOST_RECORDS = 20
# Git may prune the blobs that a record relies on after two weeks.
OLDEST_SECONDS = 14 * 24 * 3600
_PATHS_TO_FIND_A_COMMIT = 20


class _Written(NamedTuple):
    source: str
    path: str
    # Of the earlier contents, which lie end to end in the file `originals`. None for a new file.
    size: int | None
    digest: str


@dataclass
class _Record:
    directory: Path
    head: str | None
    message: Message
    renames: list[tuple[str, str]]
    writes: list[_Written]
    entries: Difference
    directory_modes: dict[str, int]


def _record_files(repository: Repository, change: Change, message: Message) -> dict[str, bytes]:
    writes = [
        _Written(source, path, None if before is None else len(before), digest(after))
        for source, path, before, after in change.writes
    ]
    record = storage.encoded(
        RECORD_FORMAT,
        head=repository.commit_id("HEAD"),
        message=message._asdict(),
        renames=change.renames,
        writes=writes,
        entries=change.entries,
        directory_modes=directories_to_restore(repository, change),
    )
    return {"record.json": record, "originals": b"".join(write.before or b"" for write in change.writes)}


def _damage_remedy(directory: Path) -> str:
    return f"Delete {directory}, and move the files back with `relocate move`."


def _read(directory: Path) -> _Record:
    keys = {"head", "message", "renames", "writes", "entries", "directory_modes"}
    stored = storage.read(directory / "record.json", RECORD_FORMAT, keys, _damage_remedy(directory))
    return _Record(
        directory,
        stored["head"],
        Message(**stored["message"]),
        [(old, new) for old, new in stored["renames"]],
        [_Written(*write) for write in stored["writes"]],
        storage.entries_from(stored["entries"]),
        stored["directory_modes"],
    )


def _newest_first(repository: Repository) -> list[Path]:
    found = (path for path in (repository.state_dir / "undo").glob("*") if path.name.isdecimal())
    return sorted(found, key=lambda path: int(path.name), reverse=True)


def message_file(repository: Repository) -> Path:
    return repository.state_dir / "MESSAGE"


def apply_and_record(repository: Repository, change: Change, index: IndexSnapshot, message: Message) -> None:
    with transaction.opened(repository) as writer:
        (repository.state_dir / "undo").mkdir(exist_ok=True)
        number = max((int(path.name) for path in _newest_first(repository)), default=0) + 1
        place = repository.state_dir / "undo" / str(number)
        writer.make(change, index, place, _record_files(repository, change, message))
        _tidy_up(repository)


def _tidy_up(repository: Repository) -> None:
    """The change stands, whether or not this succeeds."""
    with suppress(OSError, RelocateError):
        message_file(repository).unlink(missing_ok=True)
        if messages := list(_staged_messages(repository)):
            partial = message_file(repository).with_suffix(".partial")
            partial.write_bytes(Message.combined(messages[::-1]).encoded())
            os.replace(partial, message_file(repository))
    with suppress(OSError):
        for age, directory in enumerate(_newest_first(repository)):
            if age >= MOST_RECORDS or time.time() - directory.stat().st_mtime > OLDEST_SECONDS:
                # Under another name, half a record cannot pass for a whole one.
                os.rename(directory, directory.with_suffix(".pruned"))
        for directory in (repository.state_dir / "undo").glob("*.pruned"):
            shutil.rmtree(directory)


def _staged_messages(repository: Repository) -> Iterator[Message]:
    """Newest first. Moves that were staged one on top of another go into one commit, which records all."""
    later: Difference | None = None
    for directory in _newest_first(repository):
        try:
            record = _read(directory)
        except RelocateError:
            return
        if later is not None and not _is_beneath(repository, record, later):
            return
        yield record.message
        later = (later or {}) | record.entries


def _is_beneath(repository: Repository, record: _Record, later: Difference) -> bool:
    """Is an earlier move still staged? `later` starts from what the index held before the later ones."""
    head = repository.commit_id("HEAD")
    if record.head != head:
        return False
    staged = staged_changes(repository, head)

    def is_staged(path: str) -> bool:
        old, new = record.entries[path]
        if path not in later:
            return path in staged
        # A file that came or went may have been edited since.
        return later[path][0] != old if old and new else bool(later[path][0]) == bool(new)

    return all(map(is_staged, record.entries))


def undo(repository: Repository) -> str:
    """Returns what was taken back."""
    with transaction.opened(repository) as writer:
        if writer.recover() == "move":
            return "the interrupted move"
        index = IndexSnapshot(repository)
        for record in map(_read, _newest_first(repository)):
            if not _was_taken_back(index, record):
                _require_uncommitted(repository, record)
                writer.unmake(_reversal(index, record), index, record.directory)
                _tidy_up(repository)
                return record.message.subject
    raise RelocateError(
        "there is nothing to undo", "relocate undo takes back an uncommitted `move` or `fix`."
    )


def _was_taken_back(index: IndexSnapshot, record: _Record) -> bool:
    """As by `git reset --hard` or `git stash`. A plain `git reset` leaves the work tree moved."""
    if any(entry_at(index, path) != old for path, (old, _) in record.entries.items()):
        return False
    arrivals = (path for path, (old, _) in record.entries.items() if old is None)
    return all(index.on_disk(path) is None for path in arrivals) and all(
        digest(index.on_disk(write.path)) != write.digest for write in record.writes
    )


def _require_uncommitted(repository: Repository, record: _Record) -> None:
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


def _commits_of(repository: Repository, record: _Record) -> list[str]:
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


def _reversal(index: IndexSnapshot, record: _Record) -> Change:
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


def _changed_since(index: IndexSnapshot, record: _Record, restoring: list[Write]) -> set[str]:
    pairs = zip(record.writes, restoring, strict=True)
    changed = {written.path for written, write in pairs if digest(write.before) != written.digest}
    # An entry that has been unstaged is already as undo wants it.
    changed |= {path for path, pair in record.entries.items() if entry_at(index, path) not in pair}
    for _, new in record.renames:
        changed.update(path for path in index.under(new) if path not in record.entries)
        if not os.path.lexists(index.repository.path(new)):
            changed.add(new)
    return changed


def _restoring_writes(index: IndexSnapshot, record: _Record) -> Iterator[Write]:
    originals = read_disk(str(record.directory / "originals")) or b""
    if len(originals) != sum(write.size or 0 for write in record.writes):
        raise RelocateError(f"{record.directory / 'originals'} is damaged", _damage_remedy(record.directory))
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
