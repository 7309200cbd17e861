"""Paths that stand for many files, and what a move does to their matches."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.move import Move
from relocate.core.snapshot import Snapshot
from relocate.languages.text.scanning import CHOICE, VARIABLE

_OPEN_ENDED = re.compile(rf"{VARIABLE}|[*?%]|[{{(][^/]*[,|]|\[.*\]")
# A run of wildcards counts as one, so that matching stays quick.
_GLOB_MARK = re.compile(rf"(?:\*\*/)+|(?:{VARIABLE}|[*%])+|\?|{CHOICE}")
_REGEX_MARK = re.compile(rf"(?:\.[*+]\??)+|\[\^/\][*+]|{CHOICE}")
_MOST_MARKS = 6

# Says whether a pattern can see a file of a tree at all.
Reach = Callable[[Snapshot, str], bool]


def is_open_ended(part: str) -> bool:
    return _OPEN_ENDED.search(part) is not None


def is_specific(tail: str) -> bool:
    """`*.c` and `$(NAME).c` say something about their files. `$(NAME)` does not."""
    return re.search(r"[\w*]", re.sub(VARIABLE, "", tail)) is not None


@lru_cache(maxsize=1024)
def matcher(directory: str, tail: str, is_regex: bool = False) -> Callable[[str], object]:
    """Tells the files that `tail` matches from a directory, and those in a directory that it matches."""
    tail = f"/{tail}" if directory else tail
    pieces, done = [re.escape(directory)], 0
    for count, mark in enumerate((_REGEX_MARK if is_regex else _GLOB_MARK).finditer(tail)):
        if count == _MOST_MARKS:
            return lambda path: False
        pieces += [re.escape(tail[done : mark.start()]), _meaning(mark[0])]
        done = mark.end()
    pattern = re.compile("".join(pieces) + re.escape(tail[done:]) + ("" if is_regex else r"(?:/|\Z)"))
    return pattern.match


def _meaning(mark: str) -> str:
    """A regular expression for one wildcard, choice or variable."""
    if mark.startswith("**/"):
        return "(?:.*/)?"
    if mark[0] in "{(" and re.search("[,|]", mark):
        choices = re.split("[,|]", mark[1:-1].removeprefix("?:"))
        return "(?:" + "|".join(re.escape(choice).replace(r"\*", "[^/]*") for choice in choices) + ")"
    if mark[0] == "[":
        return "[^/]*" if "^" in mark or "-" in mark else mark
    if mark == "?":
        return "[^/]"
    return ".*" if "**" in mark or mark == "%" or mark[0] == "." else "[^/]*"


class Changes(NamedTuple):
    # Each maps old paths to new ones.
    leaving: dict[str, str]
    entering: dict[str, str]
    # The directory from which the pattern matches just what it did, if all its matches left for one.
    new_directory: str | None


def changes(move: Move, directories: tuple[str, str], tail: str, is_regex: bool, reach: Reach) -> Changes:
    """`directories` are where the pattern starts, before and after the move."""
    old_directory, new_directory = directories
    was, now = matcher(old_directory, tail, is_regex), matcher(new_directory, tail, is_regex)
    # A variable keeps its value, and so does not find a file under another name as a wildcard would.
    has_variable = "*" not in tail and re.search(VARIABLE, tail) is not None
    leaving, entering = {}, {}
    nearby = (
        (old, new)
        for old, new in move.files.items()
        if old.startswith(old_directory) or new.startswith(new_directory)
    )
    for old, new in nearby:
        before, after = was(old) and reach(move.old, old), now(new) and reach(move.new, new)
        if before and after and has_variable:
            after = paths.below(old, old_directory) == paths.below(new, new_directory)
        if before and not after:
            leaving[old] = new
        elif after and not before:
            entering[old] = new
    homes = {paths.without_tail(new, paths.below(old, old_directory)) for old, new in leaving.items()}
    home = homes.pop() if len(homes) == 1 else None
    if home is None or home == new_directory:
        return Changes(leaving, entering, None)
    matches = sum(1 for path in move.old.under(old_directory) if was(path))
    there = sum(
        1 for path in move.new.under(home) if matcher(home, tail, is_regex)(path) and reach(move.new, path)
    )
    return Changes(leaving, entering, home if len(leaving) == matches == there else None)
