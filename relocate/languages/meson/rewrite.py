"""Makes the Meson build follow a move."""

import ast
import re
from collections.abc import Iterator
from typing import ClassVar

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.references import Place
from relocate.core.text import line_end, line_start, newline_at
from relocate.languages.meson.read.interpreter import BUILD_FILE
from relocate.languages.meson.read.model import MesonModel, Visit
from relocate.languages.meson.read.reading import MesonReading
from relocate.traced.model import Install, Target, Use
from relocate.traced.rewrite import scripts
from relocate.traced.rewrite.candidates import Candidate
from relocate.traced.rewrite.solver import Goal
from relocate.traced.rewrite.solving import UseSolver
from relocate.traced.rewrite.trials import Repair, TextEdit, insertion, make
from relocate.traced.script.evaluator import span


class MesonSolver(UseSolver):
    unwritable: ClassVar[re.Pattern[str]] = re.compile(r"[\r\n'\\@]")

    def allows(self, candidate: Candidate, goal: Goal[Use]) -> bool:
        """`subdir` cannot go up."""
        is_subdir = paths.name(goal.use.path) == BUILD_FILE
        return not (is_subdir and candidate.adds_climb) and super().allows(candidate, goal)


class MesonRewriter(scripts.ScriptRewriter[MesonModel]):
    reading = MesonReading
    solver_type = MesonSolver
    quote = "'"

    def goal_of(self, use: Use) -> Goal[Use]:
        return (
            Goal(use, None)
            if use in self.old.visits and self._is_out_of_reach(self.old.visits[use])
            else super().goal_of(use)
        )

    def _is_out_of_reach(self, visit: Visit) -> bool:
        home = paths.parent(self.move.file(visit.statement.path))
        return visit.file in self.move.new.modes.keys() | self.move.files.keys() and not paths.is_within(
            paths.parent(self.move.file(visit.file)), home
        )

    def follow_literals(self) -> None:
        for visit in filter(self._is_out_of_reach, self.old.visits.values()):
            directory = paths.parent(self.move.file(visit.file))
            repair = self._hoisting(visit, directory)
            if not repair or not make(self.draft, repair, f"{directory} is no longer below this"):
                message = (
                    f"subdir() cannot go up to {directory}; call it from a file above, in the right order"
                )
                self.draft.report(*visit.statement[:2], "error", Code.OUT_OF_REACH, message)

    def _hoisting(self, visit: Visit, directory: str) -> Repair:
        """Moves a `subdir` to a file above, if what it then passes over has no variable in common with it."""
        outer: Visit | None = visit
        while outer and outer.is_plain and (outer := outer.parent):
            home = paths.parent(self.move.file(outer.statement.path))
            if not paths.is_within(directory, home):
                continue
            path, start, end = outer.statement
            text, call = self.draft.source(path), f"subdir({self.quoted(paths.below(directory, home))})"
            gap = scripts.newline_and_indent(text, start)
            if self._are_independent(visit, visit.end, outer.end):
                return [self._line_removal(visit.statement), insertion(path, line_end(text, end), gap + call)]
            if self._are_independent(visit, outer.start, visit.start):
                return [self._line_removal(visit.statement), insertion(path, start, call + gap)]
            break
        return ()

    def _are_independent(self, visit: Visit, start: int, end: int) -> bool:
        own, other = self.old.accesses[visit.start : visit.end], self.old.accesses[start:end]
        changed = {name for name, is_written in (*own, *other) if is_written}
        # A loop's variable, or any that each side sets before it reads it, is not shared.
        firsts = [dict(reversed(side)) for side in (own, other)]
        later = dict(reversed(self.old.accesses[max(end, visit.end) :]))
        shared = changed & firsts[0].keys() & firsts[1].keys()
        return all(
            firsts[0][name] and firsts[1][name] and later.get(name, True) and name.isidentifier()
            for name in shared
        )

    def _line_removal(self, statement: Place) -> TextEdit:
        text = self.draft.source(statement.path)
        end = line_end(text, statement.end)
        return TextEdit(
            Place(
                statement.path,
                line_start(text, statement.start),
                min(end + len(newline_at(text, end)), len(text)),
            ),
            "",
        )

    def restorations(self, lost: list[Use]) -> Iterator[Repair]:
        use = lost[0]
        if not use.is_matched and use not in self.old.visits:
            yield from self.spelled_out(use, self.spelled(self.move.file(use.path), use.base))

    def new_roots(self, key: str, target: Target, beside: str, wanted: str) -> Iterator[Repair]:
        for root in (root for root in target.roots if root.use.path == beside):
            for element, is_in_a_list, _ in scripts.surroundings(root.word)[:1]:
                for new in self.spellings(element, self.spelled(wanted, root.use.base), wanted):
                    yield (
                        [scripts.item_after(self.draft, element, new)]
                        if is_in_a_list
                        else self._as_list(element, new)
                    )
        call, path = self.old.calls[key], key.rpartition(":")[0].rpartition(":")[0]
        new = self.quoted(paths.relative(wanted, paths.parent(self.move.file(path))) or ".")
        keyword = scripts.keyword_of(call, "include_directories")
        if keyword is None:
            colon = (
                re.search(rb"\w( ?: ?)", self.draft.source(path)[slice(*span(call.keywords[0]))])
                if call.keywords
                else None
            )
            text = (
                "include_directories"
                + (paths.decode(colon[1]) if colon else ": ")
                + f"include_directories({new})"
            )
            yield [scripts.item_after(self.draft, scripts.last_argument(path, call), text)]
        elif isinstance(keyword.value, ast.List) and keyword.value.elts:
            yield [
                scripts.item_after(
                    self.draft, Place(path, *span(keyword.value.elts[-1])), f"include_directories({new})"
                )
            ]
        else:
            yield self._as_list(Place(path, *span(keyword.value)), f"include_directories({new})")

    def _as_list(self, element: Place, new: str) -> Repair:
        return [
            insertion(element.path, element.start, "["),
            insertion(element.path, element.end, f", {new}]"),
        ]

    def install_rule(self, install: Install, file: str, directory: str) -> Repair:
        (path, start, end), below = self.old.install_calls[install], paths.relative(directory, "include")
        if paths.climbs(below) or paths.UNKNOWN in below:
            return ()
        text, name = (
            self.draft.source(path),
            self.quoted(paths.relative(file, paths.parent(self.move.file(path)))),
        )
        call = (
            f"install_headers({name}, subdir: {self.quoted(below)})" if below else f"install_headers({name})"
        )
        return [insertion(path, line_end(text, end), scripts.newline_and_indent(text, start) + call)]

    def removal(self, use: Use) -> Repair:
        """A list that is also used for something else keeps the file."""
        return (
            super().removal(use)
            if not use.units and sum(other.at == use.at for other in self.old.uses) == 1
            else ()
        )
