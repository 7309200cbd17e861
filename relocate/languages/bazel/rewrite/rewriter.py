"""Makes the Bazel build follow a move."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from relocate.core import paths
from relocate.core.job import Job
from relocate.core.references import Place
from relocate.languages.bazel import labels
from relocate.languages.bazel.labels import Label
from relocate.languages.bazel.read.model import BazelModel, Rule, WrittenLabel
from relocate.languages.bazel.read.reading import BazelReading
from relocate.languages.bazel.read.visibility import visibility_of
from relocate.languages.bazel.rewrite import layout, rule_moves
from relocate.traced import values
from relocate.traced.model import Role, Target, Use, matching
from relocate.traced.rewrite import scripts
from relocate.traced.rewrite.candidates import Candidate
from relocate.traced.rewrite.prediction import WordPrediction
from relocate.traced.rewrite.solver import Goal
from relocate.traced.rewrite.solving import UseSolver
from relocate.traced.rewrite.trials import Repair, TextEdit, insertion, make
from relocate.traced.script.evaluator import span
from relocate.traced.values import Anchor

_PUBLIC = ["//visibility:public"]


class BazelPrediction(WordPrediction):
    homes: dict[Place, str]

    def anchor_text(self, anchor: Anchor) -> str:
        home = self.homes.get(anchor.scope)
        return super().anchor_text(anchor) if home is None else values.absolute(home)


class BazelSolver(UseSolver):
    unwritable: ClassVar[re.Pattern[str]] = re.compile(r"""[\r\n"\\:$*]""")

    def allows(self, candidate: Candidate, goal: Goal[Use]) -> bool:
        """A path reaches only the files of its own package."""
        use = goal.use
        is_from_package = any(isinstance(part, Anchor) and part.scope for part in use.base.parts)
        if use.role is Role.SEARCH_ROOT or not is_from_package:
            return super().allows(candidate, goal)
        package = rule_moves.package_after(self._prediction.move, goal.wanted or "")
        return package == self._prediction.path(use.base)


