"""The text of a CMake file that the evaluation could neither resolve nor show to be no path of this tree."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.references import Expects, Place, Unexplained
from relocate.core.text import Span
from relocate.languages.cmake import syntax
from relocate.languages.cmake.embedded_paths import flag_pieces, is_elsewhere
from relocate.languages.cmake.model import NEEDS_ITS_FILE, Evaluation, Use
from relocate.languages.cmake.read.name_patterns import picked
from relocate.languages.cmake.read.uses import LiteralSpans, Uses, literal_spans
from relocate.traced import tracing, values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import UNKNOWN, Word

# These compare and cut text, where a file's bare name does not say where that file is.
_TAKE_TEXT = frozenset({"if", "elseif", "while", "string"})
_PLACEHOLDER = re.compile(rb"<[A-Z]+_DIR>")


class Remainder:
    """It starts from every argument, and takes away what is explained. So what nobody thought of remains."""

    def __init__(self, evaluation: Evaluation, uses: Uses) -> None:
        self._evaluation, self._uses = evaluation, uses

    def of(self, path: str, name: re.Pattern[bytes]) -> Iterator[Unexplained]:
        """At least what holds the name."""
        text = self._evaluation.snapshot.text(path)
        for command in syntax.commands_in(syntax.parse(path, text)):
            if name.search(text, command.start, command.end):
                for argument in command.arguments:
                    yield from self._in_argument(argument, name)

    def _in_argument(self, argument: Argument, name: re.Pattern[bytes]) -> Iterator[Unexplained]:
        command, understood = argument.command, self._uses.understood.get(argument, set())
        if argument in self._evaluation.prose:
            return
        if not any(name.search(command.text, *span) for span in _without(argument.inner, understood)):
            return
        is_foreign = self._builds_a_package(command)
        if is_foreign and _PLACEHOLDER.search(argument.raw):
            return
        takes_text = command.name in _TAKE_TEXT or is_foreign
        expects = self._expected.get(argument, Expects.TEXT if takes_text else Expects.ANYTHING)
        for start, end in _without(argument.inner, understood | self._explained.get(argument, set())):
            yield Unexplained(Place(command.path, start, end), command.at[1:], expects, Code.COMPUTED_PATH)

    def _builds_a_package(self, command: Command) -> bool:
        """Its steps run in the directories of a project that is fetched."""
        is_external = command.name.startswith("externalproject_add")
        return is_external and self._evaluation.is_of_a_package(paths.decode(command.arguments[0].raw))

    @cached_property
    def _explained(self) -> LiteralSpans:
        evaluation, uses = self._evaluation, self._uses
        words = [use.word for use in uses.unconsumed if uses.is_resolved(use)]
        words += [use.word for use in (*uses.consumed, *uses.unconsumed) if _is_surely_placed(use)]
        words += [word for names in evaluation.names.values() if any(names.values()) for word in names]
        words += [word for word, matches in picked(evaluation).items() if matches]
        words += [remover for _, remover in evaluation.same_text]
        unplaced = dict.fromkeys((*evaluation.outside, *(word for word, _, _ in evaluation.assigned)))
        words += filter(self._starts_elsewhere, (piece for word in unplaced for piece in _pieces(word)))
        return literal_spans(words + evaluation.pinned)

    def _starts_elsewhere(self, word: Word) -> bool:
        """Does it start from the system's root, an installation's, or another package's?"""
        if not word.text.startswith(UNKNOWN):
            return word.text.startswith("/") and values.ROOT not in word.text
        variable = tracing.unknown_start(word)
        return (
            is_elsewhere(variable)
            or variable.startswith("CMAKE_")
            or self._evaluation.is_of_a_package(variable)
        )

    @cached_property
    def _expected(self) -> dict[Argument, Expects]:
        """The arguments in which even a bare word may name a file."""
        words = dict(self._evaluation.loose_names)
        for use in self._uses.consumed:
            if use.role in NEEDS_ITS_FILE and not self._uses.is_resolved(use):
                words[use.word] = Expects.NAME
        return {
            literal.argument: expects
            for word, expects in words.items()
            if (literal := tracing.last_literal(word)) and literal.text == word.text
        }


def _pieces(word: Word) -> list[Word]:
    """Each path in a string of flags has a start of its own. The relative ones are left out."""
    if " -" not in word.text:
        return [word]
    absolute = (piece for piece in flag_pieces(word.text) if piece.text.startswith(("/", UNKNOWN)))
    return [tracing.cut(word, piece.start, piece.start + len(piece.text)) for piece in absolute]


def _is_surely_placed(use: Use) -> bool:
    """Is the path certain, whether or not anything is there? CMake tries a source in several ways."""
    if paths.in_build_tree(use.path):
        return True
    if use.speculative or UNKNOWN in use.path or "\\" in use.path:
        return False
    return use.role not in NEEDS_ITS_FILE or (
        values.is_absolute(use.word.text) and bool(paths.suffix(use.path))
    )


def _without(whole: Span, parts: Iterable[Span]) -> Iterator[Span]:
    done, end = whole
    for part_start, part_end in sorted(parts):
        if done < part_start:
            yield done, part_start
        done = max(done, part_end)
    if done < end:
        yield done, end
