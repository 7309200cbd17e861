"""Mentions that lead nowhere from any anchor, but still speak of something that moved."""

import re
from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.move import Move
from relocate.languages.text.deciding.verdicts import Doubt, Rewrite, Verdict
from relocate.languages.text.reading import Reading
from relocate.languages.text.resolving.locating import Anchor, Location, destination, locate, namesakes

_SYSTEM_DIRECTORIES = frozenset({"usr", "opt", "etc", "var", "lib", "proc", "sys", "dev"})


def follow_name(move: Move, path: str, reading: Reading, may_be_searched: bool = True) -> Iterator[Verdict]:
    """A file name that ends a mention changes only with the name, and only if it can mean one file."""
    name = reading.parts[-1]
    found = namesakes(move.old, name)
    if len(found) > 1 and not reading.form.has_git_patterns:
        home = paths.parent(path)
        found = [location for location in found if home and location.anchor.old == home]
    if len(found) != 1 or reading.mention.before.endswith("<"):
        return
    location, new = found[0], destination(move, found[0])
    if new is None or (not reading.is_bare and not location.derivation):
        return
    if paths.name(new) != name and reading.form.has_git_patterns and not location.derivation:
        yield _renamed_rule(move, reading, location, new)
    elif paths.name(new) != name:
        yield Rewrite(reading, "/".join([*reading.parts[:-1], paths.name(new)]), location.path)
    if may_be_searched and reading.form.nature == "build" and _leaves_search_path(move, path, location):
        place = paths.display(paths.parent(new))
        message = f"{name} is found by a search path, and its source is now in {place}"
        yield Doubt(reading, Code.SEARCH_PATH, message)


def _leaves_search_path(move: Move, build_file: str, location: Location) -> bool:
    """Does the build file reach this source through its directory, as VPATH and `addprefix` do?"""
    source, directory = location.path, paths.parent(location.path)
    if not filetypes.is_compiled(source) or paths.parent(move.file(source)) == move.directory(directory):
        return False
    text = paths.decode(move.old.text(build_file))
    is_named_in_full = re.search(rf"[/\\]{re.escape(paths.name(source))}\b", text)
    return not is_named_in_full and re.search(rf"\b{re.escape(paths.name(directory))}\b", text) is not None


def follow_floating_rule(
    move: Move, path: str, reading: Reading, location: Location | None
) -> Iterator[Verdict]:
    """An ignore rule of one name matches at any depth, so only a new name concerns it."""
    name = reading.spelling
    if location is None or not location.is_whole or location.path in move.old:
        yield from follow_name(move, path, reading)
        return
    new = move.directory(location.path)
    if not new or paths.name(new) == name:
        return
    if not any(f"/{name}/" in file for file in move.new.under(location.anchor.new)):
        yield _renamed_rule(move, reading, location, new)


def _renamed_rule(move: Move, reading: Reading, location: Location, new: str) -> Verdict:
    name = paths.name(new)
    gained = [
        path
        for path in move.new.under("")
        if name in path.split("/") and reading.spelling not in move.origin(path).split("/")
    ]
    if not gained:
        return Rewrite(reading, name, location.path)
    message = f"{reading.mention.text} cannot become {name}, which would also cover {listing(gained, 3)}"
    return Doubt(reading, Code.PATTERN, message + "; name its files by hand")


def doubt_lookalike(move: Move, path: str, reading: Reading, location: Location | None) -> Iterator[Verdict]:
    """For a mention in a script or build file that too little speaks for."""
    if reading.name and location is None:
        return
    if doubt := _doubt_tail(move, reading):
        yield doubt
    elif location and not location.depth and reading.form.nature == "build":
        yield from follow_name(move, path, reading)
    elif location and location.depth and location.rest:
        if location.anchor.is_guess or "\\" in reading.written:
            return
        new, spelled = move.path(location.path), paths.relative(location.path, location.anchor.old)
        if new is not None and new != paths.join(location.anchor.new, spelled):
            message = f"{reading.mention.text} may be in {location.path}, which is now {new}"
            yield Doubt(reading, Code.LOOKALIKE, message, "advice")


def _doubt_tail(move: Move, reading: Reading) -> Doubt | None:
    """`/checkout/src/a.c` or `build/src/a.o` may be in a copy of this tree, or in another tree."""
    parts = reading.parts
    if reading.start == "absolute" and parts[0] in _SYSTEM_DIRECTORIES:
        return None
    first = 1 if reading.start == "nothing" else 0  # a relative path has been tried whole
    for index in range(first, len(parts) - 1):
        location = locate(move.old, [Anchor("", "")], parts[index:])
        if location and location.is_whole and location.depth > 1:
            new = destination(move, location)
            if new is None or reading.spelling.endswith(new):
                return None
            message = f"{reading.mention.text} ends in {'/'.join(parts[index:])}, which is now {new}"
            return Doubt(
                reading, Code.LOOKALIKE, message, "may be broken" if location.derivation else "advice"
            )
    return None
