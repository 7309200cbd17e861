"""Search paths from a compilation database."""

import json
import os
import shlex
from typing import Any

from relocate.commands.arguments import repository_path
from relocate.core.errors import RelocateError
from relocate.git.repository import Repository

_FLAGS = ("-iquote", "-I", "/I", "-isystem", "-idirafter")  # in the order in which they are searched


def read_compile_commands(repository: Repository, name: str) -> dict[str, list[tuple[str, ...]]]:
    place = repository.working_directory / name
    place = place / "compile_commands.json" if place.is_dir() else place
    found: dict[str, list[tuple[str, ...]]] = {}
    try:
        for entry in json.loads(place.read_bytes()):
            directory = os.path.join(place.parent, entry["directory"])
            source = repository_path(repository, os.path.join(directory, entry["file"]))
            if source is not None:
                found.setdefault(source, []).append(_search_path(repository, directory, entry))
    except OSError as error:
        raise RelocateError(f"cannot read {name}: {error.strerror}", "Check its path.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise RelocateError(f"{name} is not a compilation database: {error}", "Generate it again.") from None
    if not found:
        raise RelocateError(f"{name} names no file in this repository", "Generate it from this checkout.")
    return found


def _search_path(repository: Repository, directory: str, entry: dict[str, Any]) -> tuple[str, ...]:
    words = entry.get("arguments") or shlex.split(entry["command"], posix=os.name != "nt")
    roots: list[tuple[int, str]] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        for rank, flag in enumerate(_FLAGS):
            if word.startswith(flag):
                root = repository_path(repository, os.path.join(directory, word[len(flag) :] or following))
                roots += [] if root is None else [(rank, root)]
    return tuple(dict.fromkeys(root for _, root in sorted(roots, key=lambda pair: pair[0])))
