"""A path that starts from its project's directory, or from the directory that another path names."""

from dataclasses import dataclass
from enum import Enum, auto

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.plan import Severity
from relocate.core.references import Meaning, Place, Reference, Referent
from relocate.core.snapshot import Snapshot


class Purpose(Enum):
    ITEM = auto()  # a file, or a directory with all that is in it
    START = auto()  # a directory from which other paths are spelled
    SEARCH_ROOT = auto()


@dataclass(eq=False)
class NestedPath:
    at: Place
    spelling: str
    purpose: Purpose
    # The path that it starts from, or else its project's directory.
    start: "NestedPath | str"
    # Finds it again in another version of the file.
    key: tuple[str, ...]
    is_built: bool = True
    # Its place is a whole string, with the quotes, and not a word in one.
    is_whole_string: bool = True

    def __post_init__(self) -> None:
        start = self.start if isinstance(self.start, str) else self.start.path
        self.path: str = paths.join(start, self.spelling)

    def reference(self, tree: Snapshot) -> Reference:
        referent = Referent.DIRECTORY if tree.is_directory(self.path) else Referent.FILE
        return Reference(
            self.at,
            self.path,
            Referent.SEARCH_ROOT if self.purpose is Purpose.SEARCH_ROOT else referent,
            (Meaning(frozenset([self.path])),) if tree.exists(self.path) else (),
            Code.STALE_PATH,
            is_optional=not (self.is_built and filetypes.is_c_family(self.path)),
            severity=self.severity,
        )

    @property
    def severity(self) -> Severity:
        return "error" if self.is_built else "note"


def sources_reference(at: Place, sources: set[str]) -> Reference:
    """For a place that takes in sources without naming them. Each must still be taken in afterwards."""
    return Reference(at, "", Referent.FILE, (Meaning(frozenset(sources)),), Code.PATTERN, is_optional=True)
