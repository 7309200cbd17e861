"""Header names that CMake hands to the preprocessor, which looks them up on the search path."""

import re

from relocate.cmake import tracing
from relocate.cmake.evaluation.expansion import Arg
from relocate.cmake.evaluation.state import State
from relocate.cmake.values import Literal, Word
from relocate.core.build import SuppliedHeader

_DEFINITION = re.compile(r'(?:^|-D|:)(\w+)=\\?(?:"([^"\\]+\.\w+)\\?"|<([^<>]+)>)')
_PRECOMPILED = re.compile(r'(?:^|:)(?:"([^"]+)"|<([^<>$]+)(?:>|\$<ANGLE-R>))')


def _note(
    state: State, word: Word, found: re.Match[str], group: int, macro: str = "", unit: str = ""
) -> None:
    angled = found[group] is None
    parts = list(tracing.leaves(tracing.cut(word, *found.span(group + angled))))
    if len(parts) == 1 and isinstance(name := parts[0], Literal):
        path = name.argument.command.path
        state.found.supplied[SuppliedHeader(name.text, angled, path, name.start, name.end, macro, unit)] = (
            None
        )


def note_definitions(state: State, word: Word) -> None:
    """`-DCONFIG="lib/config.h"`, in case something includes CONFIG."""
    for found in _DEFINITION.finditer(word.text):
        _note(state, word, found, 2, macro=found[1])


def note_precompiled_headers(state: State, unit: str, args: list[Arg]) -> None:
    for word in (word for arg in args for word in arg.words):
        if found := _PRECOMPILED.search(word.text):
            _note(state, word, found, 1, unit=unit)
