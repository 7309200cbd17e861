"""The `list()` command."""

from collections.abc import Callable

from relocate.languages.cmake.evaluation.commands import strings
from relocate.languages.cmake.evaluation.commands.handler import Handler, after
from relocate.languages.cmake.evaluation.commands.variables import note_values
from relocate.languages.cmake.evaluation.expansion import Arg, flatten
from relocate.languages.cmake.evaluation.recording import record_assigned, record_name
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Filter
from relocate.languages.cmake.regexes import regex
from relocate.traced import values
from relocate.traced.statements import Argument
from relocate.traced.values import UNKNOWN, Slot, Value, Word


def _current(state: State, arg: Arg) -> Value:
    return state.variable(arg.text) or ()


def _indexes(args: list[Arg], value: Value) -> list[int] | None:
    """Positions mean something only in a list whose length is certain."""
    if any(not word.text or word.text == UNKNOWN for slot in value for word in slot):
        return None
    try:
        return [range(len(value))[int(values.certain(arg.value) or "")] for arg in args]
    except (ValueError, IndexError):
        return None


def _add(state: State, name: str, args: list[Arg]) -> None:
    added = args[2:] if name == "list INSERT" else args[1:]
    note_values(state, args[0].text, added)
    current = _current(state, args[0])
    position = 0 if name == "list PREPEND" else len(current)
    if name == "list INSERT":
        position = (_indexes(args[1:2], current) or [0])[0]
    state.assign(args[0], current[:position] + flatten(added) + current[position:])


def _keep(value: Value, wanted: Callable[[Word], bool]) -> Value:
    kept: list[Slot] = []
    for slot in value:
        left = tuple(word for word in slot if not word.text or wanted(word))
        if len(left) == len(slot):
            kept.append(slot)
        elif any(word.text for word in left):
            kept.append(values.bounded((*left, values.EMPTY)))
    return tuple(kept)


def _remove_item(state: State, _: str, args: list[Arg]) -> None:
    removers = {word.text: word for word in values.words(flatten(args[1:])) if word.text != UNKNOWN}
    current = _current(state, args[0])
    hit = {slot for slot in current for word in slot if word.text in removers}
    for word in removers.values():
        record_name(state, "target", word)
    state.found.same_text += [
        (word, removers[word.text]) for slot in hit for word in slot if word.text in removers
    ]
    record_assigned(state, args[1:])
    _note_near_misses(
        state, args[1].node, current, removers.keys() - {word.text for slot in hit for word in slot}
    )
    left = {slot: _keep((slot,), lambda word: word.text not in removers) for slot in hit}
    if any(left.values()):
        state.assign(args[0], tuple(kept for slot in current for kept in left.get(slot, (slot,))))
    elif hit:
        state.assign(args[0], tuple([slot for slot in current if slot not in hit]))


def _note_near_misses(state: State, node: Argument, current: Value, missed: set[str]) -> None:
    if wanted := {path for text in missed if (path := values.to_path(text)) and path in state.snapshot}:
        listed = {values.to_path(word.text) for word in values.words(current)}
        state.found.near_misses += [(node, path) for path in sorted(wanted) if path in listed]


def _filter(state: State, _: str, args: list[Arg]) -> None:
    state.found.prose.add(args[3].node)
    text = values.certain(args[3].value)
    pattern = None if text is None else regex(text)
    if pattern:
        state.found.filters += [
            Filter(word, values.words(_current(state, args[0]))) for word in args[3].words
        ]
        including = args[1].text == "INCLUDE"
        kept = _keep(
            _current(state, args[0]),
            lambda word: UNKNOWN in word.text or bool(pattern.search(word.text)) == including,
        )
        state.assign(args[0], kept)


def _transform(state: State, _: str, args: list[Arg]) -> None:
    action, value = args[1].text, _current(state, args[0])
    used = {"APPEND": 3, "PREPEND": 3, "REPLACE": 4}.get(action, 2)
    selector, output = after(args[used:], "REGEX"), after(args[used:], "OUTPUT_VARIABLE")
    pattern = regex(selector.text) if selector else None
    chosen = None
    if len(args) > used and args[used].text == "AT":
        chosen = _indexes([arg for arg in args[used + 1 :] if arg.text.lstrip("-").isdecimal()], value)
    changed: list[Slot] = []
    for index, slot in enumerate(value):
        present = tuple(word for word in slot if word.text)
        if (
            not present
            or (pattern and not pattern.search(present[0].text))
            or index not in (chosen or [index])
        ):
            changed.append(slot)
        else:
            changed.append(
                _transformed(action, present, args) + tuple(word for word in slot if not word.text)
            )
    state.assign(output or args[0], tuple(changed))


