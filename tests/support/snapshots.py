"""A tree for tests that need no repository."""

from collections.abc import Mapping

from relocate.core import limits
from relocate.core.snapshot import REGULAR, Snapshot


class MemorySnapshot(Snapshot):
    """Files held in memory."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__(dict.fromkeys(files, REGULAR))
        self._files = files

    def read(self, path: str) -> bytes:
        return self._files[path]

    def is_oversize(self, path: str) -> bool:
        return len(self._files[path]) > limits.FILE_BYTES
