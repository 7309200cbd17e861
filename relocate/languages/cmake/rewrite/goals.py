"""What each use of a path must name after the move."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.patterns import split_glob
from relocate.languages.cmake import globbing
from relocate.languages.cmake.model import NEEDS_ITS_FILE, Role, Use
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced import tracing, values
from relocate.traced.index import SiteKey, site_keys
from relocate.traced.rewrite.solver import Goal
from relocate.traced.values import Derived, Word

CMakeGoal = Goal[Use]


class Goals:
    """Most uses name what stays. Those get a goal only when an edit would reach them."""

    def __init__(
        self, reading: CMakeReading, prediction: Prediction, draft: Draft, given: CMakeReading | None
    ) -> None:
        """`given` reads the moved tree as it stands, if its author has changed the build."""
        self._given = {(use.argument.at, use.path) for use in given.uses.consumed} if given else set()
        self._evaluation, self._uses, self._indexes = reading.evaluation, reading.uses, reading.indexes
        self._prediction, self._draft, self._move = prediction, draft, prediction.move
        self._has_removed_entries = bool(draft.old_spans())
        # The uses that may need an edit, and the goals that others have been given so far.
        self._doubtful: set[Use] = set()
        self._staying: dict[Use, CMakeGoal | None] = {}
        # The build tree has its turn second, and goes by the sites that were edited until then.
        self._is_build_trees_turn = False
        self._edited: set[SiteKey] = set()

    def in_sources(self) -> list[CMakeGoal]:
        """The goals that may need an edit."""
        prediction, indexes, stays = self._prediction, self._indexes, cache(self._stays)
        roots = (root for container in self._evaluation.containers for root in container.roots)
        suspects = {*prediction.changing(indexes.uses), *indexes.patterns, *roots}
        uses = [
            use
            for use in indexes.uses.items
            if not paths.in_build_tree(use.path) and (use in suspects or not stays(use.path))
        ]
        self._doubtful.update(uses)
        places = ((use, prediction.path(use.whole)) for use in uses if self._needs_a_goal(use))
        return [self._unless_settled(self._goal(use, now), now) for use, now in places]

    def in_build_tree(self) -> list[CMakeGoal]:
        """These come second, since the edits so far decide where it all goes."""
        prediction, indexes = self._prediction, self._indexes
        self._is_build_trees_turn, self._edited = True, set(prediction.replacements)
        uses = [use for use in indexes.uses.items if paths.in_build_tree(use.path)]
        if prediction.keeps_build_directories():
            changing = set(prediction.changing(indexes.uses))
            outputs = set(prediction.changing(indexes.outputs))
            uses = [use for use in uses if use in changing or use.path in outputs]
        self._doubtful.update(uses)
        return [
            self._built_goal(use, self._built_image(use)) for use in uses if not self._is_computed(use.whole)
        ]

    def staying_at(self, sites: Iterable[SiteKey]) -> Iterator[CMakeGoal]:
        """The other goals that an edit of these sites would reach."""
        for use in self._indexes.uses.holding(sites):
            if use in self._doubtful or (paths.in_build_tree(use.path) and not self._is_build_trees_turn):
                continue
            if use not in self._staying:
                self._staying[use] = self._staying_goal(use)
            if goal := self._staying[use]:
                yield goal

    def _staying_goal(self, use: Use) -> CMakeGoal | None:
        if paths.in_build_tree(use.path):
            return None if self._is_computed(use.whole) else self._built_goal(use, use.path)
        return self._goal(use, use.path) if self._needs_a_goal(use) else None

    def _stays(self, path: str) -> bool:
        return path not in self._move.touched_directories and self._move.path(path) == path

    def _needs_a_goal(self, use: Use) -> bool:
        """An entry that has been removed needs none, nor does an idle use whose directory stays."""
        if use in self._uses.idle:
            return self._move.directory(home := paths.parent(use.path)) != home
        return not (self._has_removed_entries and self._draft.is_claimed(*use.at))

    def _built_goal(self, use: Use, wanted: str) -> CMakeGoal:
        return Goal(use, wanted, firm=use.path in self._evaluation.outputs and use.role is not Role.OUTPUT)

    def _built_image(self, use: Use) -> str:
        mirrored = self._prediction.build_path(use.path, use.directory)
        output = self._evaluation.outputs.get(use.path)
        if output and self._is_computed(output.word):
            return self._prediction.path(output.word) or mirrored
        return mirrored

    def _is_computed(self, word: Word) -> bool:
        """Does the word take its name from a source, and so follow that source by itself?"""
        return not self._edited.isdisjoint(site_keys(word)) or any(
            isinstance(part, Derived) and part.operation is not values.normalize
            for part in tracing.leaves(word)
        )

    def _unless_settled(self, goal: CMakeGoal, now: str | None) -> CMakeGoal:
        """What the author has corrected stays as it is."""
        use, move = goal.use, self._move
        if now is None or goal.accepts(now):
            return goal
        argument = use.argument.at._replace(path=move.file(use.command.path))
        if any((argument, path) in self._given for path in (goal.wanted, *goal.also_right)):
            return Goal(use, now, firm=False)
        written = (literal.argument for literal in tracing.literals(use.word))
        means = self._meaning_now(use, now)
        if any(
            move.is_settled(argument.command.path, argument.raw, [use.path], means) for argument in written
        ):
            return Goal(use, now, firm=False)
        return goal

    def _meaning_now(self, use: Use, now: str) -> list[str]:
        """What the use names in the new layout, unedited. A path that leads nowhere in either counts."""
        move = self._move
        if use in self._uses.guessed:
            now = paths.join(self._prediction.source(use.directory), use.word.text)
        if not self._uses.is_pattern(use):
            return [now] if move.new.exists(now) or not move.old.exists(use.path) else []
        was, will_be = (split_glob(globbing.as_pattern(path))[0] for path in (use.path, now))
        if move.old.exists(was) and not move.new.exists(will_be):
            return []
        return [
            will_be,
            *globbing.matching(move.new, now, use in self._uses.recursive, with_directories=True),
        ]

    def _goal(self, use: Use, now: str | None) -> CMakeGoal:
        """`now` is what the use names after the move, unedited."""
        move, path = self._move, use.path
        is_composed = not move.old.exists(path) and use.role is not Role.GLOB
        if is_composed and (tracing.found_file(use.word) or not tracing.is_traced(use.word)):
            return Goal(use, now, firm=False)
        if self._uses.is_pattern(use):
            return self._pattern_goal(use, now)
        if use.role is Role.SUBDIRECTORY and (list_file := paths.child(path, "CMakeLists.txt")) in move.old:
            moved = move.path(list_file)
            return Goal(use, None if moved is None else paths.parent(moved))
        if path in move.old:
            return Goal(use, move.path(path))
        if move.old.is_directory(path):
            if use.role is Role.SEARCH:
                return Goal(use, move.search_root(path), move.root_images(path))
            touched = path in move.touched_directories
            return Goal(use, move.directory(path), frozenset(move.images(path) if touched else ()))
        return self._missing_goal(use, now)

    def _missing_goal(self, use: Use, now: str | None) -> CMakeGoal:
        """The path is generated, downloaded or outside the repository, or was wrong all along."""
        move, path = self._move, use.path
        is_real = self._uses.is_real(path)
        if use.role in NEEDS_ITS_FILE and not is_real:
            return Goal(use, now, firm=False)
        holder = next(above for above in paths.ancestors(path) if not above or move.old.exists(above))
        images = move.images(holder) if holder and holder in move.touched_directories else ()
        also_right = frozenset(paths.child(image, paths.below(path, holder)) for image in images)
        return Goal(use, move.path(path), also_right, firm=is_real and use.role in NEEDS_ITS_FILE)

    def _pattern_goal(self, use: Use, now: str | None) -> CMakeGoal:
        """A pattern follows its matches, unless it would pick up other files there."""
        move, recursive = self._move, use in self._uses.recursive
        directory, _ = split_glob(globbing.as_pattern(use.path))
        tail = paths.below(use.path, directory)
        if directory not in move.touched_directories:
            return Goal(
                use, paths.child(move.path(directory) or directory, tail), firm=move.old.exists(directory)
            )
        matches = globbing.matching(move.old, use.path, recursive, with_directories=True)
        moved = {match: new for match in matches if (new := move.path(match)) is not None}
        targets = set(moved.values())
        if now is not None and any(map(globbing.matcher(now, recursive).fullmatch, targets)):
            return Goal(use, now)
        votes = Counter(paths.without_tail(new, paths.below(old, directory)) for old, new in moved.items())
        for image in [image for image, _ in votes.most_common() if image is not None]:
            if not self._is_wider(use, paths.child(image, tail), targets):
                return Goal(use, paths.child(image, tail))
        whole = move.directory(directory)
        if whole is None or self._is_wider(use, paths.child(whole, tail), targets):
            whole = directory
        return Goal(use, paths.child(whole, tail), firm=False)

    def _is_wider(self, use: Use, pattern: str, wanted: set[str]) -> bool:
        """Would the pattern take in a file that its command did not? Unknown parts are not wildcards."""
        move, directory = self._move, split_glob(globbing.as_pattern(use.path))[0]
        if use.role is not Role.GLOB and not move.new.is_directory(directory):
            return False
        runs = (glob for glob in self._evaluation.globs if use.argument.command is glob.command)
        covered = {
            move.path(path) for glob in runs if glob.directory is use.directory for path in glob.matches
        }
        return any(
            path not in wanted and path not in covered and path not in move.added
            for path in self._matches(use, pattern)
        )

    def _matches(self, use: Use, pattern: str) -> list[str]:
        return globbing.matching(self._move.new, pattern, use in self._uses.recursive, with_directories=True)
