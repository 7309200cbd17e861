"""Search paths from a compilation database."""

import json
import os
import shlex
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
    words = entry.get("arguments") or shlex.split(entry["command"], posix=os.name != "nt")
    flags = sorted(
        (found for found in compiler_flags.parse(words) if found.flag.is_root),
        key=lambda found: found.flag.value,
    )
    roots = dict.fromkeys(repository_path(repository, os.path.join(directory, value)) for _, value in flags)
    known = Known.PART if any(word.startswith("@") for word in words) else Known.ALL
    return tuple(Root(root) for root in roots if root is not None), known
