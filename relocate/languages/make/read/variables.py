"""The variables of one run of make. Each holds what any branch may have given it."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from relocate.languages.make.expressions import Template
from relocate.languages.make.syntax import Assignment
from relocate.traced.values import Value

Locals = Mapping[str, Value]


@dataclass(eq=False)
class Assigned:
    """One assignment's share of a variable. With no `value`, it is expanded at each use."""

    statement: Assignment | None
    value: Value | None
    # The arguments of the call that it was evaluated in.
    locals: Locals


@dataclass(eq=False)
class Either:
    """None is a branch on which the variable is not set."""

    branches: list["Definition | None"]


Definition = tuple[Assigned | Either, ...]


def given(value: Value) -> Definition:
    return (Assigned(None, value, {}),)


def shares(definition: Definition | None) -> Iterator[Assigned]:
    waiting, seen = list(reversed(definition or ())), set[Assigned | Either]()
    while waiting:
        part = waiting.pop()
        if part in seen:
            continue
        seen.add(part)
        if isinstance(part, Assigned):
            yield part
        else:
            waiting += reversed([each for branch in part.branches for each in branch or ()])


def templates(definition: Definition | None) -> list[Template]:
    return [share.statement.value for share in shares(definition) if share.statement]


class Variables:
    def __init__(self) -> None:
        self.defined: ChainMap[str, Definition] = ChainMap()

    def branch(self, runs: Iterable[Callable[[], None]]) -> None:
        """Do each run from the same start, and keep what any of them leaves."""
        outcomes = []
        for run in runs:
            self.defined.maps.insert(0, {})
            run()
            outcomes.append(self.defined.maps.pop(0))
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            before = self.defined.get(name)
            self.defined[name] = _either([outcome.get(name, before) for outcome in outcomes], before or ())


def _either(branches: list[Definition | None], before: Definition) -> Definition:
    if before and all(branch and branch[: len(before)] == before for branch in branches):
        return (*before, Either([(branch or ())[len(before) :] for branch in branches]))
    return (Either(branches),)
