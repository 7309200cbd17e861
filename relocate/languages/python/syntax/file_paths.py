"""Works out the paths that code builds, from `__file__` and strings, with `os.path` and `pathlib`."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from relocate.core.text import Span
from relocate.languages.python.syntax.parsing import Parsed, last_name, parse, string_of
from relocate.languages.python.syntax.settings import Item

_SAME_PATH = re.compile(r"(?:abs|real|norm|fs)path|str|(?:Pure)?(?:Posix)?Path|resolve|absolute|as_posix")
_JOINS = ("join", "pjoin", "joinpath", "Path", "PurePath")
_SYS_PATH = re.compile(rb"sys\.path\.(?:insert|append)|(?:site\.)?addsitedir")
# These take the name of a module, and a path from its directory.
_RESOURCE = re.compile(r"files|get_data|resource_(?:filename|stream|string|listdir|exists)")
_ANCHOR = re.compile(rb"__file__|(?:files|get_data|resource_\w+)\(\s*(?:__(?:name|package)__|[\"'])")
_COMPOUND = ast.Call | ast.BinOp | ast.Attribute | ast.Subscript
_DEEPEST = 40


class Anchor(NamedTuple):
    """An expression that climbs from `__file__`. One level up is the file's directory."""

    span: Span
    levels: int
    # How `dirname` is spelled, if that took the last step, and the span of what it was given.
    dirname: str = ""
    inner: Span = (0, 0)


class FilePath(NamedTuple):
    start: Literal["file", "package", "working directory", "unknown"]
    anchor: Anchor | None = None
    # The way from there. It ends where the code stops being plain.
    steps: tuple[str, ...] = ()
    # The strings of the last call or run of operators, which spell the end of the way.
    pieces: tuple[Item, ...] = ()
    is_open_ended: bool = False
    # The name of the package that it starts from, if it does.
    package: str = ""

    @property
    def spelling(self) -> str:
        """From the directory of the file, if that is where it starts."""
        climb = ("..",) * (self.anchor.levels - 1) if self.anchor else ()
        return "/".join(climb + self.steps)


class BuiltPath(NamedTuple):
    span: Span
    path: FilePath
    is_import_root: bool


def _leads_somewhere(path: FilePath) -> bool:
    return bool(path.anchor.levels if path.anchor else path.pieces)


