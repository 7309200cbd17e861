"""What Qt's generators must be told, once a file has left the place where they found it."""

from relocate.core import paths
from relocate.core.build_change import BuildChange
from relocate.core.draft import Draft
from relocate.core.requests import FormsRequest
from relocate.languages.cmake.model import Evaluation, Role, Target
from relocate.languages.cmake.rewrite import handover, writing
from relocate.languages.cmake.rewrite.prediction import Prediction


def list_scanned_headers(
    evaluation: Evaluation, prediction: Prediction, draft: Draft, change: BuildChange
) -> None:
    """A header that has parted from its source is found only if its target lists it."""
    move = prediction.move
    partners: dict[Target, dict[str, str]] = {}
    for key, target in evaluation.targets.items():
        for header, source in target.scanned.items():
            if header in move.deleted or source in move.deleted:
                continue
            for receiver in change.handed_over.get((key, source), [change.units.get(key, key)]):
                unit = change.after.units.get(receiver)
                if unit and not unit.has(move.file(header)):
                    listed = partners.setdefault(evaluation.targets.get(receiver, target), {})
                    listed[move.file(header)] = move.file(source)
    for target, files in partners.items():
        handover.enlist(evaluation, prediction, draft, target, files)


def keep_resource_names(evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
    """Code asks for a resource by the path under which it was listed, so that path becomes its alias."""
    move = prediction.move
    aliased = _aliased(evaluation) if evaluation.named_resources else set()
    for use in evaluation.named_resources:
        base = next(
            (
                other
                for other in evaluation.uses
                if other.command is use.command and other.role is Role.DIRECTORY
            ),
            None,
        )
        home = prediction.source(use.directory)
        old = paths.relative(use.path, base.path if base else use.directory.source)
        new = paths.relative(move.file(use.path), (prediction.path(base.whole) or "") if base else home)
        if new != old and use.path not in aliased:
            file, alias = (
                writing.new_argument(paths.relative(move.file(use.path), home)),
                writing.new_argument(old),
            )
            line = f"set_source_files_properties({file} PROPERTIES QT_RESOURCE_ALIAS {alias})"
            writing.insert_commands_before(draft, use.call, [line], f"code asks for this resource as {old}")


def _aliased(evaluation: Evaluation) -> set[str]:
    setters = (use for use in evaluation.uses if use.command.name.startswith("set_"))
    return {
        use.path for use in setters if any(word.raw == b"QT_RESOURCE_ALIAS" for word in use.command.arguments)
    }


def add_form_directories(
    evaluation: Evaluation,
    prediction: Prediction,
    draft: Draft,
    requests: list[FormsRequest],
    change: BuildChange,
) -> None:
    former_keys = {new: old for old, new in change.units.items()}
    for unit, directory in sorted(requests):
        target = evaluation.targets.get(former_keys.get(unit, unit))
        if target:
            variable, rest = writing.from_directory(prediction, target.directory, directory)
            place, name = writing.new_argument(rest, variable), change.after.units[unit].name
            line = f"set_property(TARGET {name} APPEND PROPERTY AUTOUIC_SEARCH_PATHS {place})"
            writing.insert_for_target(
                draft,
                evaluation,
                target,
                name,
                line,
                f"a form of {name} is now in {paths.display(directory)}",
            )
