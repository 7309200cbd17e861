"""Where a build file's text stands: in an argument of a command, a rule, an assignment or a call."""

from dataclasses import dataclass, field
from typing import Any, Literal

from relocate.core.references import Place

# "verbatim" is a line of a file that the build reads as data.
Quoting = Literal["unquoted", "quoted", "bracket", "verbatim"]


@dataclass(eq=False, slots=True)
class Argument:
    """`start` and `end` include the delimiters."""

    command: "Command"
    quoting: Quoting
    start: int
    end: int
    # The parsed text, which the build's reader fills in on first use.
    template: Any = None

    @property
    def raw(self) -> bytes:
        return self.command.text[self.start : self.end]

    @property
    def at(self) -> Place:
        return Place(self.command.path, self.start, self.end)

    @property
    def inner(self) -> tuple[int, int]:
        """The span between the delimiters."""
        if self.quoting in ("unquoted", "verbatim"):
            return self.start, self.end
        width = 1 if self.quoting == "quoted" else self.raw.index(b"[", 1) + 1
        return self.start + width, max(self.end - width, self.start + width)


@dataclass(eq=False, slots=True)
class Command:
    name: str  # in lower case
    path: str
    text: bytes = field(repr=False)
    start: int
    end: int
    arguments: list[Argument] = field(default_factory=list, repr=False)

    @property
    def at(self) -> Place:
        return Place(self.path, self.start, self.end)
