"""Paths in words that no command marks as such, or that start with an unknown variable."""

import re
from functools import lru_cache

from relocate.core import paths
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake import tracing, values
from relocate.languages.cmake.fragments import flag_pieces
from relocate.languages.cmake.model import Directory, Role
from relocate.languages.cmake.values import ROOT, UNKNOWN, Fixed, Word

_ELSEWHERE = re.compile(
    r"INSTALL|PREFIX|DEST|BINARY|BUILD|OUTPUT|SYSROOT|^ENV$|^\$<|^CPACK_PACKAGING", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def is_elsewhere(variable: str) -> bool:
    """Does the name tell that the variable holds some place other than the source tree?"""
    return _ELSEWHERE.search(variable) is not None


def guess_root(word: Word, snapshot: Snapshot, directory: Directory) -> Word | None:
    """An unknown leading variable is the project's root if a path of some length resolves there."""
    lead = next(tracing.leaves(word), None)
    rest = paths.join("", word.text[2:])
    if not isinstance(lead, Fixed) or is_elsewhere(lead.name) or "/" not in rest or paths.is_outside(rest):
        return None
    for root in (directory.project.source_word, directory.top.source_word, values.anchored("")):
        if snapshot.exists(paths.child(values.to_path(root.text) or "", rest)):
            return values.concat(root, tracing.cut(word, 1, len(word.text)))
    return None


def embedded_paths(
    word: Word, role: Role, base: Word, snapshot: Snapshot, previous: str = ""
) -> list[tuple[Word, str]]:
    """The pieces of a word that are evidently paths, each with the kind of flag before it."""

    def located(text: str) -> str | None:
        return values.to_path(text if values.has_root(text) else f"{base.text}/{text}")

    def is_path(text: str) -> bool:
        if text.startswith((ROOT, UNKNOWN + "/")):
            return True
        path = located(text)
        if path is None or not text.strip("./"):
            return False
        if role is Role.FLAGS:
            return "/" in text and path in snapshot
        return path in snapshot or ("/" in text and snapshot.is_directory(path))

    pieces = flag_pieces(word.text, previous)
    # A name with a space in it is one path, not two.
    if pieces and pieces[0].text != word.text:
        whole = located(word.text)
        if whole is not None and snapshot.exists(whole) and is_path(word.text):
            return [(word, "")]
    return [
        (tracing.cut(word, piece.start, piece.start + len(piece.text)), piece.flag)
        for piece in pieces
        if is_path(piece.text)
    ]
