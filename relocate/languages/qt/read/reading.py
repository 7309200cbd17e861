"""The references that only Qt's generators give a meaning to."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.reading import Reading
from relocate.core.references import Meaning, Names, Place, Reference, Referent
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.qt.read.generated import GeneratedName, Origins
from relocate.languages.qt.read.resources import (
    Resource,
    collections_of_form,
    identifier,
    is_collection,
    loaded_collections,
    resources,
)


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
            if path not in self.tree or not cpp.owns(path):
                continue
            for include in cpp.sources.includes(path):
                name = GeneratedName.parse(include.spelling)
                origin = name and self.origins.of(path, name)
                is_live = origin and cpp.sources.is_live(path, include.at)
                if name and origin and is_live and not cpp.binder.bind(path, include).resolved:
                    yield GeneratedInclude(Place(path, include.start, include.end), name, origin)

    def resources(self, names: Names) -> Iterator[Resource]:
        for path in sorted(names.holders):
            if (
                read := resources
                if is_collection(path)
                else collections_of_form
                if path.endswith(".ui")
                else None
            ):
                yield from (
                    entry for entry in read(path, self.tree.text(path)) if self.tree.exists(entry.file)
                )

    @cached_property
    def _collections(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in filter(is_collection, self.tree.modes):
            found.setdefault(identifier(path), []).append(path)
        return found

    def loads(self, names: Names) -> Iterator[tuple[Place, str]]:
        """Each `Q_INIT_RESOURCE`, with the nearest collection of its name."""
        if not any(map(is_collection, names.files)):
            return
        for path in sorted(filter(filetypes.is_c_family, names.holders)):
            for at, name in loaded_collections(path, self.tree.text(path)):
                if named := self._collections.get(name):
                    yield at, max(named, key=partial(paths.shared_depth, path))

    def references(self, names: Names) -> Iterator[Reference]:
        for at, name, origin in self.includes(names):
            yield Reference(at, name.spelling, Referent.FILE, (Meaning(frozenset([origin])),), Code.INCLUDE)
        for at, collection in self.loads(names):
            yield Reference(
                at, collection, Referent.FILE, (Meaning(frozenset([collection])),), Code.STALE_PATH
            )
        for entry in self.resources(names):
            referent = Referent.FILE if entry.file in self.tree else Referent.DIRECTORY
            meanings = (Meaning(frozenset([entry.file])),)
            yield Reference(entry.at, paths.with_slashes(entry.spelling), referent, meanings, Code.STALE_PATH)
