"""The `string()` command."""

import re
from collections.abc import Callable

from relocate.languages.cmake import documents
from relocate.languages.cmake.documents import TracedText
from relocate.languages.cmake.evaluation.commands.handler import Handler
from relocate.languages.cmake.evaluation.commands.variables import note_values
from relocate.languages.cmake.evaluation.conditions import remember_groups
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.regexes import regex
from relocate.traced import tracing, values
from relocate.traced.values import UNKNOWN, Slot, Value, Word

SIMPLE_OPERATIONS: dict[str, Callable[[str], str]] = {
    "TOLOWER": str.lower,
    "TOUPPER": str.upper,
    "STRIP": str.strip,
    "MAKE_C_IDENTIFIER": lambda text: re.sub(rf"[^\w{UNKNOWN}]", "_", text),
}
_AT_VARIABLE = re.compile(r"@([\w/.+-]+)@")
_ANY_VARIABLE = re.compile(_AT_VARIABLE.pattern + r"|\$\{([\w/.+-]+)\}")


def _glued(args: list[Arg]) -> Value:
    result: Value = ()
    for arg in args:
        result = values.concat_values(result, arg.value)
    return result


def _word(arg: Arg) -> Word:
    """An argument that is meant as one string."""
    if len(arg.value) > 1:
        return values.fixed(values.certain(arg.value) or UNKNOWN)
    return arg.value[0][0] if arg.value else values.EMPTY


def joined(value: Value, glue: Value) -> Value:
    if len(glue) > 1 or not value:
        return value
    separator = glue[0][0] if glue else values.EMPTY
    pieces = [piece for word in values.words(value) for piece in (separator, word)]
    whole = values.concat(*pieces[1:])
    return ((whole,),) if values.certain(value) is not None else ((whole, values.ABSENT),)


def _split(value: Value, separator: str) -> Value:
    slots: list[Slot] = []
    for slot in value:
        for word in slot:
            for piece in TracedText(word).matches(re.compile(f"(?:(?!{separator}).)+", re.DOTALL)):
                slots.append((piece,) if len(slot) == 1 else (piece, values.EMPTY))
    return tuple(slots)


def _replace_text(text: str, old: str, new: str) -> str:
    return UNKNOWN if UNKNOWN in old else text.replace(old, new) if old else text


def _replace(state: State, _: str, args: list[Arg]) -> None:
    old, new, value = _word(args[0]), _word(args[1]), _glued(args[3:])
    if old.text == ";":
        result = joined(value, args[1].value)
    elif new.text == ";" and old.text:
        result = _split(value, re.escape(old.text))
    else:
        result = values.each(value, lambda word: _replaced(word, old, new))
    state.assign(args[2], result)


def _replaced(word: Word, old: Word, new: Word) -> Word:
    # Flag strings are long and often edited; leaving them whole keeps their paths reachable.
    if " " in word.text and old.text not in word.text:
        return word
    if documents.is_read(word):
        return TracedText(word).replaced(old.text, new)
    return values.derive(_replace_text, word, old, new)


def _substitute(text: str, pattern: str, replacement: str) -> str:
    compiled = None if UNKNOWN in pattern or text == UNKNOWN else regex(pattern)
    if compiled is None:
        return UNKNOWN

    def fill(found: re.Match[str]) -> str:
        groups = [found[0], *found.groups(), *[""] * 10]
        return re.sub(r"\\(\d)", lambda mark: groups[int(mark[1])] or "", replacement) if found[0] else ""

    return compiled.sub(fill, text)


def regex_replaced(word: Word, pattern: Arg, replacement: Arg) -> Word:
    if documents.is_read(word) and (compiled := regex(_word(pattern).text)):
        return TracedText(word).substituted(compiled, _word(replacement).text)
    return values.derive(_substitute, word, _word(pattern), _word(replacement))


def _first_match(text: str, pattern: str) -> str:
    compiled = None if UNKNOWN in pattern + text else regex(pattern)
    if compiled is None:
        return UNKNOWN
    found = compiled.search(text)
    return found[0] if found else ""


def _regex(state: State, _: str, args: list[Arg]) -> None:
    state.found.prose.add(args[1].node)
    if args[0].text == "REPLACE":
        result = values.each(_glued(args[4:]), lambda word: regex_replaced(word, args[1], args[2]))
        state.assign(args[3], _as_list(result) if ";" in _word(args[2]).text else result)
        return
    value, pattern = _glued(args[3:]), _word(args[1])
    text, compiled = values.certain(value), None if UNKNOWN in pattern.text else regex(pattern.text)
    is_all = args[0].text == "MATCHALL"
    if compiled and text is not None and (is_all or any(map(documents.is_read, values.words(value)))):
        whole = documents.as_text(value)
        remember_groups(state, compiled.search(text), whole)
        found = TracedText(whole).matches(compiled)[: None if is_all else 1]
        state.assign(args[2], tuple((word,) for word in found))
        return
    remember_groups(state, compiled.search(text) if compiled and text is not None else None)
    if not is_all and len(value) == 1:
        state.assign(args[2], values.each(value, lambda word: values.derive(_first_match, word, pattern)))
    else:
        state.assign(args[2], values.UNKNOWN_VALUE)


