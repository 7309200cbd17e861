"""Which search paths each file is compiled with: its targets', or those of whatever includes it."""

from dataclasses import dataclass, field
from functools import cached_property

from relocate.core import paths
from relocate.core.build import BuildChange, Root, SearchPath
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.includes.resolution import Tree


@dataclass(eq=False)
class Context:
    """A search path, as it was and as it will be."""

    before: SearchPath
    after: SearchPath
    complete: bool = False
    units: list[str] = field(default_factory=list)


class Reach:
    def __init__(
        self, move: Move, change: BuildChange, options: Options, sources: Sources, tree: Tree
    ) -> None:
        self._move, self._change, self._sources, self._tree = move, change, sources, tree
        self._configured = tuple(Root(path) for path in options.include_dirs)
        self._configured_after = self.followed(self._configured)
        self._contexts: dict[tuple[SearchPath, SearchPath], Context] = {}
        self._of_directory: dict[str | None, Context] = {}
        self._reached: dict[str, set[Context]] = {}
        self._seed_from_units()
        for source, search_paths in options.compile_commands.items():
            for search_path in search_paths:
                before = tuple(map(Root, search_path))
                self._reached.setdefault(source, set()).add(
                    self._context(before, self.followed(before), True)
                )
        self._spread()

    def followed(self, roots: SearchPath) -> SearchPath:
        return tuple(Root(self._move.search_root(root.path), root.conditions) for root in roots)

    @property
    def contexts(self) -> list[Context]:
        return list(self._contexts.values())

    def _context(self, before: SearchPath, after: SearchPath, complete: bool) -> Context:
        if (before, after) not in self._contexts:
            context = Context(before + self._configured, after + self._configured_after, complete)
            self._contexts[before, after] = context
        self._contexts[before, after].complete &= complete
        return self._contexts[before, after]

    def _seed_from_units(self) -> None:
        move, change = self._move, self._change
        holders: dict[str, str] = {}
        if move.by_hand:
            holders = {source: key for key, unit in change.after.units.items() for source in unit.sources}
        for key, unit in change.before.units.items():
            by_successor: dict[str | None, list[str]] = {}
            for source in unit.sources:
                successor: str | None = change.handed_over.get(source, key)
                successor = change.units.get(successor or "", successor)
                now = change.after.units.get(successor or "")
                if (
                    move.by_hand
                    and move.file(source) in holders
                    and not (now and move.file(source) in now.sources)
                ):
                    successor = holders[move.file(source)]
                by_successor.setdefault(successor, []).append(source)
            for successor, sources in by_successor.items():
                now = change.after.units.get(successor or "")
                after = now.search_path if now else self.followed(unit.search_path)
                context = self._context(unit.search_path, after, unit.complete)
                context.units.append(change.handed_over.get(sources[0], key))
                for source in sources:
                    self._reached.setdefault(source, set()).add(context)

    def _spread(self) -> None:
        """Pass each file's contexts on to the files that it includes, until nothing is new."""
        tree, templates = self._tree, self._change.before.generated
        waiting = {path: set(contexts) for path, contexts in self._reached.items()}
        on_path: dict[str, dict[str, set[Context]]] = {}
        while waiting:
            path, contexts = waiting.popitem()
            for include in self._sources.includes(templates.get(path) or path):
                spelling = include.spelling
                beside = (
                    None if include.angled else tree.file_at(paths.join(paths.parent(path), spelling), False)
                )
                if beside is None and spelling not in on_path:
                    on_path[spelling] = self._meanings(spelling)
                for file, fitting in ({beside: contexts} if beside else on_path[spelling]).items():
                    known = self._reached.setdefault(file, set())
                    if fresh := (contexts & fitting) - known:
                        known |= fresh
                        waiting.setdefault(file, set()).update(fresh)

    @cached_property
    def _holders(self) -> dict[str, set[Context]]:
        """For each root, the contexts that search it."""
        holders: dict[str, set[Context]] = {}
        for context in self._contexts.values():
            for root in context.before:
                holders.setdefault(root.path, set()).add(context)
        return holders

    def _meanings(self, spelling: str) -> dict[str, set[Context]]:
        """Each file that the spelling finds on some search path, with the contexts in which it does."""
        reached = self._tree.reached_from(self._holders, spelling)
        if len(reached) <= 1:
            return {file: self._holders[root] for root, file in reached.items()}
        found: dict[str, set[Context]] = {}
        for context in set().union(*(self._holders[root] for root in reached)):
            for hit in self._tree.find(spelling, None, context.before):
                found.setdefault(hit.file, set()).add(context)
        return found

    def of(self, path: str) -> list[Context]:
        """A file that no target reaches gets what its directory offers, which may not be all."""
        if reached := self._reached.get(path):
            return sorted(reached, key=lambda context: context.units)
        before = self._change.before.directories
        home = next((above for above in paths.ancestors(path) if above in before), None) if before else None
        if home not in self._of_directory:
            roots = before.get(home, ()) if home is not None else ()
            new_home = paths.parent(self._move.file(paths.child(home or "", "CMakeLists.txt")))
            after = self._change.after.directories.get(new_home, self.followed(roots)) if roots else ()
            self._of_directory[home] = Context(roots + self._configured, after + self._configured_after)
        return [self._of_directory[home]]
