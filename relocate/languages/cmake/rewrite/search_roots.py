"""New include directories, for the includes that need them."""

from relocate.core import paths
from relocate.core.build_change import BuildChange
from relocate.core.draft import Draft
from relocate.core.language import RootRequest
from relocate.languages.cmake import tracing
from relocate.languages.cmake.lexer import Argument
from relocate.languages.cmake.model import Evaluation, Target, Use
from relocate.languages.cmake.read.search_paths import Linker
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction

_TAKES_MORE_DIRECTORIES = ("include_directories", "target_include_directories")


def _places_run(evaluation: Evaluation, argument: Argument) -> set[str]:
    return {use.directory.source for use in evaluation.uses if use.argument is argument}


def add_search_roots(
    evaluation: Evaluation,
    prediction: Prediction,
    draft: Draft,
    requests: list[RootRequest],
    change: BuildChange,
) -> None:
    """Put each new root beside the one that used to serve, so that it has the same reach."""
    linker = Linker(evaluation)
    done: set[tuple[Argument | Target, str]] = set()
    former_keys = {new: old for old, new in change.units.items()}
    for unit, beside, wanted in sorted(requests):
        target = evaluation.targets.get(former_keys.get(unit, unit))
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
                shared = len(_places_run(evaluation, use.argument)) > 1
                wrapper = "$<BUILD_INTERFACE:{}>" if _is_for_build_only(use) else "{}"
                writing.insert_argument(
                    draft, use.argument, writing.like(prediction, use, wanted, shared, wrapper), reason
                )
        if not uses and target.call and (target, wanted) not in done:
            done.add((target, wanted))
            variable, rest = writing.from_directory(prediction, target.directory, wanted)
            name = change.after.units[unit].name
            text = f"target_include_directories({name} PRIVATE {writing.new_argument(rest, variable)})"
            writing.insert_command(draft, target.call, text, reason)


def _is_for_build_only(use: Use) -> bool:
    arguments = [use.argument, *(literal.argument for literal in tracing.literals(use.word))]
    return any(b"BUILD_INTERFACE" in argument.raw for argument in arguments)
