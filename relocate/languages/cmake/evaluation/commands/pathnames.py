"""Commands that compute one path from another."""

from relocate.core import paths
from relocate.languages.cmake.evaluation.commands.handler import Handler, after
from relocate.languages.cmake.evaluation.components import (
    COMPONENTS,
    longest_stem,
    relative_text,
    shortest_stem,
)
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.state import State
from relocate.traced import values
from relocate.traced.values import ROOT, Value, Word


def _first(arg: Arg | None, default: Word) -> Word:
    return arg.words[0] if arg and arg.words else default


def _made_absolute(state: State, value: Value, base: Arg | None) -> Value:
    start = values.rooted(_first(base, state.directory.source_word), state.directory.source_word)
    return values.each(value, lambda word: values.derive(values.normalize, values.rooted(word, start)))


def _component(value: Value, name: str) -> Value:
    operation = COMPONENTS.get(name)
    return (
        values.each(value, lambda word: values.derive(operation, word)) if operation else values.UNKNOWN_VALUE
    )


def _corrects_for_other_entry(state: State, name: str, value: Value) -> bool:
    """A branch that lifts its own source directory is for when a list file further down includes this one."""
    lifts = values.certain(value) == f"{ROOT}/.." and values.certain(state.variable(name) or ()) == ROOT
    return lifts and name.endswith("_SOURCE_DIR") and bool(state.conditions)


def _get_filename_component(state: State, _: str, args: list[Arg]) -> None:
    if args[2].text in ("ABSOLUTE", "REALPATH"):
        result = _made_absolute(state, args[1].value, after(args, "BASE_DIR"))
    else:
        result = _component(args[1].value, args[2].text)
    if _corrects_for_other_entry(state, args[0].text, result):
        return
    state.assign(args[0], result)
    if args[-1].text == "CACHE":
        state.cache[args[0].text] = result


def _relative_path(state: State, _: str, args: list[Arg]) -> None:
    base = _first(args[1], values.unknown())
    state.assign(args[0], values.each(args[2].value, lambda word: values.derive(relative_text, word, base)))


def _real_path(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[1], _made_absolute(state, args[0].value, after(args, "BASE_DIRECTORY")))


def _same_path(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[1], args[0].value)


def _appended(value: Value, inputs: list[Arg]) -> Value:
    for arg in inputs:
        if not value or values.is_absolute(arg.text):
            value = arg.value
        else:
            slash = () if value[-1][0].text.endswith("/") else values.single(values.SLASH)
            value = values.concat_values(values.concat_values(value, slash), arg.value)
    return value


def _without_extension(value: Value, last_only: bool) -> Value:
    stem = shortest_stem if last_only else longest_stem
    return values.each(
        value, lambda word: values.derive(lambda t: paths.child(paths.parent(t), stem(t)), word)
    )


def _cmake_path(state: State, _: str, args: list[Arg]) -> None:
    action, value = args[0].text, state.variable(args[1].text)
    output = after(args, "OUTPUT_VARIABLE")
    last_only = any(arg.text == "LAST_ONLY" for arg in args)
    inputs = [arg for arg in args[2 : -2 if output else None] if arg.text not in ("NORMALIZE", "LAST_ONLY")]
    if value is None:
        value = () if action in ("SET", "APPEND") else values.UNKNOWN_VALUE
    if action == "GET":
        output, value = args[-1], _component(value, args[2].text + " LAST_ONLY" * last_only)
    elif action in ("SET", "APPEND"):
        value = _appended(() if action == "SET" else value, inputs)
    elif action == "APPEND_STRING":
        value = values.concat_values(value, inputs[0].value)
    elif action == "ABSOLUTE_PATH":
        value = _made_absolute(state, value, after(args, "BASE_DIRECTORY"))
    elif action == "RELATIVE_PATH":
        base = _first(after(args, "BASE_DIRECTORY"), state.directory.source_word)
        value = values.each(value, lambda word: values.derive(relative_text, word, base))
    elif action == "NORMAL_PATH":
        value = values.each(value, lambda word: values.derive(values.normalize, word))
    elif action in ("REMOVE_FILENAME", "REPLACE_FILENAME"):
        value = _appended(_component(value, "DIRECTORY"), inputs)
    elif action in ("REMOVE_EXTENSION", "REPLACE_EXTENSION"):
        value = _without_extension(value, last_only)
        if inputs:
            dot = () if inputs[0].text.startswith(".") else values.constant(".")
            value = values.concat_values(values.concat_values(value, dot), inputs[0].value)
    elif action == "CONVERT":
        output, value = args[3], args[1].value
    else:
        output, value = args[-1], value if action == "NATIVE_PATH" else values.UNKNOWN_VALUE
    state.assign(output or args[1], value)


HANDLERS: dict[str, Handler] = {
    "get_filename_component": _get_filename_component,
    "cmake_path": _cmake_path,
    "file RELATIVE_PATH": _relative_path,
    "file REAL_PATH": _real_path,
    "file TO_CMAKE_PATH": _same_path,
    "file TO_NATIVE_PATH": _same_path,
}
