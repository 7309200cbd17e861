"""What the rewriting of code and strings asks: the name under which something is known afterwards."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.plan import EditKind
from relocate.languages.python.read.holders import Citation
from relocate.languages.python.syntax.imports import Name
from relocate.languages.python.syntax.lexer import Chain


class Followed(NamedTuple):
    """A name as it must be afterwards."""

    parts: tuple[str, ...]
    # How many of them can be imported. The rest are attributes.
    depth: int
    is_stale: bool
    reason: str = ""
    # For a relative name, the directory of its file. Both that and `parts` are then paths from the top.
    home: tuple[str, ...] | None = None

    @property
    def module(self) -> "Followed":
        return self._replace(parts=self.parts[: self.depth])

    def starts_with(self, other: "Followed") -> bool:
        return self.home == other.home and self.parts[: len(other.parts)] == other.parts

    def written(self, spelled: int = 1) -> Name:
        """With as few dots as will do, if at least the last `spelled` parts are to be written."""
        if self.home is None:
            return Name(0, self.parts)
        package = self.parts[: min(self.depth, len(self.parts) - spelled)]
        shared = paths.shared_depth("/".join(package), "/".join(self.home))
        return Name(len(self.home) - shared + 1, self.parts[shared:])


class Renaming(ABC):
    @abstractmethod
    def follow(self, citation: Citation, is_run: bool) -> Followed | None:
        """None if the name is not ours, or cannot be written. `is_run` makes the latter an error."""

    def is_exported(self, path: str, name: str) -> bool:
        """Does another file reach a module through this variable of a file?"""
        return False


def respell(
    draft: Draft, path: str, chain: Chain, parts: tuple[str, ...], kind: EditKind, reason: str
) -> None:
    """Replace a chain as far as its last part that differs."""
    if parts == chain.parts:
        return
    same = 0
    while same + 1 < min(len(parts), len(chain.parts)) and parts[-1 - same] == chain.parts[-1 - same]:
        same += 1
    draft.replace(
        path, chain.start, chain.ends[-1 - same], ".".join(parts[: len(parts) - same]), kind, reason
    )
