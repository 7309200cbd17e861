"""Variables, with both sides of each branch kept."""

from relocate.cmake.values import Value, merge

Changes = dict[str, Value | None]

# A PARENT_SCOPE assignment waits under this prefix, so that branches merge it like any other.
_FOR_PARENT = "\0"


class Scope:
    def __init__(self, parent: "Scope | None" = None) -> None:
        self.parent = parent
        self.variables: dict[str, Value] = dict(parent.variables) if parent else {}
        self._exported: set[str] = set()
        self._overwritten: list[Changes] = []
        for name in parent._exported if parent else ():
            self.variables.pop(_FOR_PARENT + name, None)

    def set(self, name: str, value: Value | None) -> None:
        if self._overwritten and name not in self._overwritten[-1]:
            self._overwritten[-1][name] = self.variables.get(name)
        if value is None:
            self.variables.pop(name, None)
        else:
            self.variables[name] = value

    def set_in_parent(self, name: str, value: Value) -> None:
        self._exported.add(name)
        self.set(_FOR_PARENT + name, value)

    def close(self) -> None:
        for name in self._exported:
            if self.parent and _FOR_PARENT + name in self.variables:
                self.parent.set(name, self.variables[_FOR_PARENT + name])

    def begin_branch(self) -> None:
        self._overwritten.append({})

    def end_branch(self) -> Changes:
        """Take back what the branch assigned, and return it."""
        changes: Changes = {}
        for name, earlier in self._overwritten.pop().items():
            changes[name] = self.variables.pop(name, None)
            if earlier is not None:
                self.variables[name] = earlier
        return changes

    def join(self, branches: list[Changes]) -> None:
        names: Changes = {}
        for changes in branches:
            names |= changes
        for name in names:
            earlier = self.variables.get(name)
            if earlier is None and self.parent and name.startswith(_FOR_PARENT):
                earlier = self.parent.variables.get(name[1:])
            value = branches[0].get(name, earlier)
            for changes in branches[1:]:
                value = merge(value, changes.get(name, earlier))
            self.set(name, value)
