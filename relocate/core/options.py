"""What the user asked of the planner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from relocate.core.build import BuildModel, Root, Unit
from relocate.core.memory import Memory
from relocate.core.snapshot import Snapshot

# Given the moved tree and the changed lines of each file, returns the files that formatting alters.
Formatter = Callable[[Snapshot, dict[str, list[tuple[int, int]]]], dict[str, bytes]]


@dataclass(frozen=True)
class Options:
    guards: bool = True
    mentions: bool = True
    namespaces: Sequence[str] = ()  # each is OLD=NEW or "auto"
    # False when a recorded move is replayed on a tree that may lack those namespaces.
    namespaces_must_exist: bool = True
    forward: bool = False
    target: str | None = None
    formatter: Formatter | None = None
    ignore: Sequence[str] = ()
    include_dirs: Sequence[str] = ()
    # Directories that are to become search roots of the units that need them.
    new_roots: Sequence[str] = ()
    generated: dict[str, list[str]] = field(default_factory=dict)
    # The units of a compilation database.
    compiled: Sequence[Unit] = ()
    # Untracked and ignored files that move with their directory.
    travellers: Sequence[str] = ()
    # Files whose mentions are meant as they stand, such as the map itself.
    leave: frozenset[str] = frozenset()
    # Tell why each near miss is left. It takes time.
    explains: bool = False
    # Files of another project, such as a submodule. They are read, but not edited, and get no findings.
    foreign: frozenset[str] = frozenset()
    # For each file that is gone, the files that it could have become.
    unclear: dict[str, list[str]] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory, compare=False)

    def given_build(self) -> BuildModel:
        """What the user says of the build."""
        units = {f"compile command {number}": unit for number, unit in enumerate(self.compiled)}
        return BuildModel(units, common_roots=tuple(map(Root, self.include_dirs)))
