"""Labels, and the packages and workspaces that they start from."""

import re
from typing import NamedTuple

from relocate.core import paths
from relocate.core.snapshot import Snapshot

BUILD_FILES = ("BUILD.bazel", "BUILD", "BUCK")
WORKSPACE_FILES = ("MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE")

_LABEL = re.compile(r"(?:@{1,2}([\w.-]*))?//([^:\s]*)(?::([^:]+))?|:?([^:@/][^:]*)")
_WORKSPACE_NAME = re.compile(rb'\b(?:workspace|module)\((?:[^()]*?,)?\s*name\s*=\s*"([^"]+)"')


class Label(NamedTuple):
    package: str  # as a path of the repository
    name: str

    def __str__(self) -> str:
        return f"//{self.package}:{self.name}"

    @property
    def path(self) -> str:
        return paths.child(self.package, self.name)


def build_file(tree: Snapshot, package: str) -> str | None:
    return next(filter(tree.__contains__, (paths.child(package, name) for name in BUILD_FILES)), None)


def package_of(tree: Snapshot, path: str) -> str | None:
    return tree.nearest_with(paths.parent(path), BUILD_FILES) if path else None


def workspace_of(tree: Snapshot, package: str) -> str:
    return tree.nearest_with(package, WORKSPACE_FILES) or ""


def own_names(tree: Snapshot, workspace: str) -> list[str]:
    """What the workspace can be called after an `@`."""
    texts = (tree.text(paths.child(workspace, name)) for name in WORKSPACE_FILES)
    return [paths.decode(name) for text in texts for name in _WORKSPACE_NAME.findall(text)]


def parse(text: str, package: str, tree: Snapshot) -> Label | None:
    """None if it is no label, or one of another repository."""
    found = _LABEL.fullmatch(text)
    if found is None or paths.UNKNOWN in text:
        return None
    if found[4]:
        return Label(package, found[4])
    workspace = workspace_of(tree, package)
    if found[1] and found[1] not in own_names(tree, workspace):
        return None
    return Label(paths.child(workspace, found[2]), found[3] or paths.name(found[2]))


def spelled(label: Label, package: str, tree: Snapshot, like: str = "", is_file: bool = False) -> str:
    """As it is written in a package. It keeps the form of `like` where that can serve."""
    start, slashes, _ = like.partition("//")
    if label.package == package and not slashes:
        return label.name if is_file and not like.startswith(":") else ":" + label.name
    way = paths.relative(label.package, workspace_of(tree, package))
    return f"{start * bool(slashes)}//{way}" + f":{label.name}" * (label.name != paths.name(way))
