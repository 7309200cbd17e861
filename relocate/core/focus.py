"""What a reading will be asked about, so that it can leave out the rest of a large build."""

import re
from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property

from relocate.core import paths
from relocate.core.patterns import any_of

# Up to this many, a search for each is quicker than one for them all.
_MOST_WORDS_ONE_BY_ONE = 50


class TooNarrow(Exception):
    """Something was needed that a reading has left out. The planner starts again with a wider focus."""


class Focus:
    """It is the same for the trees before and after a move, so that both leave out the same."""

    def __init__(
        self,
        words: Iterable[str] = (),
        files: Iterable[str] = (),
        find_holders: Callable[[], set[str]] = set,
        is_displaced: Callable[[str], bool] = lambda directory: False,
        is_narrow: bool = False,
    ) -> None:
        """`files` are the paths of interest, and `words` the names in them.

        `is_displaced` tells the directories that may need another name. Only code that a build never
        reaches may be left out, unless the focus `is_narrow`.
        """
        self._words = frozenset(word.lower() for word in words)
        self.files, self._find_holders = frozenset(files), find_holders
        self._is_displaced, self.is_narrow = is_displaced, is_narrow

    def widened(self) -> "Focus":
        other = copy(self)
        other.is_narrow = False
        return other

    @cached_property
    def holders(self) -> frozenset[str]:
        """The files, and those that spell one of the words."""
        return self.files | self._find_holders()

    @cached_property
    def directories(self) -> set[str]:
        """Those above the files."""
        return paths.directories_above(self.files)

    def covers(self, places: Iterable[str]) -> bool:
        """Is any of these paths of interest, whatever its name?"""
        places = set(places)
        return not self.files.isdisjoint(places) or any(map(self._is_displaced, self.directories & places))

    def is_named_in(self, text: str, only_in_paths: bool = False) -> bool:
        text = text.lower()
        if len(self._words) <= _MOST_WORDS_ONE_BY_ONE and not any(map(text.__contains__, self._words)):
            return False
        for found in self._finder.finditer(text):
            before, after = (
                text[max(found.start() - 1, 0) : found.start()],
                text[found.end() : found.end() + 1],
            )
            if not before.isalnum() and (not only_in_paths or before == "/" or after in (".", "/")):
                return True
        return False

    @cached_property
    def _finder(self) -> re.Pattern[str]:
        ascii_only = (word for word in self._words if word.isascii())
        others = [re.escape(word) for word in self._words if not word.isascii()]
        return re.compile("(?:" + "|".join([any_of(ascii_only).decode(), *others]) + ")(?![a-z0-9])")
