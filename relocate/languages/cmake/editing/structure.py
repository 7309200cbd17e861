"""Edits that add to a command: build directories, include directories and containers."""

import re

from relocate.core import paths
from relocate.core.build import RootRequest
from relocate.core.draft import Draft
from relocate.languages.cmake import tracing, values
from relocate.languages.cmake.editing import writing
from relocate.languages.cmake.editing.candidates import changed_run
from relocate.languages.cmake.editing.goals import Goal
from relocate.languages.cmake.editing.prediction import Prediction
from relocate.languages.cmake.lexer import Argument, Command
from relocate.languages.cmake.model import Directory, Evaluation, Target, Use
from relocate.languages.cmake.regexes import regex
from relocate.languages.cmake.search_paths import Linker
from relocate.languages.cmake.values import Literal, Word

_TAKES_MORE_DIRECTORIES = ("include_directories", "target_include_directories")


def places_run(evaluation: Evaluation, argument: Argument) -> set[str]:
    return {use.directory.source for use in evaluation.uses if use.argument is argument}


def give_build_directories(evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
    """CMake demands a build directory for a subdirectory that is no longer below its parent."""
    for directory in evaluation.directories:
        use, parent = directory.added_by, directory.parent
        if not use or not parent or directory.explicit_binary or use.command.name != "add_subdirectory":
            continue
        holder, source = prediction.mirrored_in(directory), prediction.source(directory)
        if holder is parent or prediction.path(use.whole) != source:
            continue
        if sum(other.argument is use.argument for other in evaluation.uses) > 1:
            # The call serves other directories too, so the same expression must name each build directory.
            text = paths.decode(use.argument.raw).replace("_SOURCE_DIR}", "_BINARY_DIR}")
            if values.is_absolute(use.word.text) and "_BINARY_DIR}" not in text:
                continue
        elif holder is None:
            text = writing.new_argument(paths.name(source))
        else:
            variable = "${PROJECT_BINARY_DIR}" if holder is parent.project else "${CMAKE_BINARY_DIR}"
            text = writing.new_argument(paths.below(source, prediction.source(holder)), variable)
        reason = f"{source} is outside this directory, so it needs a build directory"
        draft.replace(use.command.path, use.argument.end, use.argument.end, " " + text, "cmake", reason)


def widen_containers(evaluation: Evaluation, prediction: Prediction, draft: Draft, goals: list[Goal]) -> None:
    """Keep every file of a `source_group(TREE)` or a file set under one of its roots."""
    goal_of = {goal.use: goal for goal in goals}
    for command, directory, roots, files in evaluation.containers:
        known = [goal_of[root] for root in roots if root in goal_of]
        places = (
            [goal.wanted for goal in known if goal.wanted is not None]
            if roots
            else [prediction.source(directory)]
        )
        moved = [prediction.move.file(use.path) for use in files if use.path in prediction.move.old]
        strays = [path for path in moved if not any(paths.is_within(path, place) for place in places)]
        if not strays or not places:
            continue
        if command.name == "source_group":
            depth = min(paths.shared_depth(places[0], path) for path in strays)
            known[0].wanted, known[0].also_right = "/".join(places[0].split("/")[:depth]), frozenset()
        else:
            _add_base_directories(prediction, draft, command, directory, roots, strays)


def _add_base_directories(
    prediction: Prediction,
    draft: Draft,
    command: Command,
    directory: Directory,
    roots: list[Use],
    strays: list[str],
) -> None:
    homes = {paths.parent(path) for path in strays}
    homes = {home for home in homes if homes.isdisjoint(paths.ancestors(home))}
    keyword = next((argument for argument in command.arguments if argument.raw == b"FILES"), None)
    for home in sorted(homes):
        reason = f"the file set now has files in {paths.display(home)}"
        if roots:
            writing.insert_argument(
                draft, roots[-1].argument, writing.like(prediction, roots[-1], home), reason
            )
        elif keyword:
            extra = writing.new_argument(paths.relative(home, prediction.source(directory)))
            writing.insert_argument(draft, keyword, f"BASE_DIRS . {extra}", reason, before=True)


def add_module_paths(prediction: Prediction, draft: Draft, unmet: list[Goal]) -> list[Goal]:
    """A find module cannot be named by path, so add its new directory. Returns the goals met."""
    met = []
    for goal in unmet:
        use, command = goal.use, goal.use.command
        if command.name == "find_package" and goal.wanted and paths.name(goal.wanted) == paths.name(use.path):
            variable, rest = writing.from_directory(prediction, use.directory, paths.parent(goal.wanted))
            text = f"list(APPEND CMAKE_MODULE_PATH {writing.new_argument(rest, variable)})"
            if writing.insert_commands_before(draft, command, [text], f"{use.path} is now {goal.wanted}"):
                met.append(goal)
    return met


def add_search_roots(
    evaluation: Evaluation, prediction: Prediction, draft: Draft, requests: set[RootRequest]
) -> None:
    """Put each new root beside the one that used to serve, so that it has the same reach."""
    linker = Linker(evaluation)
    done: set[tuple[Argument | Target, str]] = set()
    for unit, beside, wanted in sorted(requests):
        target = evaluation.targets.get(unit)
        if target is None:
            continue
        entries = [entry for entry in linker.entries(target) if entry.path == beside]
        uses = [
            entry.use for entry in entries if entry.use and entry.use.command.name in _TAKES_MORE_DIRECTORIES
        ]
        reason = f"headers that were under {paths.display(beside)} are now under {paths.display(wanted)}"
        for use in uses:
            if (use.argument, wanted) not in done:
                done.add((use.argument, wanted))
                shared = len(places_run(evaluation, use.argument)) > 1
                wrapper = "$<BUILD_INTERFACE:{}>" if _is_for_build_only(use) else "{}"
                writing.insert_argument(
                    draft, use.argument, writing.like(prediction, use, wanted, shared, wrapper), reason
                )
        if not uses and target.call and (target, wanted) not in done:
            done.add((target, wanted))
            variable, rest = writing.from_directory(prediction, target.directory, wanted)
            text = f"target_include_directories({target.name} PRIVATE {writing.new_argument(rest, variable)})"
            writing.insert_command(draft, target.call, text, reason)


def _is_for_build_only(use: Use) -> bool:
    arguments = [use.argument, *(literal.argument for literal in tracing.literals(use.word))]
    return any(b"BUILD_INTERFACE" in argument.raw for argument in arguments)


def follow_filters(evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
    """Respell a regular expression that picks paths, if the same change restores its verdicts."""
    tested: dict[Word, list[Word]] = {}
    for pattern, words in evaluation.filters:
        tested.setdefault(pattern, []).extend(word for word in words if "/" in word.text or "." in word.text)
    for pattern, words in tested.items():
        before, after = regex(pattern.text), regex(prediction.text(pattern))
        if before is None or after is None:
            continue
        verdicts = {(word.text, prediction.text(word)): bool(before.search(word.text)) for word in words}
        lost = [texts for texts, matched in verdicts.items() if matched and not after.search(texts[1])]
        for literal in tracing.literals(pattern) if lost else ():
            if _respell_pattern(draft, prediction, pattern, literal, lost[0], verdicts):
                break


def _respell_pattern(
    draft: Draft,
    prediction: Prediction,
    pattern: Word,
    literal: Literal,
    example: tuple[str, str],
    verdicts: dict[tuple[str, str], bool],
) -> bool:
    old, new = changed_run(*example)
    for was, becomes in ((old, new), (paths.stem(old), paths.stem(new))):
        at = re.search(rf"(?<![\w-]){re.escape(was)}(?![\w-])", literal.text)
        if at is None or not re.fullmatch(r"[\w./-]+", becomes):
            continue
        edited = literal.text[: at.start()] + becomes + literal.text[at.end() :]
        trial = regex(prediction.text(pattern).replace(literal.text, edited))
        if trial and all(bool(trial.search(text)) == matched for (_, text), matched in verdicts.items()):
            start, end = tracing.offset_in(literal, at.start()), tracing.offset_in(literal, at.end())
            return draft.replace(
                literal.argument.command.path, start, end, becomes, "cmake", f"{was} is now {becomes}"
            )
    return False
