"""Applies a change with its undo record, and saves the commit message for all that is staged."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from relocate.core.errors import RelocateError
from relocate.git.applying import transaction
from relocate.git.applying.change import Change
from relocate.git.applying.undo_records import Record, newest_first, prune, read_record, record_files
from relocate.git.entries import Difference, staged_changes
from relocate.git.message import Message
from relocate.git.repository import Repository
from relocate.git.snapshots import IndexSnapshot


def message_file(repository: Repository) -> Path:
    return repository.state_dir / "MESSAGE"


def apply_and_record(repository: Repository, change: Change, index: IndexSnapshot, message: Message) -> None:
    with transaction.opened(repository) as writer:
        (repository.state_dir / "undo").mkdir(exist_ok=True)
        number = max((int(path.name) for path in newest_first(repository)), default=0) + 1
        place = repository.state_dir / "undo" / str(number)
        writer.make(change, index, place, record_files(repository, change, message))
        tidy_up(repository)


def tidy_up(repository: Repository) -> None:
    """Save the commit message and prune old records. The change stands even if this fails."""
    with suppress(OSError, RelocateError):
        message_file(repository).unlink(missing_ok=True)
        if messages := list(_staged_messages(repository)):
            partial = message_file(repository).with_suffix(".partial")
            partial.write_bytes(Message.combined(messages[::-1]).encoded())
            os.replace(partial, message_file(repository))
    with suppress(OSError):
        prune(repository)


def _staged_messages(repository: Repository) -> Iterator[Message]:
    """Yield the messages of the moves that are staged one on top of another, newest first."""
    later: Difference | None = None
    for directory in newest_first(repository):
        try:
            record = read_record(directory)
        except RelocateError:
            return
        if later is not None and not _is_beneath(repository, record, later):
            return
        yield record.message
        later = (later or {}) | record.entries


def _is_beneath(repository: Repository, record: Record, later: Difference) -> bool:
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
