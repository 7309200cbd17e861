"""The last resort where a wrapper or loop builds many paths from one template: an `if()` for one file."""

import re
from typing import NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.goals import CMakeGoal
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced import values
from relocate.traced.rewrite import candidates
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Literal, Substitution, Word

_PLAIN = re.compile(r"[\w.+/-]+")


class _Override(NamedTuple):
    condition: str
    path: str


def _template(word: Word) -> tuple[Word, Argument] | None:
    """The word that one argument such as `tests/${name}.c` made, with that argument."""
    written = [part for part in word.parts if isinstance(part, Literal | Substitution)]
    varies = any(isinstance(part, Substitution) and _picks_the_file(part) for part in written)
    if varies and len(written) == len(word.parts) > 1 and len({part.argument for part in written}) == 1:
        argument = written[0].argument
        is_whole = (written[0].start, written[-1].end) == argument.inner
        return (word, argument) if is_whole and argument.command.name != "elseif" else None
    last = word.parts[-1] if word.parts else None
    return _template(last.word) if isinstance(last, Substitution) else None


def _picks_the_file(variable: Substitution) -> bool:
    if _PLAIN.fullmatch(variable.text):
        return True
    project = variable.scope.project
    return variable.word is project.source_word and _PLAIN.fullmatch(project.project_name) is not None


def _condition(prediction: Prediction, template: Word) -> str:
    """What holds only in the run that made this word."""
    variable = [part for part in template.parts if isinstance(part, Substitution) and _picks_the_file(part)][
        -1
    ]
    if not _PLAIN.fullmatch(variable.text):
        return f'PROJECT_NAME STREQUAL "{variable.scope.project.project_name}"'
    written = paths.decode(variable.argument.command.text[variable.start : variable.end])
    return f'"{written}" STREQUAL "{prediction.part_text(variable)}"'


def _spelling(prediction: Prediction, goal: CMakeGoal, template: Word) -> str | None:
    wanted, whole, text = goal.wanted or "", prediction.text(goal.use.whole), prediction.text(template)
    if values.is_absolute(text):
        variable, rest = writing.from_directory(prediction, goal.use.directory, wanted)
        return writing.new_argument(rest, variable, wrapper="{}/" if text.endswith("/") else "{}")
    spelling = candidates.spell(prediction, whole.removesuffix(text), text, "", wanted)
    return None if spelling is None else writing.new_argument(spelling)


def add_overrides(
    prediction: Prediction, draft: Draft, unmet: list[CMakeGoal], repeated: set[Command]
) -> list[CMakeGoal]:
    """`repeated` are the commands in functions and loops. Returns the goals that are still unmet."""
    wanted: dict[Argument, dict[_Override, None]] = {}
    served: set[CMakeGoal] = set()
    for goal in unmet:
        found = _template(goal.use.word) if goal.firm and prediction.move.old.exists(goal.use.path) else None
        # Values that differ by branch are not overrides: one spelling must be right for all of them.
        if found is None or found[1].command not in repeated or draft.is_ignored(*goal.use.at[:2]):
            continue
        template, argument = found
        if (path := _spelling(prediction, goal, template)) and writing.can_write(goal.wanted or "", argument):
            condition = _condition(prediction, template)
            wanted.setdefault(argument, {})[_Override(condition, path)] = None
            served.add(goal)
    for number, (argument, overrides) in enumerate(wanted.items()):
        _write(draft, argument, list(overrides), f"source_file{number or ''}")
    return [goal for goal in unmet if goal not in served]


def _write(draft: Draft, argument: Argument, overrides: list[_Override], name: str) -> None:
    command = argument.command
    while paths.encode(name) in command.text:
        name += "_"
    reason = "this template cannot name the moved file"
    reference = f'"${{{name}}}"' if argument.quoting == "quoted" else f"${{{name}}}"
    if not draft.replace(command.path, argument.start, argument.end, reference, "cmake", reason):
        return
    lines = [f"set({name} {paths.decode(argument.raw)})"]
    for condition, path in overrides:
        lines += [f"if({condition})", f"  set({name} {path})", "endif()"]
    writing.insert_commands_before(draft, command, lines, reason)
    message = "this template cannot name a moved file, so it gains an exception; a parameter may be neater"
    draft.report(command.path, argument.start, "note", Code.CMAKE_EXCEPTION, message)
