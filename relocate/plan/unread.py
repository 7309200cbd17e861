"""Reports the files that may hold a reference and could not be read."""

import re
from collections.abc import Collection

from relocate.core import filetypes, limits, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import counted
from relocate.core.plan import Severity
from relocate.core.text import is_binary

_ADVICE = "check it for moved paths"
_INCLUDE = re.compile(rb"#[ \t]*(?:include|import)\b")


def report_unread_files(draft: Draft, candidates: set[str], names: Collection[str]) -> None:
    """`names` are those of the files that move."""
    tree = draft.move.old
    assets = []
    for path in sorted(candidates):
        is_code = filetypes.is_code(path)
        if tree.is_oversize(path):
            severity: Severity = "error" if is_code else "note"
            size = f"{limits.FILE_BYTES >> 20} MiB"
            draft.report(
                path, 0, severity, Code.LIMIT, f"this file is over {size} and was not read; {_ADVICE}"
            )
        elif is_code and (cause := tree.why_unread(path) or _why_not_text(draft, path, names)):
            draft.report(path, 0, "error", Code.UNREAD, f"this file was not read, as {cause}; {_ADVICE}")
        elif tree.why_unread(path):
            assets.append(path)
    # A project may keep thousands of images in LFS, so they share one note.
    if assets:
        others = f" (and {counted(len(assets) - 1, 'other')})" if len(assets) > 1 else ""
        message = f"this file{others} was not read, as {tree.why_unread(assets[0])}"
        draft.report(assets[0], 0, "note", Code.UNREAD, message)


def _why_not_text(draft: Draft, path: str, names: Collection[str]) -> str | None:
    """Explain a source that passes for binary, if the move may concern it."""
    move = draft.move
    if move.old.text(path) or path in move.old.submodules or not is_binary(data := move.old.read(path)):
        return None
    narrow = data.replace(b"\0", b"")
    if filetypes.is_c_family(path) and not _INCLUDE.search(narrow):
        return None
    if path in move.files or any(paths.encode(name) in narrow for name in names):
        return "it holds zero bytes and has no byte order mark"
    return None
