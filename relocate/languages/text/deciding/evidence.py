"""Is there enough to go on? `test/debug` may be two words, and `$(BOOST)/include` another tree."""

import re
from functools import cached_property

from relocate.core import paths
from relocate.core.move import Move
from relocate.core.snapshot import Snapshot
from relocate.core.text import line_end, line_start
from relocate.languages.text.reading import Reading
from relocate.languages.text.resolving import wildcards
from relocate.languages.text.resolving.locating import Location, namesakes

# Every installed package has these.
_INSTALLED = frozenset({"include", "lib", "lib64", "bin", "share"})
_BEFORE_COMMAND = re.compile(r"(?:^|[;&|(`]|\w=\S+\s|\brun:|\s-o)\s*\Z")


def is_evident(tree: Snapshot, reading: Reading, location: Location) -> bool:
    """Two names that match are enough. With fewer, the context must speak for the path."""
    if location.depth > 1:
        return location.is_whole or location.is_pattern or reading.role != "include"
    if location.anchor.is_output and reading.form.nature != "build":
        return False
    if location.depth == 0:
        return _is_start_evident(reading, location)
    if location.is_whole:
        return _is_one_name_evident(tree, reading, location)
    return _is_first_name_evident(tree, reading, location)


def _is_start_evident(reading: Reading, location: Location) -> bool:
    """No name matched, as in `../out` or `*.c`."""
    is_prose = reading.form.nature == "prose"
    if location.anchor.is_guess:
        return False
    if reading.climbs and reading.form.runs_anywhere:
        return reading.start in ("variable", "own directory", "expression") and not is_prose
    if reading.climbs:
        return not is_prose or reading.role == "link"
    return not is_prose and (location.is_pattern or reading.role == "search root")


def _is_one_name_evident(tree: Snapshot, reading: Reading, location: Location) -> bool:
    if location.anchor.is_guess:
        return not reading.climbs and (location.path not in _INSTALLED or reading.start == "url")
    if location.path in tree or not reading.form.runs_anywhere or reading.climbs:
        return True
    if reading.form.nature == "prose":
        return False
    # `./test` may be a program, and `cd test` may enter a directory that the script has just made.
    mention, name = reading.mention, re.escape(paths.encode(reading.parts[-1]))
    is_command = reading.parts[0] == "." and _BEFORE_COMMAND.search(mention.before)
    is_made_here = reading.is_bare and re.search(rb"\bmkdir\b[^;&\n]* %s(?![\w.-])" % name, mention.source)
    return not is_command and not is_made_here


def _is_first_name_evident(tree: Snapshot, reading: Reading, location: Location) -> bool:
    """A directory matched, and what follows it is not tracked."""
    form, tail = reading.form, "/".join(location.rest)
    if location.is_pattern and wildcards.is_specific(tail):
        matches = wildcards.matcher(location.path, tail, reading.is_regex)
        if any(map(matches, tree.under(location.path))):
            return not (location.anchor.is_guess and location.path in _INSTALLED)
    if location.anchor.is_guess:
        return False
    has_known_start = reading.start in ("variable", "own directory") and form.nature == "script"
    if form.nature == "build" or form.has_git_patterns or reading.role in ("link", "path") or has_known_start:
        return True
    return tree.has_untracked(paths.child(location.path, tail))


def is_name_a_path(tree: Snapshot, reading: Reading, location: Location | None) -> bool:
    """Does a file name with no directory lead to the file, or is it just what some file is called?"""
    nature = reading.form.nature
    if location is None or not location.is_whole:
        return location is not None and location.is_pattern and nature == "build"
    if reading.role or nature == "build":
        return True
    return nature == "script" and len(namesakes(tree, reading.spelling)) == 1


class EarlierText:
    """A file as it was before a move made by hand."""

    def __init__(self, move: Move, path: str) -> None:
        self._move, self._path = move, path

    @cached_property
    def _lines(self) -> list[bytes]:
        before = self._move.before
        lines = before.text(self._path).split(b"\n") if self._path in before else []
        return [line.removesuffix(b"\r") for line in lines]

    def lacks_line_at(self, offset: int) -> bool:
        text = self._move.old.text(self._path)
        line = text[line_start(text, offset) : line_end(text, offset)]
        # Comparing in place tells apart two lines that traded their paths.
        if len(self._lines) == text.count(b"\n") + 1:
            return self._lines[text.count(b"\n", 0, offset)] != line
        return line not in self._lines
