"""Which files are Python's, by their paths."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from relocate.core import paths
from relocate.core.patterns import any_of
from relocate.core.snapshot import Snapshot

# Where several files share a name, an import means the first of these.
MODULE_SUFFIXES = (
    ".py",
    ".pyx",
    ".py.in",
    ".pyx.in",
    ".pyx.tp",
    ".pyw",
    ".pyi",
    ".pyi.in",
    ".pxd",
    ".pxd.in",
)
DECLARATION_SUFFIXES = (".pxd", ".pxd.in", ".pxd.tp")
PROTO = ".proto"
PROTO_MODULES = ("_pb2", "_pb2_grpc")
PACKAGING_FILES = ("pyproject.toml", "setup.cfg", "setup.cfg.in", "setup.py", "setup.py.in")
MANIFEST = "MANIFEST.in"
INIT = "__init__"

_SOURCE_SUFFIXES = (*MODULE_SUFFIXES, *DECLARATION_SUFFIXES, ".pxi", ".pxi.in")
_OWN_FILES = (*_SOURCE_SUFFIXES, *PACKAGING_FILES)


def is_source(tree: Snapshot, path: str) -> bool:
    if path.endswith(_SOURCE_SUFFIXES):
        return True
    first_line = b"" if paths.suffix(path) else tree.text(path)[:200].partition(b"\n")[0]
    return first_line.startswith(b"#!") and b"python" in first_line


def is_setup_script(path: str) -> bool:
    return paths.name(path) in ("setup.py", "setup.py.in")


def is_module(path: str) -> bool:
    return path.endswith(MODULE_SUFFIXES)


def stem(path: str) -> str:
    """The file's name without its extensions."""
    name = paths.name(path)
    return next((name.removesuffix(end) for end in (*_SOURCE_SUFFIXES, PROTO) if name.endswith(end)), name)


def is_init(path: str) -> bool:
    return INIT in path and is_module(path) and stem(path) == INIT


def location(path: str) -> str:
    """The path that a module's name spells: its package's directory, or its file without the extension."""
    return paths.parent(path) if is_init(path) else paths.child(paths.parent(path), stem(path))


def init_of(tree: Snapshot, directory: str) -> str | None:
    inits = (paths.child(directory, INIT + suffix) for suffix in MODULE_SUFFIXES)
    return next((init for init in inits if init in tree), None)


def is_test(path: str) -> bool:
    *directories, name = path.split("/")
    is_test_file = name.startswith(("test_", "conftest.")) or stem(name).endswith("_test")
    return is_test_file or not {"test", "tests", "unittests"}.isdisjoint(directories)


def unspelled_names(files: Iterable[str]) -> set[str]:
    """The names of modules that are not those of their files: of packages, and of what protoc writes."""
    names = set()
    for path in files:
        if is_init(path):
            names.add(paths.name(paths.parent(path)))
        elif path.endswith(PROTO):
            names.update(stem(path) + ending for ending in PROTO_MODULES)
    return names


def manifests_above(tree: Snapshot, files: Iterable[str]) -> list[str]:
    manifests = (paths.child(home, MANIFEST) for home in paths.directories_above(files))
    return sorted(path for path in manifests if path in tree)


def belong_to_python(tree: Snapshot, files: Collection[str]) -> bool:
    """Is one of them a module that protoc does not make, a packaging file, or a package's data?"""
    own = (path for path in files if path.endswith(_OWN_FILES))
    return any(path in tree or not stem(path).endswith(PROTO_MODULES) for path in own) or any(
        f"{home}/{INIT}.py" in tree for home in paths.directories_above(files)
    )


def concern_python(tree: Snapshot, files: Collection[str]) -> bool:
    """Do they belong to Python, or is one the source of a module that is used?"""
    if belong_to_python(tree, files):
        return True
    generated = {stem(path).replace("-", "_") + PROTO_MODULES[0] for path in files if path.endswith(PROTO)}
    return bool(generated) and _is_spelled(tree, any_of(generated))


@lru_cache(maxsize=2)  # each stage asks, of the tree before and the tree after
def _is_spelled(tree: Snapshot, pattern: bytes) -> bool:
    return any(re.search(pattern, tree.text(path)) for path in tree.search(pattern))
