"""Binds an include to the files that it means, under each search path."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.build import Known, Root
from relocate.core.patterns import any_of
from relocate.core.reading import Project
from relocate.core.references import Place
from relocate.languages.cpp import system
from relocate.languages.cpp.directives import Include, Sources
from relocate.languages.cpp.read.reach import Context, Reach
from relocate.languages.cpp.read.search import HeaderSearch, Hit
from relocate.languages.cpp.read.suffix_match import SuffixMatcher

# The linker has directories of its own, which are not known.
_NO_SEARCH_PATH = Context((), Known.PART)


class Binding(NamedTuple):
    context: Context
    hits: tuple[Hit, ...]
    is_guess: bool = False


@dataclass(eq=False)
class BoundInclude:
    path: str
    include: Include
    spelling: str  # in the letter case of the file that it means
    # The directory that is searched first, if any.
    home: str | None
    bindings: list[Binding]
    # A file that only the end of its path links to this include, against other evidence.
    lookalike: str | None = None

    @property
    def at(self) -> Place:
        return Place(self.include.holder or self.path, self.include.start, self.include.end)

    @property
    def resolved(self) -> list[Binding]:
        return [binding for binding in self.bindings if binding.hits]


class Binder:
    def __init__(self, project: Project, sources: Sources) -> None:
        self._tree = project.tree
        self.search = HeaderSearch(project)
        self.reach = Reach(project.build, sources, self.search)
        self.suffixes = SuffixMatcher(sources, self.search)
        self._made_from: dict[str, list[str]] = {}
        for path, made in project.build.generated.items():
            if made.template:
                self._made_from.setdefault(made.template, []).append(path)
        self._made_in_place = project.build.made_in_place
        self._as_configured = Context(project.build.common_roots, Known.PART)
        self._is_named_by_a_build: dict[str, bool] = {}

    def compiled_as(self, path: str) -> str:
        """The file that the compiler reads: what the build makes of a template, or the copy of a header."""
        is_template = paths.suffix(path) != filetypes.language_suffix(path) or filetypes.is_grammar(path)
        if path not in self._made_from:
            return path
        if is_template:
            return self._made_from[path][-1]
        copies = self.copies(path)
        return copies[0] if copies and not self.reach.of(path)[0].units else path

    def copies(self, path: str) -> list[str]:
        """The copies of a header in the build tree that some unit includes."""
        made = self._made_from.get(path, []) if filetypes.is_header(path) else []
        return [copy for copy in made if self.reach.of(copy)[0].units]

    def bind(self, path: str, include: Include) -> BoundInclude:
        compiled = self.compiled_as(path)
        home = None if include.angled or include.kind == "next" else paths.parent(compiled)
        contexts = [_NO_SEARCH_PATH] if include.kind == "linker" else self.reach.of(compiled)
        # A borrowed search path is no evidence for a system header's name.
        if include.angled and not contexts[0].units and system.is_system_name(include.spelling):
            contexts = [self._as_configured]
        if not include.searches_beside and (bound := self._bind_from(None, path, include, contexts)).resolved:
            return bound
        # Failing that, its tool must run in the includer's own directory.
        return self._bind_from(home, path, include, contexts)

    def _bind_from(
        self, home: str | None, path: str, include: Include, contexts: list[Context]
    ) -> BoundInclude:
        """Real evidence first, then the other letter case, then a suffix that fits."""
        bound = BoundInclude(path, include, include.spelling, home, [])
        found = self._find(bound, contexts) or self._find_untracked(bound, contexts)
        if not found and not system.is_standard_name(bound.spelling):
            directories = _directories(bound, contexts)
            bound.spelling = self.search.in_true_case(bound.spelling, directories) or bound.spelling
            found = self._find(bound, contexts)
            # Two guesses at once would take a platform's `<Path.h>` for any `path.h`.
            if not found and include.angled and "/" not in include.spelling:
                bound.spelling = include.spelling
        bound.bindings = found or self._guess(bound, contexts)
        if not bound.resolved:
            bound.spelling = include.spelling
        return bound

    def _find(self, bound: BoundInclude, contexts: list[Context]) -> list[Binding]:
        """Empty unless it is found in some context."""
        bindings = []
        for context in contexts:
            if bound.include.kind == "next":
                hits = self.search.find_next(bound.spelling, bound.path, context.search_path)
            else:
                hits = self.search.find(bound.spelling, bound.home, context.search_path)
            bindings.append(Binding(context, hits))
        return bindings if any(binding.hits for binding in bindings) else []

    def _guess(self, bound: BoundInclude, contexts: list[Context]) -> list[Binding]:
        path, spelling = bound.path, bound.spelling
        hits = self.suffixes.by_suffix(path, spelling, bound.include.angled, contexts)
        if len(hits) == 1 and self.suffixes.is_spelled_otherwise(path, spelling, contexts, hits[0]):
            bound.lookalike, hits = hits[0].file, ()
        return [Binding(context, hits, is_guess=bool(hits)) for context in contexts]

    def _find_untracked(self, bound: BoundInclude, contexts: list[Context]) -> list[Binding]:
        """A header in a submodule, outside the repository, or built in place."""
        directories = _directories(bound, contexts) + ([] if contexts[0].known is Known.ALL else [""])
        start = next((start for start in directories if self._leads_to_untracked(bound, start)), None)
        if start is None:
            return []
        file = paths.join(start, bound.spelling)
        if start == bound.home:
            return [Binding(context, (Hit(None, file),)) for context in contexts]
        bindings = [
            Binding(context, tuple(Hit(root, file) for root in context.search_path if root.path == start)[:1])
            for context in contexts
        ]
        if any(binding.hits for binding in bindings):
            return bindings
        return [Binding(context, (Hit(Root(start), file),), is_guess=True) for context in contexts]

    def _leads_to_untracked(self, bound: BoundInclude, start: str) -> bool:
        tree, path = self._tree, paths.join(start, bound.spelling)
        if paths.in_build_tree(path) or path in tree:
            return False
        if path in self._made_in_place or (paths.is_outside(path) and start == bound.home):
            return True
        enters_submodule = tree.in_submodule(path) and not tree.in_submodule(paths.child(start, "x"))
        return enters_submodule or tree.has_untracked(path) or self._is_built_in_place(path, start)

    def _is_built_in_place(self, path: str, start: str) -> bool:
        """A missing header in a tracked directory is generated there, if some build file names it."""
        tree, directory, name = self._tree, paths.parent(path), paths.name(path)
        if directory == start or not tree.is_directory(directory):
            return False
        if (
            self.search.by_suffix(name)
            or self.search.knows_name(name)
            or system.is_system_name(paths.below(path, start))
        ):
            return False
        if name not in self._is_named_by_a_build:
            pattern = any_of([name])
            naming = (other for other in tree.search(pattern) if not filetypes.is_c_family(other))
            self._is_named_by_a_build[name] = any(re.search(pattern, tree.text(other)) for other in naming)
        return self._is_named_by_a_build[name]


def _directories(bound: BoundInclude, contexts: list[Context]) -> list[str]:
    """Every directory in which the include is looked up."""
    roots = dict.fromkeys(root.path for context in contexts for root in context.search_path)
    return [*([] if bound.home is None else [bound.home]), *roots]
