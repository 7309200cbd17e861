"""The Python API: plan a move, inspect it, and apply it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from relocate.commands import moving
from relocate.commands.editing.preview import preview
from relocate.core.errors import RelocateError
from relocate.core.plan import Edit, Finding, Plan, Rename
from relocate.git.repository import Repository

__all__ = ["Edit", "Finding", "MovePlan", "RelocateError", "Rename", "plan_move"]

Path = str | os.PathLike[str]
# The keys of a Mapping are invariant, so a plain `Path` there would refuse a dict of strings.
AnyPath = TypeVar("AnyPath", bound=Path)
OtherPath = TypeVar("OtherPath", bound=Path)


class MovePlan:
    """A move that has been worked out and not yet made. Get one from `plan_move`."""

    def __init__(self, plan: Plan, patch: Callable[[], bytes], apply: Callable[[], None] | None) -> None:
        self._patch, self._apply = patch, apply
        self.renames: tuple[Rename, ...] = tuple(plan.renames)
        self.edits: tuple[Edit, ...] = tuple(plan.edits)
        self.findings: tuple[Finding, ...] = tuple(plan.findings)

    def patch(self) -> bytes:
        """The git patch that `relocate move --dry-run` prints."""
        return self._patch()

    def apply(self) -> None:
        """Make the move and stage it, errors or not. `relocate undo` takes it back."""
        if self._apply is None:
            remedy = "Make its edits in your buffers, or save them and plan without `unsaved`."
            raise RelocateError("a plan for unsaved text cannot be applied to the disk", remedy)
        self._apply()


def plan_move(
    sources: Path | Sequence[Path] | Mapping[AnyPath, Path],
    destination: Path | None = None,
    *,
    cwd: Path = ".",
    exact: bool = False,
    exclude: str | Sequence[str] = (),
    allow_dirty: bool = False,
    unsaved: Mapping[OtherPath, str] | None = None,
) -> MovePlan:
    """Plan `relocate move SOURCES DESTINATION` as if run in `cwd`; `exact` is `-T`. Nothing is written.

    With no destination, `sources` maps each old path to its exact new one, and all move at once.
    `unsaved` maps paths to their text in an editor. With it, even if empty, the plan is made on the work
    tree and not on the index, and is for the caller to apply.

    Raises RelocateError for a move that the command would refuse.
    """
    request = _request(sources, destination)
    request = replace(request, exact=exact, exclude=[exclude] if isinstance(exclude, str) else exclude)
    if not os.path.isdir(cwd):  # GitPython would run git in this process's own directory instead
        raise RelocateError(
            f"{os.fspath(cwd)} is not a directory", "Give a directory of the checkout as cwd."
        )
    repository = Repository(cwd)
    chosen = moving.read_settings(
        repository, {"commit": False} | ({"allow_dirty": True} if allow_dirty else {})
    )
    if unsaved is not None:
        texts = {_name(path): text for path, text in unsaved.items()}
        seen = preview(repository, request, chosen, texts)
        return MovePlan(seen.plan, seen.patch, None)
    proposal = moving.propose(repository, request, chosen, progress=lambda step: None)
    return MovePlan(proposal.plan, proposal.patch, proposal.apply)


def _name(path: Path) -> str:
    return os.fspath(path)


def _request(
    sources: Path | Sequence[Path] | Mapping[AnyPath, Path], destination: Path | None
) -> moving.MoveRequest:
    names = [os.fspath(path) for path in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    if not names:
        raise RelocateError("there is nothing to move", "Name at least one source.")
    if isinstance(sources, Mapping) and destination is None:
        return moving.MoveRequest(rules={_name(old): _name(new) for old, new in sources.items()})
    if isinstance(sources, Mapping) or destination is None:
        remedy = "Give sources and a destination, or only a mapping from old paths to new."
        raise RelocateError("it is unclear where the sources go", remedy)
    return moving.MoveRequest(names, os.fspath(destination))
