"""Decides on a pattern. It follows its matches if they all go one way, and never comes to cover more."""

import re
from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.snapshot import Snapshot
from relocate.languages.text.read.evidence import matches_tracked_files
from relocate.languages.text.read.locating import Location
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.scanning import VARIABLE
from relocate.languages.text.read.wildcards import matcher, matches_in, sibling_matcher
from relocate.languages.text.rewrite.decisions import Doubt, MovedDocument, Weight


def follow_pattern(
    file: MovedDocument, written: WrittenPath, location: Location, directory: str
) -> tuple[str, Doubt | None]:
    """Where the pattern should start now, given that its directory goes to `directory`."""
    move, form, tail = file.move, written.form, location.tail
    if not matches_tracked_files(written, location):
        return directory, None
    changes = list(_changed_matches(file, written, location, directory))
    leaving = {old: new for old, new, did_match in changes if did_match}
    homes = {paths.without_tail(new, paths.below(old, location.path)) for old, new in leaving.items()}
    home = homes.pop() if len(homes) == 1 else None
    if home is not None and home != directory and location.depth and "%" not in tail:
        was = _matches(written, move.old, location.path, tail)
        if was == leaving.keys() and _matches(written, move.new, home, tail) == set(leaving.values()):
            return home, None
    had_sibling, has_sibling = (
        sibling_matcher(written, top) for top in (location.base.path, file.moved(location.base))
    )
    lost = [old for old, new in leaving.items() if not has_sibling(new)]
    entering = (new for old, new, did_match in changes if not did_match and not had_sibling(old))
    gained = list(filter(filetypes.is_compiled, entering))
    if lost and not form.has_git_patterns:
        return directory, Doubt(
            written, Code.PATTERN, f"{written.mention.text} no longer matches {listing(lost, 3)}"
        )
    if gained and form.nature == "build" and "*" in tail and not re.search(VARIABLE, tail):
        return directory, Doubt(
            written, Code.PATTERN, f"{written.mention.text} now matches {listing(gained, 3)}"
        )
    return directory, None


def _changed_matches(
    file: MovedDocument, written: WrittenPath, location: Location, directory: str
) -> Iterator[tuple[str, str, bool]]:
    """The old and new path of each file that leaves or enters the pattern, and whether it matched before."""
    move, tail = file.move, location.tail
    was, now = (matcher(start, tail, written.is_regex) for start in (location.path, directory))
    # A variable keeps its value, and so does not find a file under another name as a wildcard would.
    has_variable = "*" not in tail and re.search(VARIABLE, tail) is not None
    for old, new in move.files_under(location.path, directory).items():
        before = was(old)
        after = now(new)
        if before and after and has_variable:
            after = paths.below(old, location.path) == paths.below(new, directory)
        if before != after:
            yield old, new, before


def _matches(written: WrittenPath, tree: Snapshot, directory: str, tail: str) -> set[str]:
    return set(matches_in(tree, directory, tail, written.is_regex))


def doubt_widening(
    file: MovedDocument, written: WrittenPath, location: Location, directory: str
) -> Doubt | None:
    """Refuses to point a glob or a rule at a directory in which it would cover more files."""
    move, tail = file.move, location.tail
    is_glob = "*" in tail and "%" not in tail
    if (
        directory == location.path
        or not location.depth
        or not (is_glob or (not tail and written.takes_whole_directory))
    ):
        return None
    pattern = tail or (".*" if written.is_regex else "**")
    was = _matches(written, move.old, location.path, pattern)
    now = _matches(written, move.new, directory, pattern)
    gained = sorted(now - set(map(move.file, was)) - move.added)
    if not gained:
        return None
    is_covered = all(map(sibling_matcher(written, file.moved(location.base)), map(move.file, was)))
    weight: Weight = "advice" if is_covered and "wildcard" in written.mention.before else "may be broken"
    return too_wide(written, paths.child(directory, tail) or ".", gained)._replace(weight=weight)


def too_wide(written: WrittenPath, new: str, gained: list[str]) -> Doubt:
    message = f"{written.mention.text} cannot become {new}, which would also cover {listing(gained, 3)}"
    return Doubt(written, Code.PATTERN, message, remedy="name its files by hand")
