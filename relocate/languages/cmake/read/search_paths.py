"""Each target as a unit: its sources and its search path, with what it inherits."""

from functools import cache, cached_property, lru_cache
from operator import attrgetter

from relocate.core import filetypes
from relocate.core.build import Known, Root, SearchPath, Unit
from relocate.languages.cmake.branches import weakest
from relocate.languages.cmake.model import (
    RUN_TOOLS,
    TRY_COMMANDS,
    Directory,
    Evaluation,
    Link,
    Role,
    SearchEntry,
    Target,
    Use,
    target_key,
)
from relocate.traced.statements import Command
from relocate.traced.values import UNKNOWN

_EXTERNAL_ENTRY = SearchEntry(None, frozenset(), is_external=True)
_UNKNOWN_ENTRY = SearchEntry(None, frozenset())


def _exports(target: Target) -> bool:
    offers_search_path = any(entry.visibility != "PRIVATE" for entry in target.search)
    return offers_search_path or bool(target.interface_sources) or target.directory.exports_itself


# A project has few sets of conditions, and very many links.
_union = lru_cache(maxsize=4096)(frozenset[str].union)


class Linker:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._exporters: dict[Target, dict[Target, frozenset[str]]] = {}
        self._passed_on: dict[tuple[Target, frozenset[str]], list[SearchEntry]] = {}
        self._not_followed = self._links_not_followed()
        self._links = self._links_to_exporters()
        # Each target's public links, with the conditions that they add to its own.
        self._public_links = {
            target: [
                (found, link.conditions - target.conditions)
                for link, found in links
                if link.visibility != "PRIVATE"
            ]
            for target, links in self._links.items()
        }
        self._with_interface_sources = {target for target in self._links if target.interface_sources}

    def _find(self, user: Target, name: str) -> Target | None:
        found = self._evaluation.targets.get(target_key(user.directory.top.source, name))
        if found and found.alias_of:
            return self._evaluation.targets.get(target_key(user.directory.top.source, found.alias_of))
        return found

    def _links_not_followed(self) -> dict[Target, list[Link]]:
        """Opaque links, and those to another project of the tree, which may be fetched into this one."""
        targets = self._evaluation.targets.values()
        defined = {target.name for target in targets if target.call}
        found = {
            target: [
                link
                for link in dict.fromkeys(target.links)
                if link.is_opaque or (link.name in defined and not self._find(target, link.name))
            ]
            for target in targets
        }
        return {target: links for target, links in found.items() if links}

    def _links_to_exporters(self) -> dict[Target, list[tuple[Link, Target]]]:
        """Each target's links, last first, less those through which no usage requirement can come."""
        targets = self._evaluation.targets.values()
        useful = set(filter(_exports, targets)) | self._not_followed.keys()
        links: dict[Target, list[tuple[Link, Target]]] = {target: [] for target in targets}
        if not useful:
            return links
        passers: dict[Target, list[Target]] = {}
        for target in targets:
            for link in reversed(dict.fromkeys(target.links)):
                if not link.is_link_only and (found := self._find(target, link.name)):
                    links[target].append((link, found))
                    if link.visibility != "PRIVATE":
                        passers.setdefault(found, []).append(target)
        waiting = list(useful)
        while waiting:
            fresh = set(passers.get(waiting.pop(), ())) - useful
            useful |= fresh
            waiting += fresh
        return {target: [pair for pair in pairs if pair[1] in useful] for target, pairs in links.items()}

    def linked(self, target: Target) -> set[Target]:
        """The targets whose public requirements would always reach this one, if they had any."""
        reached: set[Target] = set()
        waiting = [(target, "INTERFACE")]
        while waiting:
            user, hidden = waiting.pop()
            for link in user.links:
                found = self._find(user, link.name)
                if (
                    found
                    and found not in reached
                    and link.visibility != hidden
                    and link.conditions <= user.conditions
                ):
                    reached.add(found)
                    waiting.append((found, "PRIVATE"))
        return reached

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
                for further, added in self._public_links[found]:
                    if further not in reached or conditions < reached[further]:
                        waiting.append((further, _union(conditions, added)))
            self._exporters[target] = reached
        return self._exporters[target]

    def entries(self, target: Target) -> list[SearchEntry]:
        entries = self._of_single_sources(target) + self._with_borrowed(
            target, self._listed(target), {target}
        )
        entries.sort(key=attrgetter("is_quote_only"), reverse=True)
        entries.sort(key=attrgetter("system"))
        return entries + target.directory.final_search

    def _of_single_sources(self, target: Target) -> list[SearchEntry]:
        """The other sources lack these, so each counts as conditional."""
        given = self._evaluation.source_search
        sources = {use.path for use in target.sources} if given else set()
        return [
            entry._replace(conditions=entry.conditions | {f"source #{number}"})
            for number, (source, entries) in enumerate(given.items())
            if source in sources
            for entry in entries
        ]

    def _with_borrowed(
        self, user: Target, entries: list[SearchEntry], seen: set[Target]
    ) -> list[SearchEntry]:
        """Put another target's directories in place of each `$<TARGET_PROPERTY>` that asks for them."""
        if not any(map(attrgetter("borrowed"), entries)):
            return entries
        found = []
        for entry in entries:
            name, asked = entry.borrowed or ("", "")
            lender = self._find(user, name) if asked.endswith("INCLUDE_DIRECTORIES") else None
            if lender is None:
                found.append(entry)
            elif lender not in seen:
                lent = self._offered(lender) if asked.startswith("INTERFACE_") else self._listed(lender)
                found += [
                    one._replace(conditions=entry.conditions | (one.conditions - lender.conditions))
                    for one in self._with_borrowed(lender, lent, seen | {lender})
                ]
        return found

    def _offered(self, target: Target) -> list[SearchEntry]:
        """What a target that links this one gets."""
        user = Target("", Directory(target.directory.list_file, "", None))
        self._links[user] = [(Link(target.name, frozenset()), target)]
        return self._listed(user)

    def _listed(self, target: Target) -> list[SearchEntry]:
        directory = target.directory
        # The headers of an interface library are only ever compiled with what it passes on.
        own = [entry for entry in target.search if entry.visibility != "INTERFACE" or target.is_interface]
        entries = directory.search + own
        for dependency in self.dependencies(target).items():
            if dependency not in self._passed_on:
                self._passed_on[dependency] = self._exported(*dependency)
            entries += self._passed_on[dependency]
        if any(UNKNOWN in link.name for link in target.links):
            entries.append(_EXTERNAL_ENTRY)
        if self._has_link_not_followed(target, "INTERFACE") or directory in self._with_stray_roots:
            entries.append(_UNKNOWN_ENTRY)
        return entries

    def _exported(self, target: Target, conditions: frozenset[str]) -> list[SearchEntry]:
        """What a target gives to one that links it under these conditions."""
        entries = [
            entry._replace(conditions=conditions | (entry.conditions - target.conditions))
            for entry in target.search
            if entry.visibility != "PRIVATE"
        ]
        if self._has_link_not_followed(target, "PRIVATE"):
            entries.append(_UNKNOWN_ENTRY)
        if target.directory.exports_itself:
            entries += [
                SearchEntry(path, conditions) for path in (target.directory.binary, target.directory.source)
            ]
        return entries

    def _has_link_not_followed(self, target: Target, ignored: str) -> bool:
        """Could a link of another visibility than `ignored` bring directories of this tree, unseen?"""
        return any(link.visibility != ignored for link in self._not_followed.get(target, ()))

    @cached_property
    def _with_stray_roots(self) -> set[Directory]:
        """The directories that name an include directory which reached no target that is known."""
        evaluation = self._evaluation
        entries = [entry for target in evaluation.targets.values() for entry in target.search]
        entries += [entry for directory in evaluation.directories for entry in directory.search]
        entries += [entry for given in evaluation.source_search.values() for entry in given]
        placed = {entry.use for entry in entries}
        return {
            use.directory
            for use in evaluation.uses
            if use.role is Role.SEARCH and use.command.name.startswith("set_") and use not in placed
        }

    def sources(self, target: Target) -> set[str]:
        lenders = filter(self._with_interface_sources.__contains__, self.dependencies(target))
        inherited = [use for other in lenders for use in other.interface_sources]
        return {
            self._evaluation.source_path(use) for use in target.sources + inherited
        } | target.scanned.keys()


