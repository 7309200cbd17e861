"""The flags that variables such as `CMAKE_C_FLAGS` give to every target of a directory."""

from collections.abc import Iterable, Iterator

from relocate.core.compiler_flags import Flag
from relocate.languages.cmake.embedded_paths import flag_pieces
from relocate.languages.cmake.evaluation.header_names import forced_names, note_forced_names
from relocate.languages.cmake.evaluation.linker_inputs import note_linker_flags
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import SearchEntry
from relocate.traced import values
from relocate.traced.values import Word

LANGUAGES = ("C", "CXX", "CUDA", "HIP", "OBJC", "OBJCXX", "ASM", "ASM_NASM", "Fortran", "RC")
_CONFIGURATIONS = ("DEBUG", "RELEASE", "RELWITHDEBINFO", "MINSIZEREL")
_ALWAYS = [f"CMAKE_{language}_FLAGS" for language in LANGUAGES]
_BY_CONFIGURATION = [
    f"CMAKE_{language}_FLAGS_{name}" for language in ("C", "CXX") for name in _CONFIGURATIONS
]
_FOR_LINKING = [f"CMAKE_{kind}_LINKER_FLAGS" for kind in ("EXE", "SHARED", "MODULE")]


def take_flag_variables(state: State) -> None:
    """Call it at the end of the directory, since that is when they count."""
    always, sometimes = list(_words(state, _ALWAYS)), list(_words(state, _BY_CONFIGURATION))
    _take_paths(state, always, frozenset())
    _take_paths(state, sometimes, frozenset("?"))
    if names := forced_names(state, always + sometimes):
        for key, target in state.found.targets.items():
            if target.directory is state.directory:
                note_forced_names(state, key, names)
    for word in _words(state, _FOR_LINKING):
        note_linker_flags(state, word)


def _words(state: State, variables: Iterable[str]) -> Iterator[Word]:
    return (word for name in variables for word in values.words(state.variable(name) or ()))


def _take_paths(state: State, lines: list[Word], conditions: frozenset[str]) -> None:
    directory = state.directory
    for piece in (piece for word in lines if values.ROOT in word.text for piece in flag_pieces(word.text)):
        path = values.to_path(piece.text)
        if path is not None and piece.flag and piece.flag.is_root:
            is_quote_only = piece.flag is Flag.QUOTE_ROOT
            directory.final_search.append(SearchEntry(path, conditions, is_quote_only=is_quote_only))
        elif path is not None and piece.flag is Flag.FORCED_HEADER:
            directory.forced_includes.append(path)
