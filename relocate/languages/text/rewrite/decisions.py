"""What can be decided about a written path, and the file for which it is decided."""

from typing import Literal, NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.move import Move
from relocate.languages.text.read.documents import Document
from relocate.languages.text.read.locating import Base, Location
from relocate.languages.text.read.parsing import WrittenPath

# In a build, what "is broken" is an error. What "may be broken" is one too, unless the author has
# edited the file since the move, and so may have dealt with it elsewhere.
Weight = Literal["is broken", "may be broken", "advice"]


class Rewrite(NamedTuple):
    written: WrittenPath
    spelling: str  # with forward slashes and no escapes, from the same start
    subject: str  # the old path of what it names


class Doubt(NamedTuple):
    written: WrittenPath
    code: Code
    message: str
    weight: Weight = "may be broken"
    remedy: str = ""  # if there is more to say than "change this by hand"


Decision = Rewrite | Doubt


class MovedDocument:
    """A document, and where the move takes the things that it names."""

    def __init__(self, document: Document, move: Move) -> None:
        self.document, self.move, self.path, self.layout = document, move, document.path, document.layout
        self.old_home, self.new_home = paths.parent(self.path), paths.parent(move.file(self.path))

    def moved(self, base: Base) -> str:
        if base.known_by == "file":
            return paths.parent(self.move.file(base.holder or self.path))
        new = (
            self.move.search_root(base.path) if base.known_by == "headers" else self.move.directory(base.path)
        )
        return base.path if new is None else new

    def destination(self, location: Location) -> str | None:
        """Where the part that exists goes. None if it was deleted or scattered."""
        moved, derivation = self.move.path(location.path), location.derivation
        if not moved or not derivation:
            return moved
        keeps_suffix = moved.endswith(derivation.source)
        return derivation.output_of(moved) if keeps_suffix else paths.stem(moved) + derivation.output
