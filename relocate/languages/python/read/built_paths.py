"""The files and directories that a module reaches from its own `__file__`, or from a package."""

from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.references import Meaning, Place, Reference, Referent
from relocate.languages.python import files
from relocate.languages.python.read.resolver import Module, Resolver
from relocate.languages.python.syntax.file_paths import BuiltPath, FilePath, built_paths
from relocate.languages.python.syntax.imports import Name


class Reached(NamedTuple):
    built: BuiltPath
    # The file or the package from whose directory it starts.
    origin: Module
    target: str
    # A package needs its data, a build its sources and an import its root. A script's paths matter less.
    is_needed: bool


def reached(resolver: Resolver, path: str) -> Iterator[Reached]:
    """Each expression that leads somewhere other than the directory where it starts."""
    is_setup = files.is_setup_script(path)
    for built in built_paths(resolver.tree.text(path), is_setup):
        if built.path.spelling and (origin := _origin(resolver, path, built.path)):
            is_needed = (
                is_setup or built.is_import_root or bool(resolver.layout.top_package(paths.parent(path)))
            )
            yield Reached(built, origin, paths.join(origin.directory, built.path.spelling), is_needed)


def _origin(resolver: Resolver, holder: str, path: FilePath) -> Module | None:
    if path.package:
        parts = tuple(path.package.split("."))
        found = (
            resolver.resolve(holder, Name(0, parts), len(parts))
            if all(map(str.isidentifier, parts))
            else None
        )
        return found.target if found and not found.rest else None
    is_from_here = path.start == "working directory" and files.is_setup_script(holder)
    return Module.of_file(holder) if is_from_here or (path.anchor and path.anchor.levels) else None


def references(resolver: Resolver, path: str) -> Iterator[Reference]:
    for built, _, target, is_needed in reached(resolver, path):
        if resolver.tree.exists(target):
            yield Reference(
                Place(path, *built.span),
                target,
                Referent.FILE if target in resolver.tree else Referent.DIRECTORY,
                (Meaning(frozenset([target])),),
                Code.PATH_IN_PIECES,
                is_optional=True,
                severity="error" if is_needed else "note",
            )