class _Evaluator:
    def __init__(self, text: bytes, parsed: Parsed) -> None:
        self._text, self._parsed = text, parsed
        self._values: dict[str, list[ast.expr]] = {}
        for node in ast.walk(parsed.module):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                self._values.setdefault(last_name(target), []).append(node.value)

    def paths(self) -> Iterator[BuiltPath]:
        """Each outermost expression that gives a path, and each inner one that has strings of its own."""
        waiting: list[tuple[ast.AST, bool]] = [(self._parsed.module, False)]
        seen: set[Item] = set()
        while waiting:
            node, is_inner = waiting.pop()
            is_root = isinstance(node, ast.Call) and bool(_SYS_PATH.fullmatch(self._written(node.func)))
            if is_root and isinstance(node, ast.Call) and node.args:
                node = node.args[-1]
            if isinstance(node, ast.expr) and (is_root or isinstance(node, _COMPOUND)):
                path = self._value(node, 0)
                is_new = not seen.issuperset(path.pieces) if is_inner else _leads_somewhere(path)
                if is_root or (is_new and path.start != "unknown"):
                    yield BuiltPath(self._parsed.span(node), path, is_root)
                    seen.update(path.pieces)
                    is_inner = True
            waiting += ((child, is_inner) for child in ast.iter_child_nodes(node))

    def _written(self, node: ast.expr) -> bytes:
        return self._text[slice(*self._parsed.span(node))]

    def _value(self, node: ast.expr, depth: int) -> FilePath:
        unknown, name = FilePath("unknown"), last_name(node)
        if depth > _DEEPEST:
            return unknown
        if isinstance(node, ast.Name) and name == "__file__":
            return FilePath("file", Anchor(self._parsed.span(node), 0))
        if string_of(node) is not None:
            return self._joined(FilePath("working directory"), [node])
        if isinstance(node, ast.Attribute) and name == "parent":
            return self._climbed(self._value(node.value, depth + 1), node, 1)
        if isinstance(node, ast.Name | ast.Attribute) and len(self._values.get(name, ())) == 1:
            return self._value(self._values[name][0], depth + 1)._replace(pieces=())
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Attribute):
            index = node.slice.value if isinstance(node.slice, ast.Constant) else None
            if node.value.attr == "parents" and isinstance(index, int) and index < _DEEPEST:
                return self._climbed(self._value(node.value.value, depth + 1), node, index + 1)
        if isinstance(node, ast.BinOp):
            is_joined = isinstance(node.op, ast.Add) and (string_of(node.right) or "").startswith("/")
            if is_joined or isinstance(node.op, ast.Div):
                return self._joined(
                    self._value(node.left, depth + 1), [node.right], isinstance(node.left, ast.BinOp)
                )
        return self._called(node, depth + 1) if isinstance(node, ast.Call) else unknown

    def _called(self, node: ast.Call, depth: int) -> FilePath:
        name, arguments = last_name(node.func), node.args
        if isinstance(node.func, ast.Attribute) and (name in ("joinpath", "with_name") or not arguments):
            arguments = [node.func.value, *arguments]
        if arguments and last_name(arguments[0]) in ("__name__", "__package__") and _RESOURCE.fullmatch(name):
            return self._joined(FilePath("file", Anchor(self._parsed.span(arguments[0]), 1)), arguments[1:2])
        if arguments and (package := string_of(arguments[0])) and _RESOURCE.fullmatch(name):
            return self._joined(FilePath("package", package=package), arguments[1:2])
        if name in ("getcwd", "cwd"):
            return FilePath("working directory")
        if not arguments or not (name in ("dirname", "with_name", *_JOINS) or _SAME_PATH.fullmatch(name)):
            return FilePath("unknown")
        first = self._value(arguments[0], depth)
        if name == "dirname":
            return self._climbed(first, node, 1)
        if name == "with_name":
            return self._joined(self._climbed(first, arguments[0], 1), arguments[1:])
        goes_on = string_of(arguments[0]) is not None
        return self._joined(first, arguments[1:], goes_on) if name in _JOINS and arguments[1:] else first

    def _climbed(self, path: FilePath, node: ast.expr, levels: int) -> FilePath:
        if path.is_open_ended:
            return path
        start, end = self._parsed.span(node)
        if path.steps or not path.anchor or not start <= path.anchor.span[0] < end:
            return path._replace(steps=path.steps + ("..",) * levels, pieces=())
        anchor = Anchor((start, end), path.anchor.levels + levels)
        if isinstance(node, ast.Call) and last_name(node.func) == "dirname":
            anchor = anchor._replace(dirname=ast.unparse(node.func), inner=self._parsed.span(node.args[0]))
        return path._replace(anchor=anchor)

    def _joined(self, path: FilePath, nodes: list[ast.expr], goes_on: bool = False) -> FilePath:
        if not path.is_open_ended and not goes_on:
            path = path._replace(pieces=())
        for node in nodes:
            value = ".." if last_name(node) == "pardir" else string_of(node)
            if value is None or path.is_open_ended:
                return path._replace(is_open_ended=True)
            steps = path.steps + tuple(step for step in value.split("/") if step)
            start, end = self._parsed.span(node)
            is_plain = self._text[start + 1 : end - 1] == value.encode(errors="replace")
            pieces = (*path.pieces, Item(value, start + 1, end - 1)) if is_plain else ()
            path = path._replace(steps=steps, pieces=pieces)
        return path


@lru_cache(maxsize=1024)
def built_paths(text: bytes, is_setup_script: bool = False) -> list[BuiltPath]:
    """Only a setup script has a known working directory, so other code is parsed only if it has a start."""
    parsed = parse(text) if is_setup_script or _ANCHOR.search(text) or _SYS_PATH.search(text) else None
    return sorted(_Evaluator(text, parsed).paths(), key=lambda built: built.span) if parsed else []


def import_roots(text: bytes) -> list[FilePath]:
    return (
        [built.path for built in built_paths(text) if built.is_import_root] if _SYS_PATH.search(text) else []
    )
