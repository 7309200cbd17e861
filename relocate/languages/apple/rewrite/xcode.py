"""Edits project.pbxproj as Xcode would: the path, and the name, type and comments that go with it."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.language import Rewriter
from relocate.core.text import indentation, line_start, newline_at
from relocate.languages.apple.read import plist
from relocate.languages.apple.read.nested_paths import NestedPath, Purpose
from relocate.languages.apple.read.plist import Dictionary
from relocate.languages.apple.read.xcode import XcodeProject, XcodeReading, home_of
from relocate.languages.apple.rewrite.destinations import Destinations

_FILE_TYPES = {
    ".c": "sourcecode.c.c",
    ".h": "sourcecode.c.h",
    ".m": "sourcecode.c.objc",
    ".mm": "sourcecode.cpp.objcpp",
    **dict.fromkeys((".cc", ".cpp", ".cxx"), "sourcecode.cpp.cpp"),
    **dict.fromkeys((".hh", ".hpp", ".hxx"), "sourcecode.cpp.h"),
}
# Xcode follows each object's id with its name.
_NAMED_ID = re.compile(rb"(\w+) /\* ([^\n]*?)(?: in [\w ]+)? \*/")
# What a setting or a script would not split or fill in.
_PLAIN_WORD = re.compile(r"[\w.+@/-]+")


class XcodeRewriter(Rewriter):
    def rewrite(self) -> None:
        original = self.job.original.reading(XcodeReading)
        for project in self.job.old.reading(XcodeReading).projects(self.job.names()):
            was = original.parsed(project.path) if self.move.was_edited(project.path) else project
            places = Destinations(self.move, home_of(self.move.file(project.path)), project.paths, was.paths)
            _ProjectEditor(self, project).follow(places)


class _ProjectEditor:
    def __init__(self, rewriter: Rewriter, project: XcodeProject) -> None:
        self._draft, self._project = rewriter.draft, project
        # The old and the new name of each object that Xcode will show under another.
        self._renamed: dict[str, tuple[str, str]] = {}

    def follow(self, places: Destinations) -> None:
        for written in self._project.paths:
            if (spelling := places.spelling(written)) is None:
                continue
            reason = places.reason(written)
            if not written.is_whole_string:
                self._respell_word(written, spelling, reason)
            elif self._replace(*written.at[1:], plist.quoted(spelling), reason):
                self._follow_with_object(written, spelling, reason)
        if self._renamed:
            self._follow_with_comments()

    def _replace(self, start: int, end: int, text: str, reason: str) -> bool:
        return self._draft.replace(self._project.path, start, end, text, "build", reason)

    def _respell_word(self, written: NestedPath, spelling: str, reason: str) -> None:
        """For a path in a build setting or a script."""
        path, start, end = written.at
        kept = set(written.spelling.split("/"))
        if all(part in kept or _PLAIN_WORD.fullmatch(part) for part in spelling.split("/")):
            self._replace(start, end, spelling, reason)
        else:
            message = f"{reason}, and {spelling} cannot be written here as it stands; quote it by hand"
            self._draft.report(path, start, "error", Code.UNWRITABLE, message)

    def _follow_with_object(self, written: NestedPath, spelling: str, reason: str) -> None:
        if written not in self._project.owners:
            return
        owner = self._project.owners[written]
        entry = self._project.objects[owner]
        old, new = paths.name(written.spelling.rstrip("/")), paths.name(spelling.rstrip("/"))
        name = entry.string("name")
        if name is None:
            # A group keeps its name if its new path has none.
            new = old if new in (".", "..") else new
            if new != spelling:
                self._add_name(entry, new, reason)
        elif name.text != old or (written.purpose is Purpose.START and new != spelling):
            return  # its author chose it
        elif new == spelling and (span := self._name_entry(entry)):
            self._replace(*span, "", "the path says the name")
        else:
            self._replace(name.start, name.end, plist.quoted(new), reason)
        if new != old:
            self._renamed[owner] = old, new
            self._follow_with_type(entry, old, new)

    def _add_name(self, entry: Dictionary, name: str, reason: str) -> None:
        text, at = self._project.text, entry.key_starts["path"]
        margin = indentation(text, at)
        starts_line = line_start(text, at) + len(margin) == at
        gap = paths.decode(newline_at(text, at) + margin) if starts_line else " "
        self._replace(at, at, f"name = {plist.quoted(name)};{gap}", reason)

    def _name_entry(self, entry: Dictionary) -> tuple[int, int] | None:
        """Its span up to the next key, if that is `path`."""
        start, following = entry.key_starts["name"], entry.key_starts["path"]
        is_next = start < following and not any(start < at < following for at in entry.key_starts.values())
        return (start, following) if is_next else None

    def _follow_with_type(self, entry: Dictionary, old: str, new: str) -> None:
        known, wanted = entry.string("lastKnownFileType"), _FILE_TYPES.get(paths.suffix(new))
        if known and wanted and known.text == _FILE_TYPES.get(paths.suffix(old)):
            self._replace(known.start, known.end, wanted, f"{new} is of this type")

    def _follow_with_comments(self) -> None:
        project = self._project
        for found in _NAMED_ID.finditer(project.text):
            name = paths.decode(found[1])
            owner = project.objects.get(name, Dictionary([])).text("fileRef") or name
            old, new = self._renamed.get(owner, ("", ""))
            if paths.decode(found[2]) == old and new and "\n" not in new:
                self._draft.replace(project.path, *found.span(2), new, "mention", f"{old} is now {new}")
