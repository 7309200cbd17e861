"""New text for Meson and Starlark, in the layout of the text around it."""

import ast
import re
from collections.abc import Iterator
from typing import ClassVar

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.references import Place
from relocate.core.text import indentation, line_end, line_start, newline_at
from relocate.traced import tracing, values
from relocate.traced.model import Use
from relocate.traced.reading import AnyModel
from relocate.traced.rewrite.prediction import Replacement
from relocate.traced.rewrite.rewriter import TracedRewriter
from relocate.traced.rewrite.trials import Repair, TextEdit, insertion
from relocate.traced.script.evaluator import Surroundings, span
from relocate.traced.values import Word

_FROM_A_VARIABLE = re.compile(rb"[\w.]+(?:\(\))? */ *")
_COMMA_AFTER = re.compile(rb"\s*,[ \t]*")


def surroundings(word: Word) -> list[Surroundings]:
    """Those of each string in the word, the one that says most about the file first."""
    found = [each for each in (tracing.last_literal(word), *tracing.literals(word)) if each]
    return list({each.argument.template.element: each.argument.template for each in found}.values())


def starts_its_line(text: bytes, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip()


def newline_and_indent(text: bytes, offset: int) -> str:
    return paths.decode(newline_at(text, offset) + indentation(text, offset))


def item_after(draft: Draft, element: Place, new: str) -> TextEdit:
    """One more item of a list, on a line of its own if its neighbour is."""
    text = draft.source(element.path)
    if not starts_its_line(text, element.start):
        return insertion(element.path, element.end, f", {new}")
    rest, gap = text[element.end : line_end(text, element.end)], newline_and_indent(text, element.start)
    if re.fullmatch(rb"\s*,\s*(?:#.*)?", rest):
        return insertion(element.path, element.end + len(rest), f"{gap}{new},")
    return insertion(element.path, element.end, f",{gap}{new}")


def item_removal(draft: Draft, element: Place) -> TextEdit:
    text, (path, start, end) = draft.source(element.path), element
    if comma := _COMMA_AFTER.match(text, end):
        end = comma.end()
    else:
        before = text[:start].rstrip()
        start = len(before) - 1 if before.endswith(b",") and not starts_its_line(text, start) else start
    if starts_its_line(text, start) and end == line_end(text, end):
        start, end = line_start(text, start) - len(newline_at(text, start)), end
    elif end == line_end(text, end):
        start = len(text[:start].rstrip(b" \t"))
    return TextEdit(Place(path, start, end), "")


def keyword_of(call: ast.Call, name: str) -> ast.keyword | None:
    return next((each for each in call.keywords if each.arg == name), None)


def last_argument(path: str, call: ast.Call) -> Place:
    return Place(path, *max(map(span, [*call.args, *call.keywords])))


class ScriptRewriter(TracedRewriter[AnyModel]):
    quote: ClassVar[str]

    def quoted(self, text: str) -> str:
        return self.quote + text + self.quote

    def written(self, replacement: Replacement) -> str:
        return replacement.text

    def removal(self, use: Use) -> Repair:
        first = next(iter(surroundings(use.word)), None)
        return [item_removal(self.draft, first.element)] if first and first.is_in_a_list else []

    def spellings(self, element: Place, name: str, path: str) -> Iterator[str]:
        """Expressions for a path: from its neighbour's variable, or else as the plain `name`."""
        start = _FROM_A_VARIABLE.match(self.draft.source(element.path), element.start, element.end)
        if start and paths.climbs(name):
            yield paths.decode(start[0]) + self.quoted(path)
        yield self.quoted(name)

    def spelled_out(self, use: Use, name: str) -> Iterator[Repair]:
        """A plain string in place of a computed one. In a loop, for this turn alone."""
        found, path = surroundings(use.word), self.move.file(use.path)
        inside = [
            each
            for each in found
            if each.element.path == use.site.path and each.element.start >= use.site.start
        ]
        for element, _, loop in {each.element: each for each in (*inside, *found)}.values():
            if not loop:
                yield from ([TextEdit(element, new)] for new in self.spellings(element, name, path))
        for element, _, loop in found:
            old = self.draft.edited(*element)
            for variable, value in loop.items():
                for new in self.spellings(element, name, path) if re.search(rf"\b{variable}\b", old) else ():
                    yield [TextEdit(element, f"{{{self.quoted(value)}: {new}}}.get({variable}, {old})")]
        for element, _, _ in found:  # the loop's variable is a row of a table, which cannot be a key
            old, key = self.draft.edited(*element), self.quoted(use.word.text)
            if not values.has_root(use.word.text) and self.quote in old and old != key:
                yield [TextEdit(element, f"{{{key}: {self.quoted(name)}}}.get({old}, {old})")]
