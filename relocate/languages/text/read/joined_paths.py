"""Finds the paths that a program puts together from pieces, such as `join(root, "src", "net")`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.patterns import matches
from relocate.core.text import Span
from relocate.languages.text.formats import Format
from relocate.languages.text.read.bases import Bases
from relocate.languages.text.read.locating import Location

_PIECE = rb"""["'][\w./*+-]{1,200}["']"""
_JOINING_CALL = rb"""(?:[Jj]oin\w*|Path|catfile|catdir)\([^"']{0,160}?"""
# Each form, and what it puts between the pieces.
_FORMS = (
    (re.compile(_JOINING_CALL + rb"(%s(?:\s*,\s*%s){0,20})\s*[,)]" % (_PIECE, _PIECE)), "/"),
    (re.compile(rb"(%s(?:\s*/\s*%s){1,20})" % (_PIECE, _PIECE)), "/"),  # "src" / "net"
    (re.compile(rb"/ (%s)" % _PIECE), "/"),  # root / "net"
    (re.compile(rb"(%s(?:\s*\+\s*%s){1,20})" % (_PIECE, _PIECE)), ""),  # "src/" + "net"
)


class JoinedPath(NamedTuple):
    span: Span
    pieces: list[str]
    parts: list[str]
    location: Location


def joined_paths(bases: Bases, text: bytes, form: Format) -> Iterator[JoinedPath]:
    if form.nature == "prose":
        return
    taken: set[int] = set()
    for pattern, glue in _FORMS:
        for found in matches(pattern, text):
            pieces = [paths.decode(piece[1:-1]) for piece in re.findall(_PIECE, found[1])]
            parts = [part for part in glue.join(pieces).split("/") if part]
            is_plain_path = len(pieces) == 1 and re.search(r"/|\w\.\w", pieces[0])
            if not parts or is_plain_path or found.start(1) in taken:
                continue
            from_itself = parts[0] == ".." or b"__file__" in found[0]
            location = bases.layout.locator.locate(bases.at(["file"] if from_itself else form.origins), parts)
            if location and (location.depth or parts[0] == ".."):
                taken.update(range(*found.span(1)))
                yield JoinedPath(found.span(1), pieces, parts, location)
