"""The includes of a tree."""

from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property

from relocate.core import filetypes, paths, patterns
from relocate.core.build import Known
from relocate.core.codes import Code
from relocate.core.reading import Project, Reading
from relocate.core.references import Fault, Meaning, Names, Place, Reference, Referent, Unexplained
from relocate.languages.cpp import system
from relocate.languages.cpp.directives import Include, Sources
from relocate.languages.cpp.read import faults, unexplained
from relocate.languages.cpp.read.binding import Binder, Binding, BoundInclude
from relocate.languages.cpp.read.macros import SEARCH_PATTERN, ComputedIncludes, as_include
from relocate.languages.cpp.read.search import ABOVE


class CppReading(Reading):
    computed_forms = (SEARCH_PATTERN,)

    def __init__(self, project: Project, earlier: "CppReading | None" = None) -> None:
        """An `earlier` reading of the same tree lends what it has found."""
        super().__init__(project)
        self.sources: Sources = earlier.sources if earlier else Sources(self.tree)
        self._prepared: CppReading | None = earlier._prepared if earlier else None
        self._bound: dict[tuple[str, Include], BoundInclude] = {}
        self.files: Callable[[frozenset[str]], list[str]] = cache(self._files)
        self.computed = cache(self._computed)
        self._spellings: Callable[[frozenset[str]], dict[str, set[str]]] = cache(self._spellings_in)
        self._included: dict[Names, list[BoundInclude]] = {}

    def kept_for(self, project: Project) -> "CppReading | None":
        return CppReading(project, self) if project.tree is self.tree else None

    def prepare(self) -> None:
        super().prepare()
        self._prepared = self

    @cached_property
    def binder(self) -> Binder:
        return self._alike.binder if self._alike else Binder(self.project, self.sources)

    @cached_property
    def _alike(self) -> "CppReading | None":
        """The prepared reading, if it was made under the same build."""
        other = self._prepared
        return other if other and other is not self and other.project.build == self.project.build else None

    @property
    def _reads_every_source(self) -> bool:
        build = self.project.build
        return bool(build.common_roots or (build.units and build.directories))

    def owns(self, path: str) -> bool:
        return self.sources.is_source(path)

    def _files(self, holders: frozenset[str]) -> list[str]:
        """The sources to read. A search path can change under any that has one."""
        if self._alike and self._reads_every_source:
            return self._alike.files(frozenset())
        files = (
            self.tree.modes if self._reads_every_source else holders | self.binder.reach.with_search_path()
        )
        return sorted(
            path for path in files if path in self.tree and (self.owns(path) or filetypes.is_cython(path))
        )

    def _computed(self, holders: frozenset[str]) -> ComputedIncludes:
        return ComputedIncludes(self.sources, [path for path in self.files(holders) if path in holders])

    def _spellings_in(self, holders: frozenset[str]) -> dict[str, set[str]]:
        if self._alike and self._reads_every_source:
            return self._alike._spellings(frozenset())
        return {path: {each.written for each in self.sources.includes(path)} for path in self.files(holders)}

    def includes(self, names: Names) -> list[BoundInclude]:
        """The includes that `names` asks for, with what they mean."""
        if names not in self._included:
            self._included[names] = list(self._includes(names))
        return self._included[names]

    def _includes(self, names: Names) -> Iterator[BoundInclude]:
        supplied, is_wanted = self._supplied(names), cache(lambda written: self._is_wanted(names, written))
        written = [path for path in supplied if path not in self.tree]
        files = self._spellings(names.holders)
        wanted = set(filter(is_wanted, set[str]().union(*files.values())))
        for path in (*files, *written):
            is_whole = path in names.whole or self.binder.compiled_as(path) in names.files
            if not (is_whole or path in supplied or path in names.spans) and wanted.isdisjoint(files[path]):
                continue
            for include in self.sources.includes(path) + supplied.get(path, []):
                is_asked = (is_whole and not include.angled) or is_wanted(include.written)
                is_asked = is_asked or include.start in names.spans.get(include.holder or path, ())
                if is_asked and (bound := self._bind(path, include)):
                    yield bound

    def _is_wanted(self, names: Names, written: str) -> bool:
        spelling = paths.with_slashes(written)
        if names.may_be_spelled(spelling):
            return True
        if ABOVE in self.binder.reach.roots and names.may_be_spelled(spelling.partition("/")[2]):
            return True
        # These can lead anywhere, so their spelling says too little.
        if paths.climbs(spelling) and self.project.build.units:
            return True
        return names.has_namesake(spelling) and not self._link_names.isdisjoint(spelling.split("/"))

    @cached_property
    def _link_names(self) -> set[str]:
        return set(map(paths.name, self.tree.links))

    def _supplied(self, names: Names) -> dict[str, list[Include]]:
        """The header names that macros and the build give to each file."""
        build = self.project.build
        held = self.computed(names.holders).held_names(build.supplied)
        for header in build.supplied:
            unit = build.units.get(header.unit)
            if header.includer:
                held.setdefault(header.includer, []).append(as_include(header))
            elif unit and (source := min(filter(filetypes.is_compiled, unit.sources), default=None)):
                held.setdefault(source, []).append(as_include(header))
        return held

    def _bind(self, path: str, include: Include) -> BoundInclude | None:
        if include.written.startswith(("/", "\\")):
            return None
        if not include.holder and not self.sources.is_live(path, include.at):
            return None
        if (path, include) not in self._bound:
            self._bound[path, include] = self.binder.bind(path, include)
        return self._bound[path, include]

    def references(self, names: Names) -> Iterator[Reference]:
        yield from map(_reference, self.includes(names))
        for use, name in self.computed(names.holders).assembled():
            name = name.lstrip("./")
            fits = patterns.glob_regex("**/" + name.replace(paths.UNKNOWN, "*")).fullmatch
            meaning = Meaning(
                frozenset(path for path in names.files if path in self.tree and fits(path)), is_guess=True
            )
            yield Reference(
                Place(use.path, use.at, use.at), name, Referent.TEMPLATE, (meaning,), Code.COMPUTED_INCLUDE
            )

    def unexplained(self, names: Names) -> Iterator[Unexplained]:
        for path in self.files(names.holders):
            if path in names.holders:
                yield from unexplained.in_dialect(self.sources, path)
        yield from unexplained.under_generated_directories(
            self.binder, self.sources, names, self.project.build
        )

    def faults(self, names: Names) -> Iterator[Fault]:
        yield from faults.hidden_standard_headers(self.tree, self.binder.reach.roots)
        if any(
            made.template and filetypes.is_header(made.template)
            for made in self.project.build.generated.values()
        ):
            yield from faults.lost_once_copied(self.binder, self.includes(names))
        if self.project.build.installed:
            yield from faults.lost_once_installed(self.project.build, self.includes(names))

    def assumed_roots(self, path: str) -> Collection[str]:
        """Those on which the file's includes rely, though no known search path has them."""
        contexts = self.binder.reach.of(self.binder.compiled_as(path))
        known = {root.path for context in contexts if context.units for root in context.search_path}
        return [root.path for root in self.binder.suffixes.inferred_roots(path) if root.path not in known]

    def search_roots(self, names: Names) -> list[str]:
        """Every directory that is known, or shown by the includes asked for, to be on some search path."""
        hits = (hit for bound in self.includes(names) for hit in bound.bindings[0].hits)
        return list(dict.fromkeys([*self.binder.reach.roots, *(hit.root.path for hit in hits if hit.root)]))


