"""Walks a parsed module, and gives each name to its variable by Python's rules of scope."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from relocate.core import paths
from relocate.languages.python.syntax.imports import Import
from relocate.languages.python.syntax.lexer import chain_at
from relocate.languages.python.syntax.parsing import Parsed, last_name, string_of
from relocate.languages.python.syntax.variables import Scope, Use, Variables, chains_in

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_GENERIC = re.compile(r"[A-Z][a-z]\w*|list|dict|set|frozenset|tuple|type")
_TAKES_A_TYPE = ("cast", "TypeVar", "NewType")


class _Place(NamedTuple):
    """What is known of a node from those around it."""

    scope: Scope
    is_eager: bool = True
    # A string here is an expression that names a type.
    is_type: bool = False
    # The f-string that holds it.
    template: ast.JoinedStr | None = None


_Work = Iterator[tuple[ast.AST | None, _Place]]


def with_scopes(text: bytes, parsed: Parsed, imports: list[Import]) -> Variables:
    return _Walker(text, parsed, imports).run()


def _each(nodes: Iterable[ast.AST | None], place: _Place) -> _Work:
    return ((node, place) for node in nodes)


class _Walker:
    def __init__(self, text: bytes, parsed: Parsed, imports: list[Import]) -> None:
        self._text, self._parsed = text, parsed
        self._imports = {statement.start: statement for statement in imports}
        self._variables = Variables(is_parsed=True)
        self._uses: dict[int, Use] = {}
        futures = (each for each in imports if str(each.source) == "__future__")
        self._defers_annotations = any(
            item.local == "annotations" for each in futures for item in each.aliases
        )

    def run(self) -> Variables:
        # A stack, since a long expression nests deeper than Python lets calls go.
        stack = [_each(self._parsed.module.body, _Place(self._variables.top))]
        while stack:
            node, place = next(stack[-1], (None, None))
            if place is None:
                stack.pop()
            elif isinstance(node, ast.Name):
                self._name(node, place)
            elif isinstance(node, ast.Constant):
                self._constant(node, place)
            elif isinstance(node, ast.expr):
                stack.append(self._expression(node, place))
            elif node is not None:
                stack.append(self._statement(node, place))
        for use in self._uses.values():
            self._variables.add_use(use)
        return self._variables

    def _scope(self, kind: Literal["function", "class", "comprehension"], place: _Place) -> _Place:
        self._variables.scopes.append(Scope(kind, place.scope))
        return place._replace(scope=self._variables.scopes[-1])

    def _name(self, node: ast.Name, place: _Place) -> None:
        start = self._parsed.start(node)
        if isinstance(node.ctx, ast.Store):
            place.scope.variable(node.id).bind(start)
            return
        chains = [chain_at(self._text, start)]
        if chains[0].parts[:1] != (node.id,):
            # Before 3.12, `ast` misplaces the names in some f-strings.
            fields = re.compile(rb"\{[^{}]*").finditer(self._text, *self._parsed.span(place.template or node))
            found = (chain for field in fields for chain in chains_in(self._text, *field.span()))
            chains = [chain for chain in found if chain.parts[0] == node.id]
        self._uses.update((chain.start, Use(chain, place.scope, place.is_eager)) for chain in chains)

    def _constant(self, node: ast.Constant, place: _Place) -> None:
        if place.is_type and not place.template and string_of(node):
            chains = chains_in(self._text, *self._parsed.span(node))
            self._uses.update((chain.start, Use(chain, place.scope)) for chain in chains if chain.parts[1:])

    def _expression(self, node: ast.expr, place: _Place) -> _Work:
        if isinstance(node, ast.Lambda):
            yield from self._function(node, place)
        elif isinstance(node, _Comprehension):
            first = node.generators[0]
            yield first.iter, place
            rest = [child for child in ast.iter_child_nodes(node) if child is not first]
            yield from _each([first.target, *first.ifs, *rest], self._scope("comprehension", place))
        elif isinstance(node, ast.NamedExpr):
            owner = next(scope for scope in place.scope.outwards() if scope.kind != "comprehension")
            yield node.target, place._replace(scope=owner)
            yield node.value, place
        elif isinstance(node, ast.Subscript):
            generic = last_name(node.value)
            is_type = generic != "Literal" and (place.is_type or _GENERIC.fullmatch(generic) is not None)
            yield node.value, place
            yield node.slice, place._replace(is_type=is_type)
        elif isinstance(node, ast.Call):
            is_type = last_name(node.func) in _TAKES_A_TYPE
            yield from _each(ast.iter_child_nodes(node), place._replace(is_type=is_type))
        elif isinstance(node, ast.JoinedStr):
            yield from _each(node.values, place._replace(template=place.template or node))
        elif isinstance(node, ast.Attribute):
            yield node.value, place
        else:
            yield from _each(ast.iter_child_nodes(node), place)

    def _statement(self, node: ast.AST, place: _Place) -> _Work:
        scope, lazy = place.scope, place._replace(is_eager=False)
        if isinstance(node, ast.Import | ast.ImportFrom):
            if statement := self._imports.get(self._parsed.start(node)):
                self._variables.add_import(statement, scope)
                self._variables.eager_imports.update([statement.start] * place.is_eager)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            scope.variable(node.name).bind(self._parsed.end(node))
            yield from _each(node.decorator_list, place)
            yield node.returns, self._annotation(place)
            yield from self._function(node, place)
        elif isinstance(node, ast.ClassDef):
            scope.variable(node.name).bind(self._parsed.end(node))
            yield from _each([*node.decorator_list, *node.bases, *node.keywords], place)
            yield from _each([*getattr(node, "type_params", ()), *node.body], self._scope("class", place))
        elif isinstance(node, ast.Global | ast.Nonlocal):
            for name in node.names:
                outer = scope.parent.lookup(name) if scope.parent and isinstance(node, ast.Nonlocal) else None
                scope.handed_over[name] = outer.scope if outer else self._variables.top
                scope.variable(name).is_assigned = True
        elif isinstance(node, ast.AnnAssign):
            yield node.target, place
            yield node.annotation, self._annotation(place)
            yield node.value, place._replace(is_type=last_name(node.annotation) == "TypeAlias")
        elif isinstance(node, ast.If) and self._is_false_on_import(node.test):
            yield from _each([node.test, *node.body], lazy)
            yield from _each(node.orelse, place)
        elif isinstance(node, ast.Try) and node.handlers:
            yield from _each([*node.body, *node.handlers], lazy)
            yield from _each([*node.orelse, *node.finalbody], place)
        else:
            if isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
                scope.variable(node.name).bind(0)
            elif isinstance(node, ast.MatchMapping) and node.rest:
                scope.variable(node.rest).bind(0)
            yield from _each(ast.iter_child_nodes(node), place)

    def _is_false_on_import(self, test: ast.expr) -> bool:
        written = paths.decode(self._text[slice(*self._parsed.span(test))])
        return re.search(r"^(?:\w+\.)?(?:TYPE_CHECKING|MYPY|False)\b|__name__\s*==", written) is not None

    def _annotation(self, place: _Place) -> _Place:
        return place._replace(is_type=True, is_eager=place.is_eager and not self._defers_annotations)

    def _function(self, node: _Function, place: _Place) -> _Work:
        arguments, inner = node.args, self._scope("function", place._replace(is_eager=False, is_type=False))
        yield from _each([*arguments.defaults, *arguments.kw_defaults], place)
        for parameter in ast.iter_child_nodes(arguments):
            if isinstance(parameter, ast.arg):
                inner.scope.variable(parameter.arg).bind(0)
                yield parameter.annotation, self._annotation(place)
        yield from _each(getattr(node, "type_params", ()), inner)
        yield from _each(node.body if isinstance(node.body, list) else [node.body], inner)
