"""Tells, without running it, that a build cannot depend on the name of a document."""

import re

from relocate.core import filetypes, paths
from relocate.core.focus import Focus
from relocate.core.patterns import any_of, glob_regex
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake import lexer
from relocate.traced.statements import Command

_DOCUMENTS = frozenset({".md", ".markdown", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".gif", ".svg"})
_VARIABLE = re.compile(r"\$\{.*\}|@\w+@")


def is_out_of_reach(tree: Snapshot, focus: Focus) -> bool:
    """The documents stay in one directory, and no CMake code spells their stems or their extensions.

    So only a glob or a copy of the whole directory can take them, and that takes them by any name.
    """
    homes, names = set(map(paths.parent, focus.files)), set(map(paths.name, focus.files))
    if len(homes) != 1 or not _DOCUMENTS.issuperset(map(paths.suffix, names)):
        return False
    if names.issuperset(tree.entries(homes.pop())):  # the directory itself may go
        return False
    stems, suffixes = any_of(name.partition(".")[0] for name in names), any_of(map(paths.suffix, names))
    spelled = re.compile(rb"(?:(?<![a-z0-9])%s|%s)(?![a-z0-9])" % (stems, suffixes), re.IGNORECASE)
    for path in (path for path in tree.modes if "cmake" in path.lower()):
        text = tree.text(path)
        is_code = ".cmake" in path or "CMakeLists" in path
        if is_code and (spelled.search(text) or b"GLOB" in text):
            commands = lexer.commands(path, text)
            if any(_may_tell(command, spelled, names) for command in commands):
                return False
    return not any(_may_feed_the_build(path, tree.text(path), names) for path in focus.holders)


def _may_tell(command: Command, spelled: re.Pattern[bytes], names: set[str]) -> bool:
    """Does it spell a piece of the names, or have a pattern that fits some of them and not others?"""
    arguments = [argument.raw for argument in command.arguments]
    if any(map(spelled.search, arguments)):
        return True
    is_glob = command.name == "file" and bool(arguments) and arguments[0].startswith(b"GLOB")
    ends = (
        paths.name(_VARIABLE.sub("*", paths.decode(each).strip('"'))) for each in arguments[2:] if is_glob
    )
    return any(len({bool(glob_regex(end).fullmatch(name)) for name in names}) > 1 for end in ends)


def _may_feed_the_build(path: str, text: bytes, names: set[str]) -> bool:
    """A source may embed a document, and CMake may read a list of them."""
    line = rb"^\s*(?:#\s*(?:include|embed)|.*incbin).*" if filetypes.is_c_family(path) else rb"^[ \t]*[^\s:]*"
    is_prose = paths.suffix(path) in _DOCUMENTS
    return not is_prose and re.search(line + any_of(names), text, re.MULTILINE | re.IGNORECASE) is not None
