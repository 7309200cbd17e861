"""Small headers that keep an old include path working."""

from relocate.core import filetypes, paths
from relocate.core.errors import RelocateError
from relocate.core.move import Move
from relocate.core.text import newline_at

SILENCER = "NO_MOVED_HEADER_WARNINGS"

_STUB = """\
/* This header moved. Include {new} instead. */
#ifndef {silencer}
#pragma message("{old} is deprecated: include {new} instead, or define {silencer}")
#endif
#include "{include}"
"""


def forwarding_headers(move: Move, roots: list[str]) -> dict[str, bytes]:
    """A stub for each moved header, under its old path."""
    stubs = {}
    for old, new in move.files.items():
        is_plain_header = paths.suffix(old) in filetypes.HEADERS and bool(
            move.old.text(old) or not move.old.read(old)
        )
        if not is_plain_header:
            continue
        if move.new.exists(old) or any(above in move.new for above in paths.ancestors(old)):
            raise RelocateError(
                f"{old} cannot hold a forwarding header: another file moves there", "Drop --forward."
            )
        shared = [root for root in roots if paths.is_within(old, root) and paths.is_within(new, root)]
        root = max(shared, key=len, default="")
        # A relative path needs no search path, and holds in an installed tree that keeps the layout.
        include = paths.relative(new, paths.parent(old))
        text = _STUB.format(
            old=paths.below(old, root), new=paths.below(new, root), include=include, silencer=SILENCER
        )
        stubs[old] = paths.encode(text).replace(b"\n", newline_at(move.old.text(old), 0))
    return stubs
