"""Evaluates the statements and expressions that Meson and Starlark share. No condition is decided."""

import ast
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from relocate.core import limits, paths
from relocate.core.references import Gap, Place
from relocate.core.text import Span
from relocate.traced import tracing, values
from relocate.traced.model import Model
from relocate.traced.script import objects
from relocate.traced.script.objects import UNKNOWN, Choice, Items, Table
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Literal, Word

_QUOTES = re.compile(rb"""[a-z]?('''|\"\"\"|['"])""")


class Call(NamedTuple):
    name: str
    node: ast.Call
    # What it is a method of.
    receiver: Choice | None
    positional: list[Choice]
    keywords: dict[str, Choice]
    argument: Argument

    def keyword(self, *names: str) -> Choice:
        return objects.listed(self.keywords[name] for name in names if name in self.keywords)

    @property
    def first(self) -> Choice:
        return self.positional[0] if self.positional else UNKNOWN


class Surroundings(NamedTuple):
    """What is around a string. It is the `template` of its argument."""

    # The item of a list, or the argument of a call, that holds it.
    element: Place
    is_in_a_list: bool
    # The name and the value of each variable of the loops around it.
    loop: dict[str, str]


def span(node: ast.AST) -> Span:
    """The parsers put offsets in the file where Python has columns."""
    return node.col_offset, node.end_col_offset  # type: ignore[attr-defined]


