"""The CMake build of a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from relocate.core import filetypes, limits
from relocate.core.build import BuildModel, Generated
from relocate.core.reading import BuildReading, Project
from relocate.core.references import Fault, Gap, Names, Reference, Unexplained
from relocate.core.text import Span
from relocate.languages.cmake.evaluation.evaluator import evaluate
from relocate.languages.cmake.evaluation.questions import agrees
from relocate.languages.cmake.lexer import tokens
from relocate.languages.cmake.model import Evaluation
from relocate.languages.cmake.read import faults, installed_code, narrowing, search_paths
from relocate.languages.cmake.read.indexes import Indexes
from relocate.languages.cmake.read.installation import Placing, installed_names
from relocate.languages.cmake.read.references import References
from relocate.languages.cmake.read.unexplained import Remainder
from relocate.languages.cmake.read.uses import Uses


class CMakeReading(BuildReading):
    def __init__(self, project: Project, evaluation: Evaluation | None = None) -> None:
        super().__init__(project)
        self.evaluation = evaluation or evaluate(self.tree, project.focus, project.memory)
        self._left_out = narrowing.left_out(self.evaluation, project.focus)

    def kept_for(self, project: Project) -> "CMakeReading | None":
        tree, evaluation = project.tree, self.evaluation
        is_same_focus = project.focus is self.project.focus
        if not (is_same_focus or narrowing.serves(evaluation, project.focus)):
            return None
        has_same_paths = tree.modes is self.tree.modes or tree.modes.keys() == self.tree.modes.keys()
        if tree is not self.tree and (
            evaluation.is_skipped or not agrees(tree, evaluation.answers, has_same_paths)
        ):
            return None
        if not has_same_paths:
            return CMakeReading(project, replace(evaluation, snapshot=tree))
        if is_same_focus:
            return self
        other = CMakeReading(project, evaluation)
        if not self._left_out and not other._left_out:
            return self
        other.build, other.installed = self.build, self.installed
        return other

    def prepare(self) -> None:
        _ = self.indexes

    @property
    def is_slow(self) -> bool:
        return self.evaluation.work > limits.CMAKE_SLOW_WORK

    @cached_property
    def left_out(self) -> frozenset[object]:
        return narrowing.identities(self.evaluation, self._left_out)

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.evaluation, self._left_out)

    @cached_property
    def indexes(self) -> Indexes:
        return Indexes(self.evaluation, self.uses)

    @cached_property
    def installed(self) -> dict[str, dict[str, Placing]]:
        return installed_names(self.evaluation)

    @cached_property
    def build(self) -> BuildModel:
        evaluation = self.evaluation
        outputs = evaluation.outputs.items()
        installed = {
            path: {name: placing.use.argument.at for name, placing in names.items()}
            for path, names in self.installed.items()
        }
        # A header's includes are written in its template.
        templates = {
            output.template: installed[path]
            for path, output in outputs
            if output.template and path in installed and filetypes.is_header(path)
        }
        return BuildModel(
            search_paths.units(evaluation),
            search_paths.directory_paths(evaluation),
            generated={
                path: Generated(output.directory.list_file, output.template) for path, output in outputs
            },
            installed=templates | installed,
            supplied=list(evaluation.supplied),
        )

    def owns(self, path: str) -> bool:
        """`include()` takes a file of any name."""
        return filetypes.is_cmake(path) or path in self.evaluation.files_read

    def references(self, names: Names) -> Iterable[Reference]:
        return References(self.evaluation, self.uses)

    def unexplained(self, names: Names) -> Iterator[Unexplained]:
        remainder = Remainder(self.evaluation, self.uses)
        read = self.evaluation.files_read
        # If nothing was run, then nothing is explained, and the audit sees each name that a file spells.
        for path in sorted(
            filter(self.owns, names.holders) if self.evaluation.is_skipped else names.holders & read
        ):
            yield from remainder.of(path, names.word_finder)

    def gaps(self) -> Iterator[Gap]:
        return (Gap(command.at, cause) for command, cause in self.evaluation.bounds_reached.items())

    def faults(self, names: Names) -> Iterator[Fault]:
        yield from faults.in_subdirectories(self.evaluation)
        yield from faults.in_containers(self.evaluation)
        yield from faults.in_removals(self.evaluation)
        yield from faults.in_destinations(self.evaluation)
        yield from faults.in_names(self.evaluation)
        yield from installed_code.faults(self.evaluation, self.installed)

    def prose(self, path: str) -> list[Span]:
        """Comments, messages and regular expressions: the text that no command takes as a path."""
        comments = [
            (token.start, token.end) for token in tokens(self.tree.text(path)) if token.kind == "comment"
        ]
        return comments + self._prose_arguments.get(path, [])

    @cached_property
    def _prose_arguments(self) -> dict[str, list[Span]]:
        by_file: dict[str, list[Span]] = {}
        for node in self.evaluation.prose:
            by_file.setdefault(node.command.path, []).append((node.start, node.end))
        return by_file
