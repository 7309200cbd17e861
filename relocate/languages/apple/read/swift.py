"""The targets of Package.swift: their directories, sources, exclusions, resources and search paths."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.reading import Reading
from relocate.core.references import Expects, Names, Place, Reference, Unexplained
from relocate.core.snapshot import Snapshot
from relocate.languages.apple.read.nested_paths import NestedPath, Purpose, sources_reference
from relocate.languages.apple.read.swift_syntax import Node, Script, calls_among

_MANIFEST = re.compile(r"Package(@swift-[\d.]+)?\.swift")
_TARGETS = ("target", "executableTarget", "testTarget", "macro", "plugin", "systemLibrary", "binaryTarget")
# Where SwiftPM looks for a target that has no `path`.
_USUAL_HOMES = ("Sources", "Source", "src", "srcs", "Tests", "Plugins")
_RESOURCE_RULES = ("process", "copy", "embedInCode")
_SETTINGS = ("cSettings", "cxxSettings")
_TAKES_NAMES = ("name", "url", "package", "targets", "dependencies")


@dataclass
class Target:
    """A path that the manifest leaves to its default has an empty span."""

    name: Node
    call: Node
    directory: NestedPath
    # By the label of their argument.
    paths: dict[str, list[NestedPath]] = field(default_factory=dict)

    def sources(self, tree: Snapshot) -> set[str]:
        listed = {label: [each.path for each in found] for label, found in self.paths.items()}
        return sources_of(tree, self.directory.path, listed, "sources" in self.call.arguments())


def sources_of(tree: Snapshot, directory: str, listed: dict[str, list[str]], has_list: bool) -> set[str]:
    """What SwiftPM compiles for a target: the sources in its directory that the lists let through."""
    left_out = {*listed.get("exclude", ()), *listed.get("resources", ())}
    wanted = set(listed.get("sources", ())) if has_list else {directory}
    return {
        path
        for path in tree.under(directory)
        if filetypes.is_compiled(path)
        or (path.endswith(".swift") and not _MANIFEST.fullmatch(paths.name(path)))
        if not wanted.isdisjoint(way := (path, *paths.ancestors(path))) and left_out.isdisjoint(way)
    }


class Manifest:
    def __init__(self, tree: Snapshot, path: str) -> None:
        self._tree, self.path, self._script = tree, path, Script(tree.text(path))
        # Each comes after the one that it starts from.
        self.paths: list[NestedPath] = []
        self.targets: list[Target] = []
        dependencies = self._dependencies_by_name()
        for _, call in self._script.calls(_TARGETS):
            names = self._argument(call, "name")
            if names and call not in dependencies:
                self._read_target(names[0], call)
        for _, call in self._script.calls(["package"]):
            for node in self._argument(call, "path"):
                self._add(node, Purpose.ITEM, paths.parent(path), ("package", node.text))

    def _dependencies_by_name(self) -> set[Node]:
        """`.target(name:)` also stands in a list of dependencies, where it defines nothing."""
        lists = (call.arguments().get("dependencies", []) for _, call in self._script.calls(_TARGETS))
        levels = (nodes for argument in lists for nodes in self._script.reached(argument[2:]))
        return {call for nodes in levels for _, call in calls_among(nodes, _TARGETS)}

    def _argument(self, call: Node, label: str) -> list[Node]:
        return self._script.strings(call.arguments().get(label, [])[2:])

    def _given_to(self, call: Node, label: str, functions: tuple[str, ...]) -> Iterator[Node]:
        """The first argument of each of the functions that an argument calls."""
        for nodes in self._script.reached(call.arguments().get(label, [])[2:]):
            for _, inner in calls_among(nodes, functions):
                yield from self._script.strings(next(iter(inner.elements()), []))

    def _add(self, node: Node, purpose: Purpose, start: NestedPath | str, key: tuple[str, ...]) -> NestedPath:
        self.paths.append(NestedPath(Place(self.path, node.start, node.end), node.text, purpose, start, key))
        return self.paths[-1]

    def _read_target(self, name: Node, call: Node) -> None:
        home, arguments = paths.parent(self.path), call.arguments()

        def default(spelling: str, start: str) -> list[Node]:
            is_there = self._tree.is_directory(paths.join(start, spelling))
            return [Node("string", call.start, call.start, spelling)] if is_there else []

        usual = [node for top in _USUAL_HOMES for node in default(f"{top}/{name.text}", home)]
        directories = self._argument(call, "path") if "path" in arguments else usual
        if not directories:
            return
        target = Target(name, call, self._add(directories[0], Purpose.START, home, (name.text,)))
        public = default("include", target.directory.path)
        found = {
            "exclude": self._argument(call, "exclude"),
            "sources": self._argument(call, "sources"),
            "resources": list(self._given_to(call, "resources", _RESOURCE_RULES)),
            "publicHeadersPath": self._argument(call, "publicHeadersPath")
            if "publicHeadersPath" in arguments
            else public,
            **{label: list(self._given_to(call, label, ("headerSearchPath",))) for label in _SETTINGS},
        }
        for label, nodes in found.items():
            purpose = Purpose.SEARCH_ROOT if label in ("publicHeadersPath", *_SETTINGS) else Purpose.ITEM
            target.paths[label] = [
                self._add(node, purpose, target.directory, (name.text, label, node.text))
                for node in nodes
                if not node.text.startswith("/")
            ]
        for excluded in target.paths["exclude"]:
            excluded.is_built = False
        self.targets.append(target)

    def unexplained(self) -> Iterator[Place]:
        """The strings that are neither a path that was followed nor a name."""
        known = {path.at.start for path in self.paths}
        for nodes in self._script.levels:
            for label, value in zip(nodes, nodes[2:], strict=False):
                if label.kind == "word" and label.text in _TAKES_NAMES:
                    known.update(node.start for node in (value, *value.inside))
        for nodes in self._script.levels:
            strings = (node for node in nodes if node.kind in ("string", "computed"))
            yield from (Place(self.path, node.start, node.end) for node in strings if node.start not in known)


class SwiftReading(Reading):
    def owns(self, path: str) -> bool:
        return _MANIFEST.fullmatch(paths.name(path)) is not None

    @cached_property
    def manifests(self) -> dict[str, Manifest]:
        """All of them, since a target takes in the files of its directory without naming them."""
        homes = map(paths.parent, self.tree.named("Package.swift"))
        files = (path for home in homes for path in self.tree.under(home) if path.endswith(".swift"))
        return {path: Manifest(self.tree, path) for path in set(filter(self.owns, files))}

    def references(self, names: Names) -> Iterator[Reference]:
        for path, manifest in sorted(self.manifests.items()):
            written = (each for each in manifest.paths if each.at.start < each.at.end)
            yield from (each.reference(self.tree) for each in written if each.purpose is not Purpose.START)
            for target in manifest.targets:
                sources = target.sources(self.tree)
                yield sources_reference(Place(path, target.name.start, target.name.end), sources)

    def unexplained(self, names: Names) -> Iterator[Unexplained]:
        for manifest in self.manifests.values():
            yield from (
                Unexplained(at, at[1:], Expects.ANYTHING, Code.STALE_PATH) for at in manifest.unexplained()
            )
