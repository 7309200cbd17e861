"""Undo records: what each applied move changed, and taking the last one back."""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from relocate.core.errors import RelocateError, listing
from relocate.core.snapshot import SUBMODULE
from relocate.git import locks
from relocate.git.change import Change, Write, digest
from relocate.git.entries import Difference, Entry, ObjectReader, staged_changes
from relocate.git.message import Message
from relocate.git.repository import Repository
from relocate.git.snapshots import IndexSnapshot, read_disk
from relocate.git.transaction import Transaction, entries_from_json, read_json, write_json

RECORD_FORMAT = 1
MOST_RECORDS = 20
# Git may prune the blobs that a record relies on after two weeks.
OLDEST_SECONDS = 14 * 24 * 3600


def _records(repository: Repository) -> list[Path]:
    found = (repository.state_dir / "undo").glob("*/record.json")
    return sorted(
        (path.parent for path in found if path.parent.name.isdecimal()), key=lambda path: int(path.name)
    )


def message_file(repository: Repository) -> Path:
    return repository.state_dir / "MESSAGE"


def apply_and_record(repository: Repository, change: Change, index: IndexSnapshot, message: Message) -> None:
    def write_record(directory: Path) -> Path:
        (directory / "originals").write_bytes(b"".join(write.before or b"" for write in change.writes))
        writes = [
            [
                write.source,
                write.path,
                None if write.before is None else len(write.before),
                digest(write.after),
            ]
            for write in change.writes
        ]
        record = {"format": RECORD_FORMAT, "head": repository.commit_id("HEAD"), "message": message._asdict()}
        record |= {"renames": change.renames, "writes": writes, "entries": change.entries}
        write_json(directory / "record.json", record)
        (repository.state_dir / "undo").mkdir(exist_ok=True)
        numbers = [
            int(path.name) for path in (repository.state_dir / "undo").iterdir() if path.name.isdecimal()
        ]
        return repository.state_dir / "undo" / str(max(numbers, default=0) + 1)

    with locks.exclusive_run(repository):
        Transaction(repository).apply(change, index, write_record)
        with suppress(OSError):  # the move stands, whether or not this housekeeping does
            _prune(repository)
            _save_message(repository)


def _prune(repository: Repository) -> None:
    records = _records(repository)
    for age, directory in enumerate(reversed(records)):
        if age >= MOST_RECORDS or time.time() - (directory / "record.json").stat().st_mtime > OLDEST_SECONDS:
            _discard(directory)


def _discard(directory: Path) -> None:
    (directory / "record.json").unlink()
    shutil.rmtree(directory, ignore_errors=True)


def _save_message(repository: Repository) -> None:
    """Moves that were staged one on top of another go into one commit, so its message records them all."""
    messages: list[Message] = []
    later: Difference | None = None
    for directory in reversed(_records(repository)):
        with suppress(RelocateError):
            record = read_json(directory / "record.json", RECORD_FORMAT)
            entries = entries_from_json(record["entries"])
            if later is not None and (
                record["head"] != repository.commit_id("HEAD") or not _is_beneath(repository, entries, later)
            ):
                break
            later = entries | {
                path: (entries.get(path, pair)[0], pair[1]) for path, pair in (later or {}).items()
            }
            messages.insert(0, Message(**record["message"]))
    if messages:
        message_file(repository).write_bytes(Message.combined(messages).encoded())
    else:
        message_file(repository).unlink(missing_ok=True)


def _is_beneath(repository: Repository, entries: Difference, later: Difference) -> bool:
    """Is an earlier move still staged, under the later ones?"""
    staged = staged_changes(repository, repository.commit_id("HEAD"))
    return all(
        later[path][0] == new if path in later else path in staged
        for path, (old, new) in entries.items()
        if not (old and new)
    )


def undo(repository: Repository) -> str:
    """Returns what was taken back."""
    with locks.exclusive_run(repository):
        transaction = Transaction(repository)
        purpose = transaction.interrupted_purpose()
        transaction.roll_back()
        if purpose == "move":
            return "the interrupted move"
        index = IndexSnapshot(repository)
        for directory in reversed(_records(repository)):
            record = read_json(directory / "record.json", RECORD_FORMAT)
            entries = entries_from_json(record["entries"])
            _require_uncommitted(repository, record, entries)
            if entries and all(_entry(index, path) == old for path, (old, _) in entries.items()):
                _discard(directory)  # git has undone it already
                continue
            change = _reversal(repository, index, directory, record, entries)
            transaction.apply(change, index, lambda _: None, purpose="undo")
            with suppress(OSError):
                _discard(directory)
                _save_message(repository)
            return str(record["message"]["subject"])
    raise RelocateError(
        "there is nothing to undo", "relocate undo takes back an uncommitted `move` or `fix`."
    )


def _entry(index: IndexSnapshot, path: str) -> Entry | None:
    return index.entry(path) if path in index else None


def _require_uncommitted(repository: Repository, record: dict[str, Any], entries: Difference) -> None:
    head = repository.commit_id("HEAD")
    if head is None or head == record["head"]:
        return
    staged = staged_changes(repository, head)
    if not any(
        path in staged and (staged[path][1] or Entry(0, ""))[:2] == (new or Entry(0, ""))[:2]
        for path, (_, new) in entries.items()
    ):
        since = (
            f"{record['head']}..HEAD" if record["head"] and repository.commit_id(record["head"]) else "HEAD"
        )
        found = repository.attempt(
            "--literal-pathspecs", "log", "--format=%h", "--reverse", since, "--", *list(entries)[:20]
        )
        commit = next(iter(found.output.decode().split()), "COMMIT")
        raise RelocateError(
            f"the last change ({record['message']['subject']}) has been committed",
            f"Take it back with `git revert {commit}`.",
        )


def _reversal(
    repository: Repository, index: IndexSnapshot, directory: Path, record: dict[str, Any], entries: Difference
) -> Change:
    change = Change([(new, old) for old, new in record["renames"]])
    change.entries = {path: (new, old) for path, (old, new) in entries.items()}
    later = [path for path, (_, new) in entries.items() if _entry(index, path) != new]
    later += [path for new, _ in change.renames for path in index.under(new) if path not in entries]
    originals, offset = (directory / "originals").read_bytes(), 0
    for source, path, size, written in record["writes"]:
        now = read_disk(repository.path(path))
        later += [path] if digest(now) != written else []
        change.writes.append(
            Write(path, source, now, None if size is None else originals[offset : offset + size])
        )
        offset += size or 0
    later += [
        new
        for new, _ in change.renames
        if not Path(repository.path(new)).is_symlink() and not Path(repository.path(new)).exists()
    ]
    if later:
        raise RelocateError(
            f"{listing(sorted(set(later)))} changed after the move, and undo would overwrite that",
            "Take back or stash those changes first, or move the files back with `relocate move`.",
        )
    reader = ObjectReader(repository)
    kept = {new.oid for _, new in entries.values() if new}
    for path, (old, _) in entries.items():
        if old and old.oid not in kept and old.mode != SUBMODULE and reader.read(old.oid) is None:
            raise RelocateError(
                f"git has pruned the earlier version of {path}", "Move the files back with `relocate move`."
            )
    return change
