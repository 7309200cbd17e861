"""The second check: no moved name is left where a reader could not tell what it means.

A word counts only if it is the end of a moved path, and would have to change if that is what it names.
"""

import re
import string
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.errors import listing
from relocate.core.references import Expects, Place, Referent, Unexplained
from relocate.core.snapshot import under
from relocate.plan.audit.comparison import Comparison

_PATH_BYTES = frozenset((string.ascii_letters + string.digits + "_.+-/").encode()) | set(range(128, 256))
_ENDS_A_VARIABLE, _STARTS_A_VARIABLE = b"})@>", b"$@*?"
_FLAG_OR_DOTS = re.compile(r"^(?:-[A-Za-z](?=[\w./]))?(?:\.{0,2}/)*")
_OPENS_AN_INCLUDE = re.compile(rb'include[ \\]*["<]\Z')
_LONGEST_WORD = 1000
# Any package has these, so one of them after an unknown variable says nothing of this tree.
_COMMON_DIRECTORY = re.compile(
    r"bin|build|cmake|config|data|docs?|etc|examples|inc|include|libs?|share|source|src|tests?", re.IGNORECASE
)


class Occurrence(NamedTuple):
    """A word that holds a moved name."""

    start: int
    # The whole components in it, without the dots and slashes that lead to them.
    tail: str
    has_slash: bool


def account_for_names(comparison: Comparison) -> None:
    accountant = _Accountant(comparison)
    for sides in comparison.languages:
        for text in sides.new.unexplained(comparison.new_names):
            accountant.examine(text)


