"""The readings that the table lists. They load the rest of the package only for a move that concerns it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from relocate.core.build import BuildModel
from relocate.core.reading import BuildReading, Reading
from relocate.core.references import Fault, Names, Reference
from relocate.core.snapshot import Snapshot
from relocate.languages.python import files

if TYPE_CHECKING:
    from relocate.languages.python.read.codebase import Codebase
    from relocate.languages.python.read.extensions import Extension


class PythonReading(Reading):
    """Imports and their uses, the paths that modules build, and what each wheel holds."""

    def owns(self, path: str) -> bool:
        return files.is_source(self.tree, path)

    @cached_property
    def codebase(self) -> "Codebase":
        from relocate.languages.python.read.codebase import Codebase

        return Codebase(self.tree)

    def references(self, names: Names) -> Iterable[Reference]:
        return self.codebase.references(names) if files.concern_python(self.tree, names.files) else ()

    def faults(self, names: Names) -> Iterable[Fault]:
        return self.codebase.faults(names) if files.concern_python(self.tree, names.files) else ()


class ModuleMentionReading(Reading):
    """The names of modules in strings, settings, scripts and documents."""

    def owns(self, path: str) -> bool:
        return bool(self.tree.text(path))

    def references(self, names: Names) -> Iterable[Reference]:
        if not files.concern_python(self.tree, names.files):
            return ()
        return self.project.reading(PythonReading).codebase.mentions(names)


class ExtensionReading(BuildReading):
    """The extension modules that a `setup.py` compiles with a search path."""

    def owns(self, path: str) -> bool:
        return path in _scripts_with_search_paths(self.tree)

    @cached_property
    def extensions(self) -> list["Extension"]:
        if not (scripts := _scripts_with_search_paths(self.tree)):
            return []
        from relocate.languages.python.read.extensions import extensions_of

        return [extension for path in scripts for extension in extensions_of(self.tree, path)]

    @cached_property
    def build(self) -> BuildModel:
        return BuildModel({extension.key: extension.unit() for extension in self.extensions})

    def references(self, names: Names) -> Iterable[Reference]:
        return (reference for extension in self.extensions for reference in extension.references())


class ManifestReading(Reading):
    """The files that each `MANIFEST.in` puts into an sdist."""

    def owns(self, path: str) -> bool:
        return path.rpartition("/")[2] == files.MANIFEST

    def references(self, names: Names) -> Iterable[Reference]:
        for path in files.manifests_above(self.tree, names.files):
            from relocate.languages.python.read.manifest import Manifest

            yield from Manifest(self.tree, path).references(names.files)


def _scripts_with_search_paths(tree: Snapshot) -> list[str]:
    scripts = (path for path in tree.named("setup.py") if not files.is_test(path))
    return [
        path for path in scripts if b"Extension(" in tree.text(path) and b"include_dirs" in tree.text(path)
    ]
