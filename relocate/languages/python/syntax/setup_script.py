"""Reads the arguments of `setup()` and `Extension()` as settings, without running the script."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from relocate.languages.python.syntax.parsing import Parsed, last_name, parse, string_of
from relocate.languages.python.syntax.settings import Item, Key, Setting

_FINDERS = ("find_packages", "find_namespace_packages")
_FINDER_PARAMETERS = ("where", "exclude", "include")
_EXTENSION_PARAMETERS = ("name", "sources", "include_dirs")


class SetupScript:
    def __init__(self, text: bytes, parsed: Parsed) -> None:
        self._text, self._parsed = text, parsed
        self._calls: list[ast.Call] = []
        # All that is assigned or added to each name, in any scope and on any branch.
        self._values: dict[str, list[ast.expr]] = {}
        for node in ast.walk(parsed.module):
            if isinstance(node, ast.Call):
                self._calls.append(node)
                if isinstance(node.func, ast.Attribute) and node.func.attr in ("append", "extend", "update"):
                    self._values.setdefault(last_name(node.func.value), []).extend(node.args)
            elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                self._values.setdefault(last_name(target), []).append(node.value)

    def setup(self) -> list[Setting]:
        calls = (call for call in self._calls if last_name(call.func) == "setup")
        return [setting for call in calls for setting in self._arguments((), call, (), frozenset())]

    def extensions(self) -> list[list[Setting]]:
        calls = (call for call in self._calls if last_name(call.func).endswith("Extension"))
        return [list(self._arguments((), call, _EXTENSION_PARAMETERS, frozenset())) for call in calls]

    def _arguments(
        self, key: Key, call: ast.Call, parameters: Key, seen: frozenset[str]
    ) -> Iterator[Setting]:
        for name, value in zip(parameters, call.args, strict=False):
            yield from self._settings((*key, name), value, value, seen)
        for keyword in call.keywords:
            inner = (*key, keyword.arg) if keyword.arg else key
            yield from self._settings(inner, keyword, keyword.value, seen)

    def _settings(
        self, key: Key, label: ast.expr | ast.keyword, node: ast.expr, seen: frozenset[str]
    ) -> Iterator[Setting]:
        """One setting for each literal that goes into a value. `seen` are the variables on the way to it."""
        setting = Setting(key, self._parsed.span(label), self._parsed.span(node))
        called = last_name(node.func) if isinstance(node, ast.Call) else ""
        parts: list[ast.expr] = []
        if isinstance(node, ast.Name) and node.id in self._values:
            parts, seen = [] if node.id in seen else self._values[node.id], seen | {node.id}
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and not self._is_text(node):
            parts = [node.left, node.right]
        elif isinstance(node, ast.IfExp):
            parts = [node.body, node.orelse]
        elif isinstance(node, ast.Dict):
            for name, value in zip(node.keys, node.values, strict=True):
                if name and (written := string_of(name)) is not None:
                    yield from self._settings((*key, written), name, value, seen)
        elif isinstance(node, ast.Call) and called == "dict":
            yield from self._arguments(key, node, (), seen)
        elif isinstance(node, ast.Call) and called in _FINDERS:
            yield Setting((*key, "find"), setting.key_span, setting.span, [Item(called, *setting.span)])
            yield from self._arguments((*key, "find"), node, _FINDER_PARAMETERS, seen)
        else:
            setting.is_list = isinstance(node, ast.List | ast.Tuple)
            elements = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
            setting.items = [item for element in elements if (item := self._item(element))]
            setting.is_partial = len(setting.items) < len(elements)
            yield setting
        for part in parts:
            yield from self._settings(key, label, part, seen)

    @staticmethod
    def _is_text(node: ast.BinOp) -> bool:
        return string_of(node.left) is not None or string_of(node.right) is not None

    def _item(self, node: ast.expr) -> Item | None:
        """A plain string, or a path that is joined from plain strings."""
        start, end = self._parsed.span(node)
        if (value := string_of(node)) is not None:
            return Item(value, start + 1 + self._text[start : start + 1].isalpha(), end - 1)
        if isinstance(node, ast.Call) and last_name(node.func) in ("join", "pjoin") and node.args:
            pieces = list(map(string_of, node.args))
            if all(pieces):
                return Item("/".join(map(str, pieces)), start, end)
        return None


@lru_cache(maxsize=64)
def setup_script(text: bytes) -> SetupScript | None:
    parsed = parse(text)
    return SetupScript(text, parsed) if parsed else None
