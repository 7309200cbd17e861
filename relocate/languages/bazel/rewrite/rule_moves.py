"""A rule whose files all go to another package goes with them, and takes along the loads that it needs."""

import ast
import re
from collections import Counter
from collections.abc import Iterable

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.move import Move
from relocate.core.references import Place
from relocate.core.text import line_end, line_start, newline_at
from relocate.languages.bazel import labels
from relocate.languages.bazel.labels import Label
from relocate.languages.bazel.read.model import BazelModel, Load, Package, Rule
from relocate.languages.bazel.rewrite import layout
from relocate.traced.rewrite.trials import TextEdit, insertion, make
from relocate.traced.script.evaluator import span

_BUILT_IN = frozenset({"glob", "select", "True", "False", "None"})
_COMMENTS_ABOVE = re.compile(rb"(?:^#.*\n)*\Z", re.MULTILINE)


def package_after(move: Move, path: str) -> str:
    """The package of a file of the new tree. One that is in none gets a package of its own directory."""
    package = labels.package_of(move.new, path)
    return paths.parent(path) if package is None else package


def find_homes(model: BazelModel, move: Move) -> dict[Place, str]:
    """The package to which each statement goes, if that is not where its file goes."""
    homes: dict[Place, str] = {}
    calls = Counter(rule.site for rule in model.rules.values())
    taken = {Label(paths.parent(move.file(rule.site.path)), rule.label.name) for rule in model.rules.values()}
    for rule in model.rules.values():
        files = [
            use.path for use in rule.files if labels.package_of(move.old, use.path) == rule.label.package
        ]
        if not files or not move.files.keys() >= set(files) or calls[rule.site] > 1:
            continue
        home, *others = {package_after(move, move.file(path)) for path in files}
        if not others and Label(home, rule.label.name) not in taken and _can_leave(model, rule):
            homes[rule.site] = home
            taken.add(Label(home, rule.label.name))
    return homes


def _names_in(rule: Rule) -> set[str]:
    return {node.id for node in ast.walk(rule.node) if isinstance(node, ast.Name)}


def _can_leave(model: BazelModel, rule: Rule) -> bool:
    """It must be a statement by itself, which uses no variable of its file."""
    loaded = {name for load in model.packages[rule.label.package].loads for name in load.names}
    kind = {getattr(rule.node.func, "id", "")}
    return span(rule.node) == rule.site[1:] and _names_in(rule) <= _BUILT_IN | loaded | kind


