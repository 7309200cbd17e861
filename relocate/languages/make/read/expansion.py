"""Expands make's variables and functions into words that know where they were written."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple

from relocate.core import limits
from relocate.core.references import Gap
from relocate.languages.make.expressions import BUILT_IN, Call, Piece, Template, Variable
from relocate.languages.make.read.variables import Assigned, Definition, Either, Locals, Variables
from relocate.traced import values
from relocate.traced.model import Model
from relocate.traced.values import Value, Word

_AUTOMATIC = frozenset("@<^*?+|%")


class Origin(NamedTuple):
    """The scope of a substitution."""

    piece: Variable | Call
    # It is expanded once for each turn of a loop or each call.
    is_repeated: bool


class Expander(ABC):
    def __init__(self, model: Model, base: Word) -> None:
        """`base` is the directory in which make runs."""
        self.model, self.base = model, base
        self.variables = Variables()
        self.locals: Locals = {}
        # The names of the variables that have been expanded.
        self.used: set[str] = set()
        self._expanding: list[str] = []
        self._known: dict[Assigned | Either, Value] = {}
        self._automatic_reads = self._steps = 0

    @abstractmethod
    def call(self, call: Call) -> Value: ...

    @abstractmethod
    def replace_endings(self, variable: Variable, value: Value) -> Value: ...

    @contextmanager
    def bound(self, more: Locals) -> Iterator[None]:
        outer, self.locals = self.locals, {**self.locals, **more}
        try:
            yield
        finally:
            self.locals = outer

    def forget(self) -> None:
        """To be called when a variable changes."""
        self._known = {}

    @property
    def is_in_call(self) -> bool:
        return not _AUTOMATIC.issuperset(self.locals)

    def expand(self, template: Template) -> Value:
        if self._is_spent(template):
            return values.UNKNOWN_VALUE
        return tuple([slot for group in template.groups for slot in self.expand_group(group)])

    def _is_spent(self, template: Template) -> bool:
        was_spent, self._steps = self._steps > limits.BUILD_STEPS, self._steps + len(template.groups)
        if self._steps > limits.BUILD_STEPS and not was_spent and template.argument.command.path != BUILT_IN:
            self.model.gaps.append(Gap(template.argument.at, f"it has expanded {limits.BUILD_STEPS:,} words"))
        return was_spent

    def expand_group(self, group: tuple[Piece, ...]) -> Value:
        return reduce(values.concat_values, map(self._piece, group))

    def words(self, template: Template) -> list[Word]:
        return values.words(self.expand(template))

    def _piece(self, piece: Piece) -> Value:
        if isinstance(piece, Word):
            return ((piece,),)
        value = self.call(piece) if isinstance(piece, Call) else self._variable(piece)
        self._steps += len(value)
        if piece.argument.command.path == BUILT_IN:
            return value
        origin = Origin(piece, self.is_in_call)
        return values.each(value, lambda word: values.refer(word, piece.argument, *piece.span, origin))

    def _variable(self, variable: Variable) -> Value:
        value = values.either(self.value_of(name.text) for name in self.words(variable.name))
        return self.replace_endings(variable, value) if variable.replacement else value

    def value_of(self, name: str) -> Value:
        """A variable that no makefile sets may come from the environment."""
        self._automatic_reads += name[:1] in _AUTOMATIC and len(name) < 3
        if name in self.locals:
            return self.locals[name]
        self.used.add(name)
        definition = self.variables.defined.get(name)
        if definition is None and name == "srcdir":
            return values.single(self.base)
        if values.UNKNOWN in name or definition is None:
            return values.single(values.unknown(name))
        if self._expanding.count(name) > 2 * self.is_in_call or len(self._expanding) > limits.BUILD_NESTING:
            return values.UNKNOWN_VALUE
        self._expanding.append(name)
        try:
            return self.of_definition(definition)
        finally:
            self._expanding.pop()

    def of_definition(self, definition: Definition, depth: int = 0) -> Value:
        if depth > limits.BUILD_NESTING:
            return values.UNKNOWN_VALUE
        value = tuple([slot for part in definition for slot in self._of_part(part, depth)])
        return value if len(value) <= limits.BUILD_LIST_LENGTH else values.UNKNOWN_VALUE

    def _of_part(self, part: Assigned | Either, depth: int) -> Value:
        if isinstance(part, Assigned) and (part.value is not None or part.statement is None):
            return part.value or ()
        if part in self._known and not self.is_in_call:
            return self._known[part]
        reads = self._automatic_reads
        if isinstance(part, Either):
            found = [None if each is None else self.of_definition(each, depth + 1) for each in part.branches]
            self._steps += sum(len(each or ()) for each in found) + 1
            value = values.either(found)
        else:
            with self.bound(part.locals):
                value = self.expand(part.statement.value) if part.statement else ()
        if reads == self._automatic_reads and not self.is_in_call:
            self._known[part] = value
        return value
