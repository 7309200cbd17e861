"""Takes the interpreter through every CMake file of a tree, as CMake would reach them."""

import re

from relocate.core import filetypes, limits, paths
from relocate.core.focus import Focus
from relocate.core.memory import Memory
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake import documents
from relocate.languages.cmake.evaluation.built_programs import find_built_programs
from relocate.languages.cmake.evaluation.commands.autogen import find_scanned_headers
from relocate.languages.cmake.evaluation.commands.finding import populate
from relocate.languages.cmake.evaluation.commands.handler import by_signature
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.inclusion import (
    directory_variables,
    find_modules,
    finish_directory,
    list_variables,
)
from relocate.languages.cmake.evaluation.linker_inputs import join_linker_inputs
from relocate.languages.cmake.evaluation.recording import record_path
from relocate.languages.cmake.evaluation.remembering.calls import RememberingInterpreter
from relocate.languages.cmake.evaluation.scope import Scope
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.focusing import UnreachedFiles
from relocate.languages.cmake.model import Directory, Evaluation, Role, Use
from relocate.languages.cmake.syntax import parse
from relocate.languages.cmake.unconcerned import is_out_of_reach
from relocate.traced import values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Word

_DECLARES_PROJECT = re.compile(rb"^[ \t]*project[ \t]*\(", re.IGNORECASE | re.MULTILINE)


def evaluate(snapshot: Snapshot, focus: Focus | None = None, memory: Memory | None = None) -> Evaluation:
    if focus and focus.is_narrow and is_out_of_reach(snapshot, focus):
        return Evaluation(snapshot, is_skipped=True)
    evaluator = _Evaluator(State(snapshot), focus or Focus(), memory or Memory())
    evaluator.run_everything()
    find_scanned_headers(evaluator.state.found)
    find_built_programs(evaluator.state.found)
    evaluator.state.found.snapshot = snapshot
    return evaluator.state.found


