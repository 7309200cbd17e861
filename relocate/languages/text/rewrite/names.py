"""Decides on text that leads nowhere from any base, but still speaks of something that moved."""

import re
from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.move import Move
from relocate.languages.text.read.evidence import is_on_search_path
from relocate.languages.text.read.locating import Base, Location
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.scanning import all_matches
from relocate.languages.text.rewrite.decisions import Decision, Doubt, MovedDocument, Rewrite
from relocate.languages.text.rewrite.globs import too_wide

_SYSTEM_DIRECTORIES = frozenset({"usr", "opt", "etc", "var", "lib", "proc", "sys", "dev"})


def follow_name(file: MovedDocument, written: WrittenPath, is_searched: bool = False) -> Iterator[Decision]:
    """A file name that ends a mention changes only with the name, and only if it can mean one file."""
    move, name = file.move, written.parts[-1]
    found = file.layout.locator.namesakes(name)
    if len(found) > 1 and len(written.parts) > 1:
        # An object directory mirrors at least the end of the way to its source.
        found = [
            location for location in found if paths.name(location.base.path) == written.parts[-2]
        ] or found
    if len(found) > 1 and not written.form.has_git_patterns:
        found = [location for location in found if file.old_home and location.base.path == file.old_home]
    if len(found) != 1 or written.mention.before.endswith("<"):
        return
    location, new = found[0], file.destination(found[0])
    if new is None or (not written.is_bare and not location.derivation):
        return
    if paths.name(new) != name and written.form.has_git_patterns and not location.derivation:
        yield _renamed_rule(move, written, location, new)
    elif paths.name(new) != name:
        yield Rewrite(written, "/".join([*written.parts[:-1], paths.name(new)]), location.path)
    if is_searched and written.form.nature == "build" and _leaves_search_path(move, written, location):
        place = paths.display(paths.parent(new))
        message = f"{name} is found by a search path, and its source is now in {place}"
        yield Doubt(written, Code.SEARCH_PATH, message)


def _leaves_search_path(move: Move, written: WrittenPath, location: Location) -> bool:
    """Does the build file reach this source through its directory, as VPATH and `addprefix` do?"""
    source, directory = location.path, paths.parent(location.path)
    if not filetypes.is_compiled(source) or paths.parent(move.file(source)) == move.directory(directory):
        return False
    if is_on_search_path(written, paths.parent(move.file(source))):
        return False
    text, word = written.mention.source, re.escape(paths.encode(paths.name(directory)))
    is_named_in_full = paths.name(source) in all_matches(rb"[/\\]([\w.+-]+)", text)
    return not is_named_in_full and bool(all_matches(rb"\b(%s)\b" % word, text))


def follow_rule(file: MovedDocument, written: WrittenPath, location: Location | None) -> Iterator[Decision]:
    """An ignore rule of one name matches at any depth, so only a new name concerns it."""
    move, name = file.move, written.spelling
    if location is None or not location.is_whole or location.path in move.old:
        yield from follow_name(file, written)
        return
    new = move.directory(location.path)
    if not new or paths.name(new) == name:
        return
    if not any(f"/{name}/" in file for file in move.new.under(file.moved(location.base))):
        yield _renamed_rule(move, written, location, new)


def _renamed_rule(move: Move, written: WrittenPath, location: Location, new: str) -> Decision:
    name = paths.name(new)
    gained = [
        path
        for path in move.new.sorted_paths
        if name in path.split("/") and written.spelling not in move.origin(path).split("/")
    ]
    return too_wide(written, name, gained) if gained else Rewrite(written, name, location.path)


def doubt_lookalike(
    file: MovedDocument, written: WrittenPath, location: Location | None
) -> Iterator[Decision]:
    """For a mention in a script or build file that too little speaks for."""
    if doubt := _doubt_tail(file, written):
        yield doubt
    elif location and not location.depth and written.form.nature == "build":
        yield from follow_name(file, written, is_searched=True)
    elif location and location.depth and location.rest:
        if location.base.is_guess or "\\" in written.raw:
            return
        new, spelled = file.move.path(location.path), paths.relative(location.path, location.base.path)
        if new is not None and new != paths.join(file.moved(location.base), spelled):
            message = f"{written.mention.text} may be in {location.path}, which is now {new}"
            yield Doubt(written, Code.LOOKALIKE, message, "advice")


def _doubt_tail(file: MovedDocument, written: WrittenPath) -> Doubt | None:
    """`/checkout/src/a.c` or `build/src/a.o` may be in a copy of this tree, or in another tree."""
    parts = written.parts
    if written.start == "absolute" and parts[0] in _SYSTEM_DIRECTORIES:
        return None
    first = 1 if written.start == "nothing" else 0  # a relative path has been tried whole
    for index in range(first, len(parts) - 1):
        location = file.layout.locator.locate([Base("")], parts[index:])
        if location and location.is_whole and location.depth > 1:
            new = file.destination(location)
            if new is None or written.spelling.endswith(new):
                return None
            message = f"{written.mention.text} ends in {'/'.join(parts[index:])}, which is now {new}"
            return Doubt(
                written, Code.LOOKALIKE, message, "may be broken" if location.derivation else "advice"
            )
    return None
