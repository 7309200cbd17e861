"""Paths that a program puts together from pieces, such as `join(root, "src", "net")`."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.languages.text.formats import Format
from relocate.languages.text.resolving.anchors import Anchors
from relocate.languages.text.resolving.locating import destination, locate

_PIECE = rb"""["'][\w./*+-]{1,200}["']"""
_JOINING_CALL = rb"""(?:[Jj]oin\w*|Path|catfile|catdir)\([^"']{0,160}?"""
# Each form, and what it puts between the pieces.
_FORMS = (
    (re.compile(_JOINING_CALL + rb"(%s(?:\s*,\s*%s){0,20})\s*[,)]" % (_PIECE, _PIECE)), "/"),
    (re.compile(rb"(%s(?:\s*/\s*%s){1,20})" % (_PIECE, _PIECE)), "/"),  # "src" / "net"
    (re.compile(rb"/ (%s)" % _PIECE), "/"),  # root / "net"
    (re.compile(rb"(%s(?:\s*\+\s*%s){1,20})" % (_PIECE, _PIECE)), ""),  # "src/" + "net"
)
_CLIMBS_FROM_ITSELF = re.compile(
    rb"__file__\)(?:\.\w+\(\))*\.(?:parent\.parent|parents\[[1-9])"
    rb"""|dirname\((?:[\w.]+\()*?[\w.]*dirname\((?:[\w.]+\()*__file__|dirname "?\$\(dirname\b"""
)


def report_pieces(draft: Draft, anchors: Anchors, path: str, form: Format) -> None:
    text = draft.source(path)
    for pattern, glue in _FORMS:
        for found in pattern.finditer(text):
            if not draft.is_claimed(path, *found.span(1)):
                _report_joined(draft, anchors, path, form, found, glue)
    home = anchors.home
    if _depth(home.old) != _depth(home.new):
        for found in _CLIMBS_FROM_ITSELF.finditer(text):
            message = (
                "this climbs from the file's own directory, which is at another depth now; check the steps"
            )
            draft.report(path, found.start(), "note", Code.PATH_IN_PIECES, message)


def _depth(directory: str) -> int:
    return len(directory.split("/")) if directory else 0


def _report_joined(
    draft: Draft, anchors: Anchors, path: str, form: Format, found: re.Match[bytes], glue: str
) -> None:
    move = draft.move
    pieces = [paths.decode(piece[1:-1]) for piece in re.findall(_PIECE, found[1])]
    parts = [part for part in glue.join(pieces).split("/") if part]
    if not parts or (len(pieces) == 1 and re.search(r"/|\w\.\w", pieces[0])):
        return
    from_itself = parts[0] == ".." or b"__file__" in found[0]
    location = locate(move.old, anchors.at(["file"] if from_itself else form.origins), parts)
    if location is None or (not location.depth and parts[0] != ".."):
        return
    new = destination(move, location)
    # When the first piece is a path that holds all of the change, it is rewritten like any other.
    first = paths.join(location.anchor.old, pieces[0].strip("/"))
    tail = paths.below(location.path, first) if paths.is_within(location.path, first) else ""
    if "/" in pieces[0] and move.old.exists(first) and new == paths.child(move.path(first) or "", tail):
        draft.claim(path, found.start(1) + len(f'"{pieces[0]}"'), found.end(1))
        return
    spelled = paths.join(location.anchor.new, "/".join(parts[: len(parts) - len(location.rest)]))
    draft.claim(path, *found.span(1))
    if new is not None and spelled != new and not move.is_new_text(path, found[1]):
        message = f"these pieces no longer lead to {paths.display(new)}; change them by hand"
        is_error = form.nature == "build" and not move.was_edited(path) and len(pieces) > 1
        draft.report(path, found.start(1), "error" if is_error else "note", Code.PATH_IN_PIECES, message)
