"""The references that only Qt's generators give a meaning to."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.reading import Reading
from relocate.core.references import Meaning, Names, Place, Reference, Referent
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.qt.read.generated import LOOKS_GENERATED, GeneratedName, Origins
from relocate.languages.qt.read.resources import Resource, is_collection, resources


class GeneratedInclude(NamedTuple):
    at: Place
    name: GeneratedName
    origin: str


class QtReading(Reading):
    def owns(self, path: str) -> bool:
        return is_collection(path)

    @cached_property
    def origins(self) -> Origins:
        return Origins(self.project)

    def includes(self, names: Names) -> Iterator[GeneratedInclude]:
        """Less those that find a tracked file, or one that the build names as an output."""
        cpp = self.project.reading(CppReading)
        for path in sorted(names.holders):
            if (
                path not in self.tree
                or not LOOKS_GENERATED.search(self.tree.text(path))
                or not cpp.owns(path)
            ):
                continue
            for include in cpp.sources.includes(path):
                name = GeneratedName.parse(include.spelling)
                origin = name and self.origins.of(path, name)
                is_live = origin and cpp.sources.is_live(path, include.at)
                if name and origin and is_live and not cpp.binder.bind(path, include).resolved:
                    yield GeneratedInclude(Place(path, include.start, include.end), name, origin)

    def resources(self, names: Names) -> Iterator[Resource]:
        for path in sorted(filter(is_collection, names.holders)):
            yield from (
                entry for entry in resources(path, self.tree.text(path)) if self.tree.exists(entry.file)
            )

    def references(self, names: Names) -> Iterator[Reference]:
        for at, name, origin in self.includes(names):
            yield Reference(at, name.spelling, Referent.FILE, (Meaning(frozenset([origin])),), Code.INCLUDE)
        for entry in self.resources(names):
            referent = Referent.FILE if entry.file in self.tree else Referent.DIRECTORY
            meanings = (Meaning(frozenset([entry.file])),)
            yield Reference(entry.at, paths.with_slashes(entry.spelling), referent, meanings, Code.STALE_PATH)
