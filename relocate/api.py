"""The Python API: plan a move, inspect it, and apply it."""

import os
from collections.abc import Sequence

from relocate.commands import moving
from relocate.commands.proposal import Proposal
from relocate.core.errors import RelocateError
from relocate.core.plan import Edit, Finding, Rename
from relocate.git.repository import Repository

__all__ = ["Edit", "Finding", "MovePlan", "RelocateError", "Rename", "plan_move"]

Path = str | os.PathLike[str]


class MovePlan:
    """A move that has been worked out and not yet made. Get one from `plan_move`."""

    def __init__(self, proposal: Proposal) -> None:
        self._proposal = proposal
        self.renames: tuple[Rename, ...] = tuple(proposal.plan.renames)
        self.edits: tuple[Edit, ...] = tuple(proposal.plan.edits)
        self.findings: tuple[Finding, ...] = tuple(proposal.plan.findings)

    def patch(self) -> bytes:
        """The git patch that `relocate move --dry-run` prints."""
        return self._proposal.patch()

    def apply(self) -> None:
        """Make the move and stage it, errors or not. `relocate undo` takes it back."""
        self._proposal.apply()


def plan_move(
    sources: Path | Sequence[Path],
    destination: Path,
    *,
    cwd: Path = ".",
    exact: bool = False,
    exclude: str | Sequence[str] = (),
    allow_dirty: bool = False,
) -> MovePlan:
    """Plan `relocate move SOURCES DESTINATION` as if run in `cwd`; `exact` is `-T`. Nothing is written.

    Raises RelocateError for a move that the command would refuse.
    """
    names = (
        [os.fspath(sources)]
        if isinstance(sources, str | os.PathLike)
        else [os.fspath(path) for path in sources]
    )
    if not names:
        raise RelocateError("there is nothing to move", "Name at least one source.")
    if not os.path.isdir(cwd):  # GitPython would run git in this process's own directory instead
        raise RelocateError(
            f"{os.fspath(cwd)} is not a directory", "Give a directory of the checkout as cwd."
        )
    repository = Repository(cwd)
    chosen = moving.read_settings(
        repository, {"commit": False} | ({"allow_dirty": True} if allow_dirty else {})
    )
    patterns = [exclude] if isinstance(exclude, str) else exclude
    request = moving.MoveRequest(names, os.fspath(destination), exact, exclude=patterns)
    return MovePlan(moving.propose(repository, request, chosen, progress=lambda step: None))
