"""Header names that CMake hands to the preprocessor, which looks them up on the search path."""

import re
from functools import lru_cache

from relocate.core import compiler_flags, paths
from relocate.core.build import SuppliedHeader
from relocate.core.references import Place
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.state import State
from relocate.traced import tracing
from relocate.traced.values import Literal, Word

_DEFINITION = re.compile(r'(?:^|-D|:)(\w+)=\\?(?:"([^"\\]+\.\w+)\\?"|<([^<>]+)>)')
_FORCING = compiler_flags.pattern(compiler_flags.Flag.FORCED_HEADER)
_FORCED_FLAG = re.compile(rf"(?:^|[\s:])(?:{_FORCING})$")
_FORCED_NAME = r"(?P<name>\w[\w./+-]*\.\w+)(?![^\s>])"
_FORCED_ALONE = re.compile("^" + _FORCED_NAME)
_FORCED_IN_ONE_WORD = re.compile(rf"(?:^|[\s:])(?:{_FORCING}|/Y[uc]) ?" + _FORCED_NAME)
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^<>\n]+)>)')
_PRECOMPILED = re.compile(r'(?:^|:)(?:"([^"]+)"|<([^<>$]+)(?:>|\$<ANGLE-R>))')


def _note(state: State, word: Word, found: re.Match[str], group: int, **receiver: str) -> None:
    angled = found[group] is None
    _supply(state, tracing.cut(word, *found.span(group + angled)), angled, **receiver)


def _supply(state: State, word: Word, angled: bool, **receiver: str) -> None:
    """`receiver` is the macro, the unit or the generated includer that gets the name."""
    parts = list(tracing.leaves(word))
    if len(parts) == 1 and isinstance(name := parts[0], Literal):
        at = Place(name.argument.command.path, name.start, name.end)
        state.found.supplied[SuppliedHeader(name.text, angled, at, **receiver)] = None


def note_written_includes(state: State, path: str, pieces: list[Word]) -> None:
    """The includes in a source that CMake writes."""
    for piece in pieces:
        for found in _INCLUDE.finditer(piece.text):
            _note(state, piece, found, 1, includer=path)


def note_definitions(state: State, word: Word) -> None:
    """`-DCONFIG="lib/config.h"`, in case something includes CONFIG."""
    for found in _DEFINITION.finditer(word.text):
        _note(state, word, found, 2, macro=found[1])


def note_precompiled_headers(state: State, unit: str, args: list[Arg]) -> None:
    for word in (word for arg in args for word in arg.words):
        if found := _PRECOMPILED.search(word.text):
            _note(state, word, found, 1, unit=unit)


def forced_names(state: State, flags: list[Word]) -> list[Word]:
    """The names after `-include`, less those that read as a path from here and are followed as one."""
    names, follows_flag = [], False
    for word in flags:
        if not follows_flag and not _may_force(word.text):
            continue
        for found in (_FORCED_ALONE if follows_flag else _FORCED_IN_ONE_WORD).finditer(word.text):
            name = found["name"]
            if "/" not in name or paths.join(state.directory.source, name) not in state.snapshot:
                names.append(tracing.cut(word, *found.span("name")))
        follows_flag = _FORCED_FLAG.search(word.text) is not None
    return names


@lru_cache(maxsize=4096)
def _may_force(flag: str) -> bool:
    return bool(_FORCED_FLAG.search(flag) or _FORCED_IN_ONE_WORD.search(flag))


def note_forced_names(state: State, unit: str, names: list[Word]) -> None:
    for name in names:
        _supply(state, name, True, unit=unit)  # angled, since no source's own directory is searched


def note_names_forced_on(state: State, source: str, names: list[Word]) -> None:
    for name in names:
        _supply(state, name, True, includer=source)
