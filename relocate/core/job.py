"""One move while it is planned: the tree before it, the edits so far, and the tree that they give."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from relocate.core import paths
from relocate.core.build import BuildModel, Root
from relocate.core.build_change import BuildChange, carried
from relocate.core.draft import Draft
from relocate.core.options import Options
from relocate.core.reading import Assumed, BuildReading, Project
from relocate.core.references import Names
from relocate.core.requests import Request


class Unforeseeable(Exception):
    """The move changes a build in a way that only a reading of the result can tell."""


class Job:
    def __init__(
        self,
        draft: Draft,
        options: Options,
        today: Project,
        holders: Iterable[str],
        known: Sequence[Project] = (),
        foresees: bool = False,
    ) -> None:
        """`today` reads `move.old`. `holders` are the files that may name something that moves.

        The `known` projects lend the readings that hold for the result.
        If it `foresees`, the rewriter of a slow build tells what that will be, or raises Unforeseeable.
        """
        self.draft, self.move, self.options, self.foresees = draft, draft.move, options, foresees
        self.todays_build = today.build  # first, so that the next line can share the readings
        self.original = today if self.move.before is today.tree else today.on(self.move.before)
        # The sources were written for the build as it was, not for one that is half corrected.
        build = self.original.build
        self.has_authors_build = self.todays_build != build
        if self.has_authors_build:  # but the header names in it are spans of today's text
            build = replace(build, supplied=self.todays_build.supplied)
        self.old = old = today.built_as(build)
        self.holders = frozenset(holders)
        self._given_after = carried(old.given, self.move)
        if not old.build.units:  # with no build to ask, the user's word is all there is
            self._given_after.common_roots += tuple(map(Root, options.new_roots))
        self.requested: set[Request] = set()
        self._known = known
        self._assumed: Assumed = {}
        self._latest = old
        self._change: BuildChange | None = None
        self._names: tuple[Project, Names] | None = None

    def assume(self, system: type[BuildReading], build: BuildModel) -> None:
        """Take the result to have this build, whatever is edited from here on."""
        self._assumed[system], self._latest = build, self.old

    def result(self) -> Project:
        """The moved tree with the edits so far."""
        if self._latest.tree is not (tree := self.draft.result()):
            self._latest = self._latest.on(tree, self._given_after, assumed=self._assumed).borrow(self._known)
        return self._latest

    def build_change(self) -> BuildChange:
        """From the build that the references were written for, to the build as it is edited so far."""
        after = self.result().build
        if self._change is None or (self._change.after is not after and self._change.after != after):
            self._change = BuildChange(self.move, self.old.build, after, self.old.generators)
        return self._change

    @cached_property
    def moved_names(self) -> Names:
        """A first question that needs no reading: only the files that move or may name what does."""
        return Names(self.move.names, [*self.move.files, *self.move.origins], holders=self.holders)

    def moved_names_in(self, draft: Draft) -> Names:
        """The same question, for the tree that a draft gives."""
        names = self.moved_names
        return Names(
            names.words, names.files, holders=map(self.move.file, self.holders), spans=draft.new_spans()
        )

    def names(self) -> Names:
        """What to ask `old` for: the references whose meaning the move, with the edits so far, may change."""
        if self._names is None or self._names[0] is not self.result():
            self._names = self.result(), self._find_names()
        return self._names[1]

    def _find_names(self) -> Names:
        move, change = self.move, self.build_change()
        files = [*move.files, *move.files.values(), *move.deleted]
        files += [output for path in files for output in self.old.generators.outputs(path)]
        files += [path for pair in change.generated.items() if pair[0] != pair[1] for path in pair]
        files += change.before.generated.keys() - change.generated.keys()
        for root in change.changed_roots:
            files += [*move.old.under(root), *move.new.under(root)]
            files += [path for path in change.before.generated if paths.is_within(path, root)]
        edited = self.draft.old_spans()
        return Names(
            move.names,
            files,
            move.changed_directories,
            self.holders.union(edited),
            move.files,
            edited,
            move.accompanied,
        )

    def names_in_result(self) -> Names:
        """The same question, for the result."""
        names, moved = self.names(), self.move.file
        holders, whole = map(moved, names.holders), map(moved, names.whole)
        spans, accompanied = self.draft.new_spans(), map(moved, names.accompanied)
        return Names(names.words, names.files, names.directories, holders, whole, spans, accompanied)
