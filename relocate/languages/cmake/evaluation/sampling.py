"""A long loop treats its items alike, so it runs for those that the move concerns, and a sample."""

from collections.abc import Iterable
from zlib import crc32

from relocate.core import paths
from relocate.languages.cmake import tracing, values
from relocate.languages.cmake.values import Value, Word

_MANY_FILES, _ONE_FILE_IN = 800, 50
_MANY_NAMES, _ONE_NAME_IN = 100, 25


class Focus:
    """The files that move, under both their names, and those that may refer to them."""

    def __init__(self, moving: Iterable[str] = (), referring: Iterable[str] = ()) -> None:
        self.moving = frozenset(moving)
        self._files = self.moving.union(referring)
        parts = {part for path in self.moving for part in path.split("/")} | set(map(paths.name, self._files))
        self._names = " ".join({part.partition(".")[0] for part in parts})

    def may_concern(self, name: str) -> bool:
        """A wrapper may add to a bare name: `parse` can stand for `parse_test.cc`."""
        return "/" in name or "." in name or name in self._names

    def among_files(self, items: Value) -> Value:
        """For a loop that only reshapes what a glob found."""

        def is_wanted(word: Word) -> bool:
            found = tracing.found_file(word)
            return found is None or found in self._files or _is_drawn(paths.name(found), _ONE_FILE_IN)

        kept = tuple(slot for slot in items if is_wanted(slot[0])) if len(items) > _MANY_FILES else items
        return kept + values.UNKNOWN_VALUE * (len(kept) < len(items))

    def among_names(self, items: Value) -> Value:
        """For a loop that does much for each of many bare names, such as making a target of each."""
        if len(items) <= _MANY_NAMES:
            return items
        return tuple(
            slot
            for slot in items
            if any(self.may_concern(w.text) or _is_drawn(w.text, _ONE_NAME_IN) for w in slot if w.text)
        )


def _is_drawn(name: str, one_in: int) -> bool:
    """By name alone, so that the tree before the move and the tree after it draw the same."""
    return crc32(paths.encode(name)) % one_in == 0
