"""The names under which headers are installed."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple

from relocate.core import filetypes, paths
from relocate.languages.cmake import values
from relocate.languages.cmake.lexer import Command
from relocate.languages.cmake.model import Evaluation, InstallRule, Role, Use

# Where headers go unless a project says otherwise. Its value is not known until CMake runs.
INCLUDE_DIRECTORY = "include"
HEADER_PROPERTIES = ("PUBLIC_HEADER", "PRIVATE_HEADER")
_INSTALLS_FILE_SET = re.compile(rb"(?i:install)\s*\(\s*TARGETS\b[^)]*\bFILE_SET\b")


class Placing(NamedTuple):
    """`use` is the argument that has a file installed, `below` the directory `destination`."""

    use: Use
    way: Literal["install", "file set", "property"]
    destination: str
    below: str

    @property
    def name(self) -> str:
        lead, slash, rest = self.destination.partition("/")
        root = INCLUDE_DIRECTORY + slash + rest if lead in (values.UNKNOWN, "INCLUDE") else self.destination
        return paths.join(root, self.below)


@lru_cache(maxsize=16)
def written_words(command: Command) -> list[str]:
    return [paths.decode(command.text[slice(*argument.inner)]) for argument in command.arguments]


def last_before(use: Use, keywords: tuple[str, ...]) -> int | None:
    """The index of the nearest of these keywords before an argument."""
    words = written_words(use.command)
    places = (at for at, word in enumerate(words) if word in keywords)
    return max((at for at in places if use.command.arguments[at].start < use.argument.start), default=None)


def _by_install(evaluation: Evaluation, rule: InstallRule) -> Iterator[tuple[str, Placing]]:
    use, destination, only = rule
    if only is None:
        yield use.path, Placing(use, "install", destination, paths.name(use.path))
        return
    takes_contents = use.word.text.endswith(("/", "/.")) or use.word.text == "."
    start = use.path if takes_contents else paths.parent(use.path)
    words = written_words(use.command)
    excluded = [
        words[at - 1] for at in range(2, len(words)) if words[at - 2 : at + 1 : 2] == ["PATTERN", "EXCLUDE"]
    ]
    for path in evaluation.snapshot.under(use.path):
        below = paths.below(path, start)
        is_excluded = any(fnmatchcase(part, pattern) for pattern in excluded for part in below.split("/"))
        if not is_excluded and (not only or any(fnmatchcase(paths.name(path), one) for one in only)):
            yield path, Placing(use, "install", destination, below)


def _by_file_set(evaluation: Evaluation) -> Iterator[tuple[str, Placing]]:
    sets = [found for found in evaluation.containers if found.command.name == "target_sources"]
    if not sets:
        return
    tree = evaluation.snapshot
    if not any(_INSTALLS_FILE_SET.search(tree.text(path)) for path in filter(filetypes.is_cmake, tree.modes)):
        return
    for found in sets:
        # A later call adds to a set without repeating its directories.
        same_target = (
            other for other in sets if written_words(other.command)[:1] == written_words(found.command)[:1]
        )
        roots = found.roots or [root for other in same_target for root in other.roots]
        for use in found.files:
            bases = [*(root.path for root in roots), found.directory.source]
            base = next((base for base in bases if paths.is_within(use.path, base)), None)
            scope = last_before(use, ("PUBLIC", "INTERFACE", "PRIVATE"))
            if base is not None and scope is not None and written_words(use.command)[scope] != "PRIVATE":
                yield use.path, Placing(use, "file set", INCLUDE_DIRECTORY, paths.below(use.path, base))


def _by_property(evaluation: Evaluation) -> Iterator[tuple[str, Placing]]:
    for use in evaluation.uses:
        is_property = use.role is Role.PATH and use.command.name in ("set_target_properties", "set_property")
        if is_property and filetypes.is_header(use.path) and last_before(use, HEADER_PROPERTIES):
            yield use.path, Placing(use, "property", INCLUDE_DIRECTORY, paths.name(use.path))


def installed_names(evaluation: Evaluation) -> dict[str, dict[str, Placing]]:
    """For each installed file, where it lands and what puts it there."""
    by_rules = (pair for rule in evaluation.installed for pair in _by_install(evaluation, rule))
    found: dict[str, dict[str, Placing]] = {}
    for path, placing in (*by_rules, *_by_file_set(evaluation), *_by_property(evaluation)):
        found.setdefault(path, {})[placing.name] = placing
    return found
