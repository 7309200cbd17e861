"""Make's functions. One that is not here gives an unknown word."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from relocate.core import paths
from relocate.core.text import Span
from relocate.languages.make.expressions import Call
from relocate.languages.make.read import patterns
from relocate.languages.make.read.shell import shell
from relocate.traced import command_lines, tracing, values
from relocate.traced.values import EMPTY, UNKNOWN, Value, Word

if TYPE_CHECKING:
    from relocate.languages.make.read.interpreter import Interpreter

Function = Callable[["Interpreter", Call], Value]


def _changed(value: Value, change: Callable[[Word], Word]) -> Value:
    return values.each(value, lambda word: change(word) if word.text else word)


def _of_words(words: list[Word]) -> Value:
    return tuple((word,) for word in words)


def _first(make: "Interpreter", call: Call, index: int) -> list[Word]:
    """What the first word of an argument can be."""
    return values.words(make.expand(call.arguments[index])[:1]) or [EMPTY]


def substitute(make: "Interpreter", value: Value, pattern: Word, replacement: Word) -> Value:
    if UNKNOWN in pattern.text and not any(UNKNOWN in word.text for word in values.words(value)):
        return values.UNKNOWN_VALUE
    return _changed(value, lambda word: patterns.substituted(word, pattern, replacement))


def _patsubst(make: "Interpreter", call: Call) -> Value:
    value, pattern = make.expand(call.arguments[2]), _first(make, call, 0)[0]
    make.compared.append((pattern, call.argument))
    replacement = make.expand(call.arguments[1]) or values.single(EMPTY)
    results = [[substitute(make, value, pattern, word) for word in slot] for slot in replacement]
    return tuple(slot for found in results for slot in values.either(found))


def _before(text: str, old: str) -> Span | None:
    return (0, text.index(old)) if text.count(old) == 1 else None


def _after(text: str, old: str) -> Span | None:
    return (text.index(old) + len(old), len(text)) if text.count(old) == 1 else None


def _replaced(old: Word, new: Word, word: Word) -> Word:
    if old.text not in word.text:
        return word
    if word.text.count(old.text) > 1 or len(old.text) == 1:
        return values.derive(str.replace, word, old, new)
    return values.concat(values.excerpt(_before, word, old), new, values.excerpt(_after, word, old))


def _subst(make: "Interpreter", call: Call) -> Value:
    value, old = make.expand(call.arguments[2]), _first(make, call, 0)[0]
    if not old.text or UNKNOWN in old.text:
        return values.UNKNOWN_VALUE
    if old.text in ":;," and not call.arguments[1].groups:
        return _of_words([piece for word in values.words(value) for piece in command_lines.pieces(word)])
    make.compared.append((old, call.argument))
    return values.either([_changed(value, partial(_replaced, old, new)) for new in _first(make, call, 1)])


def _add(make: "Interpreter", call: Call, is_prefix: bool) -> Value:
    added, value = make.expand(call.arguments[0]), make.expand(call.arguments[1])
    result: list[values.Slot] = []
    for slot in value:
        present = tuple(word for word in slot if word.text)
        joined = values.concat_values(*((added, (present,)) if is_prefix else ((present,), added)))
        result += [each + (EMPTY,) * (len(present) < len(slot)) for each in joined if present]
    return tuple(result)


def _filter(make: "Interpreter", call: Call, keeps_matches: bool) -> Value:
    slots = make.expand(call.arguments[0])
    make.compared += [(word, call.argument) for word in values.words(slots)]
    # What is taken out on some branches only is still there on the others.
    texts = {word.text for word in values.words(tuple(s for s in slots if keeps_matches or len(s) == 1))}
    wildcards = [text for text in texts if "%" in text]

    def kept(word: Word) -> Word:
        matches = word.text in texts or any(patterns.stem_span(word.text, each) for each in wildcards)
        return word if matches == keeps_matches or word.text == UNKNOWN else EMPTY

    return tuple(slot for slot in _changed(make.expand(call.arguments[1]), kept) if values.words((slot,)))


def _each_word(change: Callable[[Word], Word]) -> Function:
    return lambda make, call: _changed(make.expand(call.arguments[0]), change)


def _part_of_path(part: Callable[[Word], Word]) -> Function:
    """The whole path must stay right too, though only a part of it goes on."""

    def function(make: "Interpreter", call: Call) -> Value:
        value = make.expand(call.arguments[0])
        make.compared += [
            (word, call.argument) for word in values.words(value) if not tracing.found_file(word)
        ]
        return _changed(value, part)

    return function


def _stem_span(text: str) -> Span:
    return 0, len(paths.stem(text))


def _directory(word: Word) -> Word:
    return values.excerpt(patterns.directory_span, word) if "/" in word.text else values.derive(_dir, word)


def _dir(text: str) -> str:
    return text[: text.rfind("/") + 1] or "./"


def _absolute(make: "Interpreter", call: Call) -> Value:
    value = make.expand(call.arguments[0])
    return _changed(value, lambda word: values.derive(values.normalize, values.rooted(word, make.base)))


def _word(make: "Interpreter", call: Call) -> Value:
    index = _first(make, call, 0)[0].text
    return (
        make.expand(call.arguments[1])[int(index) - 1 : int(index)]
        if index.isdecimal()
        else values.UNKNOWN_VALUE
    )


def _foreach(make: "Interpreter", call: Call) -> Value:
    name, result = _first(make, call, 0)[0].text, list[values.Slot]()
    for slot in make.expand(call.arguments[1]):
        for word in values.words((slot,)):
            with make.bound({name: values.single(word)}):
                result += [each + (EMPTY,) * (len(slot) > 1) for each in make.expand(call.arguments[2])]
    return tuple(result)


def _if(make: "Interpreter", call: Call) -> Value:
    """It is decided only in a loop or a call. Elsewhere the command line can change any variable."""
    condition, *branches = call.arguments[:3]
    text = values.certain(make.expand(condition)) if make.is_in_call else None
    taken = branches if text is None else branches[:1] if text else branches[1:]
    found = [make.expand(branch) for branch in taken]
    return values.either(found + [()] * (len(found) < 1 + (text is None)))


def _call(make: "Interpreter", call: Call) -> Value:
    name = _first(make, call, 0)[0].text
    if name == "my-dir":  # Android's
        return values.single(values.anchored(call.argument.command.path, holder=True))
    with make.bound(make.arguments_of(call)):
        return make.value_of(name)


def _wildcard(make: "Interpreter", call: Call) -> Value:
    return _of_words(
        [match for word in make.words(call.arguments[0]) for match in make.glob(word, call.argument)]
    )


def _nothing(make: "Interpreter", call: Call) -> Value:
    return ()


# Each with the number of arguments that it needs.
FUNCTIONS: dict[str, tuple[Function, int]] = {
    "abspath": (_absolute, 1),
    "addprefix": (partial(_add, is_prefix=True), 2),
    "addsuffix": (partial(_add, is_prefix=False), 2),
    "basename": (_each_word(partial(values.excerpt, _stem_span)), 1),
    "call": (_call, 1),
    "dir": (_part_of_path(_directory), 1),
    "error": (_nothing, 1),
    "eval": (lambda make, call: make.evaluate(call), 1),
    "filter": (partial(_filter, keeps_matches=True), 2),
    "filter-out": (partial(_filter, keeps_matches=False), 2),
    "firstword": (lambda make, call: make.expand(call.arguments[0])[:1], 1),
    "foreach": (_foreach, 3),
    "if": (_if, 2),
    "info": (_nothing, 1),
    "lastword": (lambda make, call: make.expand(call.arguments[0])[-1:], 1),
    "notdir": (_part_of_path(partial(values.excerpt, patterns.name_span)), 1),
    "or": (lambda make, call: values.either(list(map(make.expand, call.arguments))), 1),
    "patsubst": (_patsubst, 3),
    "realpath": (_absolute, 1),
    "shell": (shell, 1),
    "sort": (_each_word(lambda word: word), 1),
    "strip": (_each_word(lambda word: word), 1),
    "subst": (_subst, 3),
    "suffix": (_each_word(partial(values.derive, paths.suffix)), 1),
    "warning": (_nothing, 1),
    "wildcard": (_wildcard, 1),
    "word": (_word, 2),
}
