"""Deciding on a pattern: it follows its matches if they all go one way, and is a doubt if some leave."""

import re

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.move import Move
from relocate.core.snapshot import Snapshot
from relocate.languages.text.deciding.verdicts import Doubt, Weight
from relocate.languages.text.reading import Reading
from relocate.languages.text.resolving import wildcards
from relocate.languages.text.resolving.locating import Anchor, Location, package_of
from relocate.languages.text.scanning import VARIABLE

_GLOB = re.compile(r"(?<![\w./*%$-])[\w./-]*+\*[\w./*-]*+")
_PATTERN_RULE = re.compile(r":[ \t]*([\w./-]*%[\w.]*)")


def follow_pattern(
    move: Move, home: Anchor, reading: Reading, location: Location, directory: str
) -> tuple[str, Doubt | None]:
    """Where the pattern should start now, given that its directory goes to `directory`."""
    form, tail = reading.form, "/".join(location.rest)
    if not _is_worth_matching(reading, location, tail):
        return directory, None

    def reach(tree: Snapshot, path: str) -> bool:
        package = home.old if tree is move.old else home.new
        return not form.has_packages or package_of(tree, path, form.entry_files) == package

    changes = wildcards.changes(move, (location.path, directory), tail, reading.is_regex, reach)
    if changes.new_directory is not None and location.depth and "%" not in tail:
        return changes.new_directory, None
    if form.has_git_patterns:
        return directory, None
    anchor = location.anchor
    leaving = [
        old
        for old, new in changes.leaving.items()
        if not (reach(move.new, new) and _sibling_matches(reading, anchor.new, new))
    ]
    entering = [
        new
        for old, new in changes.entering.items()
        if filetypes.is_compiled(new) and not _sibling_matches(reading, anchor.old, old)
    ]
    if leaving:
        change = f"no longer matches {listing(leaving, 3)}"
    elif entering and form.nature == "build" and "*" in tail and not re.search(VARIABLE, tail):
        change = f"now matches {listing(entering, 3)}"
    else:
        return directory, None
    return directory, Doubt(reading, Code.PATTERN, f"{reading.mention.text} {change}")


def doubt_widening(move: Move, reading: Reading, location: Location, directory: str) -> Doubt | None:
    """Refuses to point a glob or a rule at a directory in which it would cover more files."""
    tail = "/".join(location.rest)
    is_glob = "*" in tail and "%" not in tail
    if not is_glob and (tail or not reading.takes_whole_directory):
        return None
    was, now = (
        wildcards.matcher(start, tail or "**", reading.is_regex and is_glob)
        for start in (location.path, directory)
    )
    gained = [path for path in move.new.under(directory) if now(path) and not was(move.origin(path))]
    gained = [path for path in gained if path not in move.added]
    if not gained:
        return None
    new = paths.child(directory, tail) or "."
    message = f"{reading.mention.text} cannot become {new}, which would also cover {listing(gained, 3)}"
    moved = [move.file(path) for path in move.old.under(location.path) if was(path)]
    is_covered = all(_sibling_matches(reading, location.anchor.new, path) for path in moved)
    weight: Weight = "advice" if is_covered and "wildcard" in reading.mention.before else "may be broken"
    return Doubt(reading, Code.PATTERN, message + "; name its files by hand", weight)


def _is_worth_matching(reading: Reading, location: Location, tail: str) -> bool:
    if reading.form.nature == "prose" or location.anchor.is_output or not wildcards.is_specific(tail):
        return False
    if location.depth or (reading.form.has_packages and "*" in tail):
        return True
    # With no directory to go by, `%.c`, `$(NAME).c` and a script's `*.c` could be anywhere.
    is_placed = reading.form.nature == "build" or reading.start != "nothing" or reading.climbs
    is_glob = "*" in tail and re.search(r"\w", tail) and not re.search(VARIABLE, tail)
    # A shell's `case` is full of patterns such as `s*`, which match no files.
    names_files = "." in tail or "/" in tail or "wildcard" in reading.mention.before
    return bool(is_glob and names_files and (is_placed or re.search(r"\w/", tail)))


def _sibling_matches(reading: Reading, directory: str, path: str) -> bool:
    """Does another pattern of the same list, or another pattern rule, match the file in its stead?"""
    mention = reading.mention
    before, after = mention.before, mention.after
    if "%" in reading.spelling:
        rules = _PATTERN_RULE.findall(paths.decode(mention.source))
        return any(wildcards.matcher(directory, rule)(path) for rule in rules if rule != mention.text)
    if reading.form.is_free_form:
        before, after = mention.earlier.rpartition("[")[2], mention.later.partition("]")[0]
    return any(wildcards.matcher(directory, glob)(path) for glob in _GLOB.findall(f"{before} {after}"))