def _reference(bound: BoundInclude) -> Reference:
    meanings, code = tuple(map(_meaning, bound.bindings)), Code.INCLUDE
    if bound.lookalike:
        meanings, code = (Meaning(frozenset([bound.lookalike]), is_guess=True),), Code.AMBIGUOUS_INCLUDE
    is_optional = _is_optional(bound) or bool(bound.lookalike)
    return Reference(bound.at, bound.spelling, Referent.HEADER, meanings, code, is_optional=is_optional)


def _meaning(binding: Binding) -> Meaning:
    context, hits, is_guess = binding
    is_conditional = not is_guess and all(hit.root and hit.root.conditions for hit in hits)
    may_be_elsewhere = is_guess or (not hits and context.known is not Known.ALL)
    return Meaning(frozenset(hit.file for hit in hits), context.units, is_conditional, may_be_elsewhere)


def _is_optional(bound: BoundInclude) -> bool:
    """Deleting a bundled copy of a library's header usually means to use the installed one."""
    has_installed_copy = system.is_standard_name(bound.spelling) or "/" not in bound.spelling
    if bound.include.kind == "probe" or (bound.include.angled and has_installed_copy):
        return True
    hits = [hit for binding in bound.bindings for hit in binding.hits]
    if system.is_system_name(bound.spelling):
        return all(hit.root for hit in hits)
    return all(
        hit.root and filetypes.is_vendored(hit.root.path) and not paths.is_within(bound.path, hit.root.path)
        for hit in hits
    )
