"""Values that remember where each part of them was written.

A Word is one list element. A Slot is the words that one element can be, across
branches. A Value is a list of slots.
"""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import compress, count, cycle, islice, product
from operator import ne
from typing import Any

from relocate.core import limits, paths
from relocate.core.text import Span
from relocate.traced.statements import Argument

ROOT = "/\x01"  # the repository root, as an absolute path
UNKNOWN = paths.UNKNOWN
UNTRACED = "(untraced)"  # the name of a Fixed part whose origins were let go

_MOST_NESTED = 300
_MOST_PARTS = 400
_LONGEST_PATH = 300
_MOST_DOCUMENTS = 4


@dataclass(eq=False, slots=True)
class Fixed:
    """Text that no edit can reach. `name` is the variable, when the text is unknown."""

    text: str
    name: str = ""


@dataclass(eq=False, slots=True)
class Literal:
    """Text written in a file."""

    text: str
    argument: Argument = field(repr=False)
    start: int
    end: int


@dataclass(eq=False, slots=True)
class Anchor:
    """A location that the build supplies, and that follows the move by itself.

    It is `path`, or the directory of `path`, or what its build makes of `scope`, such as a build directory.
    """

    text: str
    path: str
    holder: bool = False
    scope: Any = field(default=None, repr=False)


@dataclass(eq=False, slots=True)
class Substitution:
    """A variable or a call written in a file, with what it stood for."""

    text: str
    word: "Word"
    argument: Argument = field(repr=False)
    start: int
    end: int
    # What its build knows of where it was read.
    scope: Any = field(repr=False)


@dataclass(eq=False, slots=True)
class Derived:
    """The result of a string or path operation, which can be done again on edited inputs."""

    text: str
    operation: Callable[..., str]
    inputs: tuple["Word", ...]


@dataclass(eq=False, slots=True)
class Excerpt(Derived):
    """A piece of its first input, through which that input can still be respelled."""

    # Finds the piece in the inputs' texts. None if they no longer have one.
    locate: Callable[..., Span | None]


Part = Fixed | Literal | Anchor | Substitution | Derived


@dataclass(eq=False, slots=True)
class Word:
    text: str
    parts: tuple[Part, ...] = ()
    weight: int = 1  # how many parts it holds at any depth


Slot = tuple[Word, ...]
Value = tuple[Slot, ...]

EMPTY = Word("")
ABSENT = Word("", (Fixed(""),))  # the variable is not set on some branch


def fixed(text: str) -> Word:
    return Word(text, (Fixed(text),))


@lru_cache(maxsize=4096)
def unknown(name: str = "") -> Word:
    return Word(UNKNOWN, (Fixed(UNKNOWN, name),))


def single(word: Word) -> Value:
    return ((word,),)


@lru_cache(maxsize=1024)
def constant(text: str) -> Value:
    return tuple((fixed(element),) for element in text.split(";")) if text else ()


UNKNOWN_VALUE = single(unknown())
SLASH = fixed("/")


def absolute(path: str) -> str:
    return f"{ROOT}/{path}" if path else ROOT


@lru_cache(maxsize=1024)
def anchored(path: str, holder: bool = False) -> Word:
    text = absolute(paths.parent(path) if holder else path)
    return Word(text, (Anchor(text, path, holder),))


def is_absolute(text: str) -> bool:
    return text.startswith(("/", "~")) or text[1:3] in (":/", ":\\")


def has_root(text: str) -> bool:
    """Is the path absolute, or does it start with unknown text that may make it so?"""
    return text.startswith(UNKNOWN) or is_absolute(text)


@lru_cache(maxsize=16384)
def to_path(text: str) -> str | None:
    """The repository path that absolute text names."""
    return paths.join("", text[len(ROOT) :].lstrip("/")) if text.startswith(ROOT) else None


def normalize(text: str) -> str:
    path = to_path(text)
    return posixpath.normpath(text) if path is None else absolute(path)


