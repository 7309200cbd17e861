"""Finds the module that a dotted name leads to, as the import system would."""

import re
from functools import cache
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.snapshot import Snapshot
from relocate.languages.python import files
from relocate.languages.python.read.distributions import Root
from relocate.languages.python.read.layout import Layout, Start, Trust
from relocate.languages.python.syntax.code import SourceFile, source_file
from relocate.languages.python.syntax.imports import Imported, Name
from relocate.languages.python.syntax.variables import Variable

_EXTENDS_ITS_PATH = re.compile(rb"extend_path|declare_namespace")
_DEEPEST_REEXPORT = 20


class Module(NamedTuple):
    # Its file. A namespace package has its directory here, and a `_pb2` module its `.proto`.
    path: str
    # What its name spells from a root.
    location: str
    is_package: bool = False

    @classmethod
    def of_file(cls, path: str) -> "Module":
        return cls(path, files.location(path), files.is_init(path))

    @classmethod
    def of_directory(cls, directory: str) -> "Module":
        return cls(directory, directory, True)

    @property
    def has_file(self) -> bool:
        return self.path != self.location

    @property
    def directory(self) -> str:
        return paths.parent(self.path) if self.has_file else self.path


class Step(NamedTuple):
    module: Module
    # The module before it imports it under this name. Otherwise it is a submodule.
    is_alias: bool = False
    # The build writes it into the package before it, wherever its source is.
    is_placed: bool = False


class Resolution(NamedTuple):
    name: Name
    root: Root | None
    # The package that the dots of a relative name lead to.
    base: Module | None
    # One for each leading part of the name that is a module.
    steps: tuple[Step, ...]
    # Nothing follows them, or something that the last one defines.
    is_complete: bool = True

    @property
    def depth(self) -> int:
        return len(self.steps)

    @property
    def modules(self) -> list[Module]:
        return [*filter(None, [self.base]), *(step.module for step in self.steps)]

    @property
    def target(self) -> Module:
        return self.modules[-1]

    @property
    def rest(self) -> tuple[str, ...]:
        return self.name.parts[self.depth :]

    def first(self, depth: int) -> "Resolution":
        return self._replace(steps=self.steps[:depth])

    def direct(self) -> "Resolution":
        """Up to the first alias, which is an attribute like any other."""
        return self.first(next((index for index, step in enumerate(self.steps) if step.is_alias), self.depth))


