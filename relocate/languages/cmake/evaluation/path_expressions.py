"""The generator expressions that compute a path, worked out where their arguments are known."""

import re

from relocate.languages.cmake.evaluation.components import COMPONENTS, relative_text
from relocate.languages.cmake.evaluation.state import State
from relocate.traced import tracing, values
from relocate.traced.values import Word

_INNERMOST = re.compile(r"\$<(PATH|TARGET_PROPERTY):([^$<>]*)>")
_ARGUMENT = re.compile(r"[^,]+")


def computed(state: State, word: Word) -> Word:
    done = 0
    while found := _INNERMOST.search(word.text, done):
        spans = (argument.span() for argument in _ARGUMENT.finditer(word.text, *found.span(2)))
        arguments = [tracing.cut(word, *span) for span in spans]
        result = _path(arguments) if found[1] == "PATH" else _directory(state, arguments)
        if result is None:
            done = found.end()
        else:
            head, tail = tracing.cut(word, 0, found.start()), tracing.cut(word, found.end(), len(word.text))
            word, done = values.concat(head, result, tail), 0
    return word


def _directory(state: State, arguments: list[Word]) -> Word | None:
    target = state.defined_target(arguments[0].text) if len(arguments) == 2 else None
    if target is None:
        return None
    places = {"SOURCE_DIR": target.directory.source_word, "BINARY_DIR": target.directory.binary_word}
    return places.get(arguments[1].text)


def _path(arguments: list[Word]) -> Word | None:
    texts = [word.text for word in arguments]
    inputs = [word for word in arguments[1:] if word.text not in ("NORMALIZE", "LAST_ONLY")]
    match texts[:1], inputs:
        case [["CMAKE_PATH" | "NORMAL_PATH" | "NATIVE_PATH"], [path]]:
            return path
        case [["APPEND"], [path, *others]]:
            for other in others:
                path = values.rooted(other, path)
            return path
        case [["ABSOLUTE_PATH"], [path, base]]:
            return values.rooted(path, base)
        case [["RELATIVE_PATH"], [path, base]]:
            return values.derive(relative_text, path, base)
        case [["REPLACE_FILENAME"], [path, name]]:
            return values.rooted(name, values.derive(COMPONENTS["DIRECTORY"], path))
        case [[action], [path]]:
            component = action.replace("REMOVE_FILENAME", "DIRECTORY").removeprefix("GET_")
            operation = COMPONENTS.get(component + " LAST_ONLY" * ("LAST_ONLY" in texts))
            return operation and values.derive(operation, path)
    return None
