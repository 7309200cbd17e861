"""`--verify`: configures the trees before and after a move, and refuses the move if their builds differ."""

import shutil
from collections.abc import Callable, Sequence
from typing import NamedTuple

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.move import Move
from relocate.core.plan import Plan
from relocate.verify.builds import Build, ConfigureError
from relocate.verify.cmake import CMakeBuild
from relocate.verify.comparison import BuildComparison
from relocate.verify.meson import MesonBuild
from relocate.verify.scratch import Copies

_SYSTEMS: tuple[type[Build], ...] = (CMakeBuild, MesonBuild)
_SHOWN_DIFFERENCES = 20
_REMEDY = "Nothing was changed. To make the move anyway and finish it by hand, pass --no-verify."


class _Project(NamedTuple):
    kind: type[Build]
    entry_file: str


class _NoBaselineError(RelocateError):
    """The build cannot be configured even without the move."""


def compare_builds(
    copies: Copies,
    plan: Plan,
    definitions: Sequence[str],
    receiver: str | None,
    progress: Callable[[str], None],
) -> list[str]:
    """Raises RelocateError unless the builds are the same but for the move. Returns what was shown.

    The main build gets the definitions. A second one is compared in its default configuration, if it has one.
    """
    if malformed := [definition for definition in definitions if "=" not in definition]:
        raise RelocateError(f"-D {malformed[0]} has no value", "Write -D NAME=VALUE.")
    outcomes: list[str] = []
    for project in _projects(copies.move):
        system, is_main = project.kind.system, not outcomes
        try:
            old, new = _configured(copies, project, definitions if is_main else (), progress)
        except _NoBaselineError as error:
            if is_main:
                raise
            outcomes.append(f"Not verified with {system}: {error.message.splitlines()[0].rstrip(':')}.")
            continue
        comparison = BuildComparison(copies.move, plan, old, new, receiver if is_main else None)
        if differences := list(comparison.targets()) or list(comparison.headers(progress)):
            rest = len(differences) - _SHOWN_DIFFERENCES
            lines = differences[:_SHOWN_DIFFERENCES] + ([f"and {rest} more"] if rest > 0 else [])
            message = f"with {system}, the build would differ after the move:"
            raise RelocateError("\n  ".join([message, *lines]), _REMEDY)
        outcomes.append(f"Verified: {system} and the compiler see the same build.")
    return outcomes


def _projects(move: Move) -> list[_Project]:
    """Of each system, the outermost project above the moved files. Failing that, the outermost of all."""
    found = [
        _Project(kind, path)
        for kind in _SYSTEMS
        for path in move.old.named(kind.entry_file)
        if paths.name(path) == kind.entry_file
    ]
    if not found:
        message = "--verify needs a CMake or Meson project, and no CMakeLists.txt or meson.build is tracked"
        raise RelocateError(message, "Pass --no-verify, or name your build's command with --verify-with.")
    found.sort(key=lambda project: project.entry_file.count("/"))
    outermost: dict[type[Build], _Project] = {}
    for project in found:
        if paths.parent(project.entry_file) in move.touched_directories:
            outermost.setdefault(project.kind, project)
    return list(outermost.values()) or found[:1]


def _configured(
    copies: Copies, project: _Project, definitions: Sequence[str], progress: Callable[[str], None]
) -> tuple[Build, Build]:
    kind, entry_file = project
    if not shutil.which(kind.program):
        raise _NoBaselineError(f"--verify needs {kind.program}, which was not found", "Put it on PATH.")
    progress(f"Configuring the tree before the move with {kind.system}")
    old = kind(copies.before())
    try:
        old.configure(paths.parent(entry_file), definitions)
    except ConfigureError as error:
        remedy = "Pass the -D options that it needs, or --no-verify. Only tracked files are used."
        raise _NoBaselineError(f"the project did not configure before the move:\n{error}", remedy) from None
    progress(f"Configuring the tree after the move with {kind.system}")
    new = kind(copies.after())
    try:
        new.configure(paths.parent(copies.move.file(entry_file)), definitions)
    except ConfigureError as error:
        raise RelocateError(f"the project would not configure after the move:\n{error}", _REMEDY) from None
    return old, new
