"""Where an evaluation stands, and the variables that it sees there."""

from typing import NamedTuple, cast

from relocate.core import limits
from relocate.core.compiler_flags import Flag
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake.evaluation import expansion
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.policies import Policies
from relocate.languages.cmake.evaluation.questions import QuestionedTree
from relocate.languages.cmake.evaluation.scope import Scope
from relocate.languages.cmake.model import Directory, Evaluation, Link, ScriptRun, Target, Use, target_key
from relocate.traced import values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import ABSENT, Value, Word


class Content(NamedTuple):
    source: Word
    subdirectory: Word | None
    binary: Word
    node: Argument


class State:
    def __init__(self, snapshot: Snapshot) -> None:
        self.found = Evaluation(snapshot)
        self.tree = QuestionedTree(snapshot, self.found.answers)
        self.snapshot = self.found.snapshot = cast(Snapshot, self.tree)
        self.directory = Directory("CMakeLists.txt", "", None)
        self.scope = Scope()
        self.cache: dict[str, Value] = {}
        self.properties: dict[tuple[str, str, str], Value] = {}
        self.macro_arguments: dict[str, Value] = {}
        self.conditions: frozenset[str] = frozenset()
        self.call: Command | None = None
        self.speculative = False
        # The text of each file that has been written, in case it is included.
        self.written: dict[str, Value] = {}
        self.made_directories: set[str] = set()
        self.policies = Policies()
        # What FetchContent is to take from this tree, by its name in lower case.
        self.declared: dict[str, Content] = {}
        # The directories that the linker searches, and the names that it looks up there.
        self.library_directories: list[Use] = []
        self.linker_inputs: dict[Word, Argument] = {}
        self.tests: dict[str, list[Arg]] = {}
        self.scripts: list[ScriptRun] = []
        # The paths found in each word of a command line or flag, since wrappers pass the same ones often.
        self.embedded: dict[tuple[Word, Argument, Word, str], list[tuple[Use, Flag | None]]] = {}
        # For each directory and variable, the word that a glob has made for each path and spelling.
        self.globbed: dict[tuple[Directory, str], dict[tuple[str, str], Word]] = {}
        self.recorded_fields: dict[tuple[Directory, Command | None], set[object]] = {}
        self.linked: dict[tuple[object, ...], list[Link]] = {}

    def lookup(self, name: str) -> Value | None:
        if name in self.macro_arguments:
            return self.macro_arguments[name]
        return self.variable(name)

    def variable(self, name: str) -> Value | None:
        value = self.scope.get(name)
        if value is not None and (not value or ABSENT not in value[0]):
            return value
        cached = self.cache.get(name)
        if cached is None or value is None:
            return value if cached is None else cached
        # The cache shows through on the branches that did not set the variable.
        is_partly_set = all(ABSENT in slot for slot in value)
        return values.merge(cached, value) if is_partly_set else value

    def assign(self, target: Arg, value: Value) -> None:
        """Set the variable that `target` names, or each that it may name."""
        if len(value) > limits.CMAKE_LIST_LENGTH:
            self.found.bounds_reached[target.node.command] = "a list is too long"
            value = (*value[: limits.CMAKE_LIST_LENGTH // 2], *values.UNKNOWN_VALUE)
        if len(target.value) == 1 == len(target.value[0]):
            self.scope.set(target.text, value)
            return
        for name in target.words:
            self.scope.set(name.text, values.merge(self.variable(name.text), value))

    def is_on(self, name: str) -> bool:
        """Is the variable true on some branch?"""
        return values.may_be_on(self.variable(name) or ())

    def expand(self, command: Command) -> list[Arg]:
        return expansion.expand(
            command, self.lookup if self.macro_arguments else self.variable, self.directory
        )

    def defined_target(self, name: str) -> Target | None:
        found = self.found.targets.get(target_key(self.directory.top.source, name))
        return found if found and found.call else None

    def target(self, name: str) -> Target:
        """A target that something unknown created is taken to belong here."""
        key = target_key(self.directory.top.source, name)
        if key not in self.found.targets:
            self.found.targets[key] = Target(name, self.directory)
        return self.found.targets[key]
