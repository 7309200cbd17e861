"""Undo records: what each applied move changed."""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from relocate.git.applying import state_files
from relocate.git.applying.change import Change, digest, directories_to_restore
from relocate.git.entries import Difference
from relocate.git.message import Message
from relocate.git.repository import Repository

RECORD_FORMAT = 1
MOST_RECORDS = 20
# Git may prune the blobs that a record relies on after two weeks.
OLDEST_SECONDS = 14 * 24 * 3600


class _Written(NamedTuple):
    source: str
    path: str
    # Of the earlier contents, which lie end to end in the file `originals`. None for a new file.
    size: int | None
    digest: str


@dataclass
class Record:
    """One applied change, with what it takes to undo it."""

    directory: Path
    head: str | None
    message: Message
    renames: list[tuple[str, str]]
    writes: list[_Written]
    entries: Difference
    directory_modes: dict[str, int]


def record_files(repository: Repository, change: Change, message: Message) -> dict[str, bytes]:
    writes = [
        _Written(source, path, None if before is None else len(before), digest(after))
        for source, path, before, after in change.writes
    ]
    record = state_files.encoded(
        RECORD_FORMAT,
        head=repository.commit_id("HEAD"),
        message=message._asdict(),
        renames=change.renames,
        writes=writes,
        entries=change.entries,
        directory_modes=directories_to_restore(repository, change),
    )
    return {"record.json": record, "originals": b"".join(write.before or b"" for write in change.writes)}


def damage_remedy(directory: Path) -> str:
    return f"Delete {directory}, and move the files back with `relocate move`."


def read_record(directory: Path) -> Record:
    keys = {"head", "message", "renames", "writes", "entries", "directory_modes"}
    stored = state_files.read(directory / "record.json", RECORD_FORMAT, keys, damage_remedy(directory))
    return Record(
        directory,
        stored["head"],
        Message(**stored["message"]),
        [(old, new) for old, new in stored["renames"]],
        [_Written(*write) for write in stored["writes"]],
        state_files.entries_from(stored["entries"]),
        stored["directory_modes"],
    )


def newest_first(repository: Repository) -> list[Path]:
    found = (path for path in (repository.state_dir / "undo").glob("*") if path.name.isdecimal())
    return sorted(found, key=lambda path: int(path.name), reverse=True)


def prune(repository: Repository) -> None:
    for age, directory in enumerate(newest_first(repository)):
        if age >= MOST_RECORDS or time.time() - directory.stat().st_mtime > OLDEST_SECONDS:
            # Under another name, half a record cannot pass for a whole one.
            os.rename(directory, directory.with_suffix(".pruned"))
    for directory in (repository.state_dir / "undo").glob("*.pruned"):
        shutil.rmtree(directory)
