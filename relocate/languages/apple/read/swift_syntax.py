"""As much of Swift as a package manifest needs: brackets, strings, calls and variables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from relocate.core import paths

Kind = Literal["string", "computed", "word", "mark", "brackets"]

_TOKEN = re.compile(
    rb'''/\*.*?(?:\*/|\Z) | //[^\n]*
       | (?P<string> "(?!"")(?:[^"\\\n]|\\["\\])*+" )
       | (?P<computed> """.*?(?:"""|\Z) | \#"[^\n]*?"\# | "(?:[^"\\\n]|\\\([^()\n]*\)|\\.)*+" )
       | (?P<word>\w+) | (?P<brackets>[(\[{]) | (?P<close>[)\]}]) | (?P<mark>[-+*/=!<>?&|]+|\S)''',
    re.DOTALL | re.VERBOSE,
)
_KINDS: tuple[Kind, ...] = ("string", "computed", "word", "mark", "brackets")
_GOES_ON = ("+", "?", ":", ".", "??", "=", "+=")


@dataclass(eq=False)
class Node:
    kind: Kind
    start: int
    end: int
    text: str  # a string's value, or the opening bracket
    starts_line: bool = False
    inside: list["Node"] = field(default_factory=list)

    def is_mark(self, *marks: str) -> bool:
        return self.kind in ("mark", "brackets") and self.text in marks

    def elements(self) -> list[list["Node"]]:
        """What stands between its commas."""
        found: list[list[Node]] = [[]]
        for node in self.inside:
            if node.is_mark(","):
                found.append([])
            else:
                found[-1].append(node)
        return [element for element in found if element]

    def arguments(self) -> dict[str, list["Node"]]:
        """Each labelled argument, with its label and colon."""
        return {nodes[0].text: nodes for nodes in self.elements() if len(nodes) > 2 and nodes[1].is_mark(":")}


class Script:
    def __init__(self, text: bytes) -> None:
        # The nodes of the top level, and of each pair of brackets.
        self.levels = _levels(text)
        self._values: dict[str, list[list[Node]]] = {}
        for nodes in self.levels:
            for index, node in enumerate(nodes):
                if node.kind == "word" and (value := _assigned(nodes, index)):
                    self._values.setdefault(node.text, []).append(value)

    def calls(self, names: Sequence[str]) -> Iterator[tuple[str, Node]]:
        """The name and the parentheses of each call of one of the functions."""
        for nodes in self.levels:
            yield from calls_among(nodes, names)

    def reached(self, expression: list[Node]) -> list[list[Node]]:
        """The expression, the lists in it, and all that is given to its variables on any branch."""
        waiting, found, seen = [expression], [], set[str]()
        for nodes in waiting:
            if _joins_strings(nodes):
                continue
            found.append(nodes)
            for index, node in enumerate(nodes):
                before, after = nodes[max(index - 1, 0) : index], nodes[index + 1 : index + 2]
                if any(other.is_mark(".") for other in (*before, *after)):
                    continue  # a member, or something that a method turns into another value
                if node.kind == "word" and node.text not in seen:
                    seen.add(node.text)
                    waiting += self._values.get(node.text, [])
                elif node.is_mark("[", "(") and not any(other.kind == "word" for other in before):
                    waiting += node.elements()
        return found

    def strings(self, expression: list[Node]) -> list[Node]:
        """The plain strings that an expression may give, as they stand."""
        return [node for nodes in self.reached(expression) for node in nodes if node.kind == "string"]


def calls_among(nodes: list[Node], names: Sequence[str]) -> Iterator[tuple[str, Node]]:
    for node, following in pairwise(nodes):
        if node.kind == "word" and node.text in names and following.is_mark("("):
            yield node.text, following


def _joins_strings(nodes: list[Node]) -> bool:
    has_string = any(node.kind in ("string", "computed") for node in nodes)
    return has_string and any(node.is_mark("+", "==", "!=") for node in nodes)


def _levels(text: bytes) -> list[list[Node]]:
    stack = [Node("brackets", 0, len(text), "")]
    levels, done = [stack[0].inside], 0
    for token in _TOKEN.finditer(text):
        if token["close"] and len(stack) > 1:
            stack.pop().end = token.end()
        elif kind := next((kind for kind in _KINDS if token[kind]), None):
            written = paths.decode(token[0])
            value = re.sub(r"\\(.)", r"\1", written[1:-1]) if kind == "string" else written
            node = Node(kind, *token.span(), value, starts_line=text.find(b"\n", done, token.start()) >= 0)
            stack[-1].inside.append(node)
            if kind == "brackets":
                stack.append(node)
                levels.append(node.inside)
        if token.lastgroup:
            done = token.end()
    return levels


def _assigned(nodes: list[Node], index: int) -> list[Node]:
    """What a statement that starts with this word gives to it: by `=`, `+=` or `append`."""
    ahead = nodes[index + 1 : index + 5]
    if len(ahead) > 2 and ahead[0].is_mark(".") and ahead[1].text in ("append", "insert"):
        first = next(iter(ahead[2].elements()), [])
        return first[2:] if first[1:] and first[1].is_mark(":") else first
    skipped = 2 if ahead and ahead[0].is_mark(":") else 0  # its type
    if len(ahead) <= skipped or not ahead[skipped].is_mark("=", "+="):
        return []
    start = end = index + skipped + 2
    while end < len(nodes) and not nodes[end].is_mark(";"):
        if nodes[end].starts_line and not any(node.is_mark(*_GOES_ON) for node in nodes[end - 1 : end + 1]):
            break
        end += 1
    return nodes[start:end]
