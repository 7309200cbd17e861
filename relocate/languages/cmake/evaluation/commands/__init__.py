"""What each built-in command does to the state. Control flow is the evaluator's."""

from relocate.languages.cmake.evaluation.commands import (
    files,
    lists,
    pathnames,
    properties,
    strings,
    targets,
    variables,
)
from relocate.languages.cmake.evaluation.commands.handler import Handler

HANDLERS: dict[str, Handler] = {
    **variables.HANDLERS,
    **lists.HANDLERS,
    **strings.HANDLERS,
    **pathnames.HANDLERS,
    **files.HANDLERS,
    **targets.HANDLERS,
    **properties.HANDLERS,
}
