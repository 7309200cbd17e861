"""Tells, without running it, that a build cannot depend on the name of a document."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from relocate.core import filetypes, paths
from relocate.core.focus import Focus
from relocate.core.patterns import any_of, glob_regex, matches
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake import syntax
from relocate.traced.statements import Argument, Command

_DOCUMENTS = frozenset({".md", ".markdown", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".gif", ".svg"})
_VARIABLE = re.compile(r"\$\{.*\}|@\w+@")
_ONE_VARIABLE = re.compile(rb'"?\$\{(\w+)\}/?"?')
_TAKES_MANY_FILES = re.compile(rb"GLOB|DIRECTORY\b(?<!_DIRECTORY)")
_INSTALLS = re.compile(rb"(?i)install\w*[ \t]*\(")
_GLOB_OPTIONS = (b"RELATIVE", b"LIST_DIRECTORIES")


def is_out_of_reach(tree: Snapshot, focus: Focus) -> bool:
    """The documents stay in one directory, and no CMake code can name them.

    It spells neither their stems nor their extensions, has no glob that tells them apart, and installs
    no glob or directory that may hold them.
    """
    homes, names = set(map(paths.parent, focus.files)), set(map(paths.name, focus.files))
    if len(homes) != 1 or not _DOCUMENTS.issuperset(map(paths.suffix, names)):
        return False
    if names.issuperset(tree.entries(home := homes.pop())):  # the directory itself may go
        return False
    code = _Code(tree)
    stems, suffixes = any_of(name.partition(".")[0] for name in names), any_of(map(paths.suffix, names))
    spelled = re.compile(rb"(?:(?<![a-z0-9])%s|%s)(?![a-z0-9])" % (stems, suffixes), re.IGNORECASE)
    if any(spelled.search(argument.raw) for command in code.near(spelled) for argument in command.arguments):
        return False
    if any(_may_take(command, code, home, names) for command in code.near(_TAKES_MANY_FILES)):
        return False
    return not any(_may_feed_the_build(path, tree.text(path), names) for path in focus.holders)


class _Code:
    """The commands of a tree, read and not run."""

    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return {
            path: self._tree.text(path)
            for path in self._tree.modes
            if ".cmake" in path or "CMakeLists" in path
        }

    def near(self, pattern: re.Pattern[bytes]) -> Iterator[Command]:
        """Those of the files in which the pattern is found."""
        for path, text in self._texts.items():
            yield from syntax.commands_in(syntax.parse(path, text)) if matches(pattern, text) else ()

    def values_of(self, argument: Argument) -> list[Argument]:
        """If it is one variable, what `set()` may give it."""
        variable = _ONE_VARIABLE.fullmatch(argument.raw)
        commands = self.near(re.compile(re.escape(variable[1]))) if variable else ()
        sets = (each.arguments for each in commands if each.name == "set" and each.arguments)
        return [value for name, *values in sets if variable and name.raw == variable[1] for value in values]


def _may_take(command: Command, code: _Code, home: str, names: set[str]) -> bool:
    """A glob that fits all the names alike matters only where its matches may be installed."""
    for argument in _globbed(command):
        pattern = glob_regex(_VARIABLE.sub("*", _last_component(argument)))
        fits = [bool(pattern.fullmatch(name)) for name in names]
        if any(fits) and (not all(fits) or _INSTALLS.search(command.text)):
            return True
    directories = (each for argument in _installed(command) for each in (argument, *code.values_of(argument)))
    return any(
        end in (".", "..", *home.split("/")) or end.endswith(("SOURCE_DIR}", "LIST_DIR}"))
        for end in filter(None, map(_last_component, directories))
    )


def _last_component(argument: Argument) -> str:
    return paths.name(paths.decode(argument.raw).strip('"').rstrip("/"))


def _globbed(command: Command) -> list[Argument]:
    if command.name != "file" or not command.arguments or not command.arguments[0].raw.startswith(b"GLOB"):
        return []
    pairs = zip(command.arguments[1:], command.arguments[2:], strict=False)
    return [argument for before, argument in pairs if before.raw not in _GLOB_OPTIONS]


def _installed(command: Command) -> list[Argument]:
    if command.name != "install" or not command.arguments or command.arguments[0].raw != b"DIRECTORY":
        return []
    return list(takewhile(lambda each: each.raw not in (b"DESTINATION", b"TYPE"), command.arguments[1:]))


def _may_feed_the_build(path: str, text: bytes, names: set[str]) -> bool:
    """A source may embed a document, and CMake may read a list of them."""
    line = rb"^\s*(?:#\s*(?:include|embed)|.*incbin).*" if filetypes.is_c_family(path) else rb"^[ \t]*[^\s:]*"
    is_prose = paths.suffix(path) in _DOCUMENTS
    return not is_prose and re.search(line + any_of(names), text, re.MULTILINE | re.IGNORECASE) is not None
