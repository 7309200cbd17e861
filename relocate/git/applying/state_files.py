"""The JSON files under git's directory that outlive a run: the journal and the undo records."""

import json
import os
from pathlib import Path
from typing import Any

from relocate.core.errors import RelocateError
from relocate.git.entries import Difference, Entry


def write_durably(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def encoded(version: int, **content: object) -> bytes:
    return json.dumps({"format": version, **content}).encode("ascii")


def read(path: Path, version: int, keys: set[str], remedy: str) -> dict[str, Any]:
    """Load a state file, and check its format and keys. `remedy` says what to do if it is damaged."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        if content["format"] > version:
            raise RelocateError(
                f"{path} was written by a newer relocate", "Upgrade relocate, and run this again."
            )
        if keys <= content.keys():
            return content
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise RelocateError(f"{path} is damaged", remedy)


def entries_from(stored: dict[str, Any]) -> Difference:
    return {path: (old and Entry(*old), new and Entry(*new)) for path, (old, new) in stored.items()}
