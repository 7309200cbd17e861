"""Runs one BUILD file, with the constants that it loads."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import accumulate

from relocate.core import compiler_flags, paths
from relocate.core.build import Generated
from relocate.core.compiler_flags import Flag
from relocate.core.patterns import glob_regex
from relocate.core.references import Expects, Gap, Place
from relocate.core.side_tasks import is_side_task
from relocate.languages.bazel import labels
from relocate.languages.bazel.labels import Label
from relocate.languages.bazel.read.model import BUILD_TREE, BazelModel, Load, Package, Rule, WrittenLabel
from relocate.traced import command_lines, tracing, values
from relocate.traced.model import Role, RootUse, Use
from relocate.traced.script import objects
from relocate.traced.script.evaluator import Call, Evaluator, span
from relocate.traced.script.objects import UNKNOWN, Choice, Table
from relocate.traced.values import Anchor, Literal, Word

_NAMES = frozenset(["name", "out", "outs", "tags", "include_prefix", "defines", "local_defines", "features"])
_LABELS = re.compile(r"\w*(?:deps|srcs|hdrs|headers|data|tools)|actual|src|tests|exports|main")
_FLAGS = re.compile(r"\w*(?:opts|flags|args|cmd\w*|env)")
_PATH_IN_A_FLAG = re.compile(rf"./|path=|dir=|(?<![\w-]){compiler_flags.pattern()}")
_LOCATION = re.compile(r"\$\((?:location|execpath|rootpath|rlocationpath)s? +([^\s)]+)\)")


@lru_cache(maxsize=4096)
def parse(text: bytes) -> list[ast.stmt] | None:
    """Starlark is Python's syntax. None if the text is not."""
    skipped = 3 * text.startswith(b"\xef\xbb\xbf")
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text[skipped:])
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    starts = [0, *accumulate(map(len, text[skipped:].splitlines(keepends=True)), initial=skipped)]
    for node in ast.walk(module):
        if isinstance(node, ast.expr | ast.stmt | ast.keyword):
            node.col_offset += starts[node.lineno]
            node.end_col_offset = starts[node.end_lineno or 0] + (node.end_col_offset or 0)
    return module.body


