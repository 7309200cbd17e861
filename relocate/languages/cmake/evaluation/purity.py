"""Loops that only compute variables, and so give the same result for the same inputs."""

import re
from functools import lru_cache
from typing import NamedTuple

from relocate.core import paths
from relocate.languages.cmake.syntax import Clause, commands_in

_ONLY_COMPUTE = frozenset(
    {"set", "unset", "list", "string", "math", "get_filename_component", "break", "continue"}
)
_CONTROL = frozenset({"if", "elseif", "else", "foreach"})
# These reach beyond the scope, or name a variable by another's value.
_NOT_LOCAL = re.compile(rb"PARENT_SCOPE|CACHE|EXISTS|IS_DIRECTORY|TARGET\b|\$\{[^}]*\$\{")
# A slash or dot, a variable that is joined to other text, or an operation on text.
_MAKES_PATH = re.compile(rb'(?i)[/.]|[^\s("]\$\{|\}[^\s)"]|^string|^get_filename|TRANSFORM|JOIN')
_NAME = re.compile(rb"[\w.+-]+")


class Inputs(NamedTuple):
    # Every word in the loop that could be a variable.
    variables: tuple[str, ...]
    # Could the loop make a path, which would be read from the directory that it runs in?
    reads_directory: bool


@lru_cache(maxsize=4096)
def pure_inputs(loop: Clause) -> Inputs | None:
    """None for a loop that does more than compute."""
    if not loop.command_names <= _ONLY_COMPUTE | _CONTROL:
        return None
    texts = [command.text[command.start : command.end] for command in (loop.head, *commands_in(loop.body))]
    if any(map(_NOT_LOCAL.search, texts[1:])):
        return None
    names = dict.fromkeys(name for text in texts for name in _NAME.findall(text))
    return Inputs(tuple(map(paths.decode, names)), any(map(_MAKES_PATH.search, texts)))
