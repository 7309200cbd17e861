"""Finds what became of a library's Python modules."""

from relocate.core import filetypes, paths
from relocate.core.snapshot import Snapshot
from relocate.languages.python import files
from relocate.languages.python.read.layout import Layout
from relocate.migration.library.versions import Versions

_Name = tuple[str, ...]
_SIDE_DIRECTORIES = frozenset(["doc", "docs", "examples", "samples", "benchmarks", "scripts"])


def changed_modules(versions: Versions) -> dict[str, str | None]:
    """A package's entry covers its modules. One that does not follow it has its own, even if it stays."""
    old, new = _names(versions.before), _names(versions.after)
    present = {name[:length] for name in new.values() for length in range(1, len(name) + 1)}
    fates: dict[_Name, _Name | None] = {}
    # Where a stub and its module part, the module decides.
    for path in sorted(old, key=lambda path: path.endswith(".py")):
        name = old[path]
        fates[name] = new.get(versions.image(path) or "") or (name if name in present else None)
    table: dict[_Name, _Name | None] = {}
    for name, fate in sorted(fates.items()):
        if fate != _implied(table, name):
            table[name] = fate
    return {".".join(name): ".".join(fate) if fate else None for name, fate in table.items()}


def _implied(table: dict[_Name, _Name | None], name: _Name) -> _Name | None:
    for length in range(len(name) - 1, 0, -1):
        if name[:length] in table:
            package = table[name[:length]]
            return package and package + name[length:]
    return name


def _names(tree: Snapshot) -> dict[str, _Name]:
    """The modules that users can import: those of a package, or of a root that the packaging declares."""
    layout, names = Layout(tree), {}
    for path in filter(files.is_module, tree.modes):
        if files.is_test(path) or paths.name(path) in files.PACKAGING_FILES:
            continue
        name, home = layout.name_of(path), paths.parent(path)
        root = layout.root_of(home).directory
        is_offered = layout.top_package(home) is not None or root in layout.declared_roots
        is_aside = filetypes.is_vendored(root) or not _SIDE_DIRECTORIES.isdisjoint(
            [*root.split("/"), *name[:1]]
        )
        if name and is_offered and not is_aside and all(part.isidentifier() for part in name):
            names[path] = name
    return names
