"""How Visual Studio's solutions, projects and property sheets belong together."""

import html
import re
from collections.abc import Iterator
from functools import cached_property

from relocate.core import paths
from relocate.core.snapshot import Snapshot

SOLUTIONS = (".sln", ".slnx")
PROJECTS = (".vcxproj", ".vcproj", ".csproj")
_SHEETS = (".props", ".targets", ".vsprops", ".vcxitems")
_IMPLICIT_SHEETS = ("Directory.Build.props", "Directory.Build.targets")
# The variables that hold the directory of a kind of file.
DIRECTORY_VARIABLES = {"SolutionDir": SOLUTIONS, "ProjectDir": PROJECTS, "MSBuildProjectDirectory": PROJECTS}

_MEMBER = re.compile(
    rb'(?:^Project\(.*?, *|<Project Path=|<Import\s[^<>]*?\bProject=)"([^"]+)"', re.MULTILINE
)
_LEADING_VARIABLE = re.compile(r"^\$\(\w+\)/?")


class Solutions:
    """The files that each solution lists, and that each project or sheet imports."""

    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree

    def holders(self, path: str, variable: str) -> list[str]:
        """The files whose directory a built-in variable holds in this one, nearest first."""
        kinds = DIRECTORY_VARIABLES.get(variable, ())
        users = _reached(path.removesuffix(".filters"), self._users) if kinds else []
        found = [user for user in users if paths.suffix(user) in kinds]
        return sorted(found, key=lambda user: -paths.shared_depth(user, path))

    def sharing_properties(self, path: str) -> list[str]:
        """The sheets whose properties a file may use: its own, and those of the projects that import it."""
        starts = (path, *self.holders(path, "ProjectDir"))
        return list(dict.fromkeys(other for start in starts for other in _reached(start, self._members)))

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        files = (path for path in self._tree.sorted_paths if path.endswith(SOLUTIONS + PROJECTS + _SHEETS))
        return {path: list(self._named_by(path)) for path in files}

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {}
        for path, members in self._members.items():
            for member in members:
                users.setdefault(member, []).append(path)
        return users

    def _named_by(self, path: str) -> Iterator[str]:
        tree = self._tree
        for written in _MEMBER.findall(tree.text(path)):
            spelling = _LEADING_VARIABLE.sub("", paths.with_slashes(html.unescape(paths.decode(written))))
            # Its start may be a variable, and a move by hand may have corrected it already.
            exact = paths.join(paths.parent(path), spelling).lower()
            namesakes = tree.named(paths.name(spelling))
            nearest = sorted(namesakes, key=lambda other: -paths.shared_depth(other, path))
            yield from [other for other in namesakes if other.lower() == exact] or nearest[:1]
        if path.endswith(PROJECTS):
            above = (paths.child(home, name) for home in paths.ancestors(path) for name in _IMPLICIT_SHEETS)
            yield from (sheet for sheet in above if sheet in tree)


def _reached(start: str, edges: dict[str, list[str]]) -> list[str]:
    """`start`, and then all that it leads to, breadth first."""
    found, seen = [start], {start}
    for path in found:
        fresh = [other for other in edges.get(path, ()) if other not in seen]
        seen.update(fresh)
        found += fresh
    return found
