"""What became of the names by which a library's users know it."""

from dataclasses import dataclass, field
from enum import StrEnum

from relocate.core.mapping import Mapping


class Withdrawal(StrEnum):
    """Why a name can no longer be used. The values are the words of a map."""

    DELETED = "deleted"
    PRIVATE = "private"


@dataclass
class NameChanges:
    """Each table goes from the old name to the new. None is a name that was deleted."""

    # As includes spell them.
    headers: Mapping = field(default_factory=lambda: Mapping({}))
    withdrawn_headers: dict[str, Withdrawal] = field(default_factory=dict)
    # Namespaces that moved whole, and the qualified names that left one which did not.
    namespaces: dict[str, str] = field(default_factory=dict)
    symbols: dict[str, str] = field(default_factory=dict)
    modules: dict[str, str | None] = field(default_factory=dict)
    # CMake targets, and Bazel labels, which start with `@`.
    targets: dict[str, str | None] = field(default_factory=dict)

    def counts(self) -> dict[str, int]:
        """How many names of each kind change."""
        counts = {
            "header": len(self.headers.written_moves()) + len(self.withdrawn_headers),
            "namespace": len(self.namespaces),
            "symbol": len(self.symbols),
            "module": sum(old != new for old, new in self.modules.items()),
            "target": len(self.targets),
        }
        return {kind: count for kind, count in counts.items() if count}

    def header(self, name: str) -> str:
        """What a header is called now."""
        return self.headers.expanded([name])(name) if self.headers.wildcards else self.headers(name)

    def withdrawal(self, name: str) -> Withdrawal | None:
        return self.withdrawn_headers.get(name)
