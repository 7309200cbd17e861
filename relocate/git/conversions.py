"""The attributes that make a work-tree file differ from its blob: `filter` and `working-tree-encoding`."""

import codecs
import re
from collections.abc import Iterable

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.git.repository import Repository, nul_joined

_HAS_VALUE = re.compile(rb"\0(filter|working-tree-encoding)\0(?!(?:unspecified|unset|set)\0)([^\0]+)")
# These start with a byte order mark, by which any file's text is decoded.
_MARKED_ENCODING = re.compile(r"(?i)utf-?(16|32)([bl]e-bom)?")


class Conversions:
    """The filter and the encoding of each of some paths that has one."""

    def __init__(self, repository: Repository, files: Iterable[str]) -> None:
        self.filters: dict[str, str] = {}
        self.encodings: dict[str, str] = {}
        asked = ("check-attr", "-z", "--stdin", "filter", "working-tree-encoding")
        rows = repository.run(*asked, stdin=nul_joined(files), env={"GIT_FLUSH": "0"})
        for found in _HAS_VALUE.finditer(rows):
            path = paths.decode(rows[rows.rfind(b"\0", 0, found.start()) + 1 : found.start()])
            value = paths.decode(found[2])
            if found[1] == b"filter":
                self.filters[path] = value
            elif not _MARKED_ENCODING.fullmatch(value):
                self.encodings[path] = value

    def has_unknown_encoding(self, path: str) -> bool:
        try:
            codecs.lookup(self.encodings.get(path, "utf-8"))
        except LookupError:
            return True
        return False

    def decoded(self, path: str, on_disk: bytes) -> bytes:
        """A work-tree file in UTF-8, as its blob is."""
        codec = self._codec(path, on_disk)
        return on_disk.decode(codec).encode() if codec else on_disk

    def encoded(self, path: str, edited: bytes, on_disk: bytes) -> bytes:
        """The reverse of `decoded`, for new contents of the file that is `on_disk`."""
        codec = self._codec(path, on_disk)
        try:
            return edited.decode().encode(codec) if codec else edited
        except UnicodeError:
            raise RelocateError(
                f"the new name cannot be written in {path}, whose encoding is {codec}", "Choose another name."
            ) from None

    def _codec(self, path: str, on_disk: bytes) -> str | None:
        """None if decoding would not keep every byte, as with the doubled characters of Shift-JIS."""
        codec = self.encodings.get(path)
        try:
            return codec if codec and on_disk.decode(codec).encode(codec) == on_disk else None
        except (LookupError, UnicodeError):
            return None
