"""A tree with the files of another inside it, as a submodule or a vendored library is."""

from collections.abc import Iterable, Mapping

from relocate.core import paths
from relocate.core.snapshot import Snapshot


class Graft(Snapshot):
    """`places` gives the file of `other` that each path shows. `removed` are files of `base`."""

    def __init__(
        self, base: Snapshot, other: Snapshot, places: Mapping[str, str], removed: Iterable[str]
    ) -> None:
        self._base, self._other, self._places = base, other, places
        self._removed = set(removed)
        kept = {path: mode for path, mode in base.modes.items() if path not in self._removed}
        super().__init__(kept | {path: other.modes[file] for path, file in places.items()})

    def _source(self, path: str) -> tuple[Snapshot, str]:
        return (self._other, self._places[path]) if path in self._places else (self._base, path)

    def read(self, path: str) -> bytes:
        tree, file = self._source(path)
        return tree.read(file)

    def _load_text(self, path: str) -> bytes | None:
        tree, file = self._source(path)
        return tree.text(file) if path in self else None

    def is_oversize(self, path: str) -> bool:
        tree, file = self._source(path)
        return tree.is_oversize(file)

    def why_unread(self, path: str) -> str | None:
        tree, file = self._source(path)
        return tree.why_unread(file)

    def has_untracked(self, path: str) -> bool:
        """A submodule's checkout may be of any commit, so it tells nothing."""
        return self._removed.isdisjoint((path, *paths.ancestors(path))) and self._base.has_untracked(path)

    def search(self, *patterns: bytes) -> set[str]:
        inside = self._other.search(*patterns)
        own = self._base.search(*patterns) - self._removed - self._places.keys()
        return own | {path for path, file in self._places.items() if file in inside}


def mounted(base: Snapshot, submodule: str, tree: Snapshot) -> Graft:
    """`base` with the files of `tree` in place of a submodule."""
    return Graft(base, tree, {paths.child(submodule, file): file for file in tree.modes}, [submodule])
