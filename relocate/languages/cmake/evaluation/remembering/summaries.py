"""A call's inputs and effects, as data."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from relocate.core import paths
from relocate.core.memory import Data
from relocate.core.patterns import has_wildcard
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.remembering.code import Code, digest
from relocate.languages.cmake.evaluation.remembering.encoding import (
    Decoder,
    Encoder,
    Surroundings,
    Unrepeatable,
    is_value,
)
from relocate.languages.cmake.evaluation.remembering.watching import Watch, answer, content_of, holder_of
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import RUN_TOOLS, TRY_COMMANDS, Destination, Footprint, Output, Role, Use
from relocate.traced import tracing, values
from relocate.traced.statements import Command
from relocate.traced.values import Slot, Value, Word


class Summary(NamedTuple):
    # What was read: variables, keys of the state's collections, and questions to the tree.
    variables: str
    keys: list[tuple[str, Data]]
    questions: list[tuple[str, str]]
    inputs_digest: str
    # The clauses that ran, and those that were passed over.
    ran: str
    skipped: str
    work: int
    # The fields of a Footprint.
    paths: str
    patterns: list[str]
    words: str
    effects: str


class SlotTexts(dict[Slot, str]):
    """All that a command can tell of each slot."""

    def __init__(self) -> None:
        # Most calls read the very same lists.
        self._latest: dict[object, tuple[Value, str]] = {}

    def __missing__(self, slot: Slot) -> str:
        text = self[slot] = "\x04".join(map(_word_text, slot))
        return text

    def of(self, value: Value) -> str:
        return f"{len(value)}\x07" + "\x07".join(map(self.__getitem__, value))

    def of_named(self, name: object, value: Value) -> str:
        latest = self._latest.get(name)
        if latest is None or latest[0] is not value:
            latest = self._latest[name] = value, f"{name}\x06{self.of(value)}"
        return latest[1]


def _word_text(word: Word) -> str:
    if word.text.startswith(values.UNKNOWN):
        return f"{tracing.unknown_start(word)}\x05{word.text}"
    return "\x05" if word is values.ABSENT else word.text


@lru_cache(maxsize=256)
def _names(variables: str) -> frozenset[str]:
    return frozenset(variables.split("\0"))


class Inputs:
    """What a call finds in the places that it reads."""

    def __init__(self, texts: SlotTexts, args: list[Arg]) -> None:
        self._slot_texts = texts
        self.slots = [slot for arg in args for slot in arg.value]
        self.texts: list[str] = []

    def add(self, name: object, content: object) -> None:
        if is_value(content):
            self.slots += content  # type: ignore[arg-type]
            self.texts.append(self._slot_texts.of_named(name, content))  # type: ignore[arg-type]
            return
        if isinstance(content, Output):
            content = content.template or ""
        elif isinstance(content, Destination):
            content = ""
        elif not isinstance(content, str | bool | None):  # it may have been changed in place
            raise Unrepeatable
        self.texts.append(f"{name}\x06{content}")


class Call(NamedTuple):
    state: State
    command: Command
    args: list[Arg]
    code: Code
    texts: SlotTexts

    def inputs(
        self, variables: str, keys: list[tuple[str, Data]], cache: Any, content: Callable[[str, Any], Any]
    ) -> Inputs:
        """`cache` and `content` give the state as it was when the call started."""
        inputs, names = Inputs(self.texts, self.args), _names(variables)
        for name, value in self.state.scope.among(names):
            inputs.add(name, value)
        for name in sorted(cache.keys() & names):
            inputs.add(f"cache {name}", cache[name])
        for collection, key in keys:
            inputs.add(collection, content(collection, tuple(key) if type(key) is list else key))
        return inputs

    def digest(self, inputs: Inputs, questions: Iterable[tuple[str, str]]) -> str:
        return digest(*inputs.texts, str([answer(self.state.snapshot, *each) for each in questions]))

    def around(self, inputs: Inputs) -> Surroundings:
        calls = [self.command, *filter(None, [self.state.call])]
        return Surroundings(self.code, calls, self.state.directory, inputs.slots)


def inputs_if_unchanged(call: Call, summary: Summary) -> Inputs | None:
    state = call.state
    try:
        inputs = call.inputs(summary.variables, summary.keys, state.cache, lambda *at: content_of(state, *at))
    except Unrepeatable:
        return None
    return inputs if call.digest(inputs, summary.questions) == summary.inputs_digest else None


def footprint(summary: Summary, inputs: Inputs, key: str) -> Footprint:
    return Footprint(
        key + summary.inputs_digest, summary.paths, summary.patterns, summary.words, inputs.texts
    )


def summarise(
    call: Call, watch: Watch, read: set[str], assigned: dict[str, Value | None], course: tuple[str, str, int]
) -> tuple[Summary, Inputs]:
    """The scope must still be as the call found it. `course` is what ran, what did not, and the work."""
    state, before = call.state, watch.before
    cache = before.get("cache", {})
    variables = "\0".join(sorted({*read, *assigned, *cache}))
    used = [(name, key) for name in sorted(before.keys() - {"cache"}) for key in before[name]]
    if not all(isinstance(part, str) for _, key in used for part in (key if type(key) is tuple else [key])):
        raise Unrepeatable
    keys: list[tuple[str, Data]] = json.loads(json.dumps(used))
    earlier = state.cache | cache
    earlier = {
        name: earlier[name] for name in earlier.keys() & _names(variables) if earlier[name] is not None
    }
    inputs = call.inputs(variables, keys, earlier, lambda name, key: before[name][key])

    encoder = Encoder(call.around(inputs))
    now = ((name, key, content_of(state, name, key)) for name in before for key in before[name])
    written = [(name, key, content) for name, key, content in now if content is not before[name][key]]
    defined = [
        (key, word)
        for key, words in watch.notes["names"].items()
        for word, defines in words.items()
        if defines
    ]
    kept = list(filter(_shapes_the_build, watch.notes["uses"]))
    effects = encoder.encode((assigned, written, watch.appended, defined, kept))
    questions = sorted(watch.questions)
    reach = _reach(call, watch, [text for text, _ in encoder.made])
    stored = json.dumps([encoder.made, encoder.uses, effects], separators=(",", ":"))
    return Summary(
        variables, keys, questions, call.digest(inputs, questions), *course, *reach, stored
    ), inputs


def _shapes_the_build(use: Use) -> bool:
    """Is the build's model made from this use, even though no target holds it?"""
    return use.role is Role.SEARCH or (
        use.role is not Role.OUTPUT and use.argument.command.name in RUN_TOOLS + TRY_COMMANDS
    )


