"""The moves that each side of a merge has made since a common ancestor."""

from typing import NamedTuple

from relocate.commands.branches.routes import RouteStep


class Fork(NamedTuple):
    """A common ancestor, and the moves from it to each side."""

    commit: str
    ours: list[RouteStep]
    theirs: list[RouteStep]

    @property
    def only_ours(self) -> list[RouteStep]:
        return _without(self.ours, self.theirs)

    @property
    def only_theirs(self) -> list[RouteStep]:
        return _without(self.theirs, self.ours)

    def joint_place(self, path: str) -> str | None:
        """Where a file of the ancestor ends up. None if the sides took it to different places."""
        ours, theirs = follow(path, self.ours), follow(path, self.theirs)
        ours_then_theirs, theirs_then_ours = follow(ours, self.only_theirs), follow(theirs, self.only_ours)
        # One side may have moved the file into a directory that the other has moved.
        if ours_then_theirs == theirs_then_ours or theirs == path:
            return ours_then_theirs
        if ours == path:
            return theirs_then_ours
        # One side moved the file, and the other a directory that holds it, before or afterwards.
        if (ours_then_theirs == ours) != (theirs_then_ours == theirs):
            return theirs_then_ours if ours_then_theirs == ours else ours_then_theirs
        return None


def follow(path: str, steps: list[RouteStep]) -> str:
    for step in steps:
        path = step.place(path)
    return path


def _without(steps: list[RouteStep], others: list[RouteStep]) -> list[RouteStep]:
    """The steps that the other side has not made too."""
    return [
        step for step in steps if not any(_covers(other, step) and _covers(step, other) for other in others)
    ]


def _covers(step: RouteStep, other: RouteStep) -> bool:
    return all(step.place(old) == new for old, new in other.pairs.items())
