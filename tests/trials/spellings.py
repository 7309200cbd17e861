"""Compares the path spellings that a tool changed in a file with those that its maintainers changed."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

KINDS = ("include", "cmake", "guard", "other")
OUTCOMES = ("same", "respelled", "missed", "extra")

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*(?:include|import)[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
_GUARD = re.compile(r"^[ \t]*#[ \t]*ifndef[ \t]+(\w+)\s+#[ \t]*define[ \t]+\1\b", re.MULTILINE)
_WORD = re.compile(r"[\w.+/\\-]+")
_CMAKE_FILE = re.compile(r"CMakeLists\.txt$|\.cmake(\.in)?$")


class Spelling(NamedTuple):
    kind: str
    text: str

    @property
    def may_be_a_path(self) -> bool:
        return self.kind != "other" or re.search(r"[/\\.]", self.text) is not None

    @property
    def name(self) -> str:
        """The last component."""
        parts = [part for part in re.split(r"[/\\]+", self.text) if part not in ("", ".", "..")]
        return parts[-1] if parts else ""


class Row(NamedTuple):
    kind: str
    outcome: str
    detail: str


def spellings(path: str, text: str) -> Counter[Spelling]:
    found = Counter(Spelling("include", name) for name in _INCLUDE.findall(text))
    found.update(Spelling("guard", name) for name in _GUARD.findall(text)[:1])
    kind = "cmake" if _CMAKE_FILE.search(path) else "other"
    found.update(Spelling(kind, word.rstrip(".")) for word in _WORD.findall(_INCLUDE.sub("", text)))
    return found


class Comparer:
    def __init__(self, renames: dict[str, str]) -> None:
        self._renames = renames
        # What the last component of a path to something that moves is, before and after.
        self._stems: set[tuple[str, str]] = set()
        for old, new in ((PurePosixPath(old), PurePosixPath(new)) for old, new in renames.items()):
            self._stems.add((old.name.partition(".")[0], new.name.partition(".")[0]))
            parents = zip(old.parents, new.parents, strict=False)
            self._stems.update((was.name, now.name) for was, now in parents if was != now)

    def rows(self, path: str, before: str, upstream: str, ours: str) -> Iterator[Row]:
        """One for each spelling that either side changed because of the move. `path` is the old one."""
        base, wanted, got = (spellings(path, text) for text in (before, upstream, ours))
        place, written = self._renames.get(path, path), wanted - base
        for old in base - wanted:
            if fits := [new for new in written if self._explains(old, new, path in self._renames)]:
                is_same = any(got[new] > base[new] for new in fits)
                outcome = "missed" if got[old] >= base[old] else "same" if is_same else "respelled"
                yield Row(old.kind, outcome, f"{place}: {old.text} -> {fits[0].text}")
        for old in base - got:
            if wanted[old] >= base[old] and old.may_be_a_path:
                yield Row(old.kind, "extra", f"{place}: {old.text}")

    def _explains(self, old: Spelling, new: Spelling, is_in_moved_file: bool) -> bool:
        """Could the move alone have turned this spelling into that one?"""
        if old.kind != new.kind:
            return False
        if old.kind == "guard":
            return is_in_moved_file
        (old_stem, _, old_extension), (new_stem, _, new_extension) = (
            spelling.name.partition(".") for spelling in (old, new)
        )
        if not (old.name and new.name and old.may_be_a_path) or old_extension != new_extension:
            return False
        return (old_stem, new_stem) in self._stems or (is_in_moved_file and old.name == new.name)
