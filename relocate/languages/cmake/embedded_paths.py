"""Paths in words that no command marks as such, or that start with an unknown variable."""

import re
from functools import lru_cache
from typing import NamedTuple

from relocate.core import compiler_flags, paths
from relocate.core.compiler_flags import Flag
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake.model import Directory, Evaluation, Role
from relocate.traced import tracing, values
from relocate.traced.values import ROOT, UNKNOWN, Fixed, Word

_FLAG_PIECE = re.compile(rf"""(?:{ROOT})?(?:[^\s"'=,:;|&<>()/]++|(?!{ROOT})/)++|{ROOT}""")
_ELSEWHERE = re.compile(
    r"INSTALL|PREFIX|DEST|BINARY|BUILD|OUTPUT|SYSROOT|^ENV$|^\$<|^CPACK_PACKAGING", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def is_elsewhere(variable: str) -> bool:
    """Does the name tell that the variable holds some place other than the source tree?"""
    return _ELSEWHERE.search(variable) is not None


def guess_root(word: Word, evaluation: Evaluation, directory: Directory) -> Word | None:
    """An unknown leading variable is the project's root if a path of some length resolves there."""
    variable = tracing.unknown_start(word)
    rest = paths.join("", word.text[2:])
    if (
        not isinstance(next(tracing.leaves(word), None), Fixed)
        or is_elsewhere(variable)
        or "/" not in rest
        or paths.is_outside(rest)
    ):
        return None
    if evaluation.is_of_a_package(variable):
        return None
    for root in (directory.project.source_word, directory.top.source_word, values.anchored("")):
        if evaluation.snapshot.exists(paths.child(values.to_path(root.text) or "", rest)):
            return values.concat(root, tracing.cut(word, 1, len(word.text)))
    return None


class FlagPiece(NamedTuple):
    text: str
    start: int
    flag: Flag | None  # the one before it


@lru_cache(maxsize=4096)
def flag_pieces(line: str, previous: str = "") -> list[FlagPiece]:
    """The path-like pieces of a flag string or command line. `previous` is the word before it."""
    pieces = []
    for found in _FLAG_PIECE.finditer(line):
        start, text = found.start(), found[0]
        if "/" not in text and "." not in text:
            continue
        flag = compiler_flags.ending(line[:start] or previous)
        if text.startswith("-") and (attached := compiler_flags.split(text)) and attached.value:
            flag, start = attached.flag, found.end() - len(attached.value)
        pieces.append(FlagPiece(line[start : found.end()], start, flag))
    return pieces


def embedded_paths(
    word: Word, role: Role, base: Word, snapshot: Snapshot, previous: str = ""
) -> list[tuple[Word, Flag | None]]:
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
            return [(word, None)]
    return [
        (tracing.cut(word, piece.start, piece.start + len(piece.text)), piece.flag)
        for piece in pieces
        if is_path(piece.text)
    ]
