"""The paths and names inside generator expressions."""

import re
from dataclasses import dataclass

from relocate.traced import tracing, values
from relocate.traced.values import Word

_GENEX_MARK = re.compile(r"\$<SEMICOLON>|\$<|[>:,]")
_PASSES_THROUGH = frozenset(
    [
        "BUILD_INTERFACE",
        "BUILD_LOCAL_INTERFACE",
        "LINK_ONLY",
        "COMPILE_ONLY",
        "SHELL_PATH",
        "REMOVE_DUPLICATES",
        "GENEX_EVAL",
        "HOST_LINK",
        "DEVICE_LINK",
        "TARGET_NAME",
        "TARGET_NAME_IF_EXISTS",
        "0",
        "1",
    ]
)
# These yield what follows their first argument, and those what their first argument lists.
_PASS_THE_REST = frozenset({"IF", "LINK_LIBRARY", "LINK_GROUP", "TARGET_GENEX_EVAL"})
_PASS_THE_FIRST = frozenset({"JOIN", "FILTER"})


@dataclass(slots=True)
class Fragment:
    word: Word
    conditional: bool = False
    names_target: bool = False
    for_install: bool = False
    for_build: bool = False
    # It stands for what an expression computes, which is not followed.
    is_opaque: bool = False
    is_link_only: bool = False
    # A path that an expression takes in, but does not yield as it is.
    is_operand: bool = False
    # For an opaque `$<TARGET_PROPERTY>`, its target and its property.
    target_property: tuple[str, str] | None = None


@dataclass
class _Expression:
    head: str | None = None  # None until its colon; "" when it is a nested condition
    nested_head: bool = False
    position: int = 0
    start: int = 0  # of its arguments, in the word that opens it

    @property
    def passes_value(self) -> bool:
        if self.head in _PASS_THE_REST:
            return self.position > 0
        if self.head in _PASS_THE_FIRST:
            return self.position == 0
        return self.head == "" or self.head in _PASSES_THROUGH


class GeneratorExpressions:
    """Splits the words of one command. An expression that holds a list spans several words."""

    def __init__(self) -> None:
        self.open: list[_Expression] = []

    def split(self, word: Word) -> list[Fragment]:
        if not self.open and "$<" not in word.text:
            return [Fragment(word)]
        found: list[Fragment] = []
        start = 0
        after_unknown = False
        for mark in _GENEX_MARK.finditer(word.text):
            inner = self.open[-1] if self.open else None
            if mark[0] == ":" and inner and inner.head is None:
                head = word.text[start : mark.start()]
                inner.head = "" if inner.nested_head or not re.fullmatch(r"[A-Z_]+|[01]", head) else head
                inner.head = "" if head in ("ON", "OFF", "TRUE", "FALSE") else inner.head
                inner.start = mark.end()
            elif (
                mark[0] == ","
                and inner
                and inner.head is not None
                and inner.head not in ("", *_PASSES_THROUGH)
            ):
                found += self._fragment(word, start, mark.start(), after_unknown, False)
                inner.position += 1
            elif mark[0] == ">" and inner:
                found += self._fragment(word, start, mark.start(), after_unknown, False)
                closed = self.open.pop()
                if not closed.passes_value and closed.head != "INSTALL_INTERFACE" and self._yields_value():
                    found.append(self._opaque(closed, word.text[closed.start : mark.start()]))
                start, after_unknown = mark.end(), True
                continue
            elif mark[0].startswith("$<"):
                found += self._fragment(word, start, mark.start(), after_unknown, mark[0] == "$<")
                if mark[0] == "$<":
                    if inner and inner.head is None:
                        inner.nested_head = True
                    self.open.append(_Expression())
            else:
                continue
            start, after_unknown = mark.end(), False
        return found + self._fragment(word, start, len(word.text), after_unknown, False)

    def _opaque(self, closed: _Expression, arguments: str) -> Fragment:
        target, comma, name = arguments.partition(",")
        is_property = closed.head == "TARGET_PROPERTY" and comma
        asked = (target, name) if is_property else None
        return Fragment(values.unknown(), self._is_conditional(), is_opaque=True, target_property=asked)

    def _is_conditional(self) -> bool:
        return any(expression.head in ("", "0", "IF") for expression in self.open)

    def _yields_value(self) -> bool:
        """Does what stands here reach the command, and not just decide a condition?"""
        return all(expression.passes_value for expression in self.open)

    def _fragment(
        self, word: Word, start: int, end: int, glued_left: bool, glued_right: bool
    ) -> list[Fragment]:
        if start >= end:
            return []
        piece = tracing.cut(word, start, end)
        inner = self.open[-1] if self.open else None
        if inner and (inner.head or "").startswith("TARGET_") and not (inner.position or inner.passes_value):
            return [Fragment(piece, names_target=True)]
        if any(expression.head == "INSTALL_INTERFACE" for expression in self.open):
            return [Fragment(piece, for_install=True)]
        if not self._yields_value():
            is_path = piece.text.startswith(values.ROOT) and not glued_right
            return [Fragment(piece, is_operand=True)] if is_path else []
        if glued_left:
            piece = values.concat(values.unknown("$<"), piece)
        if glued_right:
            piece = values.concat(piece, values.unknown("$<"))
        is_link_only = any(expression.head == "LINK_ONLY" for expression in self.open)
        for_build = any((expression.head or "").startswith("BUILD_") for expression in self.open)
        return [Fragment(piece, self._is_conditional(), for_build=for_build, is_link_only=is_link_only)]