def _as_list(value: Value) -> Value:
    is_one_text = len(value) == 1 == len(value[0]) and any(tracing.literals(value[0][0]))
    return TracedText(value[0][0]).elements() if is_one_text and tracing.is_plain(value[0][0]) else value


def _append(state: State, name: str, args: list[Arg]) -> None:
    note_values(state, args[0].text, args[1:])
    sides = [state.variable(args[0].text) or (), _glued(args[1:])]
    state.assign(args[0], values.concat_values(*(sides if name == "string APPEND" else sides[::-1])))


def _concat(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[0], _glued(args[1:]))


def _join(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[1], joined(tuple(slot for arg in args[2:] for slot in arg.value), args[0].value))


def _simple(state: State, name: str, args: list[Arg]) -> None:
    operation = SIMPLE_OPERATIONS[name.split()[1]]
    state.assign(args[-1], values.each(_glued(args[:-1]), lambda word: excerpt(operation, word)))


def excerpt(operation: Callable[..., str], word: Word, *others: Word) -> Word:
    """The result of an operation. Where it only picks out a piece of a file's text, it is that piece."""
    result = values.derive(operation, word, *others)
    start = word.text.rfind(result.text) if documents.is_read(word) else -1
    return result if start < 0 else TracedText(word).cut(start, start + len(result.text))


def _substring_text(text: str, start: str, length: str) -> str:
    if UNKNOWN in text or not start.isdecimal() or not length.removeprefix("-").isdecimal():
        return UNKNOWN
    return text[int(start) :] if length.startswith("-") else text[int(start) : int(start) + int(length)]


def _substring(state: State, _: str, args: list[Arg]) -> None:
    start, length = _word(args[1]), _word(args[2])
    state.assign(
        args[3], values.each(args[0].value, lambda word: excerpt(_substring_text, word, start, length))
    )


def _measure(state: State, name: str, args: list[Arg]) -> None:
    def length(text: str) -> str:
        return UNKNOWN if UNKNOWN in text else str(len(text))

    def position(text: str, wanted: str) -> str:
        find = text.rfind if args[-1].text == "REVERSE" else text.find
        return UNKNOWN if UNKNOWN in text + wanted else str(find(wanted))

    if name == "string LENGTH":
        state.assign(args[1], values.single(values.derive(length, _word(args[0]))))
    else:
        state.assign(args[2], values.single(values.derive(position, _word(args[0]), _word(args[1]))))


def _pass_through(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[1], args[0].value)


def configured(state: State, template: Word, at_only: bool) -> Word:
    """The text with its variables filled in."""
    marks = (_AT_VARIABLE if at_only else _ANY_VARIABLE).finditer(template.text)
    names = ((found, found[found.lastindex or 0]) for found in marks)
    return TracedText(template).spliced(
        (
            found,
            [values.unknown(name) if (value := state.variable(name)) is None else documents.as_text(value)],
        )
        for found, name in names
    )


def _configure(state: State, _: str, args: list[Arg]) -> None:
    at_only = any(arg.text == "@ONLY" for arg in args[2:])
    result = values.each(args[0].value, lambda word: configured(state, word, at_only))
    state.assign(args[1], _as_list(result))


def _separate_arguments(state: State, _: str, args: list[Arg]) -> None:
    value = args[-1].value if len(args) > 2 else state.variable(args[0].text) or ()
    state.assign(args[0], _split(value, r"\s"))


def _opaque(position: int) -> Handler:
    return lambda state, _, args: state.assign(args[position], values.UNKNOWN_VALUE)


HANDLERS: dict[str, Handler] = {
    "string APPEND": _append,
    "string PREPEND": _append,
    "string CONCAT": _concat,
    "string JOIN": _join,
    "string REPLACE": _replace,
    "string REGEX": _regex,
    "string SUBSTRING": _substring,
    "string LENGTH": _measure,
    "string FIND": _measure,
    "string GENEX_STRIP": _pass_through,
    "string CONFIGURE": _configure,
    "separate_arguments": _separate_arguments,
    **{f"string {name}": _simple for name in SIMPLE_OPERATIONS},
    **{f"string {name}": _opaque(0) for name in ("MD5", "SHA1", "SHA256", "TIMESTAMP", "UUID", "JSON")},
    **{f"string {name}": _opaque(-1) for name in ("COMPARE", "RANDOM", "ASCII", "HEX", "REPEAT")},
}