class Resolver:
    def __init__(self, tree: Snapshot) -> None:
        self.tree, self.layout = tree, Layout(tree)
        self.module_at = cache(self._module_at)
        self.resolve = cache(self._resolve)
        self.binding = cache(self._binding)
        self._following: list[tuple[str, str]] = []

    def source(self, path: str) -> SourceFile:
        return source_file(self.tree.text(path))

    def imported(self, holder: str, imported: Imported) -> Resolution | None:
        return self.resolve(
            holder, imported.name, imported.path_length, imported.statement.keyword == "cimport"
        )

    def _module_at(self, location: str, is_cimport: bool = False) -> Module | None:
        tree, location = self.tree, self.tree.through_links(location + "/")[:-1]
        suffixes = (files.DECLARATION_SUFFIXES if is_cimport else ()) + files.MODULE_SUFFIXES
        for start in (paths.child(location, files.INIT), location):
            for suffix in suffixes:
                if start + suffix in tree:
                    return Module.of_file(start + suffix)
        for ending in files.PROTO_MODULES:
            if location.endswith(ending) and (proto := location.removesuffix(ending) + files.PROTO) in tree:
                return Module(proto, location)
        return Module.of_directory(location) if location in self.layout.module_directories else None

    def _resolve(
        self, holder: str, name: Name, path_length: int, is_cimport: bool = False
    ) -> Resolution | None:
        """The first `path_length` parts are submodules. In the rest, a variable comes first."""
        if name.level:
            found = self._relative(holder, name, path_length, is_cimport)
        else:
            found = self._absolute(holder, name, path_length, is_cimport)
        return self._with_placed_module(name, found) or found

    def _relative(self, holder: str, name: Name, path_length: int, is_cimport: bool) -> Resolution | None:
        directory = paths.join(paths.parent(holder), "../" * (name.level - 1))
        init, root = files.init_of(self.tree, directory), self.layout.declared_roots.get(directory)
        if paths.is_outside(directory) or (not init and (not directory or (root and not root.prefix))):
            return None
        base = Module.of_file(init) if init else Module.of_directory(directory)
        return self._walk(Resolution(name, None, base, ()), path_length, is_cimport)

    def _absolute(self, holder: str, name: Name, path_length: int, is_cimport: bool) -> Resolution | None:
        """A package or a module ends the search. Of a namespace's portions, the deepest match wins."""
        best = None
        for start in self.layout.starts(holder):
            steps = self._top_steps(holder, start, name, is_cimport)
            if not steps:
                continue
            found = self._walk(Resolution(name, start.root, None, steps), path_length, is_cimport)
            top = steps[-1].module
            if not any(step.module.has_file for step in (*steps, *found.steps)) and found.depth < 2:
                continue  # any directory would pass for a namespace package
            if best is None or found.depth > best.depth:
                best = found
            if top.has_file and not (top.is_package and _EXTENDS_ITS_PATH.search(self.tree.text(top.path))):
                break
        return best

    def _top_steps(self, holder: str, start: Start, name: Name, is_cimport: bool) -> tuple[Step, ...]:
        (directory, prefix), first = start.root, name.parts[0]
        if name.parts[: len(prefix)] != prefix:
            return ()
        top = self.module_at(directory if prefix else paths.child(directory, first), is_cimport)
        if (
            top is None
            or (top.path == holder and not top.is_package)
            or not self.layout.may_hold(start, first)
        ):
            return ()
        if start.trust is Trust.PACKAGES and not top.is_package:
            return ()
        if start.trust is Trust.LIKELY and self._wraps_its_namesake(top):
            return ()
        return (Step(top),) * (len(prefix) or 1)

    def _wraps_its_namesake(self, module: Module) -> bool:
        """A `yaml.py` that imports `yaml` shows that the name is another library's."""
        own = Name(0, (paths.name(module.location),))
        return not module.is_package and any(
            each.name.first(1) == own for each in self.source(module.path).imported
        )

    def _walk(self, found: Resolution, path_length: int, is_cimport: bool) -> Resolution:
        while found.rest:
            module, part, is_path = found.target, found.rest[0], found.depth < path_length
            child = (
                self.module_at(paths.child(module.location, part), is_cimport) if module.is_package else None
            )
            if child is None and is_path and module.is_package:
                child = self.data_package(paths.child(module.location, part))
            step = Step(child) if child else None
            if not is_path and self._plainly_defines(module, part):
                return found
            if not is_path and not is_cimport and (bound := self._settled_binding(module, part)):
                alias = self._alias(*bound)
                if alias is None:
                    return found
                step = Step(alias, is_alias=alias != child) if alias != module else step
            if step is None:
                if is_path and module.is_package:  # it may be built into the directory
                    found = _ending_in(found, Module.of_directory(module.location))
                return found._replace(is_complete=False)
            found = found._replace(steps=(*found.steps, step))
        return found

    def data_package(self, location: str) -> Module | None:
        """A directory of data is a namespace package. One of sources may be named after what it builds."""
        held = self.tree.under(location)
        is_data = held and not any(filetypes.is_code(path) or path.endswith(".rs") for path in held)
        return Module.of_directory(location) if is_data else None

    def _plainly_defines(self, module: Module, name: str) -> bool:
        """Most names are of this kind, and need no parsing."""
        return files.is_module(module.path) and name in self.source(module.path).defined

    def _settled_binding(self, module: Module, name: str) -> tuple[str, Variable] | None:
        """None for a variable that is being followed: its import cannot mean the variable itself."""
        bound = self.binding(module, name)
        return None if bound and (bound[0], name) in self._following else bound

    def _binding(self, module: Module, name: str) -> tuple[str, Variable] | None:
        """The variable behind a module's attribute, and its file, which a star import can make another."""
        waiting, seen = [module.path], {module.path}
        for path in waiting:
            text = self.tree.text(path) if files.is_module(path) else b""
            source = source_file(text)
            if path != module.path and (
                name.startswith("_") if source.listed is None else name not in source.listed
            ):
                continue
            variable = source.variables.top.variables.get(name) if paths.encode(name) in text else None
            if variable and variable.bound_at is not None:
                return path, variable
            starred = (self.imported(path, star) for star in source.stars)
            fresh = {found.target.path for found in starred if found and not found.rest} - seen
            waiting += sorted(fresh)
            seen |= fresh
        return None

    def _alias(self, path: str, variable: Variable) -> Module | None:
        """The module that a variable holds, if it is one."""
        if not variable.imports or len(self._following) > _DEEPEST_REEXPORT:
            return None
        imported = variable.imports[-1]
        name = imported.name.first(1) if imported.binds_top else imported.name
        source = self.resolve(path, name.first(imported.path_length), imported.path_length)
        if source and source.target.path == path and imported.statement.source:
            # `from . import a` in a package's own file can only mean a submodule.
            return self.module_at(paths.child(source.target.location, name.parts[-1])) or source.target
        self._following.append((path, variable.name))
        found = self._resolve(path, name, imported.path_length)
        self._following.pop()
        return found.target if found and not found.rest else None

    def _with_placed_module(self, name: Name, found: Resolution | None) -> Resolution | None:
        """A `_pb2` module that is not beside its `.proto` is known by its name, if only one has that."""
        depth = found.depth if found else 0
        for index, part in enumerate(name.parts[depth:], depth):
            ending = next((ending for ending in files.PROTO_MODULES if part.endswith(ending)), None)
            protos = self.tree.named(part.removesuffix(ending) + files.PROTO) if ending else []
            spelled = "/".join(name.parts[: index + 1]).removesuffix(ending or "") + files.PROTO
            roots = [root for proto in protos if (root := paths.without_tail(proto, spelled)) is not None]
            if len(roots) == 1 and index and not found:
                top = Step(Module.of_directory(paths.child(roots[0], name.parts[0])))
                return self._walk(Resolution(name, Root(roots[0]), None, (top,)), index, False)
            if len(protos) == 1 and (found or not index) and not (found and found.is_complete):
                step = Step(Module(protos[0], paths.child(paths.parent(protos[0]), part)), is_placed=True)
                found = found or Resolution(name, None, None, ())
                between = found.target.location if found.modules else ""
                unseen = (
                    paths.child(between, "/".join(name.parts[depth : end + 1])) for end in range(depth, index)
                )
                steps = (*found.steps, *(Step(Module.of_directory(each)) for each in unseen), step)
                return found._replace(steps=steps, is_complete=True)
        return None


def _ending_in(found: Resolution, module: Module) -> Resolution:
    return (
        found._replace(steps=(*found.steps[:-1], Step(module)))
        if found.steps
        else found._replace(base=module)
    )
