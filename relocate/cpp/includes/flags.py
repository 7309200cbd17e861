"""Include directories that build files outside CMake pass to the compiler."""

import re
from functools import lru_cache

from relocate.core import filetypes, paths
from relocate.core.patterns import any_of
from relocate.core.snapshot import Snapshot

_TOP = rb"(?:\.|\$[({]?\w*(?:top|root|src)\w*[)}]?)"
# Any other variable may be an installation's prefix.
_THIS_TREE = re.compile(r"^\$[({]?(?:(?:abs_)?(?:top_)?srcdir|srctree|CURDIR|LOCAL_PATH|PWD)\b[)}]?/?")


@lru_cache(maxsize=16)
def _flags(tree: Snapshot, root: str) -> list[tuple[str, str]]:
    """Each `-I` that ends in this directory's name, as its file and its value."""
    name = any_of([paths.name(root)]) if root else _TOP
    pattern = rb"(?:-I|-isystem|/I)[ \t]?((?:[^\s]{0,200}[/\\])?(?i:" + name + rb"))/?(?![\w/.*-])"
    return [
        (path, paths.with_slashes(paths.decode(value)))
        for path in sorted(tree.search(pattern))
        if not filetypes.is_cmake(path)
        for value in re.findall(pattern, tree.text(path))
    ]


def may_pass(tree: Snapshot, root: str) -> bool:
    return bool(_flags(tree, root))


def directories_passing(tree: Snapshot, root: str) -> set[str]:
    """The directories of the files whose flag leads to this very root, from there or from the top."""
    return {
        paths.parent(path)
        for path, value in _flags(tree, root)
        for start in (paths.parent(path), "")
        if paths.join(start, _THIS_TREE.sub("", value)) == root
    }
