"""Reports a model in the terms of the audit, alike for every build that has one."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Generic, TypeVar

from relocate.core import filetypes, paths
from relocate.core.build import BuildModel
from relocate.core.codes import Code
from relocate.core.patterns import split_glob
from relocate.core.reading import BuildReading, Project
from relocate.core.references import Fault, Gap, Meaning, Names, Place, Reference, Referent, Unexplained
from relocate.core.snapshot import Snapshot
from relocate.core.text import Span
from relocate.traced import tracing, values
from relocate.traced.model import ComputedPath, Model, Role, Use, as_glob, matching
from relocate.traced.values import Literal

AnyModel = TypeVar("AnyModel", bound=Model)

_REFERENTS = {Role.DIRECTORY: Referent.DIRECTORY, Role.SEARCH_ROOT: Referent.SEARCH_ROOT}


class TracedReading(BuildReading, Generic[AnyModel]):
    @cached_property
    def model(self) -> AnyModel:
        return self.evaluate()

    @abstractmethod
    def evaluate(self) -> AnyModel: ...

    def files_called(self, *names: str) -> list[str]:
        return sorted({path for name in names for path in self.tree.named(name) if paths.name(path) == name})

    def model_for(self, names: Names) -> AnyModel:
        """At least the part of the build that these names concern."""
        return self.model

    def owns(self, path: str) -> bool:
        return path in self.model.files_read

    def kept_for(self, project: Project) -> "TracedReading[AnyModel] | None":
        return self if self.tree.differs_only_outside(self.model.files_read, project.tree) else None

    @property
    def build(self) -> BuildModel:
        return self.model.build

    def references(self, names: Names) -> Iterator[Reference]:
        model = self.model_for(names)
        for use in model.uses:
            if use.is_doubtful:
                yield self._reference(use)._replace(meanings=(), may_mean=frozenset([use.path]))
            elif use.role is Role.PATTERN:
                # Its matches are judged where they are used.
                meanings = (Meaning(frozenset(use.matches)),)
                yield Reference(
                    use.at, use.path, Referent.GLOB, meanings, Code.PATTERN, use.site, True, "note"
                )
            elif use.is_matched:
                yield self._reference(use)._replace(code=Code.PATTERN, is_optional=True)
            elif use.role is not Role.OUTPUT or use.is_needed:
                yield self._reference(use)
            elif use.source is None and is_evident(use, self.tree):
                yield self._reference(use)._replace(meanings=(Meaning(frozenset([use.path])),))
            else:
                yield self._reference(use)._replace(may_mean=frozenset([use.path]))
        computed = {
            (each.path, each.argument): each for each in (*model.computed_paths, *self._chosen(model))
        }
        yield from filter(None, map(self._template, computed.values()))

    def is_default(self, literal: Literal) -> bool:
        """Is this a value that the build invites its user to replace?"""
        return False

    def _chosen(self, model: Model) -> Iterator[ComputedPath]:
        """The paths of sources, as they would be with other values in place of the defaults."""
        for use in model.uses:
            if use.role is Role.FILE and any(map(self.is_default, tracing.literals(use.whole))):
                path = values.to_path(tracing.text_without_defaults(use.whole, self.is_default))
                if path and paths.UNKNOWN in path[1:] and path[0] != paths.UNKNOWN and not use.is_side_task:
                    yield ComputedPath(path, use.listed or use.word, use.argument)

    def _template(self, computed: ComputedPath) -> Reference | None:
        """It may mean any source or build file that fits it."""
        path, word, argument = computed
        is_build_file = paths.name(path) in ("meson.build", "Makefile")
        if not is_build_file and not filetypes.is_compiled(path) and not path.endswith("." + paths.UNKNOWN):
            return None
        found = matching(self.tree, re.sub(f"{paths.UNKNOWN}+", "*", path))
        meanings = (
            Meaning(frozenset(each for each in found if is_build_file or filetypes.is_compiled(each))),
        )
        last = tracing.last_literal(word)
        at = Place(last.argument.command.path, last.start, last.end) if last else argument.at
        return Reference(at, path, Referent.TEMPLATE, meanings, Code.COMPUTED_PATH, argument.command.at, True)

    def unexplained(self, names: Names) -> Iterator[Unexplained]:
        for word, expects in self.model_for(names).loose_names.items():
            if last := tracing.last_literal(word):
                command = last.argument.command
                at = Place(command.path, last.start, last.end)
                yield Unexplained(at, command.at[1:], expects, Code.COMPUTED_PATH)

    def _reference(self, use: Use) -> Reference:
        meanings = (
            (Meaning(frozenset([use.path]), frozenset(use.units)),) if self.tree.exists(use.path) else ()
        )
        return Reference(
            use.at,
            use.path,
            _REFERENTS.get(use.role, Referent.FILE),
            meanings,
            Code.STALE_PATH,
            use.site,
            is_optional=not use.is_needed,
            severity="note" if use.is_side_task else "error",
        )

    def understood(self, path: str, names: Names) -> set[Span]:
        model = self.model_for(names)
        if id(model) not in self._understood:
            self._understood[id(model)] = _understood_spans(model)
        return self._understood[id(model)].get(path, set())

    @cached_property
    def _understood(self) -> dict[int, dict[str, set[Span]]]:
        return {}

    def gaps(self) -> list[Gap]:
        return self.model.gaps

    def faults(self, names: Names) -> list[Fault]:
        return self.model_for(names).faults


def _understood_spans(model: Model) -> dict[str, set[Span]]:
    words = [use.whole for use in model.uses if is_evident(use, model.tree)]
    spans: dict[str, set[Span]] = {}
    for word in (*words, *model.not_paths):
        for literal in tracing.literals(word):
            spans.setdefault(literal.argument.command.path, set()).add((literal.start, literal.end))
    return spans


def is_evident(use: Use, tree: Snapshot) -> bool:
    """Is it surely a path of this tree? One that leads nowhere may start from some other directory."""
    if use.is_doubtful:
        return False
    if use.role is Role.PATTERN:
        return bool(use.matches) or _is_in_a_known_directory(use, tree, split_glob(as_glob(use.path))[0])
    if tree.exists(use.path) or use.source is not None:
        return True
    return _is_in_a_known_directory(use, tree, paths.parent(use.path))


def _is_in_a_known_directory(use: Use, tree: Snapshot, directory: str) -> bool:
    return "/" in use.word.text and (tree.is_directory(directory) or paths.climbs(use.word.text))
