"""The model's objects as plain data, and back.

A word that came into the call is written as its number among the inputs, and so keeps its origins. One
that the call made keeps only its text. Any other object is a list that starts with the name of its type.
"""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

from relocate.core.memory import Data
from relocate.languages.cmake import model
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.remembering.code import Code
from relocate.languages.cmake.model import Directory, Link, Role, Use
from relocate.traced import tracing, values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Derived, Fixed, Slot, Value, Word

# The name of a Fixed part that a replayed call has made.
_REMEMBERED = "(remembered)"
_RECORDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Arg, model.Target, model.SearchEntry, model.Output),
        *(model.Destination, model.InstallRule, model.InstallFilter),
    )
}
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {kind.__name__: kind for kind in (list, tuple, set, dict)}
_PLAIN = frozenset({str, bool, int, type(None)})


class Unrepeatable(Exception):
    """The call has done something that a summary cannot hold."""


def is_value(thing: object) -> bool:
    return type(thing) is tuple and (
        not thing or (type(thing[0]) is tuple and bool(thing[0]) and type(thing[0][0]) is Word)
    )


def has_remembered_part(word: Word) -> bool:
    return any(
        any(map(has_remembered_part, part.inputs))
        if isinstance(part, Derived)
        else isinstance(part, Fixed) and part.name == _REMEMBERED
        for part in tracing.leaves(word)
    )


_FIELDS = {
    name: [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
    for name, kind in _RECORDS.items()
}


# Links and conditions recur in every call, so each is a string that is parsed once.
@lru_cache(maxsize=16384)
def _link_text(link: Link) -> str:
    return json.dumps(link._replace(conditions=sorted(link.conditions)))  # type: ignore[arg-type]


@lru_cache(maxsize=16384)
def _link(text: str) -> Link:
    link = Link(*json.loads(text))
    return link._replace(conditions=frozenset(link.conditions))


@lru_cache(maxsize=4096)
def _set_text(conditions: frozenset[str]) -> str:
    return json.dumps(sorted(conditions))


@lru_cache(maxsize=4096)
def _set(text: str) -> frozenset[str]:
    return frozenset(json.loads(text))


class Surroundings:
    """What a summary refers to by number."""

    def __init__(self, code: Code, calls: list[Command], directory: Directory, inputs: list[Slot]) -> None:
        """`calls` are the call itself, and the outermost around it, if any."""
        self.code, self.slots = code, [*inputs, (values.EMPTY, values.ABSENT)]
        self.call_nodes: list[Command | Argument] = [*calls, *calls[0].arguments]
        self.directories = [directory]
        while parent := self.directories[-1].parent:
            self.directories.append(parent)

    @cached_property
    def words(self) -> list[Word]:
        return list(chain.from_iterable(self.slots))


class Encoder:
    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._slots = dict(zip(around.slots, count()))
        self._words = dict(zip(around.words, count()))
        self._uses: dict[Use, int] = {}
        # The words that the call has made, each as its text and the unset variable that it starts with.
        self.made: list[tuple[str, str]] = []
        self.uses: list[Data] = []

    def encode(self, thing: Any) -> Data:
        kind = type(thing)
        if kind in _PLAIN:
            return thing
        if kind is Word:
            return ["Word", self._word(thing)]
        if kind is frozenset:
            return ["frozenset", _set_text(thing)]
        if kind is Use:
            return ["Use", self._use(thing)]
        if kind is Command or kind is Argument:
            return ["Node", self._node(thing)]
        if kind is Directory:
            return ["Directory", self._directory(thing)]
        if is_value(thing):
            return ["Value", *self._value(thing)]
        if kind is list and thing and type(thing[0]) is Link:
            return ["Links", *map(_link_text, thing)]
        if kind.__name__ in _COLLECTIONS:
            return [kind.__name__, *map(self.encode, thing.items() if kind is dict else thing)]
        if kind.__name__ in _RECORDS:
            return [kind.__name__, *[self.encode(getattr(thing, name)) for name in _FIELDS[kind.__name__]]]
        raise Unrepeatable

    def _word(self, word: Word) -> int:
        if word not in self._words:
            self._words[word] = len(self._around.words) + len(self.made)
            is_unknown = word.text.startswith(values.UNKNOWN)
            self.made.append((word.text, tracing.unknown_start(word) if is_unknown else ""))
        return self._words[word]

    def _value(self, value: Value) -> list[Data]:
        """A run of the inputs' slots is two numbers in a row. Any other slot is a list of words."""
        pieces: list[Data] = []
        for slot in value:
            number = self._slots.get(slot)
            if number is None:
                pieces.append(list(map(self._word, slot)))
            elif pieces and pieces[-1] == number:
                pieces[-1] = number + 1
            else:
                pieces += [number, number + 1]
        return pieces

    def _use(self, use: Use) -> int:
        if use not in self._uses:
            self._uses[use] = len(self.uses)
            words = self._word(use.word), self._word(use.whole)
            places = self._node(use.argument), self._directory(use.directory), self._node(use.call)
            self.uses.append(
                [use.role.value, *words, use.path, *places, _set_text(use.conditions), use.for_build]
            )
        return self._uses[use]

    def _node(self, node: Command | Argument) -> int:
        if (number := self._around.code.node_numbers.get(node)) is not None:
            return number
        if node not in self._around.call_nodes:
            raise Unrepeatable
        return ~self._around.call_nodes.index(node)

    def _directory(self, directory: Directory) -> int:
        if directory not in self._around.directories:
            raise Unrepeatable
        return self._around.directories.index(directory)


class Decoder:
    def __init__(self, around: Surroundings, made: list[Data], uses: list[Data]) -> None:
        self._around = around
        self._words = around.words + [_made_word(*each) for each in made]
        self.uses = [self._use(*each) for each in uses]

    def decode(self, data: Data) -> Any:
        if type(data) is not list:
            return data
        kind = data[0]
        if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](map(self.decode, data[1:]))
        if kind in _RECORDS:
            return _RECORDS[kind](*map(self.decode, data[1:]))
        match kind:
            case "Word":
                return self._words[data[1]]
            case "frozenset":
                return _set(data[1])
            case "Use":
                return self.uses[data[1]]
            case "Node":
                return self._node(data[1])
            case "Directory":
                return self._around.directories[data[1]]
            case "Links":
                return list(map(_link, data[1:]))
        return self._value(data[1:])

    def _value(self, pieces: list[Data]) -> Value:
        slots: list[Slot] = []
        for piece in (rest := iter(pieces)):
            if type(piece) is list:
                slots.append(tuple(map(self._words.__getitem__, piece)))
            else:
                slots += self._around.slots[piece : next(rest)]
        return tuple(slots)

    def _use(self, *row: Any) -> Use:
        role, word, whole, path, argument, directory, call, conditions, for_build = row
        places = self._node(argument), self._around.directories[directory], self._node(call)
        words = self._words[word], self._words[whole]
        return Use(Role(role), *words, path, *places, conditions=_set(conditions), for_build=for_build)

    def _node(self, number: int) -> Any:
        return self._around.code.nodes[number] if number >= 0 else self._around.call_nodes[~number]


def _made_word(text: str, unset_variable: str) -> Word:
    if text.startswith(values.UNKNOWN):
        return Word(text, (Fixed(values.UNKNOWN, unset_variable), Fixed(text[1:], _REMEMBERED)))
    return Word(text, (Fixed(text, _REMEMBERED),))
