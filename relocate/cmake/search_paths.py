"""From targets to the build model: each target's search path, with what it inherits."""

from relocate.cmake.model import Evaluation, SearchEntry, Target, target_key
from relocate.cmake.values import UNKNOWN
from relocate.core.build import BuildModel, Root, SearchPath, Unit

_UNKNOWN_ENTRY = SearchEntry(None, frozenset())


class Linker:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._exporters: dict[Target, dict[Target, frozenset[str]]] = {}

    def _find(self, user: Target, name: str) -> Target | None:
        found = self._evaluation.targets.get(target_key(user.directory.top.source, name))
        if found and found.alias_of:
            return self._evaluation.targets.get(target_key(user.directory.top.source, found.alias_of))
        return found

    def dependencies(self, target: Target) -> dict[Target, frozenset[str]]:
        """The targets whose usage requirements reach this one, each with the conditions for that."""
        if target not in self._exporters:
            reached: dict[Target, frozenset[str]] = {}
            waiting = [
                (link, link.conditions) for link in reversed(target.links) if link.visibility != "INTERFACE"
            ]
            while waiting:
                link, conditions = waiting.pop()
                found = self._find(target, link.name)
                if found is None or (found in reached and not conditions < reached[found]):
                    continue
                reached[found] = conditions
                waiting += [
                    (further, conditions | (further.conditions - found.conditions))
                    for further in reversed(found.links)
                    if further.visibility != "PRIVATE"
                ]
            self._exporters[target] = reached
        return self._exporters[target]

    def entries(self, target: Target) -> list[SearchEntry]:
        directory = target.directory
        entries = directory.search + [entry for entry in target.search if entry.visibility != "INTERFACE"]
        for other, conditions in self.dependencies(target).items():
            entries += [
                entry._replace(conditions=conditions | (entry.conditions - other.conditions))
                for entry in other.search
                if entry.visibility != "PRIVATE"
            ]
            if other.directory.exports_itself:
                entries += [
                    SearchEntry(path, conditions) for path in (other.directory.binary, other.directory.source)
                ]
        if any(UNKNOWN in link.name for link in target.links):
            entries.append(_UNKNOWN_ENTRY)
        return sorted(entries, key=lambda entry: entry.system) + directory.final_search

    def sources(self, target: Target) -> set[str]:
        inherited = [use for other in self.dependencies(target) for use in other.interface_sources]
        return {self._evaluation.source_path(use) for use in target.sources + inherited}


def _search_path(entries: list[SearchEntry], given: frozenset[str]) -> SearchPath:
    roots: dict[str, frozenset[str]] = {}
    for entry in entries:
        if entry.path is not None:
            conditions = entry.conditions - given
            roots[entry.path] = min(roots.get(entry.path, conditions), conditions, key=len)
    return tuple(map(Root._make, roots.items()))


def build_model(evaluation: Evaluation) -> BuildModel:
    linker = Linker(evaluation)
    model = BuildModel(generated={path: output.template for path, output in evaluation.outputs.items()})
    for key, target in evaluation.targets.items():
        if sources := linker.sources(target):
            entries = linker.entries(target)
            sources.update(target.forced_includes, target.directory.forced_includes)
            complete = target.call is not None and all(entry.path is not None for entry in entries)
            model.units[key] = Unit(sources, _search_path(entries, target.conditions), complete)
    for directory in evaluation.directories:
        model.directories.setdefault(
            directory.source, _search_path(directory.search + directory.final_search, frozenset())
        )
    return model
