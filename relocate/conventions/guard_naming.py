"""Chooses a moved header's new guard, from its old one and those of its new neighbours."""

import re
from collections import Counter
from heapq import nsmallest

from relocate.conventions.guard_spelling import (
    GuardSpelling,
    components,
    find_guard,
    find_spelling,
    is_word_edge,
    letters,
)
from relocate.core import filetypes, paths
from relocate.core.move import Move

# Includes are spelled from these directories, and so are most guards.
_PUBLIC_ROOTS = frozenset({"include", "inc"})
_ROOTS = _PUBLIC_ROOTS | {"src"}
_SAMPLE_SIZE = 12


class GuardNamer:
    """A guard's head is all that comes before the file's name: its prefix and any directories."""

    def __init__(self, move: Move) -> None:
        self._move = move
        self._samples: dict[tuple[str, int], dict[str, GuardSpelling]] = {}

    def new_name(self, guard: GuardSpelling, old: str) -> str:
        new = self._move.file(old)
        if (fit := find_spelling(guard.macro, new)) and _spells_more(fit, guard):
            return fit.head() + fit.words[-1] + _with_extension(fit.suffix, old, new)
        head, name = guard.head(), guard.file_name(components(new)[-1])
        if len(guard.words) > 1 and paths.parent(old) != paths.parent(new):
            head = self._neighbours_head(guard, old, new) or self._own_head(guard, old, new)
        elif len(guard.words) == 1 and name != guard.words[0]:
            head = self._project_prefix(guard, new)
            if _without_overlap(guard.prefix, guard.words[0]) == guard.prefix:
                head = _without_overlap(head, name)
        return head + name + _with_extension(guard.suffix, old, new)

    def _sample(self, directory: str, least_depth: int = 0) -> dict[str, GuardSpelling]:
        """The guards of a few headers near the top of a directory, in the new layout."""
        if (directory, least_depth) not in self._samples:
            tree, moved = self._move.new, self._move.origins
            deep = (path for path in tree.under(directory) if _depth(path, directory) >= least_depth)
            headers = filter(filetypes.is_header, deep)
            nearest = nsmallest(_SAMPLE_SIZE, headers, key=lambda path: (path in moved, path.count("/")))
            found = {path: find_guard(tree.text(path), path) for path in nearest}
            self._samples[directory, least_depth] = {path: guard[0] for path, guard in found.items() if guard}
        return self._samples[directory, least_depth]

    def _project_prefix(self, guard: GuardSpelling, new: str) -> str:
        """The guard's prefix, which other guards may show to run into the name: `ZOO_` in `zoo_map.h`."""
        heads = [other.head() for path, other in self._sample(paths.parent(new)).items() if path != new]
        shared = _majority(heads) if len(heads) > 1 else None
        if shared and (guard.prefix + guard.words[0]).startswith(shared):
            return max(guard.prefix, shared, key=len)
        return guard.prefix

    def _neighbours_head(self, guard: GuardSpelling, old: str, new: str) -> str | None:
        """Follows the guards in the new directory, or else in the nearest above it that the file enters."""
        for directory in paths.ancestors(new):
            below = paths.below(new, directory).split("/")[:-1]
            if below and (paths.is_within(old, directory) or below[0] in _ROOTS):
                return None
            if head := self._usual_head(guard, directory, _keeps_directories(guard, new)):
                return head + guard.directories(below)
        return None

    def _usual_head(self, guard: GuardSpelling, directory: str, still_fits: bool) -> str | None:
        """How most guards that stay under a directory begin, up to and including that directory."""
        heads, is_related = [], False
        for path, other in self._sample(directory).items():
            if path in self._move.origins or other.macro.isupper() != guard.macro.isupper():
                continue
            depth = _depth(path, directory)
            heads.append(other.head(without=depth) if len(other.words) > depth else "")
            is_related |= other.prefix == guard.prefix or _first_word(other) == _first_word(guard)
        # Under another prefix, a lone neighbour or the moved header may be a copy from another project.
        return _majority(heads) if is_related or (len(heads) > 1 and not still_fits) else None

    def _own_head(self, guard: GuardSpelling, old: str, new: str) -> str:
        """Follows the guard's own pattern. Other guards may show that its first directory is a prefix."""
        if _keeps_directories(guard, new):
            return guard.head()
        deeper = self._sample(paths.parent(old), least_depth=1) if len(guard.words) == 2 else {}
        heads = [other.head() for path, other in deeper.items() if path not in self._move.origins]
        if _majority(heads) == guard.head():
            return guard.head()
        names = _spelled_directories(guard, old, new)
        first, depth = guard.components[0], paths.shared_depth(old, new)
        if first not in names:
            around = self._sample("/".join(old.split("/")[:depth]))
            prefixes = [other.prefix for path, other in around.items() if path not in self._move.origins]
            if _majority(prefixes) == guard.prefix + guard.directories([first]):
                names = [first, *names]
        return guard.prefix + guard.directories(names)


