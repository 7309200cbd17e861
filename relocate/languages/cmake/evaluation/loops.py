"""The turns of a `foreach()`."""

from collections.abc import Generator, Iterator

from relocate.languages.cmake.evaluation.expansion import Arg, flatten
from relocate.languages.cmake.evaluation.recording import record_assigned
from relocate.languages.cmake.evaluation.state import State
from relocate.traced import values
from relocate.traced.statements import Command
from relocate.traced.values import Value

# Each turn sets the loop's variables, and tells whether it is certain to happen.
Turns = Generator[bool, None, None]


def foreach(state: State, head: Command) -> Turns:
    args = state.expand(head)
    words = [arg.text for arg in args]
    record_assigned(state, args[1:])
    if not words:
        return
    names = words[: words.index("IN", 1)] if "ZIP_LISTS" in words and "IN" in words[1:] else words[:1]
    outer = {name: state.scope.get(name) for name in names}
    try:
        for assigned, is_certain in _turns(state, names, args[len(names) :]):
            for name, value in assigned.items():
                state.scope.set(name, value)
            yield is_certain
    finally:
        for name, earlier in outer.items():
            state.scope.set(name, earlier)


def _turns(state: State, names: list[str], args: list[Arg]) -> Iterator[tuple[dict[str, Value], bool]]:
    words = [arg.text for arg in args]
    if words[:2] == ["IN", "ZIP_LISTS"]:
        lists = [state.variable(name) or () for name in words[2:]]
        names = names if len(names) > 1 else [f"{names[0]}_{index}" for index in range(len(lists))]
        for slots in zip(*lists, strict=False):
            yield {name: (slot,) for name, slot in zip(names, slots, strict=False)}, True
    elif words[:1] == ["RANGE"]:
        try:
            numbers = [int(word) for word in words[1:4]]
            start, stop, step = (0, numbers[0], 1) if len(numbers) == 1 else (*numbers, 1)[:3]
            counted = range(start, stop + 1, step)
        except ValueError:
            yield {names[0]: values.UNKNOWN_VALUE}, False
        else:
            yield from (({names[0]: values.constant(str(number))}, True) for number in counted)
    else:
        for slot in _items(state, args):
            for word in filter(lambda word: word.text, slot):
                yield {names[0]: values.single(word)}, len(slot) == 1 and word.text != values.UNKNOWN


def _items(state: State, args: list[Arg]) -> Value:
    if not args or args[0].text != "IN":
        return flatten(args)
    items: Value = ()
    mode = ""
    for arg in args[1:]:
        if arg.text in ("LISTS", "ITEMS") and mode != "ITEMS":
            mode = arg.text
        elif mode != "LISTS":
            items += arg.value
        else:
            for listed in (state.variable(name.text) for name in arg.words):
                items += values.UNKNOWN_VALUE if listed is None else listed
    return items
