"""Paths that a program puts together from pieces, such as `join(root, "src", "net")`."""

import re

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.mentions.formats import Format
from relocate.mentions.locating import Locator

_PIECE = rb"""["'][\w./+-]{1,200}["']"""
_JOINED = re.compile(
    rb"(?:[Jj]oin\w*|Path|catfile|catdir)\((?:[^()\"']{0,80}(?:\([^()]{0,80}\))?){0,3}?(%s(?:\s*,\s*%s){1,20})"
    % (_PIECE, _PIECE)
)
_DIVIDED = re.compile(rb"(%s(?:\s*/\s*%s){1,20})" % (_PIECE, _PIECE))


def report_pieces(draft: Draft, locator: Locator, path: str, form: Format) -> None:
    move, text = draft.move, draft.source(path)
    anchors = [paths.parent(path), *locator.projects_around(path), ""]
    for found in (found for pattern in (_JOINED, _DIVIDED) for found in pattern.finditer(text)):
        pieces = [paths.decode(piece[1:-1]) for piece in re.findall(_PIECE, found[1])]
        location = locator.best(anchors, "/".join(pieces).split("/"))
        if location is None or not location.depth or draft.is_claimed(path, *found.span(1)):
            continue
        new = locator.destination(location)
        if new != location.path and new is not None and location.anchor == move.directory(location.anchor):
            draft.claim(path, *found.span(1))
            is_error = form.nature == "build" and not move.by_hand
            message = f"these pieces spell {location.path}, which is now {new}; change them by hand"
            draft.report(path, found.start(1), "error" if is_error else "note", "path-in-pieces", message)
