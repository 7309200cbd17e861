"""`.gitmodules` follows a submodule that moves. The submodule's name stays, as with `git mv`."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft

FILE = ".gitmodules"

_PATH = re.compile(rb'^[ \t]*path[ \t]*=[ \t]*("?)(.*?)\1[ \t]*\r?$', re.MULTILINE | re.IGNORECASE)


def follow_submodules(draft: Draft) -> None:
    move = draft.move
    for found in _PATH.finditer(move.old.text(FILE)):
        old = paths.decode(found[2])
        if old in move.files:
            new = re.sub(r'["\\]', r"\\\g<0>", move.files[old])
            new = f'"{new}"' if not found[1] and re.search(r"[#;]|^\s|\s$", new) else new
            reason = f"the submodule {old} is now {move.files[old]}"
            if not draft.replace(FILE, *found.span(2), new, "build", reason):
                draft.report(FILE, found.start(2), "error", Code.SUBMODULE, f"this path must become {new}")
