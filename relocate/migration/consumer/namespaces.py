"""Requalifies the names that a library moved to another namespace.

The library's headers are not at hand, so stand-ins declare what the changes tell of. Every file sees them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from relocate.conventions.namespaces.follow import requalify
from relocate.conventions.namespaces.scopes import NamePath, ScopeChanges
from relocate.conventions.namespaces.semantics.codebase import Codebase
from relocate.conventions.namespaces.semantics.index import NameIndex
from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cpp.directives import Sources
from relocate.migration.name_changes import NameChanges

_MOVING, _STAYING = (f"{paths.UNKNOWN}{name}.h" for name in ("moving", "staying"))
# An operator is used without being named, so every using-directive for its namespace is kept.
_OTHER_MEMBERS = b"void operator+(int, int);"


class NamespaceStep(NamedTuple):
    """Changes that can be made together: no namespace is left for two others."""

    changes: ScopeChanges
    # The names that move. If there are none, the namespaces move whole.
    symbols: list[NamePath]

    def stand_ins(self) -> dict[str, bytes]:
        if not self.symbols:
            return {_MOVING: b"".join(_block(scope, b"") for scope in self.changes)}
        return {
            _MOVING: b"".join(_block(name[:-1], b"struct %s {};" % name[-1]) for name in self.symbols),
            _STAYING: b"".join(_block(scope, _OTHER_MEMBERS) for scope in self.changes),
        }

    def follow(self, draft: Draft) -> None:
        """The draft's tree has the stand-ins."""
        codebase = Codebase(Sources(draft.move.old), seen_by_all=list(self.stand_ins()))
        codebase.load([_MOVING])
        moved = {_MOVING}
        if not self.symbols:
            # What the project adds to such a namespace, as a specialisation, goes with it.
            codebase.load(codebase.mentioning(scope[-1] for scope in self.changes))
            moved |= {
                file.path
                for file in codebase
                if any(self.changes.successor(block.scope) for block in file.outline.blocks)
            }
        requalify(draft, NameIndex(draft, codebase, self.changes, moved))


def steps(changes: NameChanges) -> Iterator[NamespaceStep]:
    """Single names go first, while their namespace is still there."""
    waiting = {_names(old): _names(new) for old, new in changes.symbols.items()}
    while waiting:
        scopes = ScopeChanges()
        fitting = [old for old, new in waiting.items() if scopes.setdefault(old[:-1], new[:-1]) == new[:-1]]
        yield NamespaceStep(scopes, fitting)
        for name in fitting:
            del waiting[name]
    if changes.namespaces:
        yield NamespaceStep(
            ScopeChanges({_names(old): _names(new) for old, new in changes.namespaces.items()}), []
        )


def _names(qualified: str) -> NamePath:
    return tuple(paths.encode(qualified).split(b"::"))


def _block(scope: NamePath, body: bytes) -> bytes:
    return b"namespace %s { %s }\n" % (b"::".join(scope), body)