def _search_path(entries: list[SearchEntry], known: "_Roots") -> SearchPath:
    return _each_once(tuple(filter(None, map(known.__getitem__, dict.fromkeys(entries)))))


@lru_cache(maxsize=64)  # the targets of a directory mostly have the same
def _each_once(roots: SearchPath) -> SearchPath:
    if len(set(map(attrgetter("path"), roots))) == len(roots):
        return roots
    ways: dict[tuple[str, bool], set[frozenset[str]]] = {}
    for root in roots:
        ways.setdefault((root.path, root.is_quote_only), set()).add(root.conditions)
    return tuple(Root(path, weakest(each), is_quote_only) for (path, is_quote_only), each in ways.items())


class _Roots(dict[SearchEntry, Root | None]):
    """In a chain of libraries each has the roots of all before it, so one Root serves them all."""

    def __init__(self, given: frozenset[str]) -> None:
        self._given = given

    def __missing__(self, entry: SearchEntry) -> Root | None:
        path = entry.path
        self[entry] = (
            None if path is None else Root(path, entry.conditions - self._given, entry.is_quote_only)
        )
        return self[entry]


def _known(target: Target, entries: list[SearchEntry]) -> Known:
    unknown = [entry for entry in entries if entry.path is None]
    if not all(entry.is_external for entry in unknown):
        return Known.PART
    return Known.IN_TREE if unknown or target.call is None else Known.ALL


