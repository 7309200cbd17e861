"""From a word, or a part of it, back to where it was written."""

from collections.abc import Callable, Iterator

from relocate.core import paths
from relocate.traced.values import (
    UNTRACED,
    Anchor,
    Derived,
    Fixed,
    Literal,
    Part,
    Substitution,
    Word,
)


def cut(word: Word, start: int, end: int) -> Word:
    """A substring that keeps its origins."""
    if start == 0 and end >= len(word.text):
        return word
    parts: list[Part] = []
    offset = 0
    for part in word.parts:
        offset += len(part.text)
        if offset <= start:
            continue
        part_start = offset - len(part.text)
        if part_start >= end:
            break
        low, high = max(start - part_start, 0), min(end, offset) - part_start
        if low >= high:
            continue
        if high - low == len(part.text):
            parts.append(part)
        elif isinstance(part, Literal):
            parts.append(
                Literal(part.text[low:high], part.argument, offset_in(part, low), offset_in(part, high))
            )
        elif isinstance(part, Substitution):
            parts += cut(part.word, low, high).parts
        else:
            parts.append(Fixed(part.text[low:high], part.name if isinstance(part, Fixed) else UNTRACED))
    return Word(word.text[start:end], tuple(parts), word.weight)


def offset_in(literal: Literal, index: int) -> int:
    """The file offset of a character of a literal, escapes allowed for."""
    if index >= len(literal.text):
        return literal.end
    raw = paths.decode(literal.argument.command.text[literal.start : literal.end])
    position = index
    if len(raw) != len(literal.text):
        position = 0
        for _ in range(index):
            position += 2 if raw[position] == "\\" else 1
    return literal.start + len(paths.encode(raw[:position]))


def literals(word: Word) -> Iterator[Literal]:
    for part in word.parts:
        if isinstance(part, Literal):
            yield part
        elif isinstance(part, Substitution):
            yield from literals(part.word)
        elif isinstance(part, Derived):
            for source in part.inputs:
                yield from literals(source)


def found_file(word: Word) -> str | None:
    """The file that a glob found, if the word comes from one."""
    for part in leaves(word):
        if isinstance(part, Anchor) and not part.holder and not part.scope:
            return part.path
        if isinstance(part, Derived) and (found := found_file(part.inputs[0])):
            return found
    return None


def leaves(word: Word) -> Iterator[Part]:
    """The parts in order, with references opened."""
    for part in word.parts:
        if isinstance(part, Substitution):
            yield from leaves(part.word)
        else:
            yield part


def is_traced(word: Word) -> bool:
    """False for a word so long in the making that its origins were let go."""
    return not any(isinstance(part, Fixed) and part.name == UNTRACED for part in leaves(word))


def is_plain(word: Word) -> bool:
    """Is it put together without any operation, so that a piece of it keeps its origins?"""
    return not any(isinstance(part, Derived) for part in leaves(word))


def last_literal(word: Word) -> Literal | None:
    """The literal that says most about the file's name."""
    found = list(literals(word))
    naming = [literal for literal in found if literal.text.strip("/") and not literal.text[1:].isalnum()]
    naming = [literal for literal in found if literal in naming or not literal.text.startswith((".", "/"))]
    return next(reversed(naming or found), None)


def unknown_start(word: Word) -> str:
    """The name of the unset variable with which a word starts, if it does."""
    lead = next(leaves(word), None)
    return lead.name if isinstance(lead, Fixed) and lead.text == paths.UNKNOWN else ""


def has_found(word: Word, path: str) -> bool:
    """Does the word come from a glob's match of this very file?"""
    return any(
        (isinstance(part, Anchor) and not part.holder and part.path == path)
        or (isinstance(part, Derived) and has_found(part.inputs[0], path))
        for part in leaves(word)
    )


def substitutions(word: Word) -> Iterator[Substitution]:
    """The variables and calls through which a word came, innermost first."""
    for part in word.parts:
        if isinstance(part, Substitution):
            yield from substitutions(part.word)
            yield part
        elif isinstance(part, Derived):
            yield from substitutions(part.inputs[0])


def text_without_defaults(word: Word, is_default: Callable[[Literal], bool]) -> str:
    """The text with each default value unknown, since the user may give another. A path is no such value."""
    texts = []
    for part in word.parts:
        if isinstance(part, Substitution):
            texts.append(text_without_defaults(part.word, is_default))
        elif isinstance(part, Derived):
            inputs = [text_without_defaults(each, is_default) for each in part.inputs]
            is_same = inputs == [each.text for each in part.inputs]
            texts.append(part.text if is_same else part.operation(*inputs))
        else:
            is_choice = isinstance(part, Literal) and is_default(part) and not set(part.text) & set("./")
            texts.append(paths.UNKNOWN if is_choice else part.text)
    return "".join(texts)
