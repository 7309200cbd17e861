"""What a word will be after the move, given the edits chosen so far."""

from typing import Any, NamedTuple

from relocate.core import paths
from relocate.core.move import Move
from relocate.traced import values
from relocate.traced.index import Item, Site, SiteKey, WordIndex, site_key
from relocate.traced.values import Anchor, Derived, Literal, Part, Substitution, Word


class Replacement(NamedTuple):
    """A literal becomes `text`. A reference gains `text` after it, or gives way to `variable` and `text`."""

    site: Site
    text: str = ""
    variable: str | None = None  # "" removes the reference


class WordPrediction:
    # What may take the place of a variable whose directory a file has left. "" is the working directory.
    directory_variables: tuple[str, ...] = ("",)

    def __init__(self, move: Move) -> None:
        self.move = move
        self.replacements: dict[SiteKey, Replacement] = {}

    def text(self, word: Word) -> str:
        return "".join([self.part_text(part) for part in word.parts])

    def path(self, word: Word) -> str | None:
        return values.to_path(self.text(word))

    def changing(self, index: WordIndex[Item]) -> list[Item]:
        """The items whose words may get another text. All others keep theirs."""
        moved = (anchor for anchor in index.anchors if self.anchor_text(anchor) != anchor.text)
        return index.holding([*self.replacements, *moved])

    def part_text(self, part: Part) -> str:
        if isinstance(part, Literal):
            replacement = self.replacements.get(site_key(part)) if self.replacements else None
            return replacement.text if replacement else part.text
        if isinstance(part, Substitution):
            replacement = self.replacements.get(site_key(part)) if self.replacements else None
            if replacement is None:
                return self.text(part.word)
            if replacement.variable is None:
                return self.text(part.word) + replacement.text
            return self.variable_text(replacement.variable, part.scope) + replacement.text
        if isinstance(part, Anchor):
            return self.anchor_text(part)
        if isinstance(part, Derived):
            return part.operation(*map(self.text, part.inputs))
        return part.text

    def variable_text(self, variable: str, scope: Any) -> str:
        return ""

    def anchor_text(self, anchor: Anchor) -> str:
        if anchor.holder:
            return values.absolute(paths.parent(self.move.file(anchor.path)))
        moved = self.move.path(anchor.path)
        return anchor.text if moved is None or moved == anchor.path else values.absolute(moved)