def concat(*words: Word) -> Word:
    text, weight = "", 0
    parts: tuple[Part, ...] = ()
    for word in words:
        text, weight = text + word.text, weight + word.weight
        if len(text) > limits.WORD_LENGTH:
            return unknown()
        parts = parts + word.parts if weight <= _MOST_PARTS else ()
    return Word(text, parts, weight) if weight <= _MOST_PARTS else _untraced(text)


def _untraced(text: str) -> Word:
    return Word(text, (Fixed(text, UNTRACED),))


@lru_cache(maxsize=8192)
def concat_slots(left: Slot, right: Slot) -> Slot:
    if len(left) == 1 == len(right):
        first, second = left[0], right[0]
        return (ABSENT if first is ABSENT or second is ABSENT else concat(first, second),)
    heads, tails = ([word for word in slot if word is not ABSENT] for slot in (left, right))
    pairs: Iterable[tuple[Word, Word]] = product(heads, tails)
    if tails and _end_alike(heads):
        pairs = islice(zip(cycle(heads), cycle(tails)), max(len(heads), len(tails)))
    present = [concat(*pair) for pair in islice(pairs, limits.ALTERNATIVES + 1)]
    slot = bounded([*present, ABSENT] if ABSENT in left or ABSENT in right else present)
    return _keeping_fullest(slot, _is_document, _MOST_DOCUMENTS)


def _end_alike(lines: list[Word]) -> bool:
    """Do these command lines end in the same word? Then text added to any one gives the same paths."""
    if len(lines) < 2 or not all(_is_line(word.text) for word in lines):
        return False
    return len({word.text.replace("\n", " ").rpartition(" ")[2] for word in lines}) == 1


def _is_line(text: str) -> bool:
    """Flags, a command or a file's contents: not one path, though it may hold some."""
    return _is_stage(text) or "\n" in text


def _is_document(text: str) -> bool:
    """A program, a log or a whole list in one string."""
    return len(text) > _LONGEST_PATH or "\n" in text


def _is_stage(text: str) -> bool:
    """A string that is built up piece by piece: of flags, of several paths, or of settings without a path."""
    if len(text) > _LONGEST_PATH or " -" in text or text.count(ROOT) > 1:
        return True
    return " = " in text and "/" not in text


def concat_values(left: Value, right: Value) -> Value:
    if not left or not right:
        return left or right
    joint = (concat_slots(left[-1], right[0]),)
    return joint if len(left) == 1 == len(right) else left[:-1] + joint + right[1:]


def bounded(alternatives: Iterable[Word]) -> Slot:
    slot = tuple(dict.fromkeys(alternatives))
    if len(slot) > limits.ALTERNATIVES:
        return (*slot[: limits.ALTERNATIVES - 1], unknown())
    return slot


def refer(word: Word, argument: Argument, start: int, end: int, scope: Any = None) -> Word:
    if word.weight > _MOST_NESTED or not word.text or _came_through(word, argument, start):
        return word
    return Word(word.text, (Substitution(word.text, word, argument, start, end, scope),), word.weight + 1)


def _came_through(word: Word, argument: Argument, start: int) -> bool:
    """A value that is handed up through every scope would gain a layer each time."""
    while len(word.parts) == 1 and isinstance(layer := word.parts[0], Substitution):
        if layer.argument is argument and layer.start == start:
            return True
        word = layer.word
    return False


def derive(operation: Callable[..., str], *inputs: Word) -> Word:
    if ABSENT in inputs:
        return ABSENT
    text = operation(*[word.text for word in inputs])
    weight = 1 + sum([word.weight for word in inputs])
    if len(text) > limits.WORD_LENGTH:
        return unknown()
    return fixed(text) if weight > _MOST_NESTED else Word(text, (Derived(text, operation, inputs),), weight)


