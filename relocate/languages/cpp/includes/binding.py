"""Binds each include that a move could affect to the files that it means before the move."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.build import BuildChange, SearchPath
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.patterns import any_of
from relocate.languages.cpp.directives import Include, Sources
from relocate.languages.cpp.includes import system
from relocate.languages.cpp.includes.guessing import Guesser
from relocate.languages.cpp.includes.reach import Context, Reach
from relocate.languages.cpp.includes.resolution import Hit, Tree


class Binding(NamedTuple):
    context: Context
    hits: tuple[Hit, ...]
    # The search path afterwards, with any root that was inferred.
    after: SearchPath
    inferred: bool = False


@dataclass(eq=False)
class Reference:
    path: str
    include: Include
    spelling: str  # in the letter case of the file that it means
    home: str | None
    new_home: str | None
    bindings: list[Binding]
    # A file that only the end of its path links to this include, against other evidence.
    lookalike: str | None = None

    @property
    def holder(self) -> str:
        return self.include.holder or self.path


class Binder:
    def __init__(self, move: Move, change: BuildChange, options: Options, sources: Sources) -> None:
        self.move, self.change, self.sources = move, change, sources
        self._untracked: set[str] = set()
        self._untracked_after: set[str] = set()
        self.old = Tree(move.old, change.before.generated, options.generated, self._untracked)
        self.new = Tree(move.new, change.after.generated, options.generated, self._untracked_after)
        self.reach = Reach(move, change, options, sources, self.old)
        self._outputs = {template: output for output, template in change.before.generated.items() if template}
        self._changing = self._changing_files()
        self._may_change: dict[str, bool] = {}
        self.guesser = Guesser(move, sources, self.old)
        self._link_names = set(map(paths.name, move.old.links))
        self._vacated_names = {
            paths.name(old) for old in move.touched_directories if move.directory(old) != old
        }

    def _changing_files(self) -> dict[str, list[str]]:
        """By name, the files that appear or vanish somewhere on some search path."""
        move = self.move
        files = [*move.files, *move.files.values(), *move.deleted]
        files += [output for path in files for output in self.old.output_names(path)]
        files += [path for pair in self.change.generated.items() if pair[0] != pair[1] for path in pair]
        roots: set[str] = set()
        for context in self.reach.contexts:
            roots |= {root.path for root in context.before} ^ {root.path for root in context.after}
        for root in roots:
            files += [*move.old.under(root), *move.new.under(root)]
            files += [path for path in self.change.before.generated if paths.is_within(path, root)]
        by_name: dict[str, list[str]] = {}
        for path in set(files):
            by_name.setdefault(paths.name(path).lower(), []).append("/" + path.lower())
        return by_name

    def _could_change(self, written: str) -> bool:
        if written not in self._may_change:
            spelling = paths.with_slashes(written)
            parts = spelling.split("/")
            namesakes = self._changing.get(parts[-1].lower(), [])
            tail = "/" + paths.join("", spelling).lower()
            indirect = ".." in parts or not self._link_names.isdisjoint(parts)
            self._may_change[written] = (
                any(indirect or path.endswith(tail) for path in namesakes)
                or not self._vacated_names.isdisjoint(parts[:-1])
                or (".." in parts and bool(self.change.before.units))
            )
        return self._may_change[written]

    def moved(self, file: str) -> str | None:
        """Where a file that an include can mean goes. None if it was deleted."""
        move = self.move
        if file in move.old or file in self._untracked:
            return move.path(file)
        if file in self.change.generated:
            return self.change.generated[file]
        source, kind, output = self.old.generator_of(file) or (file, "", "")
        new = move.path(source)
        return new and (new[: -len(kind)] + output if kind and new.endswith(kind) else file)

    def references(self, path: str, extra: list[Include]) -> Iterator[Reference]:
        move = self.move
        place = (
            self._outputs.get(path, path) if paths.suffix(path) != filetypes.language_suffix(path) else path
        )
        new_place = self.change.generated.get(place) if place != path else move.file(path)
        home, new_home = paths.parent(place), paths.parent(new_place or place)
        for include in self.sources.includes(path) + extra:
            quoted = not include.angled and include.kind != "next"
            if self._could_change(include.written) or (home != new_home and quoted):
                reference = Reference(
                    path,
                    include,
                    include.spelling,
                    home if quoted else None,
                    new_home if quoted else None,
                    [],
                )
                if not include.written.startswith(("/", "\\")):
                    self._bind(reference, self.reach.of(place))
                    yield reference

    def is_live(self, reference: Reference) -> bool:
        return bool(reference.include.holder) or self.sources.is_live(reference.path, reference.include.at)

    def _bind(self, reference: Reference, contexts: list[Context]) -> None:
        """Real evidence first, then the other letter case, then a suffix that fits."""
        found = self._find(reference, contexts)
        if not any(found) and self._is_untracked(reference, contexts):
            found = self._find(reference, contexts)
        if not any(found) and not system.is_standard_name(reference.spelling):
            directories = [root.path for context in contexts for root in context.before] + [
                reference.home or ""
            ]
            reference.spelling = self.old.in_true_case(reference.spelling, directories) or reference.spelling
            found = self._find(reference, contexts)
        guessed = () if any(found) else self._guess(reference, contexts)
        if not any(found) and not guessed:
            reference.spelling = reference.include.spelling
        for context, hits in zip(contexts, found, strict=True):
            roots = tuple(hit.root for hit in guessed if hit.root)
            after = context.after + self.reach.followed(roots) if roots else context.after
            reference.bindings.append(Binding(context, hits or guessed, after, bool(guessed)))

    def _guess(self, reference: Reference, contexts: list[Context]) -> tuple[Hit, ...]:
        path, spelling = reference.path, reference.spelling
        hits = self.guesser.by_suffix(path, spelling, reference.include.angled, contexts)
        if len(hits) == 1 and self.guesser.is_spelled_otherwise(path, spelling, contexts, hits[0]):
            reference.lookalike = hits[0].file
            return ()
        return hits

    def _find(self, reference: Reference, contexts: list[Context]) -> list[tuple[Hit, ...]]:
        if reference.include.kind == "next":
            return [
                self.old.find_next(reference.spelling, reference.path, context.before) for context in contexts
            ]
        return [self.old.find(reference.spelling, reference.home, context.before) for context in contexts]

    def _is_untracked(self, reference: Reference, contexts: list[Context]) -> bool:
        """Learn of an untracked header: in a submodule, outside the repository, or built in place."""
        move, spelling = self.move, reference.spelling
        directories = [] if reference.home is None else [reference.home]
        directories += dict.fromkeys(root.path for context in contexts for root in context.before)
        directories += [] if contexts[0].complete else [""]
        for directory in directories:
            path = paths.join(directory, spelling)
            if paths.in_build_tree(path) or path in move.old:
                continue
            leaves = paths.is_outside(path) and directory == reference.home
            spells_submodule = move.old.in_submodule(path) and not move.old.in_submodule(
                paths.child(directory, "x")
            )
            if (
                leaves
                or spells_submodule
                or move.old.has_untracked(path)
                or self._is_built_in_place(path, directory)
            ):
                self._untracked.add(path)
                self._untracked_after.add(move.path(path) or path)
                self.old.forget()
                self.new.forget()
                return True
        return False

    def _is_built_in_place(self, path: str, start: str) -> bool:
        """A missing header in a directory that moves is generated there, if some build file names it."""
        move, directory = self.move, paths.parent(path)
        if (
            directory == start
            or not move.old.is_directory(directory)
            or move.directory(directory) == directory
        ):
            return False
        if self.old.by_suffix(paths.below(path, directory)) or self.old.knows_name(paths.name(path)):
            return False
        pattern = any_of([paths.name(path)])
        naming = (other for other in move.old.search(pattern) if not filetypes.is_c_family(other))
        return any(re.search(pattern, move.old.text(other)) for other in naming)
