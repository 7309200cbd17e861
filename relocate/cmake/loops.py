"""The turns of a `foreach()`."""

from collections.abc import Generator, Iterator
from zlib import crc32

from relocate.cmake import values
from relocate.cmake.lexer import Command
from relocate.cmake.recording import record_assigned
from relocate.cmake.state import Arg, State, flatten
from relocate.cmake.values import Value, Word
from relocate.core import paths

# Each turn sets the loop's variables, and tells whether it is certain to happen.
Turns = Generator[bool, None, None]

_SAMPLED_FROM = 800
_ONE_IN = 50


def foreach(state: State, head: Command, only_computes: bool = False) -> Turns:
    args = state.expand(head)
    words = [arg.text for arg in args]
    record_assigned(state, args[1:])
    names = words[: words.index("IN")] if "ZIP_LISTS" in words and "IN" in words else words[:1]
    outer = {name: state.scope.variables.get(name) for name in names}
    try:
        for assigned, is_certain in _turns(state, names, args[len(names) :], only_computes) if names else ():
            for name, value in assigned.items():
                state.scope.set(name, value)
            yield is_certain
    finally:
        for name, earlier in outer.items():
            state.scope.set(name, earlier)


def _turns(
    state: State, names: list[str], args: list[Arg], only_computes: bool
) -> Iterator[tuple[dict[str, Value], bool]]:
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
        items = _items(state, args)
        for slot in _sampled(state, items) if only_computes and len(items) > _SAMPLED_FROM else items:
            for word in filter(lambda word: word.text, slot):
                yield {names[0]: values.single(word)}, len(slot) == 1 and word.text != values.UNKNOWN


def _sampled(state: State, items: Value) -> Value:
    """A loop that only reshapes a very long glob treats all alike: take the moving files and a sample."""

    def is_wanted(word: Word) -> bool:
        found = values.found_file(word)
        return found is None or found in state.moving or crc32(paths.encode(paths.name(found))) % _ONE_IN == 0

    kept = tuple(slot for slot in items if is_wanted(slot[0]))
    return kept + values.UNKNOWN_VALUE * (len(kept) < len(items))


def _items(state: State, args: list[Arg]) -> Value:
    if not args or args[0].text != "IN":
        return flatten(args)
    items: Value = ()
    mode = ""
    for arg in args[1:]:
        if arg.text in ("LISTS", "ITEMS") and mode != "ITEMS":
            mode = arg.text
        else:
            listed = state.variable(arg.text) if mode == "LISTS" else arg.value
            items += values.UNKNOWN_VALUE if listed is None else listed
    return items
