"""Configures the trees before and after a move, and refuses the move if their builds differ."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from relocate.core import filetypes, paths
from relocate.core.errors import RelocateError
from relocate.core.move import Move
from relocate.core.plan import Plan
from relocate.core.snapshot import Snapshot
from relocate.verify.comparison import BuildComparison
from relocate.verify.configuring import Build, ConfigureError

_SHOWN_DIFFERENCES = 20
_REMEDY = "Nothing was changed. To make the move anyway and finish it by hand, pass --no-verify."


def verify(
    before: Snapshot,
    after: Snapshot,
    plan: Plan,
    definitions: Sequence[str],
    receiver: str | None,
    work_tree: Path,
    progress: Callable[[str], None],
) -> None:
    """Raises RelocateError unless the two builds are the same but for the move."""
    if not shutil.which("cmake"):
        raise RelocateError("--verify needs cmake, which was not found", "Put it on PATH.")
    if malformed := [definition for definition in definitions if "=" not in definition]:
        raise RelocateError(f"-D {malformed[0]} has no value", "Write -D NAME=VALUE.")
    move = Move(before, before, plan.mapping)
    project = _project(move)
    with tempfile.TemporaryDirectory(prefix="relocate-verify-", ignore_cleanup_errors=True) as scratch:
        old, new = Build(Path(scratch).resolve() / "before"), Build(Path(scratch).resolve() / "after")
        progress("Configuring the tree before the move")
        old.export(before, {path: work_tree / path for path in before.submodules})
        try:
            old.configure(paths.parent(project), definitions)
        except ConfigureError as error:
            remedy = "Pass the -D options that it needs, or --no-verify. Only tracked files are used."
            raise RelocateError(f"the project did not configure before the move:\n{error}", remedy) from None
        progress("Configuring the tree after the move")
        new.export(after, {move.file(path): work_tree / path for path in before.submodules})
        try:
            new.configure(paths.parent(move.file(project)), definitions)
        except ConfigureError as error:
            raise RelocateError(
                f"the project would not configure after the move:\n{error}", _REMEDY
            ) from None
        comparison = BuildComparison(move, plan, old, new, receiver)
        differences = list(comparison.targets()) or list(comparison.headers(progress))
    if differences:
        rest = len(differences) - _SHOWN_DIFFERENCES
        lines = differences[:_SHOWN_DIFFERENCES] + ([f"and {rest} more"] if rest > 0 else [])
        raise RelocateError("the build would differ after the move:\n  " + "\n  ".join(lines), _REMEDY)


def _project(move: Move) -> str:
    """The outermost list file above the moved files, or else the outermost of all."""
    lists = [path for path in move.old.named("CMakeLists.txt") if filetypes.is_cmake(path)]
    if not lists:
        raise RelocateError(
            "--verify needs a CMake project, and no CMakeLists.txt is tracked", "Pass --no-verify."
        )
    return min(lists, key=lambda path: (paths.parent(path) not in move.touched_directories, path.count("/")))
