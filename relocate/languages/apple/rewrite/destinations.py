"""Works out where each nested path must lead after a move, and how it is spelled from its start."""

from collections import Counter
from collections.abc import Sequence

from relocate.core import paths
from relocate.core.move import Move
from relocate.languages.apple.read.nested_paths import NestedPath, Purpose


class Destinations:
    def __init__(
        self, move: Move, home: str, written: Sequence[NestedPath], original: Sequence[NestedPath]
    ) -> None:
        """`home` is the project's new directory. `original` is what the file said before the move."""
        self._move, self._home = move, home
        self._original = {each.key: each.path for each in original}
        self._places: dict[NestedPath, str] = {}
        for each in written:
            self._places[each] = self._destination(each)

    def __getitem__(self, written: NestedPath) -> str:
        return self._places[written]

    def start(self, written: NestedPath) -> str:
        return self._home if isinstance(written.start, str) else self._places[written.start]

    def spelling(self, written: NestedPath) -> str | None:
        """None if it is right as it stands."""
        start, wanted = self.start(written), self._places[written]
        if paths.join(start, written.spelling) == wanted:
            return None
        spelling = paths.relative(wanted, start) or "."
        keeps_dot = written.spelling.startswith("./") and spelling != "." and not paths.climbs(spelling)
        return "./" * keeps_dot + spelling + "/" * written.spelling.endswith("/")

    def reason(self, written: NestedPath) -> str:
        return paths.fate(self._meant(written), self._places[written])

    def _meant(self, written: NestedPath) -> str:
        return self._original.get(written.key, written.path)

    def _destination(self, written: NestedPath) -> str:
        move, meant = self._move, self._meant(written)
        now = paths.join(self.start(written), written.spelling)
        if move.new.exists(now) and move.was_edited(written.at.path):
            is_corrected = self._original.get(written.key) != written.path
            if is_corrected or now in move.added:
                return now
        if written.purpose is Purpose.SEARCH_ROOT:
            return move.search_root(meant)
        image = move.path(meant)
        if image is None and written.purpose is Purpose.START:
            image = self._main_heir(meant)
        return now if image is None else image

    def _main_heir(self, directory: str) -> str | None:
        """Where most files of a scattered directory went."""
        move = self._move
        files = (path for path in move.old.under(directory) if path in move.files)
        homes = move.images(directory) or Counter(paths.parent(move.file(path)) for path in files)
        return min(homes, key=lambda home: (-homes[home], home), default=None)
