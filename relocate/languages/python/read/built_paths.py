"""The files and directories that a module reaches from its own `__file__`."""

from collections.abc import Iterator

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.references import Meaning, Place, Reference, Referent
from relocate.core.snapshot import Snapshot
from relocate.languages.python.read.layout import Layout
from relocate.languages.python.syntax.file_paths import BuiltPath, built_paths


def reached(tree: Snapshot, path: str) -> Iterator[tuple[BuiltPath, str]]:
    """Each expression that leads somewhere other than the module's own directory, and where."""
    for built in built_paths(tree.text(path)):
        if built.path.anchor and built.path.anchor.levels and built.path.spelling:
            yield built, paths.join(paths.parent(path), built.path.spelling)


def references(layout: Layout, path: str) -> Iterator[Reference]:
    """A package needs its data, and an import its root. What else a script reads is only worth a note."""
    tree, is_packaged = layout.tree, layout.top_package(paths.parent(path)) is not None
    for built, target in reached(tree, path):
        if tree.exists(target):
            yield Reference(
                Place(path, *built.span),
                target,
                Referent.FILE if target in tree else Referent.DIRECTORY,
                (Meaning(frozenset([target])),),
                Code.PATH_IN_PIECES,
                is_optional=True,
                severity="error" if is_packaged or built.is_import_root else "note",
            )
