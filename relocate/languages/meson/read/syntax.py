"""Parses Meson into Python's syntax trees. Meson's own parser is no public interface."""

import ast
import re
from functools import lru_cache
from typing import NamedTuple, TypeVar

from relocate.core import limits, paths

_TOKEN = re.compile(
    rb"""(?P<skip>[ \t\r]+|\#.*|\\[ \t\r]*(?:\#.*)?\n|\A\xef\xbb\xbf)
       | (?P<string>f?'''(?s:.*?)'''|f?'(?:[^'\\]|\\.)*')
       | (?P<name>\w+) | \+=|[=!<>]=|(?s:.)""",
    re.VERBOSE,
)
_OPERATORS: dict[str, tuple[int, ast.operator]] = {
    **dict.fromkeys(["or", "and"], (1, ast.BitOr())),
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">=", "in", "not"], (2, ast.BitOr())),
    "+": (3, ast.Add()),
    "-": (3, ast.Sub()),
    "/": (4, ast.Div()),
    "*": (4, ast.Mult()),
    "%": (4, ast.Mult()),
}
_ENDS_A_BLOCK = ("elif", "else", "endif", "endforeach", "")

Node = TypeVar("Node", bound=ast.expr | ast.stmt | ast.keyword)


class Token(NamedTuple):
    text: str
    kind: str | None
    start: int
    end: int


class _ParseError(Exception):
    pass


class Parsed(NamedTuple):
    body: list[ast.stmt]
    # Where the text stops being Meson, if it does.
    error_at: int | None


@lru_cache(maxsize=1024)
def parse(text: bytes) -> Parsed:
    parser, body = _Parser(_tokens(text)), list[ast.stmt]()
    try:
        parser.block(body)
        parser.take("")
    except _ParseError:
        return Parsed(body, parser.next.start)
    return Parsed(body, None)


def _tokens(text: bytes) -> list[Token]:
    tokens, depth = [], 0
    for found in _TOKEN.finditer(text):
        depth += (found[0] in (b"(", b"[", b"{")) - (found[0] in (b")", b"]", b"}"))
        if not found["skip"] and not (depth and found[0] == b"\n"):
            tokens.append(Token(paths.decode(found[0]), found.lastgroup, *found.span()))
    return [*tokens, Token("", None, len(text), len(text))]


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens, self._index, self._depth = tokens, 0, 0

    @property
    def next(self) -> Token:
        return self._tokens[self._index]

    def take(self, text: str | None = None) -> Token:
        token = self.next
        if text not in (None, token.text) or self._depth > 2 * limits.BUILD_NESTING:
            raise _ParseError
        self._index += bool(token.text)
        return token

    def _accept(self, text: str) -> bool:
        return self.next.text == text and bool(self.take())

    def _from(self, start: int, node: Node) -> Node:
        node.col_offset, node.end_col_offset = start, self._tokens[self._index - 1].end
        return node

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        self._depth += 1
        while self.next.text not in _ENDS_A_BLOCK:
            if not self._accept("\n"):
                body.append(self._from(self.next.start, self._statement()))
        self._depth -= 1
        return body

    def _statement(self) -> ast.stmt:
        if self._accept("if"):
            return self._conditional()
        if self._accept("foreach"):
            names: list[ast.expr] = [ast.Name(self.take().text)]
            names += [ast.Name(self.take().text)] if self._accept(",") else []
            self.take(":")
            loop = ast.For(
                ast.Tuple(names) if names[1:] else names[0], self._expression(), self.block([]), []
            )
            self.take("endforeach")
            return loop
        value = self._expression()
        if isinstance(value, ast.Name) and self._accept("="):
            return ast.Assign([value], self._expression())
        if isinstance(value, ast.Name) and self._accept("+="):
            return ast.AugAssign(value, ast.Add(), self._expression())
        return ast.Expr(value)

    def _conditional(self) -> ast.If:
        node = ast.If(self._expression(), self.block([]), [])
        if self._accept("elif"):
            self._depth += 1
            node.orelse = [self._from(self.next.start, self._conditional())]
            self._depth -= 1
        else:
            node.orelse = self.block([]) if self._accept("else") else []
            self.take("endif")
        return node

    def _expression(self) -> ast.expr:
        self._depth += 1
        start, node = self.next.start, self._operation(0)
        if self._accept("?"):
            body, _ = self._expression(), self.take(":")
            node = self._from(start, ast.IfExp(node, body, self._expression()))
        self._depth -= 1
        return node

    def _operation(self, above: int) -> ast.expr:
        start, node = self.next.start, self._operand()
        while self.next.text in _OPERATORS and _OPERATORS[self.next.text][0] > above:
            strength, operator = _OPERATORS[self.take().text]
            self._accept("in")
            node = self._from(start, ast.BinOp(node, operator, self._operation(strength)))
        return node

    def _operand(self) -> ast.expr:
        start, sign = self.next.start, ""
        while self.next.text in ("not", "-"):
            sign = self.take().text
        node = self._from(self.next.start, self._atom())
        while self.next.text in ("(", "[", "."):
            mark = self.take().text
            if mark == ".":
                node = ast.Attribute(node, self.take().text)
            elif mark == "(":
                node = self._arguments(node)
            else:
                node = ast.Subscript(node, self._expression())
                self.take("]")
            self._from(start, node)
        return (
            self._from(start, ast.UnaryOp(ast.USub() if sign == "-" else ast.Not(), node)) if sign else node
        )

    def _atom(self) -> ast.expr:
        token = self.take()
        if token.kind == "string":
            text = token.text.removeprefix("f")
            return ast.Constant(
                text[3:-3] if text.startswith("'''") else re.sub(r"\\(['\\])", r"\1", text[1:-1])
            )
        if token.kind == "name":
            constants = {"true": True, "false": False}
            value = (
                int(token.text)
                if token.text.isdecimal() and len(token.text) < 10
                else constants.get(token.text)
            )
            return ast.Name(token.text) if value is None else ast.Constant(value)
        if token.text == "(":
            inner, _ = self._expression(), self.take(")")
            return ast.IfExp(inner, inner, inner) if isinstance(inner, ast.Constant) else inner
        if token.text == "[":
            return ast.List([value for _, value in self._items("]")])
        if token.text == "{":
            items = self._items("}")
            return ast.Dict([key for key, _ in items], [value for _, value in items])
        raise _ParseError

    def _arguments(self, function: ast.expr) -> ast.Call:
        call = ast.Call(function, [], [])
        for key, value in self._items(")"):
            if isinstance(key, ast.Name):
                call.keywords.append(ast.keyword(key.id, value))
                call.keywords[-1].col_offset, call.keywords[-1].end_col_offset = (
                    key.col_offset,
                    value.end_col_offset,
                )
            else:
                call.args.append(value)
        return call

    def _items(self, closing: str) -> list[tuple[ast.expr | None, ast.expr]]:
        items: list[tuple[ast.expr | None, ast.expr]] = []
        while not self._accept(closing):
            first = self._expression()
            items.append((first, self._expression()) if self._accept(":") else (None, first))
            if self.next.text != closing:
                self.take(",")
        return items
