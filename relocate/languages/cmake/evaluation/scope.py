"""Variables, with both sides of each branch kept."""

from collections.abc import Mapping
from functools import reduce

from relocate.traced.values import Value, merge

# A PARENT_SCOPE assignment waits under this prefix, so that branches merge it like any other.
_FOR_PARENT = "(parent) "


def is_for_parent(name: str) -> bool:
    return name.startswith(_FOR_PARENT)


class _Either:
    """What the branches left in a variable. Most are never read again, so merging them waits for that."""

    __slots__ = ("merged", "sides")

    def __init__(self, sides: "list[Value | _Either | None]") -> None:
        self.sides = sides
        self.merged: Value | None = None

    def value(self) -> Value | None:
        # A loop adds a link to the chain on each turn, which is too many for recursion.
        waiting = [self]
        while waiting:
            last = waiting[-1]
            if unmerged := [side for side in last.sides if isinstance(side, _Either) and side.sides]:
                waiting += unmerged
            elif waiting.pop().sides:
                sides = [side.merged if isinstance(side, _Either) else side for side in last.sides]
                last.merged, last.sides = reduce(merge, sides), []
        return self.merged


# None is a variable that is not set.
Changes = dict[str, Value | _Either | None]


class Scope:
    def __init__(self, parent: "Scope | None" = None) -> None:
        self.parent = parent
        self._variables: Changes = dict(parent._variables) if parent else {}
        self._exported: set[str] = set()
        self._overwritten: list[Changes] = []
        # Shared by all the scopes of one project.
        self.names_read: set[str] = parent.names_read if parent else set()
        if parent:
            for name in parent._exported:
                self._variables.pop(_FOR_PARENT + name, None)

    def get(self, name: str) -> Value | None:
        self.names_read.add(name)
        value = self._variables.get(name)
        return value.value() if isinstance(value, _Either) else value

    def among(self, names: frozenset[str]) -> list[tuple[str, Value]]:
        """Those of the variables that are set, in order."""
        known = sorted(filter(self._variables.__contains__, names))
        return [(name, value) for name in known if (value := self.get(name)) is not None]

    def set(self, name: str, value: Value | _Either | None) -> None:
        if self._overwritten and name not in self._overwritten[-1]:
            self._overwritten[-1][name] = self._variables.get(name)
        self._variables[name] = value

    def supply(self, variables: Mapping[str, Value]) -> None:
        """Set what CMake itself sets, whatever the branch."""
        self._variables.update(variables)

    def set_in_parent(self, name: str, value: Value) -> None:
        self._exported.add(name)
        self.set(_FOR_PARENT + name, value)

    def close(self) -> None:
        for name in self._exported:
            value = self._variables.get(_FOR_PARENT + name)
            if self.parent and value is not None:
                self.parent.set(name, value)

    def begin_branch(self) -> None:
        self._overwritten.append({})

    def set_in_branch(self) -> list[str]:
        return list(self._overwritten[-1])

    def end_branch(self) -> Changes:
        """Take back what the branch assigned, and return it."""
        earlier = self._overwritten.pop()
        changes = {name: self._variables[name] for name in earlier}
        self._variables.update(earlier)
        return changes

    def join(self, branches: list[Changes]) -> None:
        names: Changes = {}
        for changes in branches:
            names |= changes
        for name in names:
            earlier = self._variables.get(name)
            if earlier is None and self.parent and name.startswith(_FOR_PARENT):
                earlier = self.parent._variables.get(name.removeprefix(_FOR_PARENT))
            sides = [changes.get(name, earlier) for changes in branches]
            self.set(name, sides[0] if sides.count(sides[0]) == len(sides) else _Either(sides))
