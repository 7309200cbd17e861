"""Reports the paths that a program puts together from pieces, if the move breaks them."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.languages.text.read.joined_paths import JoinedPath
from relocate.languages.text.rewrite.decisions import MovedDocument

_CLIMBS_FROM_ITSELF = re.compile(
    rb"__file__\)(?:\.\w+\(\))*\.(?:parent\.parent|parents\[[1-9])"
    rb"""|dirname\((?:[\w.]+\()*?[\w.]*dirname\((?:[\w.]+\()*__file__|dirname "?\$\(dirname\b"""
)


def report_joined_paths(draft: Draft, file: MovedDocument) -> None:
    path = file.path
    for joined in file.document.joined_paths:
        if not draft.is_claimed(path, *joined.span) and not file.document.taken.overlaps(*joined.span):
            _report(draft, file, joined)
    if file.document.form.nature != "prose" and path.count("/") != draft.move.file(path).count("/"):
        for found in _CLIMBS_FROM_ITSELF.finditer(draft.source(path)):
            if draft.is_claimed(path, *found.span()):
                continue
            message = "this climbs from the file's own directory, which is at another depth now"
            draft.report(path, found.start(), "note", Code.PATH_IN_PIECES, f"{message}; check the steps")


def _report(draft: Draft, file: MovedDocument, joined: JoinedPath) -> None:
    move, path, ((start, end), pieces, parts, location) = draft.move, file.path, joined
    new = file.destination(location)
    # When the first piece is a path that holds all of the change, it is rewritten like any other.
    first = paths.join(location.base.path, pieces[0].strip("/"))
    tail = paths.below(location.path, first) if paths.is_within(location.path, first) else ""
    if "/" in pieces[0] and move.old.exists(first) and new == paths.child(move.path(first) or "", tail):
        draft.claim(path, start + len(f'"{pieces[0]}"'), end)
        return
    spelled = paths.join(file.moved(location.base), "/".join(parts[: len(parts) - len(location.rest)]))
    draft.claim(path, start, end)
    if new is not None and spelled != new and not move.is_new_text(path, draft.source(path)[start:end]):
        message = f"these pieces no longer lead to {paths.display(new)}; change them by hand"
        is_error = file.document.form.nature == "build" and len(pieces) > 1
        draft.report(path, start, "error" if is_error else "note", Code.PATH_IN_PIECES, message)
