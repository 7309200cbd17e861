"""Deciding an `if()`, where its inputs are certain. None means that it could go either way."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from relocate.core import filetypes, paths
from relocate.languages.cmake import documents
from relocate.languages.cmake.documents import TracedText
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import Field, record, record_assigned
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Filter, Role
from relocate.languages.cmake.regexes import regex
from relocate.traced import values
from relocate.traced.values import UNKNOWN, Value, Word

_TRUE = frozenset({"1", "ON", "YES", "TRUE", "Y"})
_FALSE = frozenset({"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"})
_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}
_FILE_TESTS = (
    "EXISTS",
    "IS_DIRECTORY",
    "IS_SYMLINK",
    "IS_READABLE",
    "IS_WRITABLE",
    "IS_EXECUTABLE",
    "IS_NEWER_THAN",
)
_PROBES = dict.fromkeys(_FILE_TESTS, Role.PATH) | {"TARGET": Role.TARGET, "TEST": Role.TEST}
_TESTS_TO_RECORD = frozenset({*_PROBES, "MATCHES", "STREQUAL"})
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*")
_MOST_ARGUMENTS = 200


def evaluate(state: State, args: list[Arg], is_deciding: bool) -> bool | None:
    """Note the paths, names and patterns that a condition tests, and decide it if that is wanted."""
    if len(args) == 1:
        return _truth(state, args[0]) if is_deciding else None
    _record_operands(state, args)
    if not is_deciding or len(args) > _MOST_ARGUMENTS:
        return None
    return _either(state, args, [arg.text if arg.node.quoting == "unquoted" else "" for arg in args])


def _record_operands(state: State, args: list[Arg]) -> None:
    for index, arg in enumerate(args[1:]):
        keyword = args[index].text
        if keyword not in _TESTS_TO_RECORD:
            continue
        if keyword in _PROBES:
            operands = [args[index - 1], arg] if keyword == "IS_NEWER_THAN" else [arg]
            record(state, [Field(keyword, _PROBES[keyword], operand) for operand in operands])
        elif keyword == "STREQUAL":
            record_assigned(state, [arg])
        else:
            state.found.prose.add(arg.node)
            subject = args[max(index - 1, 0)]
            tested = values.words(state.variable(subject.text) or subject.value)
            state.found.filters += [Filter(word, tested) for word in arg.words]


def _either(state: State, args: list[Arg], keywords: list[str]) -> bool | None:
    """AND and OR have one precedence, and go from left to right."""
    if ("AND" in keywords or "OR" in keywords) and (index := _last_operator(keywords)) is not None:
        left = _either(state, args[:index], keywords[:index])
        sides = (left, _either(state, args[index + 1 :], keywords[index + 1 :]))
        decisive = keywords[index] == "OR"
        return decisive if decisive in sides else None if None in sides else not decisive
    if not args:
        return False
    if keywords[0] == "NOT":
        inner = _either(state, args[1:], keywords[1:])
        return None if inner is None else not inner
    if keywords[0] == "(" and keywords[-1] == ")":
        return _either(state, args[1:-1], keywords[1:-1])
    if len(args) == 1:
        return _truth(state, args[0])
    if len(args) == 2:
        return _unary(state, keywords[0], args[1])
    return _binary(state, args[0], keywords[1], args[2]) if len(args) == 3 else None


def _last_operator(keywords: list[str]) -> int | None:
    """The index of the last AND or OR outside parentheses."""
    depth = 0
    for index, word in reversed(list(enumerate(keywords))):
        depth += (word == ")") - (word == "(")
        if depth == 0 and word in ("AND", "OR"):
            return index
    return None


@lru_cache(maxsize=1024)
def _is_false(text: str) -> bool:
    return text.upper() in _FALSE or text.endswith("-NOTFOUND")


def _truth(state: State, arg: Arg) -> bool | None:
    text = values.certain(arg.value)
    if text is None:
        return None
    if _is_false(text) or text.upper() in _TRUE or text.isdigit():
        return not _is_false(text)
    value = state.scope.get(text) if arg.node.quoting == "unquoted" else None
    if value is None:
        return None
    for slot in value:
        for word in slot:
            if word.text == UNKNOWN or _is_false(word.text):
                break
        else:
            return True
    content = values.certain(value)
    return None if content is None else not _is_false(content)


def _in_scope(state: State, name: str) -> Value:
    value = state.scope.get(name)
    return values.UNKNOWN_VALUE if value is None else value


def _unary(state: State, test: str, arg: Arg) -> bool | None:
    text = values.certain(arg.value)
    if text is None:
        return None
    if test == "IS_ABSOLUTE":
        return values.is_absolute(text)
    if test == "DEFINED":
        return True if values.certain(_in_scope(state, text)) else None
    path = values.to_path(text)
    if path is None or test not in ("EXISTS", "IS_DIRECTORY"):
        return None
    snapshot = state.snapshot
    if snapshot.is_directory(path) or path in snapshot:
        return True if test == "EXISTS" or snapshot.is_directory(path) else None
    # Anything else may be made or downloaded, but a source or template beside tracked files is not there.
    is_absent = (filetypes.is_compiled(path) or path.endswith(".in")) and snapshot.is_directory(
        paths.parent(path)
    )
    return False if is_absent and path not in state.found.outputs else None


def _operand(state: State, arg: Arg) -> str | None:
    text = values.certain(arg.value)
    if text is None or arg.node.quoting != "unquoted":
        return text
    if (value := state.scope.get(text)) is not None:
        return values.certain(value)
    # A name that nothing here sets may still be a variable of CMake's or the user's.
    is_written_name = arg.node.template.is_constant and _VARIABLE_NAME.fullmatch(text)
    return None if is_written_name else text


def _binary(state: State, first: Arg, test: str, second: Arg) -> bool | None:
    left = _operand(state, first)
    if test == "MATCHES":
        return _matches(state, first, left, values.certain(second.value))
    if test == "IN_LIST":
        members = values.certain(_in_scope(state, second.text))
        return None if left is None or members is None else left in members.split(";")
    right = _operand(state, second)
    if left is None or right is None:
        return None
    if test == "STREQUAL":
        return left == right
    try:
        return _ORDERINGS[test](float(left), float(right))
    except (KeyError, ValueError):
        return None


def _matches(state: State, subject: Arg, text: str | None, pattern: str | None) -> bool | None:
    compiled = None if pattern is None else regex(pattern)
    if text is None or compiled is None:
        remember_groups(state, None)
        return None
    found = compiled.search(text)
    if found:
        words = values.words(state.scope.get(subject.text) or subject.value)
        is_read = len(words) == 1 and words[0].text == text and documents.is_read(words[0])
        remember_groups(state, found, words[0] if is_read else None)
    return found is not None


def remember_groups(state: State, found: re.Match[str] | None, subject: Word | None = None) -> None:
    """`subject` is the word that was matched, if the groups are to keep their origins in it."""
    groups: list[Value] = [values.UNKNOWN_VALUE] * 4
    if found and subject:
        pieces = (TracedText(subject).cut(*found.span(number)) for number in range(found.re.groups + 1))
        groups = [values.single(piece) if piece.text else () for piece in pieces]
    elif found:
        groups = [values.constant(text or "") for text in (found[0], *found.groups())]
    for number, group in enumerate(groups):
        state.scope.set(f"CMAKE_MATCH_{number}", group)
