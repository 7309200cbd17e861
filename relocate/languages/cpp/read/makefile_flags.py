"""Include directories in Makefiles that give no unit, as when their rules are in another repository."""

import re
from functools import lru_cache

from relocate.core import compiler_flags, filetypes, paths
from relocate.core.patterns import any_of, matches
from relocate.core.snapshot import Snapshot

_TOP = rb"(?:\.|\$[({]?\w*(?:top|root|src)\w*[)}]?)"
# Any other variable may be an installation's prefix.
_THIS_TREE = re.compile(r"^\$[({]?(?:(?:abs_)?(?:top_)?srcdir|srctree|CURDIR|LOCAL_PATH|PWD)\b[)}]?/?")


@lru_cache(maxsize=256)
def _flag(root: str) -> re.Pattern[bytes]:
    """An `-I` whose value ends in this directory's name."""
    name = any_of([paths.name(root)]) if root else _TOP
    flag = compiler_flags.ROOT_PATTERN.encode()
    return re.compile(flag + rb"[ \t]?((?:[^\s]{0,200}[/\\])?(?i:" + name + rb"))/?(?![\w/.*-])")


def passes(tree: Snapshot, directory: str, root: str) -> bool:
    """Does a Makefile there have a flag that leads to this very root, from there or from the top?"""
    return any(
        paths.join(start, _THIS_TREE.sub("", paths.with_slashes(paths.decode(flag[1])))) == root
        for name in filetypes.MAKEFILES
        for flag in matches(_flag(root), tree.text(paths.child(directory, name)))
        for start in (directory, "")
    )
