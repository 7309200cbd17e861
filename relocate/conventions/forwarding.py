"""Small headers that keep an old include path working."""

from collections.abc import Collection, Mapping

from relocate.core import filetypes, paths
from relocate.core.errors import RelocateError
from relocate.core.move import Move
from relocate.core.snapshot import SYMLINK
from relocate.core.text import newline_at
from relocate.languages.cpp.directives import Sources

SILENCER = "NO_MOVED_HEADER_WARNINGS"

_NOTICE = """\
/* This header has moved. */
#ifndef {silencer}
#pragma message("{old} is deprecated: include {new} instead, or define {silencer}")
#endif
"""
_INCLUDE = '#include "{source}"\n'
_INCLUDE_EITHER = """\
#if __has_include("{source}") /* in the source tree */
#include "{source}"
#else /* installed */
#include "{installed}"
#endif
"""

# For each file, the names under which it is installed.
PublicNames = Mapping[str, Collection[str]]


def forwarding_headers(move: Move, roots: list[str], was: PublicNames, now: PublicNames) -> dict[str, bytes]:
    """A stub for each moved header, under its old path. `roots` are the include directories."""
    sources, stubs = Sources(move.old), {}
    for old, new in move.files.items():
        suffix = paths.suffix(old)
        is_header = suffix in filetypes.HEADERS if suffix else sources.is_source(old)
        if is_header and move.old.modes[old] != SYMLINK:
            _check_room(move, old, new)
            text = _stub(old, new, roots, was.get(old, []), now.get(new, []))
            stubs[old] = paths.encode(text).replace(b"\n", newline_at(move.old.text(old), 0))
    return stubs


def _check_room(move: Move, old: str, new: str) -> None:
    if move.new.exists(old) or any(above in move.new for above in paths.ancestors(old)):
        problem = "another file moves there"
    elif old.lower() == new.lower():
        problem = "on many file systems that is the same file as the new one"
    elif any(character in new for character in '"\\\r\n'):
        problem = "no #include can spell the new path"
    else:
        return
    raise RelocateError(f"{old} cannot hold a forwarding header: {problem}", "Pass --no-forward.")


def _stub(
    old: str, new: str, roots: list[str], old_names: Collection[str], new_names: Collection[str]
) -> str:
    shared = [root for root in roots if paths.is_within(old, root) and paths.is_within(new, root)]
    root = max(shared, key=len, default="")
    # A relative path needs no search path, and holds in an installed tree that keeps the layout.
    source = paths.relative(new, paths.parent(old))
    installed = [
        paths.relative(new_name, paths.parent(old_name))
        for old_name in old_names
        if old_name not in new_names
        for new_name in new_names
    ]
    notice = _NOTICE.format(
        old=_in_string(paths.below(old, root)), new=paths.below(new, root), silencer=SILENCER
    )
    if not installed or source in installed:
        return notice + _INCLUDE.format(source=source)
    return notice + _INCLUDE_EITHER.format(source=source, installed=min(installed, key=len))


def _in_string(path: str) -> str:
    return path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
