"""What is wrong with the Python of one tree by itself."""

from collections.abc import Iterable, Iterator

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.references import Fault, Place
from relocate.languages.python import files
from relocate.languages.python.read.citations import Cited
from relocate.languages.python.read.distributions import MODULES, PACKAGES, Distribution
from relocate.languages.python.read.resolver import Module, Resolver


def in_imports(resolver: Resolver, cited: Iterable[Cited]) -> Iterator[Fault]:
    """An import of a standard module or a dependency that finds a file of the tree."""
    for each in cited:
        if each.imported and each.found and each.found.root:
            name, top = each.found.name.parts[0], each.found.steps[0].module
            if resolver.layout.is_foreign(name) and not top.is_package:
                message = f"{top.path} would hide the module {name} that this means; give it another name"
                yield Fault(Place(each.citation.holder, *each.span), Code.CAPTURED_IMPORT, message)


def rival_names(resolver: Resolver, wanted: Iterable[str]) -> Iterator[Fault]:
    """A module whose name is taken: by a package beside it, or by a variable of its own package."""
    tree = resolver.tree
    for path in sorted(path for path in wanted if path in tree and path.endswith(".py")):
        location = files.location(path)
        if location + ".py" in tree and (init := files.init_of(tree, location)):
            message = f"{init} hides {location}.py, as both have one name; rename one"
            yield Fault(Place(path, 0, 0), Code.CAPTURED_IMPORT, message)
        name, init = paths.name(location), files.init_of(tree, paths.parent(location))
        if init and init != path and (offset := _rival_variable(resolver, init, name, location)) is not None:
            message = f"importing {path} would overwrite this package's own `{name}`; rename one"
            yield Fault(
                Place(init, offset, offset),
                Code.CAPTURED_IMPORT,
                message,
                name,
            )


def _rival_variable(resolver: Resolver, init: str, name: str, location: str) -> int | None:
    """Where the package binds the name to something else. That is safe once it has loaded the module."""
    bound = resolver.binding(Module.of_file(init), name)
    if bound is None or bound[0] != init:
        return None
    offset = bound[1].bound_at or 0
    for imported in resolver.source(init).imported:
        found = resolver.imported(init, imported) if imported.statement.start <= offset else None
        if found and any(module.location == location for module in found.modules):
            return None
    return offset


def missing_packages(distribution: Distribution) -> Iterator[Fault]:
    tree = distribution.tree
    for path, setting in distribution.get(PACKAGES) + distribution.get(MODULES):
        for item in setting.items:
            location = distribution.location_of(item.value)
            is_module = any(location + suffix in tree for suffix in files.MODULE_SUFFIXES)
            if not (is_module if setting.key == MODULES else tree.is_directory(location)):
                message = f"{item.value} is listed here, but is not at {location}; correct or remove it"
                yield Fault(Place(path, item.start, item.end), Code.PACKAGING, message)
