"""Where CMake's directories will be after the move, given the edits chosen so far."""

from relocate.core import paths
from relocate.core.move import Move
from relocate.languages.cmake.model import Directory, Evaluation
from relocate.traced import values
from relocate.traced.rewrite.prediction import WordPrediction
from relocate.traced.values import Anchor


class Prediction(WordPrediction):
    directory_variables = ("CMAKE_CURRENT_SOURCE_DIR", "PROJECT_SOURCE_DIR")

    def __init__(self, move: Move, evaluation: Evaluation) -> None:
        super().__init__(move)
        self._directories = evaluation.directories
        self._by_binary = {directory.binary: directory for directory in reversed(evaluation.directories)}

    def variable_text(self, variable: str, directory: Directory) -> str:
        owner = directory.project if variable == "PROJECT_SOURCE_DIR" else directory
        return values.absolute(self.source(owner)) if variable else ""

    def anchor_text(self, anchor: Anchor) -> str:
        if anchor.scope:
            return values.absolute(self.binary(anchor.scope))
        return super().anchor_text(anchor)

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

    def keeps_build_directories(self) -> bool:
        return all(self.binary(directory) == directory.binary for directory in self._directories)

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
