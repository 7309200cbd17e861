"""Says what a written path names, and how sure that is."""

from enum import Enum, auto
from typing import NamedTuple

from relocate.languages.text.read import evidence
from relocate.languages.text.read.bare_words import sense_of
from relocate.languages.text.read.bases import Bases
from relocate.languages.text.read.locating import Location, is_regular_file
from relocate.languages.text.read.parsing import WrittenPath


class Standing(Enum):
    PATH = auto()  # it leads to its location
    ANY_DEPTH = auto()  # a rule of one name, as in .gitignore
    SEARCHED = auto()  # the name of a file that is found some other way, as through VPATH
    FILE_NAME = auto()  # what a file is called, but not the way there
    PERHAPS_FILE = auto()  # a bare word that would lead to a file, in a place that tells nothing
    LOOKALIKE = auto()  # too little speaks for it
    NO_PATH = auto()  # it is shown to be a word, or a path of another tree


class ResolvedPath(NamedTuple):
    written: WrittenPath
    location: Location | None
    standing: Standing


def resolve(bases: Bases, written: WrittenPath) -> ResolvedPath:
    form, tree = written.form, bases.layout.tree
    is_word = written.is_bare and not written.is_file_name
    if is_word and not (
        written.role or form.has_git_patterns or bases.is_directory_variable(written.mention)
    ):
        return ResolvedPath(written, None, Standing.NO_PATH)
    written, location = _locate(bases, written)
    if written.wants_directory and location and is_regular_file(tree, location.path):
        return ResolvedPath(written, None, Standing.NO_PATH)
    if form.has_git_patterns and written.start == "nothing" and len(written.parts) == 1:
        return ResolvedPath(written, location, Standing.ANY_DEPTH)
    if written.is_file_name:
        return ResolvedPath(written, location, _standing_of_name(bases, written, location))
    if location and evidence.is_evident(tree, written, location):
        return ResolvedPath(written, location, Standing.PATH)
    is_elsewhere = form.nature == "prose" or written.start == "url" or (written.name and location is None)
    return ResolvedPath(written, location, Standing.NO_PATH if is_elsewhere else Standing.LOOKALIKE)


def _locate(bases: Bases, written: WrittenPath) -> tuple[WrittenPath, Location | None]:
    tree = bases.layout.tree
    location = bases.layout.locator.locate(bases.of(written), written.parts, written.form.implied_suffixes)
    if not (location and location.is_whole) and (shorter := written.before_escape()):
        cut, file = _locate(bases, shorter)
        if file and file.is_whole and file.path in tree:
            return cut, file
    if not (location and location.rest and location.path in tree):
        return written, location
    if not location.depth:
        return written, None
    # Inside a submodule or beyond a link, only the part up to there can change.
    return written.up_to(len(written.parts) - len(location.rest)), location._replace(rest=())


def _standing_of_name(bases: Bases, written: WrittenPath, location: Location | None) -> Standing:
    layout, directory = bases.layout, location.base.path if location else ""
    sense = sense_of(written, layout.tree, directory, written.spelling.lower() in layout.project_names)
    if sense == "name":
        return Standing.NO_PATH
    if location and evidence.is_name_a_path(layout.locator, written, location):
        if sense == "file" and evidence.is_evident(layout.tree, written, location):
            return Standing.PATH
        if sense == "unknown":
            return Standing.PERHAPS_FILE
    if written.role in ("link", "include"):
        return Standing.NO_PATH
    return Standing.SEARCHED if sense == "file" else Standing.FILE_NAME
