"""What `file(GLOB)` finds in a snapshot."""

import re

from relocate.core import paths
from relocate.core.patterns import glob_regex, has_wildcard, split_glob
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake.model import Glob, Use
from relocate.traced.values import UNKNOWN


def as_pattern(path: str) -> str:
    """Unknown text could be any name."""
    return re.sub(f"[*{UNKNOWN}]+", "*", path)


def matcher(pattern: str, recursive: bool) -> re.Pattern[str]:
    pattern = as_pattern(pattern)
    if recursive:
        pattern = paths.child(paths.parent(pattern), "**/" + paths.name(pattern))
    return glob_regex(pattern)


def pattern_for(glob: Glob, path: str) -> Use | None:
    """The first of a glob's patterns that matches a path."""
    return next((use for use in glob.patterns if matcher(use.path, glob.recursive).fullmatch(path)), None)


def matching(snapshot: Snapshot, pattern: str, recursive: bool, with_directories: bool) -> list[str]:
    pattern = as_pattern(pattern)
    directory, rest = split_glob(pattern)
    if recursive:
        ending = re.split(r"[*?\]/]", pattern)[-1]
        candidates = [path for path in snapshot.under(directory) if path.endswith(ending)]
        return list(filter(matcher(pattern, recursive).fullmatch, candidates))
    if not has_wildcard(pattern):
        return [pattern] if snapshot.exists(pattern) else []
    found = [directory]
    for part in rest.split("/"):
        fits = glob_regex(part).fullmatch
        found = [paths.child(home, name) for home in found for name in filter(fits, snapshot.entries(home))]
    return found if with_directories else list(filter(snapshot.__contains__, found))