def _transformed(action: str, slot: Slot, args: list[Arg]) -> Slot:
    if action in ("APPEND", "PREPEND"):
        extra = args[2].value[0] if args[2].value else (values.EMPTY,)
        return values.concat_slots(slot, extra) if action == "APPEND" else values.concat_slots(extra, slot)
    if action == "REPLACE":
        return tuple(strings.regex_replaced(word, args[2], args[3]) for word in slot)
    operation = strings.SIMPLE_OPERATIONS.get(action)
    return tuple(strings.excerpt(operation, word) for word in slot) if operation else slot


def _length(state: State, _: str, args: list[Arg]) -> None:
    value = state.variable(args[0].text)
    known = value is not None and _indexes([], value) is not None
    state.assign(args[1], values.constant(str(len(value or ()))) if known else values.UNKNOWN_VALUE)


def _get(state: State, _: str, args: list[Arg]) -> None:
    value = _current(state, args[0])
    positions = _indexes(args[1:-1], value)
    if positions is None and args[1].text == "0" and value and all(word.text for word in value[0]):
        positions = [0]
    state.assign(
        args[-1], values.UNKNOWN_VALUE if positions is None else tuple(value[at] for at in positions)
    )


def _find(state: State, _: str, args: list[Arg]) -> None:
    members = values.certain(state.variable(args[0].text) or values.UNKNOWN_VALUE)
    wanted = values.certain(args[1].value)
    if members is None or wanted is None:
        state.assign(args[2], values.UNKNOWN_VALUE)
    else:
        elements = members.split(";")
        state.assign(args[2], values.constant(str(elements.index(wanted) if wanted in elements else -1)))


def _remove_at(state: State, _: str, args: list[Arg]) -> None:
    value = _current(state, args[0])
    positions = _indexes(args[1:], value) or ([0] if args[1].text == "0" else [])
    # Perhaps removing what is only perhaps there changes nothing, and a loop may do so very often.
    if "?" not in state.conditions or any(len(value[at]) == 1 for at in positions if value):
        state.assign(args[0], tuple(slot for index, slot in enumerate(value) if index not in positions))


def _pop(state: State, name: str, args: list[Arg]) -> None:
    slots = list(_current(state, args[0]))
    end = 0 if name == "list POP_FRONT" else -1
    taken = [(slots.pop(end),) if slots else () for _ in range(max(len(args) - 1, 1))]
    for output, value in zip(args[1:], taken, strict=False):
        state.assign(output, value)
    state.assign(args[0], tuple(slots))


def _sublist(state: State, _: str, args: list[Arg]) -> None:
    value = _current(state, args[0])
    start = _indexes(args[1:2], value)
    count = int(args[2].text) if args[2].text.isdecimal() else len(value)
    state.assign(args[3], value if start is None else value[start[0] : start[0] + count])


def _join(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[2], strings.joined(_current(state, args[0]), args[1].value))


def _reverse(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[0], _current(state, args[0])[::-1])


def _sort(state: State, _: str, args: list[Arg]) -> None:
    state.assign(args[0], tuple(sorted(_current(state, args[0]), key=lambda slot: slot[0].text)))


def _remove_duplicates(state: State, _: str, args: list[Arg]) -> None:
    # Equal text from another literal stays, because that literal needs its edit too.
    state.assign(args[0], tuple(dict.fromkeys(_current(state, args[0]))))


HANDLERS: dict[str, Handler] = {
    "list APPEND": _add,
    "list PREPEND": _add,
    "list INSERT": _add,
    "list REMOVE_ITEM": _remove_item,
    "list REMOVE_AT": _remove_at,
    "list REMOVE_DUPLICATES": _remove_duplicates,
    "list FILTER": _filter,
    "list TRANSFORM": _transform,
    "list LENGTH": _length,
    "list GET": _get,
    "list FIND": _find,
    "list POP_FRONT": _pop,
    "list POP_BACK": _pop,
    "list SUBLIST": _sublist,
    "list JOIN": _join,
    "list REVERSE": _reverse,
    "list SORT": _sort,
}
