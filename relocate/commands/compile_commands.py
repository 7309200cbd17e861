"""Search paths from a compilation database."""

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relocate.commands.arguments import repository_path
from relocate.core import compiler_flags
from relocate.core.build import Known, Root, SearchPath, Unit
from relocate.core.errors import RelocateError
from relocate.git.repository import Repository


def read_compile_commands(repository: Repository, name: str) -> list[Unit]:
    """Read a compilation database into one unit for each search path."""
    place = repository.working_directory / name
    place = place / "compile_commands.json" if place.is_dir() else place
    found: dict[tuple[SearchPath, Known], set[str]] = {}
    try:
        for entry in json.loads(place.read_bytes()):
            directory = os.path.join(place.parent, entry["directory"])
            source = repository_path(repository, os.path.join(directory, entry["file"]))
            if source is not None:
                found.setdefault(_search_path(repository, directory, entry), set()).add(source)
    except OSError as error:
        raise RelocateError(f"cannot read {name}: {error.strerror}", "Check its path.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise RelocateError(f"{name} is not a compilation database: {error}", "Generate it again.") from None
    if not found:
        raise RelocateError(f"{name} names no file in this repository", "Generate it from this checkout.")
    return [Unit(sources, search_path, known) for (search_path, known), sources in found.items()]


def _search_path(repository: Repository, directory: str, entry: dict[str, Any]) -> tuple[SearchPath, Known]:
    words = list(_expanded(entry.get("arguments") or _split(entry["command"]), directory))
    flags = sorted(
        (found for found in compiler_flags.parse(words) if found.flag.is_root),
        key=lambda found: found.flag.value,
    )
    roots = (
        Root(path, is_quote_only=flag is compiler_flags.Flag.QUOTE_ROOT)
        for flag, value in flags
        if (path := repository_path(repository, os.path.join(directory, value))) is not None
    )
    known = Known.PART if any(word.startswith("@") for word in words) else Known.ALL
    return tuple(dict.fromkeys(roots)), known


def _split(line: str) -> list[str]:
    return (
        shlex.split(line) if os.name != "nt" else [word.strip('"') for word in shlex.split(line, posix=False)]
    )


def _expanded(words: list[str], directory: str, opened: tuple[Path, ...] = ()) -> Iterator[str]:
    """Put the words of each response file in place of its name. One that is not there stays as it is."""
    for word in words:
        file = Path(directory, word[1:]) if word.startswith("@") else None
        if file and file not in opened and file.is_file():
            yield from _expanded(_split(os.fsdecode(file.read_bytes())), directory, (*opened, file))
        else:
            yield word