def _reach(call: Call, watch: Watch, made: list[str]) -> tuple[str, list[str], str]:
    """The paths, patterns and other words that the call has met."""
    notes = watch.notes
    places = {use.path for use in notes["uses"]} | {path for _, path in watch.questions}
    patterns = {path for path in places if values.UNKNOWN in path or has_wildcard(path)}
    patterns |= {paths.child(use.path, "*") for use in notes["uses"] if use.role is Role.CONTENTS}
    words = places | {word.text for word in (*notes["outside"], *notes["loose_names"])}
    places.update(call.code.files, [call.command.path, call.state.directory.list_file])
    words.update([word.text for word, _, _ in notes["assigned"]], [arg.text for arg in call.args])
    words.update(text for text in made if "/" in text or "." in text)
    return "\0".join(sorted(places)), sorted(patterns), "\0".join(sorted(words))


def replay(call: Call, summary: Summary, inputs: Inputs) -> list[Use]:
    """Returns the uses that it has added to the evaluation."""
    state = call.state
    made, uses, effects = json.loads(summary.effects)
    assigned, written, appended, defined, kept = Decoder(call.around(inputs), made, uses).decode(effects)
    for name, value in assigned.items():
        state.scope.set(name, value)
    for name, key, content in written:
        collection = getattr(holder_of(state, name), name)
        if isinstance(collection, set):
            collection.add(key)
        else:
            collection[key] = content
    for name, items in appended.items():
        getattr(holder_of(state, name), name).extend(items)
    for key, word in defined:
        state.found.names.setdefault(key, {})[word] = True
    state.found.uses += kept
    return list(kept)