class _Evaluator(RememberingInterpreter):
    def __init__(self, state: State, focus: Focus, memory: Memory) -> None:
        super().__init__(state, focus, memory)
        self._unreached: UnreachedFiles | None = None
        self._guarded: set[str] = set()
        self._added_again: set[str] = set()
        self._finished: dict[str, tuple[Directory, Scope]] = {}
        self._control |= {
            "include": self._include,
            "find_package": self._include,
            "add_subdirectory": self._add_subdirectory,
            "subdirs": self._add_subdirectory,
            "fetchcontent_makeavailable": self._make_available,
            "include_guard": self._include_guard,
        }

    def run_everything(self) -> None:
        """Start from the outermost list files, then take whatever they did not reach."""
        files = list(self.state.tree.cmake_files())
        files.sort(key=lambda path: (path.endswith(".cmake"), path.count("/"), path))
        files, found = list(filter(filetypes.is_cmake, files)), self.state.found
        for path in files:
            if path in found.files_read or (path != files[0] and not self._may_matter(path)):
                continue
            self._run_unreached(path)
            self._run_skipped()
            if path == files[0] and len(set(files) - found.files_read) > limits.CMAKE_UNREACHED_FILES:
                self._unreached = UnreachedFiles(self._focus)
            self._run_scripts()
            join_linker_inputs(self.state)
        found.work = self._work

    def _may_matter(self, path: str) -> bool:
        if self._unreached is None or self._unreached.may_matter(self.state.snapshot, path):
            return True
        self.state.found.passed_over.append(path)
        return False

    def _run_scripts(self) -> None:
        """Each `cmake -P` is a run of its own, which knows only what it is given."""
        state, outer = self.state, (self.state.cache, self._definitions)
        seen: set[tuple[object, ...]] = set()
        while state.scripts:
            path, directory, definitions, named_at = state.scripts.pop()
            given = (path, directory.source_word.text, *definitions.items())
            if given not in seen and len(seen) < limits.CMAKE_LOOP_TURNS and self._may_matter(path):
                seen.add(given)
                self._generation += 1
                state.directory, state.scope, state.cache, self._definitions = directory, Scope(), {}, {}
                state.scope.supply(directory_variables(directory) | definitions)
                self._run_named(path, named_at)
                self._run_skipped()
        state.cache, self._definitions = outer
        self._generation += 1

    def _run_unreached(self, path: str) -> None:
        state = self.state
        above = next((self._finished[a] for a in paths.ancestors(path) if a in self._finished), None)
        if path.endswith(".cmake"):
            state.directory, scope = above or (Directory("CMakeLists.txt", paths.BUILD_TREE, None), Scope())
            state.scope, state.speculative = Scope(scope), True
            if not above:
                state.scope.supply(directory_variables(state.directory))
            self._run_file(path)
            state.speculative = False
        elif above and not _DECLARES_PROJECT.search(state.snapshot.text(path)):
            state.directory, state.scope = above[0], Scope(above[1])
            binary = paths.join(above[0].binary, paths.relative(paths.parent(path), above[0].source))
            self._run_directory(Directory(path, binary, above[0]))
        else:
            state.scope = Scope()
            self._run_directory(Directory(path, paths.child(paths.BUILD_TREE, paths.parent(path)), None))

    def _run_directory(self, directory: Directory) -> None:
        state = self.state
        outer = state.directory, state.scope, state.call
        state.directory, state.scope, state.call = directory, Scope(state.scope), None
        state.found.directories.append(directory)
        state.scope.supply(directory_variables(directory))
        self._run_file(directory.list_file)
        finish_directory(state)
        self._finished.setdefault(directory.source, (directory, state.scope))
        state.scope.close()
        state.directory, state.scope, state.call = outer

    def _run_file(self, path: str) -> None:
        self._files_entered += 1
        if self._active[path] or path in self._guarded:
            return
        state, work, most_work = self.state, self._work, self._most_work
        is_new = path not in state.found.files_read
        if is_new:  # a loop over a project's directories is not to be charged with all that they hold
            self._most_work = limits.CMAKE_WORK
        state.found.files_read.add(path)
        variables = list_variables(path)
        outer_variables = {name: state.scope.get(name) for name in variables}
        outer = state.macro_arguments, self._deciding, state.policies
        state.scope.supply(variables)
        state.macro_arguments, self._deciding = {}, False
        self._active[path] += 1
        self._run(parse(path, state.snapshot.text(path)))
        self._active[path] -= 1
        if is_new:
            self._most_work = min(most_work + self._work - work, limits.CMAKE_WORK)
        state.macro_arguments, self._deciding, state.policies = outer
        state.scope.supply({name: value for name, value in outer_variables.items() if value})

    def _include(self, command: Command, args: list[Arg]) -> None:
        for path in find_modules(self.state, command.name, args):
            self._run_named(path, args[0].node)

    def _run_named(self, path: str, named_at: Argument) -> None:
        if path in self.state.snapshot:
            self._run_file(path)
        else:
            self._run_code(documents.pasted(values.words(self.state.written[path])), named_at)

    def _include_guard(self, command: Command, args: list[Arg]) -> None:
        self._files_entered += 1
        if args and args[0].text == "GLOBAL":
            self._guarded.add(command.path)

    def _add_subdirectory(self, command: Command, args: list[Arg]) -> None:
        state = self.state
        name = command.name if command.name == "subdirs" else "add_subdirectory"
        explicit = args[1].words[:1] if name != "subdirs" and args[1:] else []
        explicit = [word for word in explicit if word.text not in ("EXCLUDE_FROM_ALL", "SYSTEM")]
        added = [item.use for item in by_signature(state, name, args) if item.use]
        for use in added:
            self._enter(use, next(iter(explicit), None))

    def _make_available(self, command: Command, args: list[Arg]) -> None:
        state = self.state
        for arg in args:
            content = populate(state, command.name, [arg])
            if content is None:
                continue
            word = content.subdirectory or content.source
            list_file = paths.child(values.to_path(word.text) or "", "CMakeLists.txt")
            is_new = list_file in state.snapshot and list_file not in state.found.files_read
            if is_new and (use := record_path(state, word, Role.SUBDIRECTORY, content.node)):
                self._enter(use, content.binary)

    def _enter(self, use: Use, explicit_binary: Word | None) -> None:
        state, parent = self.state, self.state.directory
        self._files_entered += 1
        list_file = state.snapshot.known_as(paths.child(use.path, "CMakeLists.txt"))
        if list_file not in state.snapshot or self._active[list_file]:
            return
        if state.speculative and list_file in state.found.files_read:
            # Code that never runs, such as a macro for the project's users, could add it many times.
            if list_file in self._added_again or list_file == parent.top.list_file:
                return
            self._added_again.add(list_file)
        binary = paths.join(parent.binary, paths.relative(paths.parent(list_file), parent.source))
        if explicit_binary:
            binary = values.to_path(values.rooted(explicit_binary, parent.binary_word).text) or binary
        directory = Directory(list_file, binary, parent)
        directory.added_by, directory.explicit_binary = use, explicit_binary
        self._run_directory(directory)
