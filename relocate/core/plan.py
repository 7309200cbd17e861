"""What a move will do. One plan drives the preview, the JSON, the apply and the undo."""

from dataclasses import dataclass, field
from typing import Literal

from relocate.core.codes import Code
from relocate.core.mapping import Mapping

Severity = Literal["error", "note"]
EditKind = Literal[
    "include", "import", "cmake", "build", "link", "guard", "namespace", "mention", "forward", "format"
]

# Edits without which the build breaks; `check` blocks on these alone.
BLOCKING_KINDS: frozenset[EditKind] = frozenset({"include", "import", "cmake", "build", "link"})


@dataclass(frozen=True)
class Rename:
    """A file that moves. Paths are relative to the repository root."""

    old: str
    new: str


@dataclass(frozen=True)
class Edit:
    """Text that changes. `path` is where the file is after the move."""

    path: str
    line: int
    column: int
    kind: EditKind
    old: str
    new: str
    reason: str


@dataclass(frozen=True, order=True)
class Finding:
    """Something that a person should look at. `path` is where the file is after the move."""

    path: str
    line: int
    column: int
    severity: Severity
    code: Code
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.severity}: {self.message} [{self.code}]"


@dataclass(frozen=True)
class NearMiss:
    """A path that spells a moved name, and is left as it is. `path` is where the file is after the move."""

    path: str
    line: int
    column: int
    text: str
    reason: str


@dataclass
class Plan:
    mapping: Mapping
    renames: list[Rename]
    edits: list[Edit]
    findings: list[Finding]
    # The renames that the current tree has not had yet.
    pending: dict[str, str] = field(default_factory=dict)
    # The new bytes of each edited file, under its new path.
    contents: dict[str, bytes] = field(default_factory=dict)
    # Forwarding headers, and the build files as they are once they install them.
    forwarding: dict[str, bytes] = field(default_factory=dict)
    # A file that does not match this pattern, and does not move, holds no reference to the move.
    needles: bytes = b""
    namespaces: dict[str, str] = field(default_factory=dict)
    renamed_targets: dict[str, str] = field(default_factory=dict)
    # The planner looks for these only under `Options.explains`.
    near_misses: list[NearMiss] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def final_contents(self) -> dict[str, bytes]:
        return self.contents | self.forwarding
