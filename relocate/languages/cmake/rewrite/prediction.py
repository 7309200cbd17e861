"""What a word will be after the move, given the edits chosen so far."""

from typing import NamedTuple

from relocate.core import paths
from relocate.core.move import Move
from relocate.languages.cmake import values
from relocate.languages.cmake.model import Directory, Evaluation
from relocate.languages.cmake.values import Anchor, Derived, Literal, Part, Substitution, Word

Site = Literal | Substitution
SiteKey = tuple[str, int, int]


def site_key(site: Site) -> SiteKey:
    return site.argument.command.path, site.start, site.end


class Replacement(NamedTuple):
    """A literal becomes `text`. A reference gains `text` after it, or gives way to `variable` and `text`."""

    site: Site
    text: str = ""
    variable: str | None = None  # "" removes the reference


class Prediction:
    def __init__(self, move: Move, evaluation: Evaluation) -> None:
        self.move = move
        self.replacements: dict[SiteKey, Replacement] = {}
        self._by_binary = {directory.binary: directory for directory in reversed(evaluation.directories)}

    def text(self, word: Word) -> str:
        return "".join([self.part_text(part) for part in word.parts])

    def path(self, word: Word) -> str | None:
        return values.to_path(self.text(word))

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
            return self.variable_text(replacement.variable, part.directory) + replacement.text
        if isinstance(part, Anchor):
            return self._anchor_text(part)
        if isinstance(part, Derived):
            return part.operation(*map(self.text, part.inputs))
        return part.text

    def variable_text(self, variable: str, directory: Directory) -> str:
        owner = directory.project if variable == "PROJECT_SOURCE_DIR" else directory
        return values.absolute(self.source(owner)) if variable else ""

    def _anchor_text(self, anchor: Anchor) -> str:
        if anchor.directory:
            return values.absolute(self.binary(anchor.directory))
        if anchor.holder:
            return values.absolute(paths.parent(self.move.file(anchor.path)))
        moved = self.move.path(anchor.path)
        return anchor.text if moved is None or moved == anchor.path else values.absolute(moved)

    def source(self, directory: Directory) -> str:
        if directory.runs_script:
            return self.path(directory.source_word) or ""
        return paths.parent(self.move.file(directory.list_file))

    def binary(self, directory: Directory) -> str:
        """Unless told otherwise, the build tree mirrors the source tree."""
        parent, source = directory.parent, self.source(directory)
        if parent is None:
            return paths.child(paths.BUILD_TREE, source)
        if directory.explicit_binary:
            return self.path(values.rooted(directory.explicit_binary, parent.binary_word)) or directory.binary
        holder = self.mirrored_in(directory)
        if holder is None:
            return paths.child(self.binary(parent), paths.name(source))
        return paths.child(self.binary(holder), paths.below(source, self.source(holder)))

    def mirrored_in(self, directory: Directory) -> Directory | None:
        """The nearest of its parent, project and top directory that still holds this one."""
        parent, source = directory.parent or directory, self.source(directory)
        holders = (parent, parent.project, parent.top)
        return next((holder for holder in holders if paths.is_within(source, self.source(holder))), None)

    def build_path(self, path: str, user: Directory) -> str:
        """Where a path in the build tree goes: with the directory that generates it, in the same project."""
        for above in (path, *paths.ancestors(path)):
            maker = self._by_binary.get(above)
            if maker and (maker.top is user.top or user.runs_script):
                return paths.child(self.binary(maker), paths.below(path, above))
        return path
