"""Naming a source that a shared glob no longer finds, on the branches on which it was built."""

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cmake.model import Evaluation, Target, Use
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced.statements import Command

_VISIBILITIES = {(True, False): "PRIVATE", (True, True): "PUBLIC", (False, True): "INTERFACE"}


def name_source(before: Evaluation, prediction: Prediction, draft: Draft, target: Target, old: str) -> None:
    """After each call that brought the file. Where that cannot be right, the audit reports the loss."""
    by_call: dict[Command, list[Use]] = {}
    for use in target.sources + target.interface_sources:
        if use.path == old:
            by_call.setdefault(use.call, []).append(use)
    new = prediction.move.file(old)
    for call, uses in by_call.items():
        if call in before.repeated:
            place, around = writing.end_of_loop(call), frozenset[str]()
            if place is call:
                continue
        else:
            place, around = call, before.call_conditions.get(call, uses[0].conditions - {"?"})
        if _is_always_built(uses, around | target.conditions):
            lines = [_target_sources(prediction, target, uses, new)]
            if target.conditions - around:
                lines = [f"if(TARGET {target.name})", f"  {lines[0]}", "endif()"]
            writing.insert_commands(draft, place, lines, f"{new} left the glob of {target.name}")


def _is_always_built(uses: list[Use], given: frozenset[str]) -> bool:
    further = [use.conditions - given for use in uses]
    # A function may create the target one way or another, each time with the file.
    creates_target = all(use.command.name.endswith(("add_library", "add_executable")) for use in uses)
    return not all(further) or (creates_target and not frozenset.intersection(*further))


def _target_sources(prediction: Prediction, target: Target, uses: list[Use], path: str) -> str:
    is_own, is_passed_on = (
        any(use in held for use in uses) for held in (target.sources, target.interface_sources)
    )
    spelling = paths.relative(path, prediction.source(uses[0].directory))
    # Under CMake's older policy, a relative path that is passed on is read from its user's directory.
    argument = writing.new_argument(spelling, "${CMAKE_CURRENT_SOURCE_DIR}" if is_passed_on else "")
    return f"target_sources({target.name} {_VISIBILITIES[is_own, is_passed_on]} {argument})"