def excerpt(locate: Callable[..., Span | None], *inputs: Word) -> Word:
    def operation(*texts: str) -> str:
        span = locate(*texts)
        return UNKNOWN if span is None else texts[0][slice(*span)]

    text, weight = operation(*[word.text for word in inputs]), 1 + sum([word.weight for word in inputs])
    if weight > _MOST_NESTED:
        return _untraced(text)
    return Word(text, (Excerpt(text, operation, inputs, locate),), weight)


def rooted(word: Word, base: Word) -> Word:
    """The word as an absolute path."""
    return word if has_root(word.text) else concat(base, SLASH, word)


def each(value: Value, change: Callable[[Word], Word]) -> Value:
    return tuple([tuple([word if word is ABSENT else change(word) for word in slot]) for slot in value])


def words(value: Value) -> list[Word]:
    return [word for slot in value for word in slot if word.text]


def certain(value: Value) -> str | None:
    """The text of a value that is the same on every branch."""
    if len(value) != 1:
        return _certain_list(value)
    word = value[0][0]
    return None if len(value[0]) != 1 or word is ABSENT or UNKNOWN in word.text else word.text


@lru_cache(maxsize=64)  # a loop asks again and again whether one list has some item
def _certain_list(value: Value) -> str | None:
    if any(len(slot) != 1 or slot[0] is ABSENT for slot in value):
        return None
    text = ";".join([slot[0].text for slot in value])
    return None if UNKNOWN in text else text


def may_be_on(value: Value) -> bool:
    return any(word.text.upper() in ("ON", "TRUE", "1", "YES", "Y") for word in words(value))


def merge(first: Value | None, second: Value | None) -> Value | None:
    """A value that stands for either of two. None is a variable that is not set."""
    if first is second or first == second:
        return first
    missing = ABSENT if first is None or second is None else EMPTY
    first, second = first or (), second or ()
    if len(first) == 1 == len(second):
        if len(first[0]) + len(second[0]) > _MOST_DOCUMENTS and _only_adds_paths(first[0], second[0]):
            return (bounded((*first[0], ABSENT)),)
        return (_keeping_fullest(bounded(first[0] + second[0]), _is_stage, 2),)
    if not first and not second:
        return ((EMPTY, ABSENT),)
    common = _shared_start(first, second)
    head, first, second = first[:common], first[common:], second[common:]
    common = _shared_start(first[::-1], second[::-1])
    tail = first[len(first) - common :]
    first, second = first[: len(first) - common], second[: len(second) - common]
    shared = set(first) & set(second)
    slots: dict[Word, Slot] = {}
    for slot in first + second:
        optional = slot if slot in shared or missing in slot else (*slot, missing)
        known = slots.setdefault(slot[0], optional)
        if known != optional:
            slots[slot[0]] = bounded(known + optional)
    return head + tuple(slots.values()) + tail


def _shared_start(first: Value, second: Value) -> int:
    """How many slots both start with."""
    most = min(len(first), len(second))
    return most if first[:most] == second[:most] else next(compress(count(), map(ne, first, second)))


def either(found: Iterable[Value | None]) -> Value:
    """A value that stands for any of several."""
    first, *rest = list(found) or [()]
    return reduce(merge, rest, first) or ()


def _only_adds_paths(longer: Slot, shorter: Slot) -> bool:
    """A loop that may or may not add each path to one string would give every subset of them."""
    texts = [word.text for word in longer if ROOT in word.text[1:]]
    return all(any(text.startswith(word.text) for text in texts) for word in shorter)


def _keeping_fullest(slot: Slot, is_built_up: Callable[[str], bool], most: int) -> Slot:
    """Each `if` that adds to a long string would double the alternatives."""
    strings = [word for word in slot if is_built_up(word.text)] if len(slot) > most else []
    if len(strings) <= most:
        return slot
    dropped = sorted(strings, key=lambda word: len(word.text))[:-most]
    return bounded([*(word for word in slot if word not in dropped), ABSENT])


def show(text: str) -> str:
    path = to_path(text)
    return (text.replace(ROOT, "<source>") if path is None else paths.display(path or ".")).replace(
        UNKNOWN, "${...}"
    )
