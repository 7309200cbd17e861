"""Tracked libraries and scripts that the linker finds by name in one of its directories."""

import re

from relocate.core import paths
from relocate.core.compiler_flags import Flag
from relocate.languages.cmake.embedded_paths import flag_pieces
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import record_path
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Role, Use
from relocate.traced import tracing, values
from relocate.traced.values import Word

_INPUT = re.compile(r"(?:^|[\s,:])(?:-l:?|-T[ ,]?|--(?:version-script|dynamic-list|script)[=,])(\w[\w./+-]*)")
_LIBRARY_FORMS = (("lib", ".so"), ("lib", ".a"), ("lib", ".dylib"), ("", ".lib"))


def file_names(library: Word) -> list[Word]:
    """The files that a library's name stands for, the name itself first."""
    forms = (values.concat(values.fixed(start), library, values.fixed(end)) for start, end in _LIBRARY_FORMS)
    return [library, *forms]


def note_linker_inputs(state: State, args: list[Arg]) -> None:
    follows_flag = False
    for arg in args:
        for word in arg.words:
            state.linker_inputs |= dict.fromkeys([word] if follows_flag else _names_in(word), arg.node)
        follows_flag = arg.text == "-T"


def note_linker_flags(state: State, line: Word) -> None:
    """The directories and names in a variable's flags, which no command takes."""
    for name in _names_in(line):
        if last := tracing.last_literal(name):
            state.linker_inputs[name] = last.argument
    for piece in flag_pieces(line.text):
        if piece.flag is Flag.LIBRARY_DIRECTORY and piece.text.startswith(values.ROOT):
            word = tracing.cut(line, piece.start, piece.start + len(piece.text))
            last = tracing.last_literal(word) or tracing.last_literal(line)
            if last and (use := record_path(state, word, Role.LOOSE, last.argument)):
                state.library_directories.append(use)


def _names_in(word: Word) -> list[Word]:
    return [tracing.cut(word, *found.span(1)) for found in _INPUT.finditer(word.text)]


def join_linker_inputs(state: State) -> None:
    """Call it once a project is read, since names and directories come in any order."""
    found, tree = state.found, state.snapshot
    directories = {use.whole: use for use in state.library_directories if tree.is_directory(use.path)}
    if not directories:
        return
    found.linker_directories += [use.path for use in directories.values()]
    names = dict(state.linker_inputs)
    for (_, kind, _), words in found.names.items():
        if kind == "target" and not any(words.values()):
            names |= {word: last.argument for word in words if (last := tracing.last_literal(word))}
    for word, node in names.items():
        for name in file_names(word):
            if not tree.named(paths.name(name.text)):
                continue
            for directory in directories.values():
                if (path := paths.join(directory.path, name.text)) in tree:
                    whole = values.concat(directory.whole, values.SLASH, name)
                    found.uses.append(
                        Use(Role.PATH, whole, whole, path, node, directory.directory, node.command)
                    )
                    found.searched.update(
                        use for use in state.library_directories if use.whole is directory.whole
                    )
    state.library_directories, state.linker_inputs = [], {}
