"""Commands that assign variables."""

import re

from relocate.core import paths
from relocate.languages.cmake.embedded_paths import is_elsewhere
from relocate.languages.cmake.evaluation.commands.handler import Handler
from relocate.languages.cmake.evaluation.expansion import Arg, flatten
from relocate.languages.cmake.evaluation.recording import record_assigned, record_path
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Role
from relocate.traced import values
from relocate.traced.values import Slot, Value

_ARITHMETIC = re.compile(r"\s*(-?\d{1,15})\s*(?:([-+*])\s*(-?\d{1,15})\s*)?")


def note_values(state: State, name: str, args: list[Arg]) -> None:
    if name in ("CMAKE_MODULE_PATH", "CMAKE_AUTOUIC_SEARCH_PATHS"):
        for arg in args:
            for word in arg.words:
                record_path(state, word, Role.DIRECTORY, arg.node)
    elif is_elsewhere(name):
        state.found.not_paths += [word for arg in args for word in arg.words if _is_directory_name(word.text)]
        record_assigned(state, [arg for arg in args if values.ROOT in arg.text or paths.suffix(arg.text)])
    else:
        record_assigned(state, args)


def _is_directory_name(text: str) -> bool:
    return "/" in text and values.ROOT not in text and not paths.suffix(text)


def _set(state: State, _: str, args: list[Arg]) -> None:
    target, rest = args[0], args[1:]
    tail = [arg.text for arg in rest[-4:]]
    if tail and tail[-1] == "PARENT_SCOPE":
        note_values(state, target.text, rest[:-1])
        state.scope.set_in_parent(target.text, flatten(rest[:-1]))
    elif "CACHE" in tail[:-1]:
        at = len(rest) - len(tail) + tail.index("CACHE")
        state.found.prose.update(arg.node for arg in rest[at + 2 : at + 3])
        rest = rest[:at]
        note_values(state, target.text, rest)
        _set_cache(state, target.text, flatten(rest), forced="FORCE" in tail or "INTERNAL" in tail)
    else:
        note_values(state, target.text, rest)
        state.assign(target, flatten(rest))


def _set_cache(state: State, name: str, value: Value, forced: bool) -> None:
    if name not in state.cache or (forced and not state.conditions):
        state.cache[name] = value
    else:
        state.cache[name] = values.merge(state.cache[name], value) or ()
    # The user can override it, so it must not decide a condition.
    if not forced and state.scope.get(name) is None:
        state.cache[name] = tuple(values.bounded((*slot, values.ABSENT)) for slot in state.cache[name][:1])
        state.cache[name] += value[1:]


def _unset(state: State, _: str, args: list[Arg]) -> None:
    if args[-1].text == "PARENT_SCOPE":
        state.scope.set_in_parent(args[0].text, ())
    elif args[-1].text != "CACHE":
        state.assign(args[0], state.cache.get(args[0].text, ()))


def _option(state: State, _: str, args: list[Arg]) -> None:
    state.cache[args[0].text] = values.single(values.unknown(args[0].text))


def _project(state: State, _: str, args: list[Arg]) -> None:
    directory = state.directory
    directory.project, directory.project_name = directory, values.certain(args[0].value) or ""
    state.found.pinned += args[0].words
    source, binary = values.single(directory.source_word), values.single(directory.binary_word)
    state.scope.set("PROJECT_NAME", args[0].value)
    state.scope.set("PROJECT_SOURCE_DIR", source)
    state.scope.set("PROJECT_BINARY_DIR", binary)
    state.cache[f"{args[0].text}_SOURCE_DIR"] = source
    state.cache[f"{args[0].text}_BINARY_DIR"] = binary
    if directory is directory.top:
        state.cache["CMAKE_PROJECT_NAME"] = args[0].value


def _policy(state: State, _: str, args: list[Arg]) -> None:
    state.found.prose.update(arg.node for arg in args)
    state.policies = state.policies.after([arg.text for arg in args])


def _math(state: State, _: str, args: list[Arg]) -> None:
    found = _ARITHMETIC.fullmatch(values.certain(args[2].value) or "")
    if not found:
        state.assign(args[1], values.UNKNOWN_VALUE)
        return
    left, right = int(found[1]), int(found[3] or 0)
    result = {"-": left - right, "*": left * right}.get(found[2], left + right)
    state.assign(args[1], values.constant(str(result)))


def _parse_arguments(state: State, _: str, args: list[Arg]) -> None:
    given = flatten(args[4:])
    if args[0].text == "PARSE_ARGV":
        count = int(values.certain(state.variable("ARGC") or ()) or 0)
        first = int(args[1].text) if args[1].text.isdecimal() else 0
        given = tuple(slot for index in range(first, count) for slot in state.variable(f"ARGV{index}") or ())
        args = args[2:]
    prefix = args[0].text
    flags, single, multiple = ([word.text for word in arg.words] for arg in args[1:4])
    collected: dict[str, list[Slot]] = {name: [] for name in (*single, *multiple, "UNPARSED_ARGUMENTS")}
    # An unknown argument could be any keyword.
    unsure = any(word.text == values.UNKNOWN for word in values.words(given))
    switches = dict.fromkeys(flags, values.UNKNOWN_VALUE if unsure else values.constant("FALSE"))
    current = "UNPARSED_ARGUMENTS"
    for slot in given:
        text = slot[0].text
        if text in switches:
            switches[text] = values.constant("TRUE") if len(slot) == 1 else values.UNKNOWN_VALUE
            current = "UNPARSED_ARGUMENTS"
        elif text in collected:
            current = text
        else:
            collected[current].append(slot)
            current = "UNPARSED_ARGUMENTS" if current in single else current
    for name, value in switches.items():
        state.scope.set(f"{prefix}_{name}", value)
    for name, slots in collected.items():
        state.scope.set(f"{prefix}_{name}", tuple(slots))


HANDLERS: dict[str, Handler] = {
    "set": _set,
    "unset": _unset,
    "option": _option,
    "cmake_dependent_option": _option,
    "project": _project,
    "cmake_minimum_required": _policy,
    "cmake_policy": _policy,
    "math": _math,
    "cmake_parse_arguments": _parse_arguments,
}
