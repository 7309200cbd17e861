"""A tree for tests that need no repository."""

from collections.abc import Iterable, Mapping

from relocate.core import limits
from relocate.core.snapshot import REGULAR, SYMLINK, Snapshot


class MemorySnapshot(Snapshot):
    """Files held in memory."""

    def __init__(self, files: Mapping[str, bytes], links: Iterable[str] = ()) -> None:
        super().__init__(dict.fromkeys(files, REGULAR) | dict.fromkeys(links, SYMLINK))
        self._files = files

    def read(self, path: str) -> bytes:
        return self._files[path]

    def is_oversize(self, path: str) -> bool:
        return len(self._files[path]) > limits.FILE_BYTES
