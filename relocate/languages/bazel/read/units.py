"""Makes a unit of each rule: its files, and the search path that its dependencies give it."""

from collections.abc import Iterator
from dataclasses import replace

from relocate.core import filetypes, limits, paths
from relocate.core.build import Generated, Known, Root, SearchPath, Unit
from relocate.core.codes import Code
from relocate.core.references import Fault
from relocate.languages.bazel import labels
from relocate.languages.bazel.read.model import BUILD_TREE, BazelModel, Rule
from relocate.traced import command_lines
from relocate.traced.model import Target, Use
from relocate.traced.script import objects

_NATIVE = ("cc_library", "cc_binary", "cc_test")


def add_units(model: BazelModel) -> None:
    builder = _UnitBuilder(model)
    for rule in model.rules.values():
        if rule.kind != "alias":
            builder.add(rule)


class _UnitBuilder:
    def __init__(self, model: BazelModel) -> None:
        self._model = model
        self._passed_on: dict[Rule, SearchPath] = {}

    def _named(self, rule: Rule, *endings: str) -> Iterator[Rule]:
        found = (
            self._model.rules.get(each.label) for each in rule.labels if each.attribute.endswith(endings)
        )
        return filter(None, found)

    def add(self, rule: Rule) -> None:
        key, grouped = (
            str(rule.label),
            [
                use
                for each in self._named(rule, "srcs", "hdrs")
                if each.kind == "filegroup"
                for use in each.files
            ],
        )
        compiles = rule.kind != "filegroup" and "cmd" not in rule.attributes
        for use in rule.files + grouped * compiles:
            use.units.add(key)
            use.is_source = filetypes.is_compiled(use.path)
        files = {use.path for use in rule.files + grouped * compiles}
        top = labels.workspace_of(self._model.tree, rule.label.package)
        roots = (
            *command_lines.search_path(rule.own_roots),
            Root(top, is_quote_only=True),
            *self._exported(rule, 0),
        )
        twins = (
            root._replace(path=paths.child(BUILD_TREE, root.path))
            for root in roots
            if not paths.in_build_tree(root.path)
        )
        search_path = tuple(dict.fromkeys((*roots, *twins))) if compiles else ()
        known = Known.IN_TREE if rule.kind in _NATIVE else Known.PART
        unit = Unit(files, search_path, known, paths.display(rule.label.name), rule.site)
        if not compiles or not any(map(filetypes.is_c_family, files)):
            unit = replace(unit, sources=set(), passed_on=frozenset(files))
        self._model.targets[key] = Target(unit, rule.roots + rule.own_roots)

    def _exported(self, rule: Rule, depth: int) -> SearchPath:
        if rule not in self._passed_on and depth < 5 * limits.BUILD_NESTING:
            self._passed_on[rule] = ()
            inherited = (
                root
                for each in self._named(rule, "deps", "actual")
                for root in self._exported(each, depth + 1)
            )
            self._passed_on[rule] = tuple(dict.fromkeys((*self._own_exports(rule), *inherited)))
        return self._passed_on.get(rule, ())

    def _own_exports(self, rule: Rule) -> SearchPath:
        """`include_prefix` gives the headers other names, as if they were copied."""
        stripped = objects.words(rule.attributes.get("strip_include_prefix", ()))
        start = next((root.use.path for root in rule.roots if root.word in stripped), rule.label.package)
        headers = [each.file for each in rule.labels if each.file and each.attribute == "hdrs"]
        for use in headers if stripped else ():
            self._check_prefix(use, start)
        prefix = next(iter(objects.words(rule.attributes.get("include_prefix", ()))), None)
        if prefix is None:
            return command_lines.search_path(rule.roots)
        copies = paths.child(
            BUILD_TREE, paths.child(rule.label.package, f"_virtual_includes/{rule.label.name}")
        )
        for use in headers:
            name = paths.child(prefix.text, paths.relative(use.path, start))
            self._model.generated[paths.join(copies, name)] = Generated(rule.site.path, use.path)
        return Root(copies), *command_lines.search_path(
            root for root in rule.roots if root.word not in stripped
        )

    def _check_prefix(self, header: Use, start: str) -> None:
        if not paths.is_within(header.path, start):
            message = (
                f"{header.path} is not below this rule's strip_include_prefix; give it a rule of its own"
            )
            self._model.faults.append(Fault(header.at, Code.BAZEL_PACKAGE, message))
