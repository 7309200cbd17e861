"""Finds the paths in the words of a command line, or of a list of flags."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from relocate.core import compiler_flags
from relocate.core.build import Root, SearchPath
from relocate.core.compiler_flags import Flag
from relocate.core.text import Span
from relocate.traced import values
from relocate.traced.model import RootUse
from relocate.traced.values import Slot, Value, Word

# What stands between quotes, operators, and the commas and equal signs of options.
_PIECE = re.compile(r"""[^\s"'`=,;:|&<>(){}\\]+""")
_MOST_PIECES = 200


class FlagWord(NamedTuple):
    """A piece of a command line, and the flag that takes it as a path, if any does."""

    word: Word
    flag: Flag | None = None
    # The piece that holds the flag.
    flag_word: Word | None = None


def _piece(index: int, text: str) -> Span | None:
    found = next(islice(_PIECE.finditer(text), index, None), None)
    return found and found.span()


def pieces(word: Word) -> list[Word]:
    """The runs of a word that could each be a path: `-Wl,--script=a.ld` has three."""
    if _PIECE.fullmatch(word.text):
        return [word]
    count = min(len(_PIECE.findall(word.text)), _MOST_PIECES)
    return [values.excerpt(partial(_piece, index), word) for index in range(count)]


@cache
def _after(length: int) -> partial[Span]:
    return partial(_from, length)


def _from(start: int, text: str) -> Span:
    return start, len(text)


def without_start(word: Word, length: int) -> Word:
    return values.excerpt(_after(length), word) if length else word


def with_flags(value: Value) -> Iterator[tuple[Slot, list[FlagWord]]]:
    """Each word of a command line, with its pieces on every branch. A flag counts as its path."""
    waiting: FlagWord | None = None
    for slot in value:
        found: list[FlagWord] = []
        before, waiting = waiting, None
        for word in slot:
            pending = before
            for piece in pieces(word):
                flag = compiler_flags.split(piece.text) if piece.text.startswith("-") else None
                if pending:
                    found.append(pending._replace(word=piece))
                    pending = None
                elif flag and not flag.value:
                    pending = FlagWord(piece, flag.flag, piece)
                elif flag:
                    found.append(
                        FlagWord(without_start(piece, len(piece.text) - len(flag.value)), flag.flag, piece)
                    )
                else:
                    found.append(FlagWord(piece))
            waiting = waiting or (pending if word.text else None)
        yield slot, found


def search_path(roots: Iterable[RootUse]) -> SearchPath:
    """Each directory once, where it is first searched. One that is ever there for certain is so."""
    found: dict[str, Root] = {}
    for use, _, is_conditional, is_quote_only in roots:
        known = found.get(use.path)
        is_conditional = is_conditional and (known is None or bool(known.conditions))
        is_quote_only = is_quote_only and (known is None or known.is_quote_only)
        found[use.path] = Root(use.path, frozenset("?" * is_conditional), is_quote_only)
    return tuple(found.values())
