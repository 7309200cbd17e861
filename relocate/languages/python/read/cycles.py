"""Runs through the imports of a tree in Python's order, to find those that a cycle makes fail."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.references import Place
from relocate.languages.python import files
from relocate.languages.python.read.citations import resolved
from relocate.languages.python.read.holders import Citation
from relocate.languages.python.read.resolver import Module, Resolution, Resolver
from relocate.languages.python.syntax.imports import Imported

_DEEPEST = 150  # Python itself overflows its stack at about this many nested imports


class Failure(NamedTuple):
    at: Place
    # What is not there yet, and the modules that are being imported, outermost first.
    missing: str
    stack: tuple[str, ...]


class _CycleError(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class _Event(NamedTuple):
    """An import, or a use of what one bound, that runs while its module is imported."""

    start: int
    found: Resolution
    imported: Imported
    is_import: bool


class ImportOrder:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._events = cache(self._events_of)
        # What is loaded once a module's outer packages are. They come first whatever is imported.
        self._after: dict[str, frozenset[str] | Failure] = {}
        self._loaded: set[str] = set()
        # The modules that are under way, and how far each has got.
        self._running: dict[str, int] = {}

    def failure(self, path: str) -> Failure | None:
        """What goes wrong if a program imports this module first."""
        state: frozenset[str] | Failure = frozenset()
        for step in self._with_packages(path):
            if not isinstance(state, Failure) and step not in state:
                if step not in self._after:
                    self._after[step] = self._run(step, state)
                state = self._after[step]
        return state if isinstance(state, Failure) else None

    def _run(self, path: str, loaded: frozenset[str]) -> frozenset[str] | Failure:
        self._loaded, self._running = set(loaded), {}
        try:
            self._load(path)
        except _CycleError as error:
            return error.failure
        return frozenset(self._loaded)

    def _with_packages(self, path: str) -> list[str]:
        layout = self._resolver.layout
        homes = (home for home in paths.ancestors(path) if layout.top_package(home))
        inits = filter(None, (files.init_of(layout.tree, home) for home in homes))
        return list(dict.fromkeys([path, *inits]))[::-1]

    def _events_of(self, path: str) -> list[_Event]:
        return sorted(self._find_events(path), key=lambda event: event.start) if path.endswith(".py") else []

    def _find_events(self, path: str) -> Iterator[_Event]:
        source = self._resolver.source(path)
        ours = {each: found for each in source.imported if (found := self._resolver.imported(path, each))}
        if not ours:
            return
        for imported, found in ours.items():
            if imported.statement.start in source.variables.eager_imports:
                yield _Event(imported.statement.start, found, imported, True)
        for variable in source.variables.top.variables.values():
            if variable.imports and variable.imports[0] in ours and not variable.is_assigned:
                for use in (use for use in variable.uses if use.is_eager):
                    citation = Citation.of_use(path, variable.imports[0], use.chain)
                    if reached := resolved(self._resolver, citation):
                        yield _Event(use.chain.start, reached, variable.imports[0], False)

    def _load(self, path: str) -> None:
        if path in self._loaded or len(self._running) > _DEEPEST:
            return
        self._loaded.add(path)
        for event in self._events(path):
            self._running[path] = event.start
            if event.is_import:
                for module in event.found.direct().modules:
                    for step in self._with_packages(module.path):
                        self._load(step)
            if missing := self._missing(event):
                raise _CycleError(
                    Failure(Place(path, event.start, event.start), missing, tuple(self._running))
                )
        self._running.pop(path, None)

    def _missing(self, event: _Event) -> str | None:
        """A variable is missing until its statement has run, and a submodule until it is loaded in full."""
        found, imported = event.found, event.imported
        first = (
            imported.path_length if event.is_import else 1 if imported.binds_top else len(imported.name.parts)
        )
        for index in range(first, min(found.depth + 1, len(found.name.parts))):
            owner, part = found.first(index).target, found.name.parts[index]
            if index < found.depth and not found.steps[index].is_alias:
                is_missing = not event.is_import and found.steps[index].module.path in self._running
            else:
                is_missing = self._is_unbound(owner, part)
            if is_missing:
                return f"`{part}` of {owner.path}"
        return None

    def _is_unbound(self, module: Module, name: str) -> bool:
        if module.path not in self._running or not (bound := self._resolver.binding(module, name)):
            return False
        if bound[0] == module.path:
            return (bound[1].bound_at or 0) > self._running[module.path]
        stars = self._resolver.source(module.path).stars
        return all(star.statement.end > self._running[module.path] for star in stars)
