"""What each built-in command does to the state. Control flow is the evaluator's."""

from relocate.languages.cmake.evaluation.commands import (
    autogen,
    contents,
    files,
    finding,
    installing,
    lists,
    pathnames,
    processes,
    properties,
    strings,
    targets,
    variables,
)
from relocate.languages.cmake.evaluation.commands.handler import Handler, by_signature

HANDLERS: dict[str, Handler] = {
    **variables.HANDLERS,
    **lists.HANDLERS,
    **strings.HANDLERS,
    **pathnames.HANDLERS,
    **contents.HANDLERS,
    **autogen.HANDLERS,
    **files.HANDLERS,
    **finding.HANDLERS,
    **processes.HANDLERS,
    **installing.HANDLERS,
    **targets.HANDLERS,
    **properties.HANDLERS,
}


def handler_of(name: str) -> Handler:
    return HANDLERS.get(name) or (finding.check if name.startswith("check_") else by_signature)
