"""Decides where a written path must lead after the move. What only looks like a path is a doubt."""

from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.text import line_end, line_start
from relocate.languages.text.read.locating import Location, Locator, entry_file
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.resolving import ResolvedPath, Standing
from relocate.languages.text.rewrite import names
from relocate.languages.text.rewrite.decisions import Decision, Doubt, MovedDocument, Weight
from relocate.languages.text.rewrite.globs import doubt_widening, follow_pattern
from relocate.languages.text.rewrite.spelling import respell


def decide(file: MovedDocument, resolved: ResolvedPath) -> Iterator[Decision]:
    written, location, standing = resolved
    if standing is Standing.NO_PATH or (
        file.move.was_edited(file.path) and _is_settled(file, written, location)
    ):
        return
    if location and standing is Standing.PATH:
        yield from _follow(file, written, location)
    elif standing is Standing.ANY_DEPTH:
        yield from names.follow_rule(file, written, location)
    elif standing is Standing.LOOKALIKE:
        yield from names.doubt_lookalike(file, written, location)
    else:
        yield from names.follow_name(file, written, is_searched=standing is Standing.SEARCHED)
    if location and standing is Standing.PERHAPS_FILE:
        new = file.destination(location)
        if new is not None and paths.parent(new) != file.moved(location.base):
            yield Doubt(
                written, Code.LOOKALIKE, f"{written.spelling} may be the file that is now {new}", "advice"
            )


def _is_settled(file: MovedDocument, written: WrittenPath, location: Location | None) -> bool:
    """Asks of the whole line, since a corrected path may be spelled as another of the file's was."""
    source, start = written.mention.source, written.mention.start
    locator = Locator(file.move.new, file.layout.locator.generators)
    if written.is_bare and not (location and location.is_whole):
        means = [found.path for found in locator.namesakes(written.spelling)]
    else:
        bases = [base._replace(path=file.moved(base)) for base in file.document.bases.of(written)]
        now = locator.locate(bases, written.parts, written.form.implied_suffixes)
        means = [now.path] if now and now.depth >= (location.depth if location else 1) else []
    return file.move.is_settled(
        file.path, source[line_start(source, start) : line_end(source, start)], (), means
    )


def _follow(file: MovedDocument, written: WrittenPath, location: Location) -> Iterator[Decision]:
    target, doubt = file.destination(location), None
    if location.path in file.move.old:
        if target is None or (location.base.is_output and not location.derivation):
            return
        yield from filter(None, [respell(file, written, location, target)])
        return
    if location.is_whole:
        target, doubt = _follow_directory(file, written, location, target)
    elif location.is_pattern and target is not None:
        target, doubt = follow_pattern(file, written, location, target)
    elif written.form.nature == "build" and target == location.path and not written.climbs:
        yield from names.follow_name(file, written, is_searched=True)

    if target is None:
        yield from _doubt_scattered(file, written, location)
    elif wider := doubt_widening(file, written, location, target):
        yield wider
    else:
        yield from filter(None, [doubt])
        if location.depth or written.climbs or location.is_whole:
            yield from filter(None, [respell(file, written, location, paths.child(target, location.tail))])


def _follow_directory(
    file: MovedDocument, written: WrittenPath, location: Location, whole: str | None
) -> tuple[str | None, Doubt | None]:
    """A directory follows what it is for. `whole` is where it goes if nothing says what that is."""
    move, directory = file.move, location.path
    if not location.depth and directory == location.base.path:
        # `-I.` means the headers, if the build file leaves them all behind.
        home = file.moved(location.base)
        if any(paths.is_within(new, home) and filetypes.is_c_family(new) for new in move.files.values()):
            return home, None
    if written.role == "search root":
        return move.search_root(directory), None
    entry = entry_file(move.old, directory, written.form.entry_files)
    if written.role == "subdirectory" and entry and entry not in move.deleted:
        return paths.parent(move.file(entry)), None
    return whole, None if whole is None else _doubt_split(file, written, location, whole)


def _doubt_split(file: MovedDocument, written: WrittenPath, location: Location, target: str) -> Doubt | None:
    move, directory = file.move, location.path
    if not location.depth or directory not in move.touched_directories or written.form.has_git_patterns:
        return None
    moved = (path for path in move.old.under(directory) if path in move.files)
    gone = [path for path in moved if not paths.is_within(move.files[path], target)]
    if not gone:
        return None
    message = f"{listing(gone, 3)} left {directory}"
    doubt = Doubt(written, Code.SPLIT_DIRECTORY, message, remedy="check whether this should follow")
    if move.is_split(directory):
        return doubt
    # A few files matter only to a command that takes in the whole directory.
    if written.form.nature != "prose" and written.role in (None, "path"):
        is_prefix = file.document.bases.is_directory_variable(written.mention)
        return None if is_prefix else doubt._replace(weight="advice")
    return None


def _doubt_scattered(file: MovedDocument, written: WrittenPath, location: Location) -> Iterator[Doubt]:
    if any(path in file.move.files for path in file.move.old.under(location.path)):
        is_certain = location.is_whole and not location.base.is_guess
        message = f"the files of {location.path} went to several places"
        weight: Weight = "is broken" if is_certain else "may be broken"
        yield Doubt(written, Code.SPLIT_DIRECTORY, message, weight, "name the one that is meant")
