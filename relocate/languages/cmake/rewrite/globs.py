"""Files that leave or enter a glob keep the targets that they had."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import listing
from relocate.core.patterns import split_glob
from relocate.languages.cmake import globbing
from relocate.languages.cmake.model import Evaluation, Glob, Role, Use
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.languages.cmake.rewrite.target_sources import name_source
from relocate.traced import values
from relocate.traced.tracing import last_literal
from relocate.traced.values import Word

_SOMETIMES = " (on some branches)"
_REST_OF_ARGUMENTS = re.compile(rb"\$\{(ARGN|ARGV|\w+_UNPARSED_ARGUMENTS)\}")
_NOT_CONSUMERS = ("source_group", "if", "elseif", "set_source_files_properties", "set_property")


def is_consumer(use: Use) -> bool:
    """Does the command do something with the file, and not only find or describe it?"""
    return use.role is not Role.GLOB and use.command.name not in _NOT_CONSUMERS


def _consumers(evaluation: Evaluation, rename: Callable[[str], str]) -> dict[str, set[str]]:
    """For each path, the targets that hold it and the other commands that take it."""
    found: dict[str, set[str]] = {}
    in_targets = set()
    for key, target in evaluation.targets.items():
        for use in target.sources + target.interface_sources:
            in_targets.add(use)
            # Being in a target on some branches only is not the same as always being in it.
            found.setdefault(use.path, set()).add(rename(key) + _SOMETIMES * ("?" in use.conditions))
    for use in evaluation.uses:
        if use not in in_targets and is_consumer(use):
            found.setdefault(use.path, set()).add(f"{use.command.name}()")
    return found


def _whatever_the_branch(consumers: set[str]) -> set[str]:
    return {consumer.removesuffix(_SOMETIMES) for consumer in consumers}


class GlobKeeper:
    def __init__(
        self,
        original: Evaluation,
        before: Evaluation,
        after: Evaluation,
        prediction: Prediction,
        draft: Draft,
        renamed: dict[str, str],
    ) -> None:
        """`before` is of today's text in the old layout, and `original` of the text as it was."""
        self._original, self._before, self._after = original, before, after
        self._prediction, self._draft, self._move = prediction, draft, prediction.move
        self._renamed = renamed

    @cached_property
    def _had_originally(self) -> dict[str, set[str]]:
        return _consumers(self._original, self._new_key)

    @cached_property
    def _had(self) -> dict[str, set[str]]:
        """A consumer that only a corrected filter gives to a file was never real."""
        if self._before is self._original:
            return self._had_originally
        had = _consumers(self._before, self._new_key)
        for path in had.keys() & self._move.before.modes:
            had[path] &= self._had_originally.get(path, set())
        return had

    def _new_key(self, key: str) -> str:
        return self._renamed.get(key, key)

    @cached_property
    def _has(self) -> dict[str, set[str]]:
        return _consumers(self._after, str)

    def _compared(self) -> Iterator[tuple[list[Glob], dict[str | None, str], dict[str, Word]]]:
        """The runs of each glob, the old path of each file that it should match, and its matches now."""
        move = self._move
        now: dict[tuple[str, int, str], dict[str, Word]] = {}
        for glob in self._after.globs:
            place = (glob.command.path, glob.command.start, glob.directory.list_file)
            now.setdefault(place, {}).update(glob.matches)
        runs: dict[tuple[str, int, str], list[Glob]] = {}
        for glob in self._before.globs:
            path, start = glob.command.path, glob.command.start
            place = (
                move.file(path),
                self._draft.offsets(path).forward(start),
                move.file(glob.directory.list_file),
            )
            runs.setdefault(place, []).append(glob)
        for place, globs in runs.items():
            yield (
                globs,
                {move.path(path): path for glob in globs for path in glob.matches},
                now.get(place, {}),
            )

    def restore_leavers(self, handed_over: dict[str, str]) -> None:
        """`handed_over` files are meant to leave the globs of their old targets."""
        for runs, were, matches in list(self._compared()):
            left = [new for new, old in were.items() if new and new not in matches and old not in handed_over]
            # The author has put a file of the same name in its place, and left a forwarding header, say.
            replaced = set(map(paths.name, self._move.added.intersection(matches)))
            lost = [new for new in left if paths.name(new) not in replaced and self._has_lost(were[new], new)]
            if not lost:
                continue
            if self._runs_once(runs[0]):
                self._restore(runs[0], lost)
                continue
            for glob in runs:
                self._restore_for_caller(glob, {new: were[new] for new in lost if were[new] in glob.matches})

    def exclude_newcomers(self, handed_over: dict[str, str]) -> None:
        for runs, were, matches in list(self._compared()):
            suspects = [path for path in matches if path not in were or path in self._move.origins]
            joined = [path for path in suspects if self._has_joined(path, handed_over, path in were)]
            joined = [path for path in joined if not self._was_always_used(path)]
            self._exclude(runs[0], {path: matches[path] for path in joined})

    def _is_handed_over_by_author(self, old: str) -> bool:
        """Someone who moves a file from one glob to another means it to change hands."""
        had = _whatever_the_branch(self._had.get(old, set()))
        has = _whatever_the_branch(self._has.get(self._move.file(old), set()))
        return self._move.is_made(old) and bool(has) and had.isdisjoint(has)

    def _has_lost(self, old: str, new: str) -> bool:
        return bool(
            self._had.get(old, set()) - self._has.get(new, set())
        ) and not self._is_handed_over_by_author(old)

    def _has_joined(self, path: str, handed_over: dict[str, str], matched_before: bool) -> bool:
        old = self._move.origin(path)
        if path not in self._move.new or self._is_handed_over_by_author(old) or self._is_the_authors(path):
            return False
        has, had = self._has.get(path, set()), self._had.get(old, set())
        if old in handed_over:
            return any(key in self._after.targets for key in _whatever_the_branch(has) - {handed_over[old]})
        # A glob that had the file all along is at fault only if a filter used to keep it from every user.
        return (
            bool(has and not had)
            if matched_before
            else bool(_whatever_the_branch(has) - _whatever_the_branch(had))
        )

    def _was_always_used(self, path: str) -> bool:
        if self._before is self._original:
            return False
        return self._has[path] <= self._had_originally.get(self._move.origin(path), set())

    def _is_the_authors(self, path: str) -> bool:
        """A file that stays can join a glob only by a pattern that changed, perhaps at their hands."""
        return self._before is not self._original and path not in self._move.origins

    def _runs_once(self, glob: Glob) -> bool:
        return sum(other.command is glob.command for other in self._before.globs) == 1

    def _restore(self, glob: Glob, lost: list[str]) -> None:
        if not glob.patterns:
            return
        reason = f"{listing(lost)} left this glob"
        last = glob.patterns[-1]
        if glob.command.name == "aux_source_directory":
            names = " ".join(writing.like(self._prediction, last, path) for path in lost)
            variable = paths.decode(glob.variable.raw)
            writing.insert_command(self._draft, glob.command, f"list(APPEND {variable} {names})", reason)
        else:
            arguments = [
                writing.like(self._prediction, last, pattern) for pattern in self._patterns_for(glob, lost)
            ]
            dead = next((use.argument for use in glob.patterns if self._is_dead(glob, use)), None)
            if dead and self._draft.replace(*dead.at, arguments[0], "cmake", reason):
                del arguments[0]
            for text in arguments:
                writing.insert_argument(self._draft, dead or last.argument, text, reason)

    def _is_dead(self, glob: Glob, pattern: Use) -> bool:
        """Is it an argument of its own, for a directory or an extension that the move takes away?"""
        directory, _ = split_glob(globbing.as_pattern(self._prediction.path(pattern.whole) or ""))
        is_gone = directory in self._move.touched_directories and not self._move.new.is_directory(directory)
        is_own = sum(use.argument is pattern.argument for use in glob.patterns) == 1
        return is_own and (is_gone or self._is_all_retyped(glob, pattern))

    def _is_all_retyped(self, glob: Glob, pattern: Use) -> bool:
        matches = globbing.matching(self._move.old, pattern.path, glob.recursive, False)
        return bool(matches) and all(
            paths.suffix(self._move.file(path)) != paths.suffix(path) for path in matches
        )

    def _patterns_for(self, glob: Glob, lost: list[str]) -> list[str]:
        """Several files that moved together, or took one extension, get a pattern; others are named."""
        names = dict.fromkeys(paths.name(use.path) for use in glob.patterns)
        retyped = [
            paths.stem(self._prediction.path(use.whole) or "") + suffix
            for use in glob.patterns
            for suffix in sorted(set(map(paths.suffix, lost)))
            if paths.name(use.path).startswith("*.") and (len(lost) > 1 or self._is_all_retyped(glob, use))
        ]
        moved = [paths.child(home, name) for home in sorted(set(map(paths.parent, lost))) for name in names]
        left, patterns = set(lost), []
        for pattern in retyped + moved:
            matches = set(globbing.matching(self._move.new, pattern, glob.recursive, not glob.recursive))
            fewest = 1 if pattern in retyped else 2
            if len(matches) >= fewest and matches <= left and values.UNKNOWN not in pattern:
                patterns.append(pattern)
                left -= matches
        return patterns + sorted(left)

    def _restore_for_caller(self, glob: Glob, lost: dict[str, str]) -> None:
        """A glob in a function serves other callers too, so name the files at this one."""
        for new, old in lost.items():
            pattern = globbing.pattern_for(glob, old)
            # Among patterns, a name may match other files too, or not even itself.
            is_exact = globbing.matching(self._move.new, new, glob.recursive, False) == [new]
            if not (pattern and is_exact and self._add_to_patterns(pattern, new)):
                self._add_to_targets(old, new)

    def _add_to_patterns(self, pattern: Use, path: str) -> bool:
        """If the caller gives a list of patterns, the file can go into it as one more."""
        takes_list = _REST_OF_ARGUMENTS.fullmatch(pattern.argument.raw) or any(
            sum(use.argument is pattern.argument for use in glob.patterns) > 1 for glob in self._before.globs
        )
        given = last_literal(pattern.word)
        if not takes_list or given is None or given.argument.command is not pattern.call:
            return False
        is_own = (
            sum(last_literal(use.word) is given for glob in self._before.globs for use in glob.patterns) == 1
        )
        text = writing.spelled_like(self._prediction, given.argument, pattern, path) if is_own else None
        reason = f"{path} left this glob"
        return text is not None and writing.insert_argument(self._draft, given.argument, text, reason)

    def _add_to_targets(self, old: str, new: str) -> None:
        holders = _whatever_the_branch(self._has.get(new, set()))
        for target in self._before.targets.values():
            if target.call and self._renamed.get(target.key, target.key) not in holders:
                name_source(self._before, self._prediction, self._draft, target, old)

    def _exclude(self, glob: Glob, joined: dict[str, Word]) -> None:
        command = glob.command
        for path, word in joined.items():
            gained = listing(sorted(self._has[path] - self._had.get(self._move.origin(path), set())))
            if filetypes.is_header(path):
                message = f"{path} now matches this glob, and so joins {gained}"
                self._draft.report(command.path, command.start, "note", Code.ENTERS_GLOB, message)
                continue
            text = f"list(REMOVE_ITEM {paths.decode(glob.variable.raw)} {self._as_listed(glob, word.text)})"
            if writing.insert_command(
                self._draft, command, text, f"{path} would join {gained} through this glob"
            ):
                message = (
                    f"{path} now matches this glob, and is kept out of {gained}; --target would let it join"
                )
                self._draft.report(command.path, command.start, "note", Code.ENTERS_GLOB, message)

    def _as_listed(self, glob: Glob, text: str) -> str:
        """`list(REMOVE_ITEM)` compares text, so the path must be spelled as the glob spells it."""
        directory = glob.directory
        anchors = [("PROJECT_SOURCE_DIR", directory.project), ("CMAKE_SOURCE_DIR", directory.top)]
        if self._runs_once(glob):
            anchors.insert(0, ("CMAKE_CURRENT_SOURCE_DIR", directory))
        for variable, owner in anchors:
            prefix = values.absolute(self._prediction.source(owner)) + "/"
            if text.startswith(prefix):
                return writing.new_argument(text[len(prefix) :], f"${{{variable}}}")
        return writing.new_argument(text)
