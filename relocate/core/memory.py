"""Results that a reading keeps for later readings. Each is checked against its inputs before it is used."""

from typing import Any

from relocate.core import limits

# Lists, strings, numbers and the like, as JSON can hold them.
Data = Any
Shelf = dict[str, list[Data]]


class Memory:
    """It lasts as long as the process. A shelf holds what belongs together, such as one directory's."""

    def __init__(self) -> None:
        self._shelves: dict[str, Shelf] = {}
        self._changed: set[str] = set()

    def recall(self, shelf: str, key: str) -> list[Data]:
        """The newest first."""
        return self._shelf(shelf).get(key, [])

    def remember(self, shelf: str, key: str, entry: Data) -> None:
        entries = self._shelf(shelf)
        others = [other for other in entries.pop(key, []) if other != entry]
        entries[key] = [entry, *others][: limits.CACHE_VARIANTS]
        if len(entries) > limits.CACHE_KEYS:
            del entries[next(iter(entries))]
        self._changed.add(shelf)

    def save(self) -> None:
        """Keep what is new for later runs, if there is anywhere to."""
        changed, self._changed = self._changed, set()
        if changed:
            self._store({name: self._shelves[name] for name in changed})

    def _shelf(self, name: str) -> Shelf:
        if name not in self._shelves:
            self._shelves[name] = self._load(name)
        return self._shelves[name]

    def _load(self, name: str) -> Shelf:
        return {}

    def _store(self, shelves: dict[str, Shelf]) -> None:
        return
