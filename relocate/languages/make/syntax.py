"""Parses a makefile into statements. It never fails: a line that is no statement is only expanded."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from relocate.core import limits, paths
from relocate.core.references import Place
from relocate.core.text import Span
from relocate.languages.make.expressions import ExpressionParser, Template, marks
from relocate.traced.statements import Command

_CONTINUATION = re.compile(rb"\\\r?\n|\A\xef\xbb\xbf")
_COMMENT = re.compile(rb"(?<![\\$])#")
_LINE = re.compile(rb"[^\r\n]+")
_MODIFIERS = re.compile(rb"\s*(?:(?:override|(export)|private)\s+(?![:+?!]*=))*")
_KEYWORD = re.compile(
    rb"\s*(ifn?eq|ifn?def|if|else|endif|[-s]?include|vpath|define|endef|export)(?![\w.-]|\s*[:+?]*=)"
)
_CONDITIONS = (b"ifeq", b"ifneq", b"ifdef", b"ifndef", b"if")
_RECIPE_PREFIX = re.compile(rb"[\s@+-]*")


@dataclass(eq=False)
class Assignment:
    name: Template
    operator: str
    value: Template
    is_exported: bool = False
    # The targets for which alone it holds.
    targets: Template | None = None


@dataclass(eq=False)
class Rule:
    targets: Template
    # The middle of a static pattern rule.
    pattern: Template | None
    prerequisites: Template
    recipe: list[Template] = field(default_factory=list)

    @property
    def at(self) -> Place:
        """With its recipe."""
        last = self.recipe[-1] if self.recipe else self.prerequisites
        return self.targets.argument.command.at._replace(end=last.argument.command.end)


@dataclass(eq=False)
class Directive:
    """`include` and the like. With no name, a line that is only expanded."""

    name: str
    words: Template


@dataclass(eq=False)
class Conditional:
    branches: list[list["Statement"]]
    has_else: bool = False


Statement = Assignment | Rule | Directive | Conditional


@lru_cache(maxsize=1024)
def parse(path: str, text: bytes, body: Span | None = None) -> list[Statement]:
    """`body` is the part of the file that `eval` is given."""
    return _Parser(path, text, body).statements


@lru_cache(maxsize=4)
def _joined(text: bytes) -> bytes:
    return _CONTINUATION.sub(lambda found: b" " * len(found[0]), text)


class _Parser:
    def __init__(self, path: str, text: bytes, body: Span | None) -> None:
        self._path, self._source, self._is_evaluated = path, text, body is not None
        self._text = _joined(text)
        self._lines = _LINE.finditer(self._text, *(body or (0, len(text))))
        self.statements: list[Statement] = []
        self._open: list[Conditional] = []
        self._rule: Rule | None = None
        for line in self._lines:
            start, end = line.span()
            if self._rule and line[0].startswith(b"\t"):
                self._add_recipe_line(self._rule, self._parser("recipe", start, end), start, end)
                continue
            comment = _COMMENT.search(line[0])
            if code := line[0][: comment.start() if comment else None].rstrip():
                self._statement(start, start + len(code))

    def _parser(self, kind: str, start: int, end: int) -> ExpressionParser:
        return ExpressionParser(
            Command(kind, self._path, self._source, start, end), self._text, self._is_evaluated
        )

    def _add(self, statement: Statement) -> None:
        (self._open[-1].branches[-1] if self._open else self.statements).append(statement)

    def _add_recipe_line(self, rule: Rule, parser: ExpressionParser, start: int, end: int) -> None:
        prefix = _RECIPE_PREFIX.match(self._text, start, end)
        if prefix and prefix.end() < end and self._text[prefix.end()] != ord("#"):
            rule.recipe.append(parser.template(prefix.end(), end))

    def _statement(self, start: int, end: int) -> None:
        keyword = _KEYWORD.match(self._text, start, end)
        if keyword and keyword[1] in (*_CONDITIONS, b"else", b"endif"):
            self._branch(keyword[1], _KEYWORD.match(self._text, keyword.end(), end) is not None)
            return
        self._rule = None
        modifiers = _MODIFIERS.match(self._text, start, end)
        first, is_exported = (modifiers.end(), bool(modifiers[1])) if modifiers else (start, False)
        definition = _KEYWORD.match(self._text, first, end)
        found = [(mark, at) for mark, at in marks(self._text, first, end) if mark != b","]
        if definition and definition[1] == b"define":
            self._define(start, definition.end(), end)
        elif keyword and (keyword[1] != b"export" or not found):
            self._add(
                Directive(
                    paths.decode(keyword[1]),
                    self._parser("directive", start, end).template(keyword.end(), end),
                )
            )
        elif assignment := self._assignment(start, first, end):
            assignment.is_exported = is_exported
            self._add(assignment)
        elif found and found[0][0] == b":":
            self._add_rule(start, found[0][1], end)
        else:
            self._add(Directive("", self._parser("directive", start, end).template(start, end)))

    def _branch(self, keyword: bytes, has_condition: bool) -> None:
        if keyword in _CONDITIONS:
            conditional = Conditional([[]])
            if len(self._open) < limits.BUILD_NESTING:
                self._add(conditional)
            self._open.append(conditional)
        elif self._open and keyword == b"else":
            self._open[-1].branches.append([])
            self._open[-1].has_else = not has_condition
        elif self._open:
            self._open.pop()

    def _assignment(self, statement: int, start: int, end: int) -> Assignment | None:
        found = [(mark, at) for mark, at in marks(self._text, start, end) if mark != b","]
        equals = next((at for mark, at in found if mark == b"="), None)
        if equals is None:
            return None
        name_end = start + len(self._text[start:equals].rstrip(b":+?!"))
        if found[0][1] < name_end:
            return None
        parser, operator = (
            self._parser("assignment", statement, end),
            paths.decode(self._text[name_end : equals + 1]),
        )
        return Assignment(parser.template(start, name_end), operator, parser.template(equals + 1, end))

    def _define(self, start: int, name: int, end: int) -> None:
        depth, last = 1, end
        for line in self._lines:
            keyword = _KEYWORD.match(line[0])
            depth += {b"define": 1, b"endef": -1}.get(keyword[1], 0) if keyword else 0
            if not depth:
                break
            last = line.end()
        parser = self._parser("definition", start, last)
        name_end = name + len(self._text[name:end].rstrip(b":+?= \t"))
        operator = "+=" if self._text.endswith(b"+=", name, end) else "="
        self._add(Assignment(parser.template(name, name_end), operator, parser.template(end, last)))

    def _add_rule(self, start: int, colon: int, end: int) -> None:
        parser, rest = self._parser("rule", start, end), colon + 1 + self._text.startswith(b"::", colon)
        targets = parser.template(start, colon)
        modifiers = _MODIFIERS.match(self._text, rest, end)
        if assignment := self._assignment(start, modifiers.end() if modifiers else rest, end):
            assignment.targets = targets
            self._add(assignment)
            return
        found = list(marks(self._text, rest, end))
        stop = next((at for mark, at in found if mark == b";"), end)
        second = next((at for mark, at in found if mark == b":" and at < stop), None)
        pattern = None if second is None else parser.template(rest, second)
        self._rule = Rule(targets, pattern, parser.template(rest if second is None else second + 1, stop))
        if stop < end:
            self._add_recipe_line(self._rule, parser, stop + 1, end)
        self._add(self._rule)
