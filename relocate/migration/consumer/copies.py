"""A project's copies of a library: a submodule, or files that were vendored."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.graft import Graft
from relocate.core.snapshot import Snapshot
from relocate.git import rename_detection
from relocate.migration.library.versions import Versions

# In a directory whose name does not say so, this many like files make a copy.
_FILES_OF_A_COPY = 5


@dataclass
class Copy:
    """The project's `directory` holds the library's `part`, at whatever version."""

    versions: Versions
    directory: str
    part: str
    # The project's files, or its submodule, that stand for the library's.
    files: frozenset[str]
    # The project's own files there, such as a build file that it wrote for the copy.
    own: frozenset[str] = frozenset()

    def place(self, file: str) -> str:
        """Where the copy has a file of its part of the library."""
        return paths.child(self.directory, paths.below(file, self.part))

    def _places(self, files: Collection[str]) -> dict[str, str]:
        places = {self.place(file): file for file in files}
        return {place: file for place, file in places.items() if place not in self.own}

    @cached_property
    def _old_places(self) -> dict[str, str]:
        return self._places(self.versions.before.under(self.part))

    @cached_property
    def _new_places(self) -> dict[str, str]:
        """A forwarding header is left out, or what still names it would be taken as right."""
        renames = self.versions.renames
        return self._places(set(self.versions.after.under(self.part)) - (renames.keys() - renames.values()))

    @cached_property
    def renames(self) -> dict[str, str]:
        places = {file: place for place, file in self._new_places.items()}
        images = {place: self.versions.renames.get(file) for place, file in self._old_places.items()}
        return {place: places[image] for place, image in images.items() if image in places}

    @property
    def paths(self) -> set[str]:
        """Every path that is the library's, in either version."""
        return {*self.files, *self._old_places, *self._new_places}

    def before(self, tree: Snapshot) -> Snapshot:
        return Graft(tree, self.versions.before, self._old_places, self.files)

    def after(self, tree: Snapshot) -> Snapshot:
        return Graft(tree, self.versions.after, self._new_places, self.files)


def submodule_copy(versions: Versions, submodule: str) -> Copy:
    return Copy(versions, submodule, "", frozenset([submodule]))


def vendored_copies(project: Snapshot, versions: Versions) -> Iterator[Copy]:
    taken: set[str] = set()
    for (directory, part), pairs in sorted(
        _namesakes(project, versions).items(), key=lambda one: -len(one[1])
    ):
        alike = {
            path for path, tree, file in pairs if path not in taken and _is_alike(project, path, tree, file)
        }
        is_declared = any(_is_declared_foreign(path, versions.name) for path in alike)
        if is_declared or len(alike) >= _FILES_OF_A_COPY:
            copy = _copy_in(project, versions, directory, part)
            taken |= copy.files
            yield copy


def _namesakes(
    project: Snapshot, versions: Versions
) -> dict[tuple[str, str], list[tuple[str, Snapshot, str]]]:
    """Sources of the same name, by the directory on each side below which their paths agree."""
    groups: dict[tuple[str, str], list[tuple[str, Snapshot, str]]] = {}
    for tree in (versions.before, versions.after):
        for file in filter(_is_source, tree.modes):
            for path in project.named(paths.name(file)):
                directory, part = path, file
                while directory and part and paths.name(directory) == paths.name(part):
                    directory, part = paths.parent(directory), paths.parent(part)
                if directory != path:
                    groups.setdefault((directory, part), []).append((path, tree, file))
    return groups


def _is_source(path: str) -> bool:
    return filetypes.is_c_family(path) or path.endswith(".py")


def _is_alike(project: Snapshot, path: str, library: Snapshot, file: str) -> bool:
    """A copy may be patched, or of a version in between."""
    chunks = map(rename_detection.chunks, (project.text(path), library.text(file)))
    return rename_detection.similarity(*chunks) >= rename_detection.RENAME_SIMILARITY


def _is_declared_foreign(path: str, library: str) -> bool:
    return filetypes.is_vendored(path) or library.lower() in paths.parent(path).lower().split("/")


def _copy_in(project: Snapshot, versions: Versions, directory: str, part: str) -> Copy:
    files, own = set[str](), set[str]()
    for tree in (versions.before, versions.after):
        for file in tree.under(part):
            if (path := paths.child(directory, paths.below(file, part))) in project:
                is_the_librarys = _is_alike(project, path, tree, file) or (
                    bool(directory) and _is_source(file)
                )
                (files if is_the_librarys else own).add(path)
    return Copy(versions, directory, part, frozenset(files), frozenset(own - files))
