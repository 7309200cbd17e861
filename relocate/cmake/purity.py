"""Loops that only compute variables, and so give the same result for the same inputs."""

import re
from functools import lru_cache

from relocate.cmake.syntax import Clause, commands_in
from relocate.core import paths

_ONLY_COMPUTE = frozenset(
    {"set", "unset", "list", "string", "math", "get_filename_component", "break", "continue"}
)
_CONTROL = frozenset({"if", "elseif", "else", "foreach"})
# These reach beyond the scope, or name a variable by another's value.
_NOT_LOCAL = re.compile(rb"PARENT_SCOPE|CACHE|EXISTS|IS_DIRECTORY|TARGET\b|\$\{[^}]*\$\{")
_NAME = re.compile(rb"[\w.+-]+")


@lru_cache(maxsize=4096)
def variables_if_pure(loop: Clause) -> tuple[str, ...] | None:
    """Every word in the loop that could be a variable. None if it does more than compute."""
    names = dict.fromkeys(_NAME.findall(loop.head.text, loop.head.start, loop.head.end))
    for command in commands_in(loop.body):
        written = command.text[command.start : command.end]
        if command.name not in _ONLY_COMPUTE | _CONTROL or _NOT_LOCAL.search(written):
            return None
        names |= dict.fromkeys(_NAME.findall(written))
    return tuple(map(paths.decode, names))
