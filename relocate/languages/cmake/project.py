"""The CMake side of one move, in the order in which the planner asks for it."""

from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.build import BuildChange, RootRequest
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.snapshot import Overlay
from relocate.core.text import Span
from relocate.languages.cmake import installation
from relocate.languages.cmake.comparison import Comparison
from relocate.languages.cmake.editing import handover, install_rules, structure
from relocate.languages.cmake.editing.exceptions import add_exceptions
from relocate.languages.cmake.editing.globs import GlobKeeper
from relocate.languages.cmake.editing.goals import Goal, Goals
from relocate.languages.cmake.editing.prediction import Prediction
from relocate.languages.cmake.editing.solver import Solver
from relocate.languages.cmake.editing.writing import write_replacements
from relocate.languages.cmake.evaluation.evaluator import evaluate
from relocate.languages.cmake.evaluation.sampling import Focus
from relocate.languages.cmake.lexer import tokens
from relocate.languages.cmake.model import Evaluation, target_key
from relocate.languages.cmake.search_paths import build_model
from relocate.languages.cmake.syntax import Parser


class CMakeProject:
    def __init__(self, draft: Draft, candidates: set[str]) -> None:
        self._draft, self._move = draft, draft.move
        self._parser = Parser()
        self._focus = Focus([*self._move.files, *self._move.files.values(), *self._move.deleted], candidates)
        self._old = evaluate(
            self._move.old, self._parser, self._focus, thorough=True, former_path=self._former_path
        )
        # Search paths are those that the includes were written for, not half-corrected ones.
        self._truly_old = (
            evaluate(self._move.before, self._parser, self._focus) if self._changed_by_hand() else self._old
        )
        self._before_model = build_model(self._truly_old)
        self._prediction = Prediction(self._move, self._old)
        self._goals: list[Goal] = []
        self._handed_over: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        self._evaluated: tuple[dict[str, bytes], Evaluation] | None = None
        self.renamed_targets: dict[str, str] = {}

    def _former_path(self, path: str) -> str:
        """Takes a path that was already corrected by hand back to the old layout."""
        move = self._move
        return move.origin(path) if move.by_hand and path not in move.old else path

    def _changed_by_hand(self) -> bool:
        """Apart from the move itself, has anything changed that CMake would notice?"""
        before, old = self._move.before, self._move.old
        return self._move.by_hand and (
            before.modes.keys() != old.modes.keys()
            or any(before.text(path) != old.text(path) for path in self._old.files_read)
        )

    def follow_move(self, receiver: str | None) -> None:
        """Edit the build files so that each path names what it named before."""
        old, prediction, draft = self._old, self._prediction, self._draft
        goals = Goals(old, prediction)
        if receiver is not None:
            target = handover.find_target(old, receiver)
            self._handed_over = dict.fromkeys(handover.hand_over(old, prediction, draft, target), target.key)
            goals.in_sources = [
                goal for goal in goals.in_sources if not draft.is_claimed(*goal.place, goal.place[1] + 1)
            ]
        self._goals = goals.in_sources
        structure.widen_containers(old, prediction, draft, self._goals)
        solver = Solver(old, prediction, draft)
        solver.meet(self._goals)
        self._goals = self._goals + solver.follow_build_tree(goals.in_build_tree)
        solver.follow_removals()
        solver.follow_names()
        write_replacements(draft, prediction.replacements, solver.reasons)
        structure.give_build_directories(old, prediction, draft)
        unmet = [goal for goal in solver.unmet if not solver.is_met(goal)]
        met_otherwise = structure.add_module_paths(prediction, draft, unmet)
        met_otherwise += add_exceptions(prediction, draft, unmet, old.repeated)
        for goal in met_otherwise:
            goal.firm = False
        structure.follow_filters(old, prediction, draft)
        self._note_renames(solver)
        if old.globs:
            GlobKeeper(old, self._new(), prediction, draft, self._keys).restore_leavers(self._handed_over)
            GlobKeeper(old, self._new(), prediction, draft, self._keys).exclude_newcomers(self._handed_over)

    def _note_renames(self, solver: Solver) -> None:
        for key, target in self._old.targets.items():
            top = target.directory.top
            name = solver.renamed.get((top.source, "target", target.name), target.name)
            self._keys[key] = target_key(self._prediction.source(top), name)
            if name != target.name and target.call:
                self.renamed_targets[target.name] = name
                message = f"the target {target.name} is named after its file, so it is now {name}"
                self._draft.report(target.call.path, target.call.start, "note", Code.TARGET_RENAMED, message)

    def is_code(self, path: str) -> bool:
        """`include()` takes a file of any name."""
        return filetypes.is_cmake(path) or path in self._old.files_read

    def edited_files(self) -> dict[str, bytes]:
        return self._draft.contents(self.is_code)

    def _new(self) -> Evaluation:
        """The build as the edits so far leave it, evaluated afresh if they changed."""
        edited = self.edited_files()
        if self._evaluated is None or self._evaluated[0] != edited:
            self._evaluated = (
                edited,
                evaluate(Overlay(self._move.new, contents=edited), self._parser, self._focus),
            )
        return self._evaluated[1]

    def build_change(self) -> BuildChange:
        after, supplied = build_model(self._new()), list(self._old.supplied)
        return BuildChange(
            self._before_model, after, self._generated(), self._keys, self._handed_over, supplied
        )

    def _generated(self) -> dict[str, str]:
        """Where each generated file is after the move."""
        now, found = self._new().outputs, {}
        by_name: dict[str, list[str]] = {}
        for path in now:
            by_name.setdefault(paths.name(path), []).append(path)
        for path, output in self._truly_old.outputs.items():
            predicted = self._prediction.path(output.word) or path
            namesakes = by_name.get(paths.name(predicted), [])
            found[path] = namesakes[0] if predicted not in now and len(namesakes) == 1 else predicted
        return found

    def add_search_roots(self, requests: set[RootRequest]) -> None:
        structure.add_search_roots(self._old, self._prediction, self._draft, requests)

    def install_stubs(self, stubs: dict[str, bytes]) -> None:
        edited = self.edited_files()
        with_stubs = evaluate(Overlay(self._move.new, contents=edited | stubs), self._parser, self._focus)
        install_rules.install_stubs(self._old, with_stubs, self._prediction, self._draft, set(stubs))

    def prose_spans(self, path: str) -> list[Span]:
        """Comments, messages and regular expressions: the text that no command takes as a path."""
        text = self._move.old.text(path)
        spans = [(token.start, token.end) for token in tokens(text) if token.kind == "comment"]
        return spans + self._prose_arguments.get(path, [])

    @cached_property
    def _prose_arguments(self) -> dict[str, list[Span]]:
        by_file: dict[str, list[Span]] = {}
        for node in self._old.prose:
            by_file.setdefault(node.command.path, []).append((node.start, node.end))
        return by_file

    def installed(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """The names under which each file is installed, before the move and after it."""
        was, now = (installation.installed_names(side) for side in (self._truly_old, self._new()))
        return {path: list(was[path]) for path in was}, {path: list(now[path]) for path in now}

    def audit(self, forwarding: bool) -> None:
        comparison = Comparison(self._old, self._new(), self._prediction, self._draft)
        comparison.references(self._goals)
        comparison.dangling(self._truly_old)
        if not self._move.by_hand:
            comparison.subdirectories()
            comparison.unknowns(self._goals)
            comparison.targets(self._keys, self._generated(), self._handed_over)
            comparison.new_homes(self._handed_over)
        if not forwarding:
            installation.report_public_names(self._truly_old, self._new(), self._draft)
