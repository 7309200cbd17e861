"""New text for a makefile, in the style of the text around it."""

import re
from collections.abc import Iterator

from relocate.core import compiler_flags, paths
from relocate.core.references import Place
from relocate.core.text import line_end, line_start, newline_at
from relocate.languages.make.expressions import Variable
from relocate.languages.make.read.expansion import Origin
from relocate.traced import values
from relocate.traced.model import as_match
from relocate.traced.rewrite.prediction import WordPrediction
from relocate.traced.rewrite.trials import TextEdit, insertion
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Derived, Literal, Part, Substitution, Word

_BLANKS = re.compile(rb"(?:[ \t]|\\\r?\n)*")
_BLANKS_AT_THE_END = re.compile(rb"(?:[ \t]|\\\r?\n)*\Z")
_LONGEST_GAP = 200


def raw(site: Substitution) -> str:
    return paths.decode(site.argument.command.text[site.start : site.end])


def stands_alone(site: Literal | Substitution) -> bool:
    return (site.start, site.end) == (site.argument.start, site.argument.end)


def _is_plain_variable(part: Part) -> bool:
    """One that means the same on the next line, unlike that of a loop or a call."""
    if not isinstance(part, Substitution) or not isinstance(part.scope, Origin):
        return False
    piece = part.scope.piece
    return (
        isinstance(piece, Variable) and not piece.replacement and not re.search(r"\W\w\W$|^\$.$", raw(part))
    )


def _leading_parts(word: Word) -> Iterator[Part]:
    """The parts of the text in which the word was put together."""
    first = word.parts[0] if word.parts else None
    if len(word.parts) == 1 and isinstance(first, Substitution):
        yield from _leading_parts(first.word)
    elif isinstance(first, Derived) and first.operation is as_match:
        yield from _leading_parts(first.inputs[1])
    elif isinstance(first, Derived) and first.text:
        yield from _leading_parts(first.inputs[0])
    else:
        yield from word.parts


def like(prediction: WordPrediction, neighbour: Word, base: Word, path: str) -> str:
    """A path that starts with the neighbour's variable, if it lies below that."""
    first = next((part for part in _leading_parts(neighbour) if part.text not in compiler_flags.FLAGS), None)
    if isinstance(first, Substitution) and _is_plain_variable(first):
        start = prediction.path(values.rooted(Word(first.text, (first,)), base))
        is_anchor = values.is_absolute(first.text) and start == prediction.path(base)
        if start is not None and (paths.is_within(path, start) or is_anchor):
            below = paths.relative(path, start)
            return raw(first) + ("" if first.text.endswith("/") or not below else "/") + below
    return paths.relative(path, prediction.path(base) or "") or "."


def start_of(word: Word, length: int) -> str | None:
    """The first characters of a word, with the variables in them. None if they cannot be written."""
    text, done = "", 0
    for part in _leading_parts(word) if length else ():
        if isinstance(part, Substitution) and _is_plain_variable(part) and done + len(part.text) <= length:
            text, done = text + raw(part), done + len(part.text)
        else:
            break
    rest = word.text[done:length]
    return None if values.UNKNOWN in rest or values.ROOT in rest else text + rest


def _gap_before(argument: Argument) -> bytes:
    text = argument.command.text
    found = _BLANKS_AT_THE_END.search(text, max(argument.start - _LONGEST_GAP, 0), argument.start)
    return found[0] if found else b""


def after(argument: Argument, *words: str) -> TextEdit:
    """More words after one, each on a line of its own if that one is."""
    gap, text = _gap_before(argument), argument.command.text
    is_last_of_line = not text[argument.end : line_end(text, argument.end)].strip(b" \t\\")
    separator = paths.decode(gap) if b"\n" in gap and is_last_of_line else " "
    return insertion(argument.command.path, argument.end, "".join(separator + word for word in words))


def removal(argument: Argument) -> TextEdit:
    """Takes a word out, with the space on one side of it."""
    path, text = argument.command.path, argument.command.text
    following, gap = _BLANKS.match(text, argument.end), _gap_before(argument)
    end = following.end() if following else argument.end
    is_last = end >= argument.command.end or text[end : end + 1] in b"),"
    if is_last or (b"\n" not in gap and b"\n" in text[argument.end : end]):
        return TextEdit(Place(path, argument.start - len(gap), argument.end), "")
    return TextEdit(Place(path, argument.start, end), "")


def lines_after(command: Command, *lines: str) -> TextEdit:
    newline = paths.decode(newline_at(command.text, command.end))
    return insertion(
        command.path, line_end(command.text, command.end), "".join(newline + line for line in lines)
    )


def line_before(command: Command, line: str) -> TextEdit:
    """At the end of the line above, so that the statement still starts where it did."""
    start, newline = (
        line_start(command.text, command.start),
        paths.decode(newline_at(command.text, command.start)),
    )
    if not start:
        return insertion(command.path, 0, line + newline)
    return insertion(command.path, start - len(newline), newline + line)
