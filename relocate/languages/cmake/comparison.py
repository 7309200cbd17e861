"""Compares the build after the edits with the build before. Each difference is a finding."""

import re
from collections import Counter

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import listing
from relocate.languages.cmake import globbing, tracing, values
from relocate.languages.cmake.editing.goals import NEEDS_ITS_FILE, Goal, last_literal
from relocate.languages.cmake.editing.prediction import Prediction
from relocate.languages.cmake.model import Evaluation, Role, Target, Use, target_key
from relocate.languages.cmake.values import UNKNOWN


def _shown(path: str) -> str:
    return values.show(values.absolute(path))


class Comparison:
    def __init__(self, before: Evaluation, after: Evaluation, prediction: Prediction, draft: Draft) -> None:
        self._before, self._after = before, after
        self._prediction, self._draft, self._move = prediction, draft, prediction.move
        # Paths that already have a finding, or an ignore comment in place of one.
        self._explained: set[str] = set()

    def references(self, goals: list[Goal]) -> None:
        move = self._move
        present = {(use.command.path, self._after.source_path(use)) for use in self._after.uses}
        present |= {(use.command.path, use.path) for use in self._after.uses}
        for goal in goals:
            use = goal.use
            if not goal.firm or (use.role in NEEDS_ITS_FILE and last_literal(use.word) is None):
                continue
            now = self._prediction.path(use.whole)
            if goal.wanted is None:
                self._report_lost(goal, now)
                continue
            is_met = goal.accepts(now)
            if is_met and not (goal.unconsumed or use.speculative) and now != use.path:
                is_met = (move.file(use.command.path), now) in present
            if not is_met and not tracing.is_traced(use.word):
                # No prediction can follow such a word, but the second evaluation has.
                holder = move.file(use.command.path)
                is_met = (holder, goal.wanted) in present and (holder, use.path) not in present
            if not is_met:
                self._explained |= {use.path, goal.wanted, now or ""}
                if self._report_left_glob(goal):
                    continue
                fate = f"is now {_shown(goal.wanted)}" if goal.wanted != use.path else "stays where it is"
                message = f"{_shown(use.path)} {fate}, and no edit here can name it; change this by hand"
                self._draft.report(*goal.place, "error", Code.CMAKE_PATH, message)

    def _report_left_glob(self, goal: Goal) -> bool:
        """A path that a glob found is not written anywhere, so the pattern is the place to act."""
        path = goal.use.path
        for glob in self._before.globs if tracing.found_file(goal.use.word) == path else ():
            if pattern := globbing.pattern_for(glob, path):
                message = f"{goal.wanted} no longer matches this pattern; add it where it is still needed"
                self._draft.report(*Goal(pattern, None).place, "error", Code.CMAKE_PATH, message)
                return True
        return False

    def _report_lost(self, goal: Goal, now: str | None) -> None:
        use, move = goal.use, self._move
        if now is not None and self._exists_after(use, now):
            return
        self._explained |= {use.path, now or ""}
        if any(path in move.files for path in move.old.under(use.path)) and use.role is not Role.SUBDIRECTORY:
            message = f"the files of {use.path} went to several places; name the one that is meant"
            self._draft.report(*goal.place, "error", Code.SPLIT_DIRECTORY, message)
        elif use.role in NEEDS_ITS_FILE and not goal.unconsumed and not self._is_probed(use):
            message = f"{use.path} was deleted, but is still named here; remove this or restore it"
            self._draft.report(*goal.place, "error", Code.DELETED, message)

    def _exists_after(self, use: Use, path: str) -> bool:
        if use.role is Role.SUBDIRECTORY:
            return paths.child(path, "CMakeLists.txt") in self._after.snapshot or path in self._after.snapshot
        built = paths.join(self._prediction.binary(use.directory), use.word.text)
        made = path in self._after.outputs or built in self._after.outputs
        return made or self._after.snapshot.exists(path) or self._after.snapshot.in_submodule(path)

    def _is_probed(self, use: Use) -> bool:
        if any(argument.raw == b"OPTIONAL" for argument in use.command.arguments):
            return True
        probes = (other for other in self._before.uses if other.command.name in ("if", "elseif"))
        return any(
            paths.is_within(other.path, use.path) or paths.is_within(use.path, other.path or "\0")
            for other in probes
        )

    def subdirectories(self) -> None:
        """Each list file is processed as often as before, and has a build directory."""
        move, now = self._move, [directory for directory in self._after.directories if directory.added_by]
        counts = Counter(directory.list_file for directory in now)
        homeless = {
            directory.list_file
            for directory in now
            if directory.parent and not directory.explicit_binary
            if not paths.is_within(directory.source, directory.parent.source)
        }
        earlier = [directory for directory in self._before.directories if directory.added_by]
        had = Counter(directory.list_file for directory in earlier)
        for directory in earlier:
            new, use = move.file(directory.list_file), directory.added_by
            if use is None or use.speculative or use.path in self._explained or directory.parent is None:
                continue
            was_homeless = not paths.is_within(directory.source, directory.parent.source)
            if counts[new] != had[directory.list_file]:
                problem = (
                    "would no longer be added"
                    if counts[new] < had[directory.list_file]
                    else "would be added twice"
                )
            elif new in homeless and not was_homeless:
                problem = "is now outside this directory, and needs a build directory as a second argument"
            else:
                continue
            message = f"{paths.parent(new)} {problem}; change this by hand"
            self._draft.report(use.command.path, use.argument.start, "error", Code.SUBDIRECTORY, message)

    def dangling(self, truly_before: Evaluation) -> None:
        """A moved file's name that leads nowhere now, whatever path it took to get there."""
        move, after = self._move, self._after
        names = {paths.name(path) for pair in move.files.items() for path in pair}
        was_missing = {paths.name(use.path) for use in truly_before.uses if _is_missing(truly_before, use)}
        names -= was_missing
        suspects = [use for use in after.uses if paths.name(use.path) in names]
        # Where a variable has several values, it is enough that one of them leads to the file.
        found = {last_literal(use.word) for use in suspects if after.snapshot.exists(use.path)}
        for use in suspects:
            literal = last_literal(use.word)
            if (
                literal
                and literal not in found
                and use.path not in self._explained
                and _is_missing(after, use)
            ):
                self._explained.add(use.path)
                path = move.origin(literal.argument.command.path)
                message = f"this now leads to {_shown(use.path)}, which does not exist; change it by hand"
                self._draft.report(
                    path, self._draft.old_offset(path, literal.start), "error", Code.CMAKE_PATH, message
                )

    def unknowns(self, goals: list[Goal]) -> None:
        """Paths with parts that only CMake can compute, where a moved file could be the one meant."""
        move = self._move
        named = {goal.use.path for goal in goals if goal.firm}
        named |= {
            paths.child(goal.use.path, "CMakeLists.txt")
            for goal in goals
            if goal.use.role is Role.SUBDIRECTORY
        }
        unnamed = [path for path in move.files if path not in named]
        for use in (goal.use for goal in goals if UNKNOWN in goal.use.path):
            if use.role not in NEEDS_ITS_FILE or use.speculative:
                continue
            ending = "/CMakeLists.txt" if use.role is Role.SUBDIRECTORY else ""
            was, now = use.path + ending, (self._prediction.path(use.whole) or "") + ending
            lost = [
                path
                for path in filter(globbing.matcher(was, False).fullmatch, unnamed)
                if _with_same_unknowns(path, was, now) != move.file(path)
                and (use.role is not Role.SOURCE or filetypes.is_compiled(path))
            ]
            if lost and (use.role is not Role.FILE or paths.name(use.path) != UNKNOWN):
                message = f"{_shown(use.path)} may mean {listing(lost, 3)}, which moved; check it by hand"
                self._draft.report(*Goal(use, None).place, "error", Code.COMPUTED_PATH, message)
        for word, node in self._before.unrooted:
            tail = paths.join("", word.text[2:])
            fits = [
                path
                for path in move.old.named(paths.name(tail))
                if paths.without_tail(path, tail) is not None
            ]
            if len(fits) == 1 and fits[0] in unnamed and node.command.name != "include":
                message = f"{values.show(word.text)} may mean {fits[0]}, which moved; check it by hand"
                self._draft.report(node.command.path, node.start, "error", Code.COMPUTED_PATH, message)
        if self._before.bounds_reached:
            self._report_bounds(unnamed)

    def _report_bounds(self, unnamed: list[str]) -> None:
        move = self._move
        for command, cause in self._before.bounds_reached.items():
            mentions_move = any(paths.encode(name) in command.text[command.start :] for name in move.names)
            is_near = any(
                filetypes.is_compiled(path) and paths.is_within(path, paths.parent(command.path))
                for path in unnamed
            )
            if is_near or (mentions_move and "itself" not in cause):
                message = f"relocate stopped reading here because {cause}; check this code for moved paths"
                self._draft.report(command.path, command.start, "error", Code.LIMIT, message)

    def targets(
        self, renamed: dict[str, str], generated: dict[str, str], handed_over: dict[str, str]
    ) -> None:
        for key, target in self._before.targets.items():
            if target.call is None:
                continue
            other = self._after.targets.get(renamed.get(key, key))
            if other is None or other.call is None:
                self._report_target(target, "would no longer be defined under that name")
                continue
            was = _real_sources(self._before, target) - handed_over.keys()
            was |= {path for path, receiver in handed_over.items() if receiver == key}
            self._compare_sources(
                target, other, {generated.get(path) or self._move.file(path) for path in was}
            )
            self._compare_links(target, other, renamed)

    def _compare_sources(self, target: Target, other: Target, expected: set[str]) -> None:
        found = _real_sources(self._after, other)
        lost = expected - found - self._explained
        gained = {path for path in found - expected - self._explained if not filetypes.is_header(path)}
        changes = [
            f"{verb} {listing(sorted(map(_shown, files)))}"
            for verb, files in (("lose", lost), ("gain", gained))
            if files
        ]
        if changes:
            self._report_target(target, f"would {' and '.join(changes)}")

    def _compare_links(self, target: Target, other: Target, renamed: dict[str, str]) -> None:
        top, new_top = target.directory.top.source, other.directory.top.source
        expected = {
            renamed.get(target_key(top, link.name), target_key(new_top, link.name)) for link in target.links
        }
        if dropped := expected - {target_key(new_top, link.name) for link in other.links}:
            self._report_target(target, f"would no longer link {listing(sorted(dropped))}")

    def _report_target(self, target: Target, problem: str) -> None:
        if target.call:
            message = f"the target {target.name} {problem}; correct its definition by hand"
            self._draft.report(target.call.path, target.call.start, "error", Code.TARGET_CHANGED, message)

    def new_homes(self, handed_over: dict[str, str]) -> None:
        """Tell of sources that now sit under another list file than their target's."""
        move = self._move
        owners: dict[str, list[str]] = {}
        for target in self._after.targets.values():
            if target.sources:
                owners.setdefault(target.directory.source, []).append(target.name)
        list_files = {directory.source for directory in self._before.directories}
        for target in self._before.targets.values():
            home = self._prediction.source(target.directory)
            for use in target.sources:
                if (
                    use.path not in move.files
                    or use.path in handed_over
                    or not filetypes.is_compiled(use.path)
                ):
                    continue
                new = move.file(use.path)
                old_owner = next((above for above in paths.ancestors(use.path) if above in list_files), None)
                owner = next((above for above in paths.ancestors(new) if above in owners), home)
                if owner != home and old_owner == target.directory.source:
                    other = owners[owner][0]
                    message = f"{new} stays in the target {target.name}; --target {other} would hand it over"
                    self._draft.report(*Goal(use, None).place, "note", Code.STAYS_IN_TARGET, message)
                    break


def _real_sources(evaluation: Evaluation, target: Target) -> set[str]:
    """Without the names that only a branch which cannot happen would give."""
    named = {evaluation.source_path(use) for use in target.sources + target.interface_sources}
    return {
        path
        for path in named
        if path in evaluation.snapshot or (path in evaluation.outputs and UNKNOWN not in path)
    }


def _with_same_unknowns(path: str, was: str, now: str) -> str:
    """What the word `now` comes to, if its unknown parts are those with which `was` came to `path`."""
    found = re.fullmatch("([^/]*)".join(map(re.escape, re.split(f"{UNKNOWN}+", was))), path)
    fillings = iter(found.groups() if found else ())
    return re.sub(f"{UNKNOWN}+", lambda _: next(fillings, ""), now)


def _is_missing(evaluation: Evaluation, use: Use) -> bool:
    if use.role not in (Role.SOURCE, Role.FILE) or use.speculative or paths.in_build_tree(use.path):
        return False
    path, snapshot = evaluation.source_path(use), evaluation.snapshot
    return not (snapshot.exists(path) or path in evaluation.outputs or snapshot.in_submodule(path))
