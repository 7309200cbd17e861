"""Compares the configured build before a move with the one after it."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from relocate.core import filetypes, paths
from relocate.core.errors import counted, listing
from relocate.core.move import Move
from relocate.core.plan import Plan
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.read import macros
from relocate.verify.builds import Build

_SHOWN_COMPLAINT = 400  # characters


def _shown(files: set[str]) -> str:
    return listing(sorted(map(paths.display, files)))


def _tracked(files: set[str]) -> set[str]:
    return {path for path in files if not paths.in_build_tree(path)}


def _generated(files: set[str]) -> set[str]:
    return set(filter(paths.in_build_tree, files))


class BuildComparison:
    """Words each difference. `receiver` is the target that takes over the moved sources, if any."""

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
            if len(_generated(was.sources)) > len(_generated(now.sources)):
                yield f"{name} loses a generated source"
            for root in sorted(_tracked(was.include_directories)):
                if self._move.old.is_directory(root) and not self._is_kept(root, now.search_path):
                    yield f"{name} loses the include directory {paths.display(root)}"

    def _is_kept(self, root: str, roots: set[str]) -> bool:
        """A stale directory would compare equal, so it must exist too."""
        heirs = {self._move.search_root(root), *self._move.images(root)}
        return any((self._new.source / heir).is_dir() for heir in heirs & roots)

    def _affected(self) -> list[tuple[str, str]]:
        """Sources whose search path changes, or that may read a moved or edited file."""
        move, sources = self._move, Sources(self._move.old)
        includers: dict[str, list[str]] = {}
        for path in filter(sources.is_source, move.old.modes):
            for include in sources.includes(path):
                includers.setdefault(paths.name(include.spelling), []).append(path)
        waiting = [*move.files, *move.origins, *map(move.origin, self._plan.contents)]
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
        return not was or not now or was.search_path != now.search_path

    def headers(self, progress: Callable[[str], None]) -> Iterator[str]:
        affected = self._affected()
        progress(f"Asking the compiler what {counted(len(affected), 'source reads', 'sources read')}")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from filter(None, pool.map(lambda pair: self._difference(*pair), affected))

    def _difference(self, target: str, source: str) -> str | None:
        new_target, new_source = self._successor(target, source), self._move.file(source)
        if (new_target, new_source) not in self._new.compilations:
            return f"{new_source} is no longer compiled in {new_target}"
        was, now = self._old.headers_read(target, source), self._new.headers_read(new_target, new_source)
        if isinstance(was, str):
            return None  # it did not preprocess before the move either
        if isinstance(now, str):
            return f"{new_source} no longer preprocesses: {now[:_SHOWN_COMPLAINT]}"
        wanted, found = self._moved(was), _tracked(now)
        if len(_generated(was)) > len(_generated(now)):
            return f"{new_source} no longer finds a generated header, one of {_shown(_generated(was))}"
        changes = [
            f"{verb} {_shown(files)}"
            for verb, files in (("no longer reads", wanted - found), ("now reads", found - wanted))
            if files
        ]
        return f"{new_source} {' and '.join(changes)}" if changes else None
