"""Tells whether a path in a project names one of a library's changed headers."""

from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.snapshot import Snapshot
from relocate.migration.name_changes import NameChanges, Withdrawal


class HeaderUse(NamedTuple):
    """A path that ends with a changed name."""

    # The whole path as it must be. None if the header was withdrawn.
    new: str | None
    fate: str

    @property
    def advice(self) -> str:
        return f"{self.fate}; use what the library offers in its place"


class HeaderNames:
    def __init__(self, changes: NameChanges, tree: Snapshot, knows_copies: bool) -> None:
        """`knows_copies` is False with a map, which cannot tell which files are a copy of the library."""
        self._changes, self._tree, self._knows_copies = changes, tree, knows_copies
        self.old_names = [*dict(changes.headers.moves()), *changes.withdrawn_headers]

    def search_words(self) -> set[str]:
        """Any use of a changed name holds one of these."""
        starts = {paths.name(rule.prefix.rstrip("/")) or "." for rule in self._changes.headers.wildcards}
        return starts | set(map(paths.name, self.old_names))

    def use(self, spelling: str) -> HeaderUse | None:
        """The name may follow the directory in which the library is installed or vendored."""
        parts = spelling.split("/")
        for at in range(len(parts)):
            start, name = "".join(part + "/" for part in parts[:at]), "/".join(parts[at:])
            if (use := self._use(start, name)) and self._may_lead_to_library(start, name):
                return use
        return None

    def _use(self, start: str, name: str) -> HeaderUse | None:
        if withdrawal := self._changes.withdrawal(name):
            how = "has deleted {}" if withdrawal is Withdrawal.DELETED else "has made {} private"
            return HeaderUse(None, f"the library {how.format(name)}")
        new = self._changes.header(name)
        return HeaderUse(start + new, f"the library's {name} is now {new}") if new != name else None

    def _may_lead_to_library(self, start: str, name: str) -> bool:
        """A name with no directory is too common to be known by the end of a path."""
        if not start:
            return True
        if "/" not in name:
            return False
        return start == "/" or filetypes.is_include_directory(start[:-1]) or filetypes.is_vendored(start)

    def is_own(self, file: str, spelling: str) -> bool:
        """Must what leads to this tracked file stay? The planner has followed a copy that is known."""
        return self._knows_copies or not (filetypes.is_vendored(file) and "/" in spelling)

    def has_own(self, spelling: str) -> bool:
        """Could the spelling lead to such a file, from some directory?"""
        tail = paths.join("", spelling.lstrip("./"))
        files = (
            file for file in self._tree.named(paths.name(tail)) if paths.without_tail(file, tail) is not None
        )
        return any(self.is_own(file, tail) for file in files)