class Interpreter(Evaluator):
    model: BazelModel

    def __init__(
        self, model: BazelModel, path: str, constants: Callable[[str], Mapping[str, Choice]]
    ) -> None:
        """`constants` gives the variables of a .bzl file."""
        super().__init__(model)
        self._path, self._constants = path, constants
        self._directory = labels.package_of(model.tree, path) or ""
        self._own_macros: set[str] = set()
        self._top = values.anchored(labels.workspace_of(model.tree, self._directory))
        is_build_file = paths.name(path) in labels.BUILD_FILES
        self._package = (
            model.packages.setdefault(self._directory, Package(path)) if is_build_file else Package(path)
        )
        body = parse(model.tree.text(path))
        if body is None:
            model.gaps.append(Gap(Place(path, 0, 0), "it could not parse this as Starlark"))
        self.run_file(path, body or [])

    @property
    def _base(self) -> Word:
        """It goes with the statement, which may move to another package."""
        text = values.absolute(self._directory)
        return Word(text, (Anchor(text, self._path, True, self.command.at),))

    def call(self, call: Call) -> Choice:
        if call.name == "glob":
            return self._glob(call)
        if call.name == "select":
            tables = [each for each in call.first if isinstance(each, Table)]
            entries = [entry for table in tables for entry in table.entries.values()]
            self._labels([key for key, _ in entries], "select", call)
            return objects.either(*(value for _, value in entries), objects.listed([]))
        if call.name == "load":
            self._load(call)
        elif call.name == "package":
            self._package.default_visibility = _texts(call.keyword("default_visibility"))
            self._labels(objects.words(call.keyword("default_visibility")), "visibility", call)
        elif call.name == "exports_files":
            files = objects.words(objects.listed([*call.positional[:1], call.keyword("srcs")]))
            visibility = (
                _texts(call.keyword("visibility"))
                if "visibility" in call.keywords
                else ["//visibility:public"]
            )
            self._package.exported |= {word.text: visibility for word in files}
            self._labels(files, "exports_files", call)
            self._labels(objects.words(call.keyword("visibility")), "visibility", call)
        elif "name" in call.keywords:
            self._rule(call)
        self._note_lists(call)
        return UNKNOWN

    def _note_lists(self, call: Call) -> None:
        for attribute, node in _lists_in(call.node):
            self.model.lists[self.place(node)] = attribute, node

    def _load(self, call: Call) -> None:
        source = objects.words(call.first)[:1]
        file = next((each.file for each in self._labels(source, "load", call)), None)
        bound = dict(zip(_texts(objects.listed(call.positional[1:])), call.node.args[1:], strict=False))
        nodes: dict[str, ast.AST] = {**bound, **{each.arg or "": each for each in call.node.keywords}}
        written = {name: paths.decode(self.command.text[slice(*span(node))]) for name, node in nodes.items()}
        self._package.loads.append(Load(self.command.at, "".join(word.text for word in source), written))
        constants = self._constants(file.path) if file else {}
        self._own_macros.update(nodes if file else ())
        for name in nodes:
            self.write(name, constants.get("".join(_texts(call.keyword(name))) or name, UNKNOWN))

    def _glob(self, call: Call) -> Choice:
        model, base, first = self.model, self._base, len(self.model.uses)
        exclusions = objects.words(objects.listed([*call.positional[1:2], call.keyword("exclude")]))
        excluded = [glob_regex(paths.child(self._directory, word.text)) for word in exclusions]

        def is_in_package(path: str) -> bool:
            return path in model.tree and labels.package_of(model.tree, path) == self._directory

        def keeps(path: str) -> bool:
            return is_in_package(path) and not any(each.fullmatch(path) for each in excluded)

        patterns = objects.words(objects.listed([*call.positional[:1], call.keyword("include")]))
        found = [match for word in patterns for match in model.glob(word, base, call.argument, keeps)]
        model.globs |= dict.fromkeys(model.uses[first:], (self._path, call.node))
        for word in exclusions:
            model.glob(word, base, call.argument, is_in_package)
        return objects.listed((word,) for word in {word.text: word for word in found}.values())

    def _labels(self, words: list[Word], attribute: str, call: Call) -> list[WrittenLabel]:
        found = [each for word in words if (each := self._label(word, attribute, call))]
        self.model.labels += found
        return found

    def _label(self, word: Word, attribute: str, call: Call) -> WrittenLabel | None:
        """A bare word is a label if its attribute takes labels, or if it is a file with an extension."""
        tree, is_bare = self.model.tree, not word.text.startswith(("//", ":", "@"))
        label = labels.parse(word.text, self._directory, tree)
        takes_labels = _LABELS.fullmatch(attribute) or attribute in ("load", "exports_files", "location")
        if label is None or (is_bare and not takes_labels and not (label.path in tree and "." in word.text)):
            return None
        only = word.parts[0] if len(word.parts) == 1 else None
        at = Place(only.argument.command.path, only.start, only.end) if isinstance(only, Literal) else None
        file = None
        if label.path in tree and attribute not in ("packages", "visibility"):
            whole = values.rooted(word, self._base) if is_bare else values.anchored(label.path)
            file = Use(Role.FILE, word, whole, label.path, call.argument, self._base)
            file.is_needed, file.is_side_task = not file.is_matched, is_side_task(call.name)
            self.model.uses.append(file)
        if at and (file or not is_bare):
            self.model.not_paths.append(word)
        return WrittenLabel(label, at, attribute, self.command.at, self._directory, file)

    def _rule(self, call: Call) -> None:
        name = next(iter(objects.words(call.keywords["name"])), values.unknown())
        rule = Rule(Label(self._directory, name.text), call.name, call.node, call.argument, call.keywords)
        self.model.rules.setdefault(rule.label, rule)
        if call.name in self._own_macros and call.keywords.keys().isdisjoint(("srcs", "src")):
            self.model.loose_names[name] = Expects.NAME  # the macro may make a source's name of it
        for attribute, value in call.keywords.items():
            if attribute in _NAMES:
                self.model.not_paths += _all_words(value)
            elif attribute in ("includes", "strip_include_prefix") and call.name != "package_group":
                rule.roots += self._roots(value, call)
            elif _FLAGS.fullmatch(attribute):
                self._read_flags(rule, value, call)
            else:
                rule.labels += self._labels(_all_words(value), attribute, call)
        for word in objects.words(call.keyword("out", "outs")):
            self.model.generated[paths.join(BUILD_TREE, paths.child(self._directory, word.text))] = Generated(
                self._path
            )

    def _roots(self, value: Choice, call: Call) -> list[RootUse]:
        found = []
        for word, is_optional in objects.flattened(value):
            if isinstance(word, Word):
                is_from_top = word.text.startswith("/")
                rest, base = (
                    command_lines.without_start(word, is_from_top),
                    self._top if is_from_top else self._base,
                )
                if use := self.model.use(rest, base, call.argument, Role.SEARCH_ROOT):
                    found.append(RootUse(use, word, is_optional))
        return found

    def _read_flags(self, rule: Rule, value: Choice, call: Call) -> None:
        """Commands run at the top of the workspace."""
        words = _all_words(value)
        for word in (word for word in words if "$(" in word.text):
            inside = [tracing.cut(word, *found.span(1)) for found in _LOCATION.finditer(word.text)]
            rule.labels += self._labels(inside, "location", call)
        if not any(_may_hold_a_path(word.text) for word in words):
            return
        optional = {word for word, is_optional in objects.flattened(value) if is_optional}
        plain = tuple((word,) for word in words if "$(" not in word.text)
        for (whole,), pieces in command_lines.with_flags(plain):
            for word, flag, _ in pieces:
                if flag and flag.is_root:
                    if use := self.model.use(word, self._top, call.argument, Role.SEARCH_ROOT):
                        rule.own_roots.append(RootUse(use, whole, whole in optional, flag is Flag.QUOTE_ROOT))
                elif (
                    flag or "/" in word.text or whole.text.endswith(("path=" + word.text, "dir=" + word.text))
                ):
                    path = values.to_path(values.rooted(word, self._top).text)
                    if path and self.model.tree.exists(path):
                        self.model.use(word, self._top, call.argument)


@lru_cache(maxsize=4096)
def _may_hold_a_path(flag: str) -> bool:
    """Most rules get the same long list of warnings. A lone slash starts one of MSVC's."""
    return _PATH_IN_A_FLAG.search(flag) is not None


@lru_cache(maxsize=16384)
def _lists_in(call: ast.Call) -> list[tuple[str, ast.List]]:
    """Each with the attribute that holds it."""
    nodes = ((keyword.arg or "", node) for keyword in call.keywords for node in ast.walk(keyword.value))
    return [(attribute, node) for attribute, node in nodes if isinstance(node, ast.List)]


def _texts(value: Choice) -> list[str]:
    return [word.text for word in objects.words(value)]


@lru_cache(maxsize=64)
def _all_words(value: Choice) -> list[Word]:
    """With the keys and values of tables."""
    held = [each for each, _ in objects.flattened(value)]
    entries = (entry for table in held if isinstance(table, Table) for entry in table.entries.values())
    in_tables = [word for key, inner in entries for word in (key, *objects.words(inner))]
    return [each for each in held if isinstance(each, Word)] + in_tables
