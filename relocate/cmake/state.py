"""Where an evaluation stands, and the variables that it sees there."""

from collections.abc import Callable
from typing import NamedTuple

from relocate.cmake import expansion, values
from relocate.cmake.lexer import Argument, Command
from relocate.cmake.model import Directory, Evaluation, Target, target_key
from relocate.cmake.scope import Scope
from relocate.cmake.values import Value, Word
from relocate.core import limits
from relocate.core.snapshot import Snapshot


class Arg(NamedTuple):
    """One argument as a command receives it. `text` is its first word, for matching keywords."""

    value: Value
    node: Argument
    text: str

    @property
    def words(self) -> list[Word]:
        return values.words(self.value)


def flatten(args: list[Arg]) -> Value:
    return tuple([slot for arg in args for slot in arg.value])


class State:
    def __init__(self, snapshot: Snapshot, thorough: bool, former_path: Callable[[str], str]) -> None:
        self.snapshot = snapshot
        self.found = Evaluation(snapshot)
        # Only an evaluation that edits will come from needs names and unconsumed values.
        self.thorough = thorough
        # Maps a path that was already corrected by hand back to the layout being read.
        self.former_path = former_path
        self.directory = Directory("CMakeLists.txt", "", None)
        self.scope = Scope()
        self.cache: dict[str, Value] = {}
        self.properties: dict[tuple[str, str, str], Value] = {}
        self.macro_arguments: dict[str, Value] = {}
        self.conditions: frozenset[str] = frozenset()
        self.call: Command | None = None
        self.speculative = False

    def lookup(self, name: str) -> Value | None:
        if name in self.macro_arguments:
            return self.macro_arguments[name]
        return self.variable(name)

    def variable(self, name: str) -> Value | None:
        value = self.scope.variables.get(name)
        return self.cache.get(name) if value is None else value

    def assign(self, target: Arg, value: Value) -> None:
        """Set the variable that `target` names, or each that it may name."""
        if len(value) > limits.CMAKE_LIST_LENGTH:
            self.found.bounds_reached[target.node.command] = "a list is too long"
            value = (*value[: limits.CMAKE_LIST_LENGTH // 2], *values.UNKNOWN_VALUE)
        names = target.words
        for name in names:
            self.scope.set(
                name.text, value if len(names) == 1 else values.merge(self.variable(name.text), value)
            )

    def expand(self, command: Command) -> list[Arg]:
        args = []
        lookup, directory = self.lookup, self.directory
        for node in command.arguments:
            value = expansion.expand(node, lookup, directory)
            if node.quoting != "unquoted":
                args.append(Arg(value, node, value[0][0].text if value else ""))
                continue
            for slot in value:
                if text := slot[0].text or next((word.text for word in slot if word.text), ""):
                    args.append(Arg((slot,), node, text))
        return args

    def target(self, name: str) -> Target:
        """A target that something unknown created is taken to belong here."""
        key = target_key(self.directory.top.source, name)
        if key not in self.found.targets:
            self.found.targets[key] = Target(name, self.directory)
        return self.found.targets[key]
