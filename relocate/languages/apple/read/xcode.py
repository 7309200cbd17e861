"""The paths of project.pbxproj: its groups and files, its build settings and its scripts."""

import re
from collections.abc import Iterator
from functools import cache

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.reading import Project, Reading
from relocate.core.references import Expects, Names, Place, Reference, Unexplained
from relocate.core.snapshot import Snapshot
from relocate.languages.apple.read import plist
from relocate.languages.apple.read.nested_paths import NestedPath, Purpose, sources_reference
from relocate.languages.apple.read.plist import Dictionary, String

_FILE_NAME = "project.pbxproj"
_GROUPS = ("PBXGroup", "PBXVariantGroup", "XCVersionGroup")
# A folder whose files all belong to a target, with no entry for each.
_SYNCHRONIZED = "PBXFileSystemSynchronizedRootGroup"
_SCRIPT_KEYS = ("shellScript", "inputPaths", "inputFileListPaths", "outputPaths", "outputFileListPaths")
_TAKES_PATHS = re.compile(r"\w+_(?:PATHS|FILE|HEADER|ENTITLEMENTS)\b")
_ROOT = r"\$[({]?(?:SRCROOT|SOURCE_ROOT|PROJECT_DIR)\b[)}]?"
# These match the text as it is written, so a quote in it is `\"` and a line ends in `\n`.
_WHOLE_VALUE = re.compile(rf'"?(?:\\")?(?P<root>{_ROOT}/)?(?P<path>[^$"\\*]+?)(?:/\*\*)?(?:\\")?"?'.encode())
_WORD = re.compile(
    rf"""(?:(?<![^\s"'=])|(?<=\\[nt]))(?P<flag>-[IL]|-iquote ?|-isystem ?)?(?P<root>{_ROOT}(?:\\")?/)?"""
    rf"""(?P<path>[\w.+@/-]+)(?![$\w.+@/-])""".encode()
)


def home_of(path: str) -> str:
    """The directory that holds the .xcodeproj."""
    return paths.parent(paths.parent(path))