def _spells_more(new: GuardSpelling, old: GuardSpelling) -> bool:
    """Does one macro fit the new path better than the old? Then it may have been renamed already."""
    if len(new.suffix) < len(old.suffix):
        return len(new.head()) <= len(old.head())  # the new name runs on past the old
    return new.suffix == old.suffix and new.words != old.words and len(new.prefix) <= len(old.prefix)


def _spelled_directories(guard: GuardSpelling, old: str, new: str) -> list[str]:
    """Omits the same leading directories if they still lead the path, or else keeps as many."""
    spelled, before, after = guard.components[:-1], components(old)[:-1], components(new)[:-1]
    omitted = before[: -len(spelled)]
    start = len(omitted) if after[: len(omitted)] == omitted else None
    names = after[-len(spelled) if start is None else start :]
    roots = [at for at in range(start or 0, len(after)) if after[at] in _ROOTS]
    is_rooted = bool(roots) and _ROOTS.isdisjoint(spelled)
    if is_rooted:
        names = after[roots[-1] + 1 :]
    if letters(guard.prefix):
        in_prefix = guard.prefix.lower().split("_")
        return [name for name in names if name in spelled or letters(name).lower() not in in_prefix]
    # With no prefix, the first directory may be all that names the project.
    was_public = not _PUBLIC_ROOTS.isdisjoint(omitted[-1:]) and _PUBLIC_ROOTS.isdisjoint(after)
    if (was_public or (is_rooted and not names)) and spelled[0] not in names:
        return [spelled[0], *(names if is_rooted else names[1:])]
    return names


def _keeps_directories(guard: GuardSpelling, new: str) -> bool:
    return components(new)[-len(guard.words) : -1] == guard.components[:-1]


def _first_word(guard: GuardSpelling) -> str:
    return guard.macro.lstrip("_").partition("_")[0]


def _depth(path: str, directory: str) -> int:
    return paths.below(path, directory).count("/")


def _majority(heads: list[str]) -> str | None:
    return next((head for head, count in Counter(heads).items() if 2 * count > len(heads)), None)


def _without_overlap(prefix: str, name: str) -> str:
    """The prefix, less any last words with which the name begins."""
    starts = (at for at in range(len(prefix)) if is_word_edge(prefix, at) and letters(prefix[at:]))
    return prefix[: next((at for at in starts if name.startswith(prefix[at:])), None)]


def _with_extension(suffix: str, old: str, new: str) -> str:
    was, now = (filetypes.language_suffix(path)[1:] for path in (old, new))
    found = re.match(rf"(?i)_*({re.escape(was)})(?![a-z0-9])", suffix) if was and now.isalnum() else None
    if found is None:
        return suffix
    return suffix[: found.start(1)] + (now.upper() if found[1].isupper() else now) + suffix[found.end(1) :]
