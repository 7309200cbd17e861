"""Weighs the evidence for a path: `test/debug` may be two words, and `$(BOOST)/include` another tree."""

import re

from relocate.core import paths
from relocate.core.snapshot import Snapshot
from relocate.languages.text.read import wildcards
from relocate.languages.text.read.locating import Location, Locator
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.scanning import VARIABLE, all_matches

# Every installed package has these.
_INSTALLED = frozenset({"include", "lib", "lib64", "bin", "share"})
_VPATH = rb"(?m)^[ \t]*(?i:vpath)\b(?:\\\r?\n|.)*"
_MKDIR = rb"\bmkdir\b[^;&\n]*"
_BEFORE_COMMAND = re.compile(r"(?:^|[;&|(`]|\w=\S+\s|\brun:|\s-o)\s*\Z")


def is_evident(tree: Snapshot, written: WrittenPath, location: Location) -> bool:
    """Two names that match are enough. With fewer, the context must speak for the path."""
    if location.depth > 1:
        return location.is_whole or location.is_pattern or written.role != "include"
    if location.base.is_output and written.form.nature != "build":
        return False
    if location.depth == 0:
        return _is_start_evident(written, location)
    if location.is_whole:
        return _is_one_name_evident(tree, written, location)
    return _is_first_name_evident(tree, written, location)


def _is_start_evident(written: WrittenPath, location: Location) -> bool:
    """No name matched, as in `../out` or `*.c`."""
    is_prose = written.form.nature == "prose"
    if location.base.is_guess:
        return False
    if written.climbs and written.form.runs_anywhere:
        return written.start in ("variable", "own directory", "expression") and not is_prose
    if written.climbs:
        return not is_prose or written.role == "link"
    return not is_prose and (location.is_pattern or written.role == "search root")


def _is_one_name_evident(tree: Snapshot, written: WrittenPath, location: Location) -> bool:
    if location.base.is_guess:
        if location.base.path and location.path not in tree:
            return False  # one directory's name, after a guess at the start and at the project
        return not written.climbs and (location.path not in _INSTALLED or written.start == "url")
    if location.path in tree or not written.form.runs_anywhere or written.climbs:
        return True
    if written.form.nature == "prose":
        return False
    # `./test` may be a program, and `cd test` may enter a directory that the script has just made.
    mention, name = written.mention, re.escape(written.parts[-1])
    is_command = written.parts[0] == "." and _BEFORE_COMMAND.search(mention.before)
    is_made_here = written.is_bare and any(
        re.search(rf" {name}(?![\w.-])", command) for command in all_matches(_MKDIR, mention.source)
    )
    return not is_command and not is_made_here


def _is_first_name_evident(tree: Snapshot, written: WrittenPath, location: Location) -> bool:
    """A directory matched, and what follows it is not tracked."""
    form, tail = written.form, location.tail
    is_specific = location.is_pattern and wildcards.is_specific(tail)
    if is_specific and any(wildcards.matches_in(tree, location.path, tail, written.is_regex)):
        return not (location.base.is_guess and location.path in _INSTALLED)
    if location.base.is_guess:
        return False
    has_known_start = written.start in ("variable", "own directory") and form.nature == "script"
    if form.nature == "build" or form.has_git_patterns or written.role in ("link", "path") or has_known_start:
        return True
    return tree.has_untracked(paths.child(location.path, tail))


def is_name_a_path(locator: Locator, written: WrittenPath, location: Location) -> bool:
    """Does a file name with no directory lead to the file, or is it just what some file is called?"""
    nature = written.form.nature
    if not location.is_whole:
        return location.is_pattern and nature == "build"
    if written.role or nature == "build":
        return True
    return nature == "script" and len(locator.namesakes(written.spelling)) == 1


def matches_tracked_files(written: WrittenPath, location: Location) -> bool:
    """Is a pattern meant for the files at its location, so that it is worth matching them?"""
    form, tail = written.form, location.tail
    if form.nature == "prose" or location.base.is_output or not wildcards.is_specific(tail):
        return False
    if location.depth:
        return True
    # With no directory to go by, `%.c`, `$(NAME).c` and a script's `*.c` could be anywhere.
    is_placed = form.nature == "build" or written.start != "nothing" or written.climbs
    is_glob = "*" in tail and re.search(r"\w", tail) and not re.search(VARIABLE, tail)
    # A shell's `case` is full of patterns such as `s*`, which match no files.
    names_files = "." in tail or "/" in tail or "wildcard" in written.mention.before
    return bool(is_glob and names_files and (is_placed or re.search(r"\w/", tail)))


def is_on_search_path(written: WrittenPath, directory: str) -> bool:
    """Does VPATH, or the statement that holds a bare name, name this directory?"""
    mention = written.mention
    lines = [*all_matches(_VPATH, mention.source), mention.before + mention.after]
    name = re.compile(rf"(?<![\w.-]){re.escape(paths.name(directory))}/?(?![\w./-])")
    return bool(directory) and any(map(name.search, lines))