class BazelRewriter(scripts.ScriptRewriter[BazelModel]):
    reading = BazelReading
    solver_type = BazelSolver
    quote = '"'

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.prediction = prediction = BazelPrediction(self.move)
        prediction.homes = self._homes = rule_moves.find_homes(self.old, self.move)

    @cached_property
    def _written_whole(self) -> set[Use | None]:
        return {each.file for each in self.old.labels if each.at}

    @property
    def _hidden_before(self) -> list[WrittenLabel]:
        return self.job.original.reading(BazelReading).model.hidden

    def goal_of(self, use: Use) -> Goal[Use]:
        return Goal(use, None) if use in self._written_whole else super().goal_of(use)

    def _package_after(self, site: Place) -> str:
        return self._homes.get(site, rule_moves.package_after(self.move, self.move.file(site.path)))

    def _label_of(self, path: str) -> Label:
        package = rule_moves.package_after(self.move, path)
        return Label(package, paths.below(path, package))

    def _image(self, written: WrittenLabel) -> Label:
        label, move = written.label, self.move
        if written.file:
            return self._label_of(move.file(label.path))
        if label in self.old.rules and written.attribute != "packages":
            return Label(self._package_after(self.old.rules[label].site), label.name)
        if label.package.endswith("..."):
            directory = move.directory(paths.parent(label.package))
            return label if directory is None else Label(paths.child(directory, "..."), "...")
        package = self.old.packages.get(label.package)
        home = paths.parent(move.file(package.path)) if package else move.path(label.package)
        return (
            label
            if home is None
            else Label(home, paths.name(home) if written.attribute == "packages" else label.name)
        )

    def follow_literals(self) -> None:
        for written in self.old.labels:
            if written.at:
                self._respell(written, written.at)
        self._keep_files_of_movers()
        self._keep_visibility_of_movers()
        self._widen_visibility()
        self._keep_sorted()
        rule_moves.RuleMover(self.old, self.draft, self._homes, self.job.options.forward).move()

    def _respell(self, written: WrittenLabel, at: Place) -> None:
        label, package, tree = self._image(written), self._package_after(written.site), self.move.new
        old = paths.decode(self.draft.source(at.path)[at.start : at.end])
        if labels.parse(old, package, tree) == label or self.is_unwritable(label.path):
            return
        if written.attribute == "exports_files" and label.package != package and written.file:
            make(self.draft, self.removal(written.file), f"{label.path} is in another package")
            return
        is_nearby = (
            label.package == package and written.attribute != "packages" and at.path == written.site.path
        )
        like = "" if is_nearby and written.label.package != written.package else old
        new = labels.spelled(
            label, package, tree, like, is_file=bool(written.file) and written.attribute != "load"
        )
        self.draft.replace(*at, new, "build", f"{written.label} is now {label}")

    def _keep_files_of_movers(self) -> None:
        """A glob that would find other files in its rule's new package gives way to their names."""
        calls: dict[tuple[str, ast.Call], list[Use]] = {}
        for pattern, glob in self.old.globs.items():
            if pattern.site in self._homes:
                calls.setdefault(glob, []).append(pattern)
        for (path, call), patterns in calls.items():
            images = {self.move.file(match) for pattern in patterns for match in pattern.matches}
            if scripts.keyword_of(call, "exclude") or images != set().union(
                *map(self._matches_after, patterns)
            ):
                names = [self._label_of(image).name for image in images]
                text = layout.list_text(
                    names, scripts.newline_and_indent(self.draft.source(path), call.col_offset)
                )
                make(self.draft, [TextEdit(Place(path, *span(call)), text)], "the rule keeps its files")

    def _keep_visibility_of_movers(self) -> None:
        """A rule that was public by its package's default stays so."""
        for rule in self.old.rules.values():
            home = self.old.packages.get(self._homes.get(rule.site, ".."))
            is_public = visibility_of(self.old, rule.label) == _PUBLIC
            stays_so = "visibility" in rule.attributes or (home and home.default_visibility == _PUBLIC)
            if rule.site in self._homes and is_public and not stays_so:
                self._extend(rule, "visibility", _PUBLIC, "it stays public")

    def _extend(self, rule: Rule, attribute: str, items: list[str], reason: str) -> None:
        make(self.draft, layout.extension(self.draft, rule.site.path, rule.node, attribute, items), reason)

    def _widen_visibility(self) -> None:
        """The rules are moved on a copy first, since their text cannot be edited once they are."""
        if not self._homes and self.move.files.keys().isdisjoint(self.old.files_read):
            return
        trial = self.draft.fork()
        rule_moves.RuleMover(self.old, trial, self._homes, self.job.options.forward).move()
        after = self.job.old.on(trial.result()).reading(BazelReading).model
        was_hidden = {(each.label, self._package_after(each.site)) for each in self._hidden_before}
        for rule in self.old.rules.values():
            label = Label(self._package_after(rule.site), rule.label.name)
            users = sorted(
                {
                    each.package
                    for each in after.hidden
                    if each.label == label and (rule.label, each.package) not in was_hidden
                }
            )
            if users:
                given = (
                    [] if "visibility" in after.rules[label].attributes else visibility_of(after, label) or []
                )
                names = [
                    labels.spelled(Label(user, "__pkg__"), label.package, self.move.new) for user in users
                ]
                names += [each for each in given if each != "//visibility:private"]
                self._extend(rule, "visibility", names, f"//{users[0]} still uses it")

    def _keep_sorted(self) -> None:
        edited = set(map(self.move.origin, self.draft.contents()))
        for place, (attribute, node) in self.old.lists.items():
            if place.path in edited:
                layout.keep_sorted(self.draft, place, attribute, node)

    def restorations(self, lost: list[Use]) -> Iterator[Repair]:
        use, package = lost[0], self._package_after(lost[0].site)
        names = [
            labels.spelled(self._label_of(self.move.file(each.path)), package, self.move.new, is_file=True)
            for each in lost
        ]
        if not use.is_matched:
            yield from self.spelled_out(use, names[0])
            return
        for pattern, (path, call) in self.old.globs.items():
            if use.path in pattern.matches:
                text = layout.list_text(
                    names, scripts.newline_and_indent(self.draft.source(path), call.col_offset)
                )
                yield self._beside_glob(pattern, path, call, text)

    def _beside_glob(self, pattern: Use, path: str, call: ast.Call, files: str) -> Repair:
        """Bazel refuses a pattern that matches nothing."""
        patterns = [use for use, (_, other) in self.old.globs.items() if other is call]
        dead = [use for use in patterns if use.matches and not self._matches_after(use)]
        added = insertion(path, span(call)[1], " + " + files)
        if len(dead) < len(patterns):
            return [*(self.removal(pattern) if pattern in dead else ()), added]
        is_replaced = "glob" not in self.draft.edited(path, *span(call))
        return [added if is_replaced else TextEdit(Place(path, *span(call)), files)]

    def _matches_after(self, pattern: Use) -> set[str]:
        found = matching(self.move.new, self.prediction.path(pattern.whole) or "")
        return {path for path in found if self._label_of(path).package == self.prediction.path(pattern.base)}

    def exclusions(self, joined: Use) -> Iterator[Repair]:
        now = self.trials.now
        starts = {
            now.in_old(Place(path, *span(call)))[:2]
            for use, (path, call) in now.model.globs.items()
            if joined.path in use.matches
        }
        for path, call in dict.fromkeys(self.old.globs.values()):
            if (path, call.col_offset) in starts:
                yield layout.extension(self.draft, path, call, "exclude", [self._label_of(joined.path).name])

    def finish(self) -> None:
        """A file that is named from another package must be exported by its own."""
        if not self.has_edited:
            return
        now, names = self.trials.now.model, dict[str, set[str]]()
        was_hidden = {self.move.file(each.label.path) for each in self._hidden_before}
        hidden = set(now.hidden)
        for each in (each for each in now.labels if each.label.path not in was_hidden):
            is_hidden = each in hidden or each.label.package not in now.packages
            if each.file and each.attribute != "load" and is_hidden and each.label.path in self.move.origins:
                names.setdefault(each.label.package, set()).add(each.label.name)
        for package, files in sorted(names.items()):
            statement = "exports_files({})".format(layout.list_text(sorted(files), "\n"))
            rule_moves.add_to_package(
                self.draft, package, [statement], "another package names it", [], self.old
            )

    def new_roots(self, key: str, target: Target, beside: str, wanted: str) -> Iterator[Repair]:
        """Best is `includes` on the rule that has the headers, which passes it on."""
        for rule in self.old.rules.values():
            package = self._package_after(rule.site)
            has_headers = any(paths.is_within(self.move.file(use.path), wanted) for use in rule.files)
            if has_headers and wanted and paths.is_within(wanted, package) and rule.site not in self._homes:
                yield layout.extension(
                    self.draft, rule.site.path, rule.node, "includes", [paths.below(wanted, package) or "."]
                )
        rule = next(rule for rule in self.old.rules.values() if str(rule.label) == key)
        way = paths.relative(wanted, labels.workspace_of(self.move.new, self._package_after(rule.site)))
        yield layout.extension(self.draft, rule.site.path, rule.node, "copts", [f"-I{way or '.'}"])

    def stubs(self) -> dict[str, bytes]:
        """A package that moves leaves an alias for each rule that others could use."""
        found: dict[str, list[str]] = {}
        for rule in self.old.rules.values():
            path, visibility = rule.site.path, visibility_of(self.old, rule.label)
            is_vacated = path in self.move.files and not labels.build_file(self.move.new, rule.label.package)
            if (
                is_vacated
                and visibility
                and visibility != ["//visibility:private"]
                and not rule.kind.endswith("_test")
            ):
                opening = 'package(default_visibility = ["//visibility:public"])'
                actual = Label(self._package_after(rule.site), rule.label.name)
                found.setdefault(path, [opening]).append(rule_moves.alias(rule, actual, self.move))
        return {path: paths.encode("\n\n".join(statements) + "\n") for path, statements in found.items()}
