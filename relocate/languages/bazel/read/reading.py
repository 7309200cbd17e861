"""The Bazel build of a tree."""

from collections.abc import Iterator, Mapping

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.references import Fault, Names, Reference, Referent
from relocate.languages.bazel import labels
from relocate.languages.bazel.read.interpreter import Interpreter
from relocate.languages.bazel.read.model import BazelModel, WrittenLabel
from relocate.languages.bazel.read.units import add_units
from relocate.languages.bazel.read.visibility import is_visible
from relocate.traced.reading import TracedReading
from relocate.traced.script.objects import Choice


class BazelReading(TracedReading[BazelModel]):
    def evaluate(self) -> BazelModel:
        model, loaded = BazelModel(self.tree), dict[str, Mapping[str, Choice]]()

        def constants(path: str) -> Mapping[str, Choice]:
            if path not in loaded:
                loaded[path] = {}
                loaded[path] = Interpreter(model, path, constants).variables
            return loaded[path]

        for path in self.files_called(*labels.BUILD_FILES):
            if path == labels.build_file(self.tree, paths.parent(path)):
                Interpreter(model, path, constants)
        model.files_read.update(self.files_called(*labels.WORKSPACE_FILES) if model.packages else ())
        add_units(model)
        for written in model.labels:
            _check(model, written)
        return model

    def references(self, names: Names) -> Iterator[Reference]:
        """A rule can move to another file, so its directories are judged by the includes that need them."""
        return (each for each in super().references(names) if each.referent is Referent.FILE)


def _check(model: BazelModel, written: WrittenLabel) -> None:
    label, at, tree = written.label, written.at or written.site, model.tree
    if written.attribute in ("visibility", "packages") or label.package.endswith("conditions"):
        return
    if label.package not in model.packages:
        message = f"there is no package //{label.package}; correct this label"
        model.faults.append(
            Fault(at, Code.BAZEL_PACKAGE, message, "" if written.file else f"//{label.package}")
        )
    elif written.file and labels.package_of(tree, label.path) != label.package:
        message = f"{label.path} is in another package; name it by its label, and export it there"
        model.faults.append(Fault(at, Code.BAZEL_PACKAGE, message))
    elif written.attribute != "load" and not is_visible(model, label, written.package):
        model.hidden.append(written)
        message = f"{label} is not visible from this package; add it to that target's visibility"
        model.faults.append(Fault(at, Code.BAZEL_PACKAGE, message))
    elif not written.file and label not in model.rules:
        # A macro may make it, so only a name that was a rule's before counts.
        model.faults.append(
            Fault(at, Code.STALE_PATH, f"there is no target {label}; correct this label", label.name)
        )
