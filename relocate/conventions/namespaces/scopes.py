"""A namespace, or a name in one, as the tuple of its names from the global namespace down."""

from collections.abc import Sequence
from typing import TypeVar

from relocate.core import paths

NamePath = tuple[bytes, ...]
_Name = TypeVar("_Name")


def spelled(scope: Sequence[bytes]) -> str:
    return paths.decode(b"::".join(scope))


def is_inside(scope: NamePath, outer: NamePath) -> bool:
    """A namespace counts as inside itself."""
    return scope[: len(outer)] == outer


def shared_length(first: Sequence[_Name], second: Sequence[_Name]) -> int:
    differences = (at for at, (left, right) in enumerate(zip(first, second, strict=False)) if left != right)
    return next(differences, min(len(first), len(second)))


def common(first: NamePath, second: NamePath) -> NamePath:
    return first[: shared_length(first, second)]


def enclosing(scope: NamePath) -> list[NamePath]:
    """The scope and those around it, innermost first."""
    return [scope[:length] for length in range(len(scope), -1, -1)]


class ScopeChanges(dict[NamePath, NamePath]):
    """Each old namespace with its new name."""

    def successor(self, scope: NamePath) -> NamePath | None:
        """Where the moved part of a namespace goes. None if no change concerns it."""
        old = next((outer for outer in enclosing(scope) if outer in self), None)
        return None if old is None else self[old] + scope[len(old) :]

    def crossed(self) -> set[NamePath]:
        """The namespaces that moved code leaves or enters, and both ends of each change."""
        return {
            scope
            for old, new in self.items()
            for scope in (*enclosing(old), *enclosing(new))
            if scope in (old, new) or len(scope) > shared_length(old, new)
        }