class XcodeProject:
    def __init__(self, tree: Snapshot, path: str) -> None:
        self._tree, self.path, self.text = tree, path, tree.text(path)
        top = plist.parse(self.text)
        table = top.table("objects")
        self.objects = {name: table.table(name) for name in table}
        # Each comes after the one that it starts from.
        self.paths: list[NestedPath] = []
        # The object of each group and file.
        self.owners: dict[NestedPath, str] = {}
        self.unexplained = [] if self.objects else [Place(path, 0, len(self.text))]

        project = table.table(top.text("rootObject"))
        self._root: NestedPath | str = home_of(path)
        if (written := project.string("projectDirPath")) and written.text:
            self._root = self._add(written, Purpose.START, self._root, ("projectDirPath",))
        self._read_groups(project.text("mainGroup"))
        for name, entry in self.objects.items():
            self._read_settings(name, entry)

    def _add(
        self, written: String, purpose: Purpose, start: NestedPath | str, key: tuple[str, ...]
    ) -> NestedPath:
        self.paths.append(NestedPath(Place(self.path, *written[:2]), written.text, purpose, start, key))
        return self.paths[-1]

    def _read_groups(self, main_group: str) -> None:
        uses = ("fileRef", "baseConfigurationReference")
        built = {entry.text(key) for entry in self.objects.values() for key in uses}
        # A file that is in no group can still start from the project.
        waiting: list[tuple[str, NestedPath | str | None]] = [(name, None) for name in self.objects]
        waiting.append((main_group, self._root))
        seen: set[str] = set()
        while waiting:
            name, group = waiting.pop()
            if name in seen or name not in self.objects:
                continue
            seen.add(name)
            entry = self.objects[name]
            starts = {"<group>": group, "": group, "SOURCE_ROOT": self._root}
            start, written = starts.get(entry.text("sourceTree")), entry.string("path")
            if written and written.text.startswith("/"):
                start = None
            elif written and written.text and start is not None:
                is_group = entry.text("isa") in _GROUPS
                start = self._add(written, Purpose.START if is_group else Purpose.ITEM, start, (name,))
                start.is_built = name in built or filetypes.is_c_family(start.path) or _is_synchronized(entry)
                self.owners[start] = name
                self._read_exceptions(entry, start)
            waiting += [(child.text, start) for child in entry.strings("children")]

    def _read_exceptions(self, entry: Dictionary, folder: NestedPath) -> None:
        for name in entry.strings("exceptions"):
            for written in self.objects.get(name.text, Dictionary([])).strings("membershipExceptions"):
                if not written.text.startswith("/"):
                    self._add(written, Purpose.ITEM, folder, (name.text, written.text))

    def _read_settings(self, name: str, entry: Dictionary) -> None:
        for key in _SCRIPT_KEYS:
            for value in entry.strings(key):
                self._read_value(name, key, value, takes_paths=key != "shellScript")
        settings = entry.table("buildSettings")
        for key in settings:
            for value in settings.strings(key):
                self._read_value(name, key, value, takes_paths=_TAKES_PATHS.match(key) is not None)

    def _read_value(self, name: str, key: str, value: String, takes_paths: bool) -> None:
        """A value is one path, or else words of which some are. They all start from the project."""
        root = self._root if isinstance(self._root, str) else self._root.path

        def exists(found: re.Match[bytes]) -> bool:
            return self._tree.exists(paths.join(root, paths.decode(found["path"])))

        whole = _WHOLE_VALUE.fullmatch(self.text, value.start, value.end) if takes_paths else None
        done = value.start
        for found in (
            [whole] if whole and exists(whole) else _WORD.finditer(self.text, value.start, value.end)
        ):
            spelling, flag = paths.decode(found["path"]).rstrip("/"), found.groupdict().get("flag")
            is_evident = takes_paths or flag or "/" in spelling
            if not spelling or spelling[0] == "/" or not (found["root"] or (is_evident and exists(found))):
                continue
            start = found.start("path")
            written = String(start, start + len(paths.encode(spelling)), spelling)
            is_root = "HEADER_SEARCH" in key or flag not in (None, b"-L")
            purpose = Purpose.SEARCH_ROOT if is_root else Purpose.ITEM
            added = self._add(written, purpose, self._root, (name, key, spelling))
            added.is_whole_string = written[:2] == value[:2]
            self.unexplained.append(Place(self.path, done, start))
            done = written.end
        self.unexplained.append(Place(self.path, done, value.end))

    def synchronized_folders(self) -> Iterator[NestedPath]:
        return (path for path, name in self.owners.items() if _is_synchronized(self.objects[name]))


def _is_synchronized(entry: Dictionary) -> bool:
    return entry.text("isa") == _SYNCHRONIZED


class XcodeReading(Reading):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.parsed = cache(lambda path: XcodeProject(project.tree, path))

    def owns(self, path: str) -> bool:
        return paths.name(path) == _FILE_NAME

    def projects(self, names: Names) -> Iterator[XcodeProject]:
        for path in self.tree.named(_FILE_NAME):
            if path in names.holders or _SYNCHRONIZED.encode() in self.tree.text(path):
                yield self.parsed(path)

    def references(self, names: Names) -> Iterator[Reference]:
        for project in self.projects(names):
            yield from (
                path.reference(self.tree) for path in project.paths if path.purpose is not Purpose.START
            )
            for folder in project.synchronized_folders():
                # It has a place of its own, the `isa`, so that it is not paired with the folder's path.
                isa = project.objects[project.owners[folder]].key_starts["isa"]
                sources = set(filter(filetypes.is_compiled, self.tree.under(folder.path)))
                yield sources_reference(Place(project.path, isa, isa + len("isa")), sources)

    def unexplained(self, names: Names) -> Iterator[Unexplained]:
        for project in self.projects(names):
            yield from (Unexplained(at, at[1:], Expects.TEXT, Code.STALE_PATH) for at in project.unexplained)