class RuleMover:
    def __init__(self, model: BazelModel, draft: Draft, homes: dict[Place, str], leaves_alias: bool) -> None:
        self._model, self._draft, self._move = model, draft, draft.move
        self._homes, self._leaves_alias = homes, leaves_alias
        self._rules = [rule for rule in model.rules.values() if rule.site in homes]

    def move(self) -> None:
        for home in sorted(set(self._homes.values())):
            rules = [rule for rule in self._rules if self._homes[rule.site] == home]
            loads = self._loads_for(rules, home)
            statements = [self._draft.edited(*self._with_comments(rule)) for rule in rules]
            add_to_package(
                self._draft, home, statements, "its files are now in this package", loads, self._model
            )
        for rule in self._rules:
            make(self._draft, [self._departure(rule)], f"its files are now in //{self._homes[rule.site]}")
        for package in {rule.label.package for rule in self._rules}:
            self._drop_unused_loads(package)

    def _with_comments(self, rule: Rule) -> Place:
        """Those that open the file are about the file."""
        path, start, end = rule.site
        text = self._draft.source(path)
        found = _COMMENTS_ABOVE.search(text, 0, start)
        return Place(path, found.start() if found and found.start() else start, line_end(text, end))

    def _departure(self, rule: Rule) -> TextEdit:
        (path, start, end), text = self._with_comments(rule), self._draft.source(rule.site.path)
        if self._leaves_alias:
            lines = alias(rule, Label(self._homes[rule.site], rule.label.name), self._move)
            return TextEdit(rule.site, lines.replace("\n", paths.decode(newline_at(text, start))))
        before = len(text[:start].rstrip())
        after = len(text) - len(text[end:].lstrip())
        is_first = not self._draft.edited(path, 0, start).strip()
        return TextEdit(Place(path, start, after) if is_first else Place(path, before, end), "")

    def _loads_for(self, rules: list[Rule], home: str) -> list[str]:
        """The new `load` statements. One of the same file that is there already gains the names."""
        path = labels.build_file(self._move.new, home)
        there = self._model.packages[paths.parent(self._move.origin(path))].loads if path else []
        present = {name for load in there for name in load.names}
        needed: dict[str, set[str]] = {}
        for rule in rules:
            for load in self._model.packages[rule.label.package].loads:
                for name in _names_in(rule).intersection(load.names) - present:
                    needed.setdefault(self._source(load, rule, home), set()).add(load.names[name])
        for load in there:
            if names := needed.pop(load.source, None):
                longer = _load(load.source, [*load.names.values(), *names])
                make(self._draft, [TextEdit(load.at, longer)], "a rule that came here uses it")
        return [_load(source, names) for source, names in sorted(needed.items())]

    def _source(self, load: Load, rule: Rule, home: str) -> str:
        label = labels.parse(load.source, rule.label.package, self._move.old)
        if label is None:
            return load.source
        file = self._move.file(label.path)
        package = package_after(self._move, file)
        return labels.spelled(Label(package, paths.below(file, package)), home, self._move.new)

    def _drop_unused_loads(self, directory: str) -> None:
        package = self._model.packages[directory]
        left = self._draft.edited_text(package.path)
        gone = {name for rule in self._rules if rule.label.package == directory for name in _names_in(rule)}
        for load in package.loads:
            unused = {
                name
                for name in gone.intersection(load.names)
                if len(re.findall(rb"\b%b\b" % name.encode(), left)) == 1
            }
            kept = [written for name, written in load.names.items() if name not in unused]
            if unused:
                source = re.split("[\"']", self._draft.edited(*load.at))[1]
                edit = TextEdit(load.at, _load(source, kept)) if kept else self._load_removal(load, package)
                make(self._draft, [edit], "no rule here uses it")

    def _load_removal(self, load: Load, package: Package) -> TextEdit:
        """Its line, and the blank line below if it is the only load."""
        (path, start, end), text = load.at, self._draft.source(package.path)
        stop = min(line_end(text, end) + len(newline_at(text, end)), len(text))
        stop = len(text) - len(text[end:].lstrip()) if len(package.loads) == 1 else stop
        return TextEdit(Place(path, start, end if self._draft.is_claimed(path, end, stop) else stop), "")


def _load(source: str, names: Iterable[str]) -> str:
    return f'load("{source}", {", ".join(sorted(names))})'


def alias(rule: Rule, actual: Label, move: Move) -> str:
    """It is as visible as the rule was."""
    keyword = next((each for each in rule.node.keywords if each.arg == "visibility"), None)
    visibility = [paths.decode(rule.argument.command.text[slice(*span(keyword))])] if keyword else []
    lines = [
        f'name = "{rule.label.name}"',
        f'actual = "{labels.spelled(actual, rule.label.package, move.new)}"',
    ]
    return "alias(\n" + "".join(f"    {line},\n" for line in lines + visibility).replace("\r", "") + ")"


def add_to_package(
    draft: Draft, package: str, statements: list[str], reason: str, loads: list[str], model: BazelModel
) -> None:
    """Statements at the end of a BUILD file, which is made if there is none."""
    move = draft.move
    new_path = labels.build_file(move.new, package)
    if new_path is None:
        name = Counter(paths.name(each.path) for each in model.packages.values()).most_common(1)[0][0]
        path = paths.child(package, name)
        blocks = ["\n".join(loads), paths.decode(draft.created.get(path, b"")).strip(), *statements]
        draft.create(path, paths.encode("\n\n".join(filter(None, blocks)) + "\n"), "build", reason)
        return
    path = move.origin(new_path)
    text, edits = draft.source(path), []
    present, newline = model.packages[paths.parent(path)].loads, paths.decode(newline_at(text, 0))
    for line in loads if present else ():
        earlier = [each for each in present if _load_order(each.source) <= _load_order(line.split('"')[1])]
        at = line_end(text, earlier[-1].at.end) if earlier else line_start(text, present[0].at.start)
        edits.append(insertion(path, at, newline + line if earlier else line + newline))
    if loads and not present:
        opening = re.match(rb'(?:(?:#.*\n)+\s*\n)?(?:"""(?s:.*?)"""\s*)?', text)
        edits.append(insertion(path, opening.end() if opening else 0, newline.join([*loads, "", ""])))
    make(draft, [*edits, layout.addition(draft, path, statements)], reason)


def _load_order(source: str) -> tuple[int, str]:
    """Other repositories' files come first, and this package's last."""
    return -layout.sort_key(source)[0], source