def units(evaluation: Evaluation) -> dict[str, Unit]:
    linker, roots_under, found = Linker(evaluation), cache(_Roots), {}
    for key, target in evaluation.targets.items():
        linked = [target.alias_of] if target.alias_of else [link.name for link in target.links]
        links = frozenset(target_key(target.directory.top.source, name) for name in set(linked))
        unit = found[key] = Unit(
            linker.sources(target), (), Known.ALL, target.name, target.call.at if target.call else None, links
        )
        unit.passed_on = frozenset(map(evaluation.source_path, target.interface_sources))
        if unit.sources or (target.call and not target.alias_of):
            entries = linker.entries(target)
            if unit.sources:
                unit.sources.update(target.forced_includes, target.directory.forced_includes)
            unit.runs_moc = "AUTOMOC" in target.autogen
            unit.form_directories = tuple(target.form_directories) if "AUTOUIC" in target.autogen else None
            unit.search_path, unit.known = (
                _search_path(entries, roots_under(target.conditions)),
                _known(target, entries),
            )
    return found | _compiled_apart(evaluation, found)


def _is_search_root(use: Use) -> bool:
    return (use.role is Role.SEARCH or b"INCLUDE_DIRECTORIES" in use.argument.raw) and UNKNOWN not in use.path


def _compiled_apart(evaluation: Evaluation, targets: dict[str, Unit]) -> dict[str, Unit]:
    """A source of `try_compile()`, or of a command line with its own `-I`, gains nothing from the targets."""
    roots: dict[Command, list[Root]] = {}
    for use in evaluation.uses:
        if use.command.name in RUN_TOOLS + TRY_COMMANDS and _is_search_root(use):
            roots.setdefault(use.command, []).append(Root(use.path))
    named = [
        use
        for use in evaluation.uses
        if (use.command.name in TRY_COMMANDS or use.command in roots) and filetypes.is_compiled(use.path)
        if use.path in evaluation.snapshot and not any(use.path in unit.sources for unit in targets.values())
    ]
    return {
        f"{use.command.name} of {use.path}": Unit(
            {use.path}, tuple(dict.fromkeys(roots.get(use.command, ()))), Known.PART
        )
        for use in named
    }


def directory_paths(evaluation: Evaluation) -> dict[str, SearchPath]:
    """The search path that each list file gives to its directory, when it first runs."""
    roots = _Roots(frozenset())
    return {
        directory.list_file: _search_path(directory.search + directory.final_search, roots)
        for directory in reversed(evaluation.directories)
    }
