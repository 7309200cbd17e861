"""The shape of a command's implementation."""

from collections.abc import Callable

from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import Field, Item, parse, record
from relocate.languages.cmake.evaluation.signatures import MODULE_SIGNATURES, SIGNATURES, UNKNOWN_COMMAND
from relocate.languages.cmake.evaluation.state import State

# Takes the command's name, such as "list APPEND", and the arguments after it.
# A handler may index past the end of a malformed call: the evaluator skips that call.
Handler = Callable[[State, str, list[Arg]], object]


def fields_of(name: str, args: list[Arg]) -> list[Field]:
    return parse(SIGNATURES.get(name) or MODULE_SIGNATURES.get(name) or UNKNOWN_COMMAND, args)


def by_signature(state: State, name: str, args: list[Arg]) -> list[Item]:
    """Note the command's paths and names, and do nothing else."""
    return record(state, fields_of(name, args))


def after(args: list[Arg], keyword: str) -> Arg | None:
    return next((args[index + 1] for index, arg in enumerate(args[:-1]) if arg.text == keyword), None)
