"""The names under which headers are installed."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple

from relocate.core import filetypes, paths
from relocate.languages.cmake.model import (
    Container,
    Destination,
    Evaluation,
    InstallFilter,
    InstallRule,
    Role,
    Use,
)
from relocate.languages.cmake.regexes import regex
from relocate.traced import values
from relocate.traced.statements import Command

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
        return _in_installed_tree(self.destination)

    @property
    def name(self) -> str:
        return _in_installed_tree(f"{self.destination}/{self.below}")


def _in_installed_tree(destination: str) -> str:
    """An unknown start is the include directory, or the prefix if that directory follows."""
    lead, _, rest = destination.partition("/")
    if lead not in (values.UNKNOWN, "INCLUDE"):
        return paths.join("", destination)
    return paths.join("" if paths.is_within(rest, INCLUDE_DIRECTORY) else INCLUDE_DIRECTORY, rest)


@lru_cache(maxsize=16)
def written_words(command: Command) -> list[str]:
    return [paths.decode(command.text[slice(*argument.inner)]) for argument in command.arguments]


def last_before(use: Use, keywords: tuple[str, ...]) -> int | None:
    """The index of the nearest of these keywords before an argument."""
    words = written_words(use.command)
    places = (at for at, word in enumerate(words) if word in keywords)
    return max((at for at in places if use.command.arguments[at].start < use.argument.start), default=None)


def takes_contents(use: Use) -> bool:
    """Is a directory installed without its own name?"""
    return use.word.text.endswith(("/", "/.")) or use.word.text == "."


def _by_install(evaluation: Evaluation, rule: InstallRule) -> Iterator[tuple[str, Placing]]:
    use = rule.use
    if use.role is not Role.CONTENTS:
        yield use.path, Placing(use, "install", rule.destination, rule.rename or paths.name(use.path))
        return
    start = use.path if takes_contents(use) else paths.parent(use.path)
    for path in evaluation.snapshot.under(use.path):
        if _passes_filters(rule, path):
            yield path, Placing(use, "install", rule.destination, paths.below(path, start))


def takes_from_directory(rule: InstallRule, path: str) -> bool:
    """Would the rule install a file at this path, as part of a directory?"""
    return (
        rule.use.role is Role.CONTENTS
        and paths.is_within(path, rule.use.path)
        and _passes_filters(rule, path)
    )


def _passes_filters(rule: InstallRule, path: str) -> bool:
    """A directory that is excluded takes its files with it."""
    way = [path, *(above for above in paths.ancestors(path) if paths.is_within(above, rule.use.path))]
    if any(_matches(each, step) for each in rule.filters if each.excludes for step in way):
        return False
    return not rule.needs_a_match or any(_matches(each, path) for each in rule.filters)


def _matches(given: InstallFilter, path: str) -> bool:
    if values.UNKNOWN in given.text:
        return not given.excludes
    if given.keyword == "PATTERN":
        return fnmatchcase("/".join(path.split("/")[-given.text.count("/") - 1 :]), given.text)
    expression = regex(given.text)
    return expression is not None and expression.search(values.absolute(path)) is not None


def file_sets(evaluation: Evaluation) -> list[Container]:
    """Each set as one container: a later call adds to it without repeating its directories."""
    calls = [found for found in evaluation.containers if found.command.name == "target_sources"]
    owners = _owners(evaluation) if calls else {}
    sets: dict[tuple[object, str], Container] = {}
    for call in filter(lambda call: call.files, calls):
        name = written_words(call.command)[(last_before(call.files[0], ("FILE_SET",)) or 0) + 1]
        whole = sets.setdefault((owners.get(call.files[0]), name), call._replace(roots=[], files=[]))
        whole.roots.extend(call.roots)
        whole.files.extend(call.files)
    return list(sets.values())


def base_directory(file_set: Container, path: str) -> str | None:
    bases = [*(root.path for root in file_set.roots), file_set.directory.source]
    return next((base for base in bases if paths.is_within(path, base)), None)


def _owners(evaluation: Evaluation) -> dict[Use, str]:
    targets = evaluation.targets.items()
    return {use: key for key, target in targets for use in target.sources + target.interface_sources}


def _by_file_set(evaluation: Evaluation) -> Iterator[tuple[str, Placing]]:
    sets, tree = file_sets(evaluation), evaluation.snapshot
    texts = map(tree.text, filter(filetypes.is_cmake, tree.modes))
    if not sets or not any(map(_INSTALLS_FILE_SET.search, texts)):
        return
    owners = _owners(evaluation)
    for found in sets:
        for use in found.files:
            base = base_directory(found, use.path)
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
