"""The Meson build of a tree."""

from relocate.languages.meson.read.interpreter import BUILD_FILE, Interpreter
from relocate.languages.meson.read.model import MesonModel
from relocate.traced.reading import TracedReading


class MesonReading(TracedReading[MesonModel]):
    def evaluate(self) -> MesonModel:
        """A file that no other enters is a project of its own."""
        model = MesonModel(self.tree)
        for path in sorted(self.files_called(BUILD_FILE), key=lambda path: path.count("/")):
            if path not in model.files_read:
                Interpreter(model, path)
        return model
