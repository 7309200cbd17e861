"""The names under which headers are installed."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple

from relocate.core import filetypes, paths
from relocate.languages.cmake import values
from relocate.languages.cmake.lexer import Command
from relocate.languages.cmake.model import Destination, Evaluation, InstallRule, Use

# Where headers go unless a project says otherwise. Its value is not known until CMake runs.
INCLUDE_DIRECTORY = "include"
HEADER_PROPERTIES = ("PUBLIC_HEADER", "PRIVATE_HEADER")
_INSTALLS_FILE_SET = re.compile(rb"(?i:install)\s*\(\s*TARGETS\b[^)]*\bFILE_SET\b")


class Placing(NamedTuple):
    """`use` is the argument that has a file installed, `below` the directory that `rule` names."""

    use: Use
    way: Literal["install", "file set", "property"]
    rule: Destination | None  # None for a target's headers that go to the default place
    below: str

    @property
    def destination(self) -> str:
        return self.rule.word.text if self.rule else INCLUDE_DIRECTORY

    @property
    def root(self) -> str:
        """The destination as a path in the installed tree."""
        lead, _, rest = self.destination.partition("/")
        if lead not in (values.UNKNOWN, "INCLUDE"):
            return paths.join("", self.destination)
        return paths.join("" if paths.is_within(rest, INCLUDE_DIRECTORY) else INCLUDE_DIRECTORY, rest)

    @property
    def name(self) -> str:
        return paths.join(self.root, self.below)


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
    owners = {
        use: key
        for key, target in evaluation.targets.items()
        for use in target.sources + target.interface_sources
    }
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
                rule = evaluation.target_destinations.get((owners.get(use, ""), "FILE_SET"))
                yield use.path, Placing(use, "file set", rule, paths.below(use.path, base))


def _by_property(evaluation: Evaluation) -> Iterator[tuple[str, Placing]]:
    for key, target in evaluation.targets.items():
        for use, kind in target.headers:
            if filetypes.is_header(use.path):
                rule = evaluation.target_destinations.get((key, kind))
                yield use.path, Placing(use, "property", rule, paths.name(use.path))


def installed_names(evaluation: Evaluation) -> dict[str, dict[str, Placing]]:
    """For each installed file, where it lands and what puts it there."""
    by_rules = (pair for rule in evaluation.installed for pair in _by_install(evaluation, rule))
    found: dict[str, dict[str, Placing]] = {}
    for path, placing in (*by_rules, *_by_file_set(evaluation), *_by_property(evaluation)):
        found.setdefault(path, {})[placing.name] = placing
    return found