class Evaluator(ABC):
    def __init__(self, model: Model) -> None:
        self.model = model
        self.variables: ChainMap[str, Choice] = ChainMap()
        self.command = Command("", "", b"", 0, 0)
        self._element: tuple[ast.AST, bool] | None = None
        self._loop: dict[str, str] = {}
        self._steps = self._depth = 0

    @abstractmethod
    def call(self, call: Call) -> Choice: ...

    def read(self, name: str) -> Choice:
        return self.variables.get(name) or (values.unknown(name),)

    def write(self, name: str, value: Choice) -> None:
        self.variables[name] = value

    def place(self, node: ast.AST) -> Place:
        return Place(self.command.path, *span(node))

    def run_file(self, path: str, body: list[ast.stmt]) -> None:
        outer = self.command, self._element, self._loop
        self.command, self._element, self._loop = (
            Command("", path, self.model.tree.text(path), 0, 0),
            None,
            {},
        )
        self.model.files_read.add(path)
        self.run(body)
        self.command, self._element, self._loop = outer

    def run(self, body: list[ast.stmt]) -> None:
        for node in body:
            self.command = Command("statement", self.command.path, self.command.text, *span(node))
            match node:
                case ast.Assign(targets=[target]):
                    self._bind(target, self._as_element(node.value, False))
                case ast.AugAssign(target=ast.Name(id=name)):
                    self.write(name, objects.added(self.read(name), self._as_element(node.value, False)))
                case ast.Expr():
                    self.evaluate(node.value)
                case ast.If():
                    self.evaluate(node.test)
                    self._branch(node.body, node.orelse)
                case ast.For():
                    for _ in self._turns(node.target, self.evaluate(node.iter)):
                        self.run(node.body)

    def _branch(self, *bodies: list[ast.stmt]) -> None:
        outcomes = []
        for body in bodies:
            self.variables.maps.insert(0, {})
            self.run(body)
            outcomes.append(self.variables.maps.pop(0))
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            before = self.variables.get(name, ())
            self.variables[name] = objects.either(*(outcome.get(name, before) for outcome in outcomes))

    def _bind(self, target: ast.expr, value: Choice) -> None:
        if isinstance(target, ast.Name):
            self.write(target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            for index, each in enumerate(target.elts):
                self._bind(each, objects.item(value, (index,)))

    def _turns(self, target: ast.expr, over: Choice) -> Iterator[None]:
        turns: list[Choice] = []
        for each in over:
            if isinstance(each, Items):
                turns += [(one,) for item in each.items for one in item if one is not None]
            elif isinstance(each, Table):
                is_pair = isinstance(target, ast.Tuple)
                turns += [
                    objects.listed([(key,), value]) if is_pair else (key,)
                    for key, value in each.entries.values()
                ]
        outer, names = self._loop, [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
        for turn in turns or [UNKNOWN]:
            if self._steps > limits.BUILD_STEPS:
                break
            self._bind(target, turn)
            firsts = {name: self.variables[name][0] for name in names}
            self._loop = outer | {name: word.text for name, word in firsts.items() if isinstance(word, Word)}
            yield
        self._loop = outer

    def _as_element(self, node: ast.expr, is_in_a_list: bool) -> Choice:
        outer, self._element = self._element, (node, is_in_a_list)
        try:
            return self.evaluate(node)
        finally:
            self._element = outer

    def evaluate(self, node: ast.expr) -> Choice:
        self._steps += 1
        if self._steps == limits.BUILD_STEPS or self._depth == 3 * limits.BUILD_NESTING:
            self.model.gaps.append(Gap(self.place(node), "there is too much to evaluate"))
            return UNKNOWN
        self._depth += 1
        try:
            return self._value_of(node)
        finally:
            self._depth -= 1

    def _value_of(self, node: ast.expr) -> Choice:
        match node:
            case ast.Constant(value=str(text)):
                return self.string(node, text)
            case ast.Constant(value=int(number)):
                return (number,)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
                return (-number,)
            case ast.Name():
                return self.read(node.id)
            case ast.List() | ast.Tuple():
                return objects.listed([self._as_element(each, True) for each in node.elts])
            case ast.Dict():
                pairs = [
                    (self.evaluate(key), self._as_element(value, False))
                    for key, value in zip(node.keys, node.values, strict=True)
                    if key
                ]
                return (
                    Table({word.text: (word, value) for key, value in pairs for word in objects.words(key)}),
                )
            case ast.BinOp():
                return self.operate(node.op, self.evaluate(node.left), self.evaluate(node.right))
            case ast.IfExp():
                return objects.either(self.evaluate(node.body), self.evaluate(node.orelse))
            case ast.Subscript(slice=ast.Slice() as part):
                return self._slice(self.evaluate(node.value), part)
            case ast.Subscript():
                return objects.item(self.evaluate(node.value), self.evaluate(node.slice))
            case ast.ListComp():
                return objects.listed(self._comprehension(node.elt, node.generators))
            case ast.Call():
                return self._call(node)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)
        return UNKNOWN

    def string(self, node: ast.expr, text: str) -> Choice:
        """One with escapes cannot be edited."""
        start, end = span(node)
        element, is_in_a_list = self._element or (node, False)
        argument = Argument(
            self.command, "quoted", start, end, Surroundings(self.place(element), is_in_a_list, self._loop)
        )
        quotes = _QUOTES.match(self.command.text, start)
        inner = (quotes.end(), end - len(quotes[1])) if quotes else (start, start)
        is_plain = self.command.text[slice(*inner)] == paths.encode(text)
        return (Word(text, (Literal(text, argument, *inner),)) if is_plain else values.fixed(text),)

    def _comprehension(self, element: ast.expr, loops: list[ast.comprehension]) -> Iterator[Choice]:
        if not loops:
            yield self._as_element(element, False)
            return
        for _ in self._turns(loops[0].target, self.evaluate(loops[0].iter)):
            yield from self._comprehension(element, loops[1:])

    def _slice(self, value: Choice, part: ast.Slice) -> Choice:
        bounds = [self.evaluate(each)[0] if each else None for each in (part.lower, part.upper)]
        if not all(bound is None or isinstance(bound, int) for bound in bounds):
            return UNKNOWN
        return tuple(
            values.excerpt(partial(_sliced, slice(*bounds)), word) for word in objects.as_text(value)
        )

    def operate(self, operator: ast.operator, left: Choice, right: Choice) -> Choice:
        if isinstance(operator, ast.Add):
            return objects.added(left, right)
        if isinstance(operator, ast.Mod):
            arguments = right[0].items if isinstance(right[0], Items) else [right]
            return formatted(left, re.compile("%[sd]"), arguments, {})
        return UNKNOWN

    def _call(self, node: ast.Call) -> Choice:
        function = node.func
        receiver = self.evaluate(function.value) if isinstance(function, ast.Attribute) else None
        name = function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")
        positional = [self._as_element(each, True) for each in node.args]
        keywords = {each.arg or "kwargs": self._as_element(each.value, False) for each in node.keywords}
        for table in keywords.pop("kwargs", ()):
            keywords |= (
                {text: value for text, (_, value) in table.entries.items()}
                if isinstance(table, Table)
                else {}
            )
        call = Call(
            name, node, receiver, positional, keywords, Argument(self.command, "unquoted", *span(node))
        )
        return (self._method(call, receiver) if receiver else None) or self.call(call)

    def _method(self, call: Call, receiver: Choice) -> Choice | None:
        """Those of strings, lists and tables."""
        first, texts = receiver[0], objects.as_text(receiver)
        if isinstance(first, Items | Table) and call.name == "get":
            if isinstance(first, Table) and isinstance(getattr(call.node.func, "value", None), ast.Dict):
                # In `{'a.c': 'b.c'}.get(name, name)`, the key is what the name is, and no path.
                self.model.not_paths += [key for key, _ in first.entries.values()] * (len(first.entries) == 1)
            return objects.item(receiver, call.first, *call.positional[1:2])
        if isinstance(first, Table) and call.name in ("items", "keys", "values"):
            pairs = first.entries.values()
            return objects.listed(
                {"items": objects.listed([(key,), value]), "keys": (key,), "values": value}[call.name]
                for key, value in pairs
            )
        if not isinstance(first, Word) or first.text == values.UNKNOWN:
            return None
        if call.name == "format":
            return formatted(receiver, re.compile(r"@(\d+)@|\{(\w*)\}"), call.positional, call.keywords)
        if call.name == "replace" and len(call.positional) == 2:
            old, new = (objects.as_text(each)[0] for each in call.positional)
            return tuple(values.derive(str.replace, word, old, new) for word in texts)
        if call.name == "join" and isinstance(call.first[0], Items):
            pieces = [piece for item in call.first[0].items for piece in (receiver, item)]
            return objects.joined(*pieces[1:])
        return receiver if call.name == "strip" else UNKNOWN


def _sliced(part: slice, text: str) -> Span:
    return part.indices(len(text))[:2]


def formatted(
    template: Choice, mark: re.Pattern[str], positional: list[Choice], named: dict[str, Choice]
) -> Choice:
    """Strings with a value in place of each mark. A mark gives a number or a name, or takes the next."""
    found: list[Choice] = []
    for word in objects.as_text(template):
        pieces, done = list[Choice](), 0
        for count, each in enumerate(mark.finditer(word.text)):
            key = "".join(each.groups("")) or str(count)
            value = (
                positional[int(key)]
                if key.isdecimal() and int(key) < len(positional)
                else named.get(key, UNKNOWN)
            )
            pieces += [(tracing.cut(word, done, each.start()),), value]
            done = each.end()
        found.append(objects.joined(*pieces, (tracing.cut(word, done, len(word.text)),)))
    return objects.either(*found) or UNKNOWN
