"""Compares the configured build before a move with the one after it."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from relocate.core import filetypes, paths
from relocate.core.errors import RelocateError, counted, listing
from relocate.core.move import Move
from relocate.core.plan import Plan
from relocate.core.snapshot import Snapshot
from relocate.cpp import macros
from relocate.cpp.directives import Sources
from relocate.verify.configuring import Build, ConfigureError

_SHOWN_DIFFERENCES = 20
_REMEDY = "Nothing was changed. To make the move anyway and finish it by hand, leave out --verify."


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
            remedy = "Pass the -D options that it needs, or leave out --verify. Only tracked files are used."
            raise RelocateError(f"the project did not configure before the move:\n{error}", remedy) from None
        progress("Configuring the tree after the move")
        new.export(after, {move.file(path): work_tree / path for path in before.submodules})
        try:
            new.configure(paths.parent(move.file(project)), definitions)
        except ConfigureError as error:
            raise RelocateError(
                f"the project would not configure after the move:\n{error}", _REMEDY
            ) from None
        comparison = _Comparison(move, plan, old, new, receiver)
        differences = list(comparison.targets()) or list(comparison.headers(progress))
    if differences:
        rest = len(differences) - _SHOWN_DIFFERENCES
        lines = differences[:_SHOWN_DIFFERENCES] + [f"and {rest} more"] * (rest > 0)
        raise RelocateError("the build would differ after the move:\n  " + "\n  ".join(lines), _REMEDY)


def _project(move: Move) -> str:
    """The outermost list file above the moved files, or else the outermost of all."""
    lists = [path for path in move.old.named("CMakeLists.txt") if filetypes.is_cmake(path)]
    if not lists:
        raise RelocateError(
            "--verify needs a CMake project, and no CMakeLists.txt is tracked", "Leave out --verify."
        )
    return min(lists, key=lambda path: (paths.parent(path) not in move.touched_directories, path.count("/")))


def _shown(files: set[str]) -> str:
    return listing(sorted(map(paths.display, files)))


def _tracked(files: set[str]) -> set[str]:
    return {path for path in files if not paths.in_build_tree(path)}


class _Comparison:
    def __init__(self, move: Move, plan: Plan, old: Build, new: Build, receiver: str | None) -> None:
        self._move, self._plan, self._old, self._new, self._receiver = move, plan, old, new, receiver

    def _moved(self, files: set[str]) -> set[str]:
        return {self._move.path(path) or path for path in _tracked(files)}

    def _successor(self, target: str, source: str | None = None) -> str:
        if self._receiver and source in self._move.files:
            return self._receiver
        return self._plan.renamed_targets.get(target, target)

    def targets(self) -> Iterator[str]:
        expected = {self._successor(name) for name in self._old.targets}
        yield from (f"the target {name} appears" for name in sorted(self._new.targets.keys() - expected))
        arrivals = set(self._move.files.values()) if self._receiver else set()
        for name, was in sorted(self._old.targets.items()):
            now = self._new.targets.get(self._successor(name))
            if now is None:
                yield f"the target {name} vanishes"
                continue
            wanted, found = self._moved(was.sources) - arrivals, _tracked(now.sources) - arrivals
            if lost := wanted - found:
                yield f"{name} loses the source {_shown(lost)}"
            if gained := {path for path in found - wanted if not filetypes.is_header(path)}:
                yield f"{name} gains the source {_shown(gained)}"
            if len(was.sources - _tracked(was.sources)) > len(now.sources - _tracked(now.sources)):
                yield f"{name} loses a generated source"
            for root in sorted(_tracked(was.include_directories)):
                if self._move.old.is_directory(root) and not self._is_kept(root, now.include_directories):
                    yield f"{name} loses the include directory {paths.display(root)}"

    def _is_kept(self, root: str, roots: set[str]) -> bool:
        """A stale directory would compare equal, so it must exist too."""
        heirs = {self._move.search_root(root), *self._move.images(root)}
        return any((self._new.source / heir).is_dir() for heir in heirs & roots)

    def _affected(self) -> list[tuple[str, str]]:
        """Sources whose search path changes, or that may read a moved or edited file."""
        move, sources = self._move, Sources(self._move.old)
        origins = {new: old for old, new in move.files.items()}
        includers: dict[str, list[str]] = {}
        for path in filter(sources.is_source, move.old.modes):
            for include in sources.includes(path):
                includers.setdefault(paths.name(include.spelling), []).append(path)
        waiting = [*move.files, *origins, *(origins.get(path, path) for path in self._plan.contents)]
        waiting += [paths.stem(path) for path in move.files]  # what a template becomes
        waiting += move.old.search(macros.SEARCH_PATTERN)  # includes that only the compiler can work out
        waiting += [error.path for error in self._plan.errors]
        reached: set[str] = set()
        while waiting:
            if (path := waiting.pop()) not in reached:
                reached.add(path)
                waiting += includers.get(paths.name(path), [])
        return [
            (target, source)
            for target, source in sorted(self._old.compilations)
            if source in move.old and (source in reached or self._search_path_changes(target))
        ]

    def _search_path_changes(self, target: str) -> bool:
        was, now = self._old.targets.get(target), self._new.targets.get(self._successor(target))
        return not was or not now or was.include_directories != now.include_directories

    def headers(self, progress: Callable[[str], None]) -> Iterator[str]:
        affected = self._affected()
        progress(f"Asking the compiler what {counted(len(affected), 'source reads', 'sources read')}")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from filter(None, pool.map(lambda pair: self._difference(*pair), affected))

    def _difference(self, target: str, source: str) -> str | None:
        successor = self._successor(target, source), self._move.file(source)
        if successor not in self._new.compilations:
            return f"{successor[1]} is no longer compiled in {successor[0]}"
        was, now = self._old.headers_read(target, source), self._new.headers_read(*successor)
        if isinstance(was, str):
            return None
        if isinstance(now, str):
            return f"{successor[1]} no longer preprocesses: {now[:400]}"
        wanted, found = self._moved(was), _tracked(now)
        if len(was) - len(wanted) > len(now) - len(found):
            return f"{successor[1]} no longer finds a generated header, one of {_shown(was - _tracked(was))}"
        changes = [
            f"{verb} {_shown(files)}"
            for verb, files in (("no longer reads", wanted - found), ("now reads", found - wanted))
            if files
        ]
        return f"{successor[1]} {' and '.join(changes)}" if changes else None
