"""Rewrites a mention only when it resolves to a moved path. What merely looks like one is a doubt."""

import re
from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.languages.text.bare_words import sense_of
from relocate.languages.text.deciding import evidence, unresolved
from relocate.languages.text.deciding.globs import doubt_widening, follow_pattern
from relocate.languages.text.deciding.spelling import respell
from relocate.languages.text.deciding.verdicts import Doubt, Verdict
from relocate.languages.text.formats import Format
from relocate.languages.text.reading import Reading, is_file_name
from relocate.languages.text.resolving.anchors import Anchors, Layout
from relocate.languages.text.resolving.locating import (
    Location,
    destination,
    entry_file,
    is_regular_file,
    locate,
    namesakes,
    package_of,
)


def _is_name(reading: Reading) -> bool:
    return reading.is_bare and (is_file_name(reading.spelling) or "*" in reading.spelling)


class Judge:
    """Decides on the mentions of one file."""

    def __init__(self, layout: Layout, path: str, form: Format) -> None:
        self._layout, self._move, self._path = layout, layout.move, path
        self._anchors = Anchors(layout, path, form)
        self._earlier = evidence.EarlierText(layout.move, path)

    def decide(self, reading: Reading) -> Iterator[Verdict]:
        move, form = self._move, reading.form
        if reading.is_bare and not _is_name(reading) and not self._is_path_word(reading):
            return
        reading, location = self._locate(reading)
        if self._is_settled(reading, location):
            return
        if reading.wants_directory and location and is_regular_file(move.old, location.path):
            return
        if form.has_git_patterns and reading.start == "nothing" and len(reading.parts) == 1:
            yield from unresolved.follow_floating_rule(move, self._path, reading, location)
        elif _is_name(reading):
            yield from self._follow_name(reading, location)
        elif location and evidence.is_evident(move.old, reading, location):
            yield from self._follow(reading, location)
        elif form.nature != "prose" and reading.start != "url":
            yield from unresolved.doubt_lookalike(move, self._path, reading, location)

    def _follow_name(self, reading: Reading, location: Location | None) -> Iterator[Verdict]:
        move, name = self._move, reading.spelling
        directory = location.anchor.old if location else ""
        sense = sense_of(reading, move.old, directory, name.lower() in self._layout.project_names)
        if sense == "name":
            return
        leads_there = location and evidence.is_name_a_path(move.old, reading, location)
        if location and leads_there and sense == "file" and evidence.is_evident(move.old, reading, location):
            yield from self._follow(reading, location)
            return
        if reading.role not in ("link", "include"):
            yield from unresolved.follow_name(move, self._path, reading, may_be_searched=sense == "file")
        new = destination(move, location) if location and leads_there and sense == "unknown" else None
        if location and new is not None and paths.parent(new) != location.anchor.new:
            yield Doubt(reading, Code.LOOKALIKE, f"{name} may be the file that is now {new}", "advice")

    def _is_path_word(self, reading: Reading) -> bool:
        """A bare word is not a path, unless its place says so."""
        if reading.role or reading.form.has_git_patterns:
            return True
        return self._anchors.is_directory_variable(reading.mention)

    def _locate(self, reading: Reading) -> tuple[Reading, Location | None]:
        old = self._move.old
        location = locate(old, self._anchors.of(reading), reading.parts, reading.form.implied_suffixes)
        if not (location and location.is_whole) and (shorter := reading.before_escape()):
            cut, file = self._locate(shorter)
            if file and file.is_whole and file.path in old:
                return cut, file
        if location and location.rest and location.path in old:
            if not location.depth:
                return reading, None
            # Inside a submodule or beyond a link, only the part up to there can change.
            return reading.up_to(len(reading.parts) - len(location.rest)), location._replace(rest=())
        return reading, location

    def _is_settled(self, reading: Reading, location: Location | None) -> bool:
        """After a move by hand: was this line rewritten since, to something that fits the new layout?"""
        move = self._move
        if not move.was_edited(self._path) or not self._earlier.lacks_line_at(reading.mention.start):
            return False
        if reading.is_bare and not (location and location.is_whole):
            return bool(namesakes(move.new, reading.spelling))
        anchors = [anchor._replace(old=anchor.new) for anchor in self._anchors.of(reading)]
        now = locate(move.new, anchors, reading.parts, reading.form.implied_suffixes)
        return now is not None and now.depth >= (location.depth if location else 1)

    def _follow(self, reading: Reading, location: Location) -> Iterator[Verdict]:
        move, doubt = self._move, None
        target = destination(move, location)
        if location.path in move.old:
            if location.anchor.is_output and not location.derivation:
                return
            if target is not None and (doubt := self._doubt_package(reading, location, target)):
                yield doubt
                return
        elif location.is_whole:
            target, doubt = self._follow_directory(reading, location, target)
        elif location.is_pattern and target is not None:
            target, doubt = follow_pattern(move, self._anchors.home, reading, location, target)
        elif reading.form.nature == "build" and target == location.path and not reading.climbs:
            yield from unresolved.follow_name(move, self._path, reading)

        is_redirected = target not in (None, location.path) and move.old.is_directory(location.path)
        if (
            is_redirected
            and location.depth
            and (wider := doubt_widening(move, reading, location, target or ""))
        ):
            yield wider
            return
        verdict: Verdict | None = None
        if target is None:
            doubt = self._doubt_lost(reading, location)
        elif location.depth or reading.climbs or location.is_whole:
            verdict = respell(self._layout, reading, location, paths.child(target, "/".join(location.rest)))
        yield from filter(None, (doubt, verdict))

    def _follow_directory(
        self, reading: Reading, location: Location, whole: str | None
    ) -> tuple[str | None, Doubt | None]:
        """A directory follows what it is for. `whole` is where it goes if nothing says what that is."""
        move, directory = self._move, location.path
        if not location.depth and directory == location.anchor.old:
            # `-I.` means the headers, if the build file leaves them all behind.
            home = location.anchor.new
            if any(paths.is_within(new, home) and filetypes.is_c_family(new) for new in move.files.values()):
                return home, None
        if reading.role == "search root":
            return move.search_root(directory), None
        entry = entry_file(move.old, directory, reading.form.entry_files)
        if reading.role == "subdirectory" and entry and entry not in move.deleted:
            return paths.parent(move.file(entry)), None
        return whole, None if whole is None else self._doubt_split(reading, location, whole)

    def _doubt_split(self, reading: Reading, location: Location, target: str) -> Doubt | None:
        move, directory = self._move, location.path
        if not location.depth or directory not in move.touched_directories or reading.form.has_git_patterns:
            return None
        gone = [
            path
            for path in move.old.under(directory)
            if path in move.files and not paths.is_within(move.files[path], target)
        ]
        if not gone:
            return None
        message = f"{listing(gone, 3)} left {directory}; check whether this should follow"
        if move.is_split(directory):
            return Doubt(reading, Code.SPLIT_DIRECTORY, message)
        # A few files matter only to a command that takes in the whole directory.
        if reading.form.nature != "prose" and reading.role in (None, "path"):
            is_prefix = self._anchors.is_directory_variable(reading.mention)
            return None if is_prefix else Doubt(reading, Code.SPLIT_DIRECTORY, message, "advice")
        return None

    def _doubt_lost(self, reading: Reading, location: Location) -> Doubt | None:
        move, path = self._move, location.path
        is_certain = location.is_whole and not location.anchor.is_guess
        if any(file in move.files for file in move.old.under(path)):
            message = f"the files of {path} went to several places; name the one that is meant"
            return Doubt(
                reading, Code.SPLIT_DIRECTORY, message, "is broken" if is_certain else "may be broken"
            )
        is_built = reading.form.nature == "build" and filetypes.is_compiled(path)
        if not is_built or not is_certain or location.derivation:
            return None
        rule_that_makes_it = rb"(?m)^\S*" + re.escape(paths.encode(paths.name(path))) + rb"[^\n=]*:"
        if re.search(rule_that_makes_it, reading.mention.source):
            return None
        message = f"{path} was deleted, but is still named here; remove this or restore it"
        return Doubt(reading, Code.DELETED, message, "is broken")

    def _doubt_package(self, reading: Reading, location: Location, target: str) -> Doubt | None:
        move, form, home = self._move, reading.form, self._anchors.home
        if not form.has_packages or location.anchor != home:
            return None
        package = package_of(move.new, target, form.entry_files)
        if package == home.new or package_of(move.old, location.path, form.entry_files) != home.old:
            return None
        where = "no package" if package is None else f"the package //{package}"
        message = f"{location.path} is now in {where}; list it in a BUILD file there, and depend on that"
        return Doubt(reading, Code.BAZEL_PACKAGE, message, "is broken")
