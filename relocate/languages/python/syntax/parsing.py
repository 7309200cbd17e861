"""Parses a text with `ast`, and gives the byte offsets of its nodes."""

import ast
import re
import warnings
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import Span
from relocate.languages.python.syntax.lexer import BOM

Located = ast.expr | ast.stmt | ast.keyword


class Parsed(NamedTuple):
    module: ast.Module
    line_starts: list[int]

    def start(self, node: Located) -> int:
        return self.line_starts[node.lineno - 1] + node.col_offset

    def end(self, node: Located) -> int:
        return self.line_starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)

    def span(self, node: Located) -> Span:
        return self.start(node), self.end(node)


def parse(text: bytes) -> Parsed | None:
    """None if this version of Python cannot parse it."""
    body = text.removeprefix(BOM)
    # One letter for each byte that is not UTF-8 keeps the columns right in any encoding.
    source = re.sub("[\udc80-\udcff]", "_", paths.decode(body))
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return Parsed(
        module, [len(text) - len(body), *(found.end() for found in re.finditer(rb"\r\n?|\n", text))]
    )


def last_name(node: ast.AST) -> str:
    """`join` for `os.path.join` and for `join`."""
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