class _Accountant:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._move = comparison, comparison.move
        self._name = comparison.new_names.word_finder

    @cached_property
    def _referenced(self) -> set[tuple[str, int]]:
        """Another language may have read the text, as with a header's name in a compile definition."""
        references = (reference for sides in self._comparison.languages for reference in sides.new_references)
        return {reference.at[:2] for reference in references if reference.meanings and not reference.used_at}

    def examine(self, text: Unexplained) -> None:
        comparison, path = self._comparison, text.at.path
        for word in self._occurrences(text.at):
            meant = self._meant(self._move.origin(path), word, text.expects)
            if not meant or (path, word.start) in self._referenced or self._is_settled(text, word, meant):
                continue
            if not comparison.explained.issuperset(meant) and not self._quotes_an_include(path, word, meant):
                fate = f"is now {self._move.path(meant[0])}" if len(meant) == 1 else "moved"
                remedy = "change it by hand, or add a `relocate: ignore` comment if it means something else"
                message = f"{word.tail} may mean {listing(meant, 3)}, which {fate}; {remedy}"
                comparison.report(comparison.in_old(Place(path, word.start, word.start)), text.code, message)

    def _quotes_an_include(self, path: str, word: Occurrence, meant: list[str]) -> bool:
        """As in a sed program. It is right if the sources still include the file by this name."""
        text = self._comparison.result.tree.text(path)
        if not _OPENS_AN_INCLUDE.search(text, max(word.start - 20, 0), word.start):
            return False
        references = (reference for sides in self._comparison.languages for reference in sides.new_references)
        spelled = (each for each in references if each.referent is Referent.HEADER and each.name == word.tail)
        return any(self._move.file(meant[0]) in reference.paths for reference in spelled)

    def _occurrences(self, place: Place) -> Iterator[Occurrence]:
        text, done = self._comparison.result.tree.text(place.path), place.start
        while found := self._name.search(text, done, place.end):
            start, done = found.span()
            while start > max(place.start, found.start() - _LONGEST_WORD) and text[start - 1] in _PATH_BYTES:
                start -= 1
            while done < place.end and text[done] in _PATH_BYTES:
                done += 1
            start += text[start - 1 : start + 1] in (b"\\n", b"\\t")
            if word := _as_occurrence(text, start, done):
                yield word

    def _meant(self, holder: str, word: Occurrence, expects: Expects) -> list[str]:
        """The nearest files or directories that end in the word, if the move changes how they are spelled."""
        fits = list(self._fits(word, expects))
        nearest = max((paths.shared_depth(path, holder) for path, _ in fits), default=0)
        return sorted(
            path
            for path, tail in fits
            if paths.shared_depth(path, holder) == nearest and self._is_respelled(holder, path, tail)
        )

    def _fits(self, word: Occurrence, expects: Expects) -> Iterator[tuple[str, str]]:
        """Each old path that the word may stand for, with the end of it that the word spells."""
        old, tail, name = self._move.old, word.tail, paths.name(word.tail)
        takes_any_name = expects in (Expects.FILE, Expects.NAME)
        if word.has_slash or takes_any_name or (expects is Expects.ANYTHING and paths.suffix(name)):
            yield from (
                (path, tail) for path in old.named(name) if paths.without_tail(path, tail) is not None
            )
        if word.has_slash or takes_any_name:
            for path in self._unlisted_sources.get(name, ()):
                if paths.without_tail(paths.stem(path), tail) is not None:
                    yield path, tail + path[len(paths.stem(path)) :]
        is_telling = "/" in tail or (word.has_slash and not _COMMON_DIRECTORY.fullmatch(name))
        if name in self._vacated_names and (is_telling or expects is Expects.FILE):
            yield from (
                (path, tail) for path in self._directories[name] if paths.without_tail(path, tail) is not None
            )

    @cached_property
    def _unlisted_sources(self) -> dict[str, list[str]]:
        """By their stems, the moved sources that no build was seen to name. It may add their extension."""
        found: dict[str, list[str]] = {}
        for path in filter(filetypes.is_compiled, self._move.files.keys() - self._comparison.listed):
            found.setdefault(paths.name(paths.stem(path)), []).append(path)
        return found

    @cached_property
    def _vacated_names(self) -> set[str]:
        return set(map(paths.name, self._comparison.old_names.directories))

    @cached_property
    def _directories(self) -> dict[str, list[str]]:
        """By name, every directory that is called like one that is vacated."""
        found: dict[str, list[str]] = {name: [] for name in self._vacated_names}
        for path in sorted(paths.directories_above(self._move.old.modes)):
            if paths.name(path) in found:
                found[paths.name(path)].append(path)
        return found

    def _is_respelled(self, holder: str, path: str, tail: str) -> bool:
        """It is not, if the directory from which it is spelled goes along with it."""
        move, image = self._move, self._move.path(path)
        if image is None or image == path:
            return False
        start = paths.without_tail(path, tail) or ""
        starts = {move.directory(start)}
        if filetypes.is_header(path):
            starts.add(move.search_root(start))
        if start == paths.parent(holder):
            starts.add(paths.parent(move.file(holder)))
        return paths.without_tail(image, tail) not in starts - {None}

    def _is_settled(self, text: Unexplained, word: Occurrence, meant: list[str]) -> bool:
        """Has the author changed the statement, and does the word still fit the file?"""
        move, holder = self._move, self._move.origin(text.at.path)
        start, end = map(self._comparison.draft.offsets(holder).backward, text.statement)
        images = [move.path(path) or "" for path in meant]
        means = [
            path
            for path in images
            if any(paths.without_tail(end, word.tail) is not None for end in (path, paths.stem(path)))
        ]
        return move.is_settled(holder, move.old.text(holder)[start:end], (), means)


def _as_occurrence(text: bytes, start: int, end: int) -> Occurrence | None:
    """None for an absolute path."""
    written = paths.decode(text[start:end])
    follows_variable = start > 0 and text[start - 1] in _ENDS_A_VARIABLE
    if written.startswith("/") and not follows_variable:
        return None
    is_cut_short = end < len(text) and text[end] in _STARTS_A_VARIABLE
    whole_names = paths.parent(written) if is_cut_short else written.rstrip(".")
    tail = paths.join("", _FLAG_OR_DOTS.sub("", whole_names))
    return Occurrence(start, tail, "/" in written) if tail else None


def report_gaps(comparison: Comparison) -> None:
    """Where reading stopped, a moved source that no build was seen to name may have been computed."""
    unlisted = sorted(set(filter(filetypes.is_compiled, comparison.move.files)) - comparison.listed)
    for sides in comparison.languages:
        for gap in sides.old.gaps():
            if near := under(unlisted, paths.parent(gap.at.path)):
                remedy = f"check whether this names {listing(near, 3)}"
                comparison.report(
                    gap.at[:2], Code.LIMIT, f"relocate stopped reading here because {gap.cause}; {remedy}"
                )
