"""From targets to the build model: each target's search path, with what it inherits."""

from functools import lru_cache

from relocate.core.build import BuildModel, Root, SearchPath, Unit
from relocate.languages.cmake.model import Evaluation, Link, SearchEntry, Target, target_key
from relocate.languages.cmake.values import UNKNOWN

_UNKNOWN_ENTRY = SearchEntry(None, frozenset())


def _exports(target: Target) -> bool:
    offers_search_path = any(entry.visibility != "PRIVATE" for entry in target.search)
    return offers_search_path or bool(target.interface_sources) or target.directory.exports_itself


class Linker:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._exporters: dict[Target, dict[Target, frozenset[str]]] = {}
        self._links = self._links_to_exporters()

    def _find(self, user: Target, name: str) -> Target | None:
        found = self._evaluation.targets.get(target_key(user.directory.top.source, name))
        if found and found.alias_of:
            return self._evaluation.targets.get(target_key(user.directory.top.source, found.alias_of))
        return found

    def _links_to_exporters(self) -> dict[Target, list[tuple[Link, Target]]]:
        """Each target's links, last first, less those through which no usage requirement can come."""
        targets = self._evaluation.targets.values()
        useful = set(filter(_exports, targets))
        links: dict[Target, list[tuple[Link, Target]]] = {target: [] for target in targets}
        passers: dict[Target, list[Target]] = {}
        for target in targets if useful else ():
            for link in reversed(dict.fromkeys(target.links)):
                if found := self._find(target, link.name):
                    links[target].append((link, found))
                    if link.visibility != "PRIVATE":
                        passers.setdefault(found, []).append(target)
        waiting = list(useful)
        while waiting:
            fresh = set(passers.get(waiting.pop(), ())) - useful
            useful |= fresh
            waiting += fresh
        return {target: [pair for pair in pairs if pair[1] in useful] for target, pairs in links.items()}

    def dependencies(self, target: Target) -> dict[Target, frozenset[str]]:
        """The targets whose usage requirements reach this one, each with the conditions for that."""
        if target not in self._exporters:
            reached: dict[Target, frozenset[str]] = {}
            direct = self._links[target]
            waiting = [(found, link.conditions) for link, found in direct if link.visibility != "INTERFACE"]
            while waiting:
                found, conditions = waiting.pop()
                if found in reached and not conditions < reached[found]:
                    continue
                reached[found] = conditions
                waiting += [
                    (further, conditions | (link.conditions - found.conditions))
                    for link, further in self._links[found]
                    if link.visibility != "PRIVATE"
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


@lru_cache(maxsize=256)
def _search_path(entries: tuple[SearchEntry, ...], given: frozenset[str]) -> SearchPath:
    """Cached, since the targets of one directory mostly have the same."""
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
            model.units[key] = Unit(sources, _search_path(tuple(entries), target.conditions), complete)
    for directory in evaluation.directories:
        model.directories.setdefault(
            directory.source, _search_path((*directory.search, *directory.final_search), frozenset())
        )
    return model
