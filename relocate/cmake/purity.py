"""Loops that only compute variables, and so give the same result for the same inputs."""

import re
from functools import lru_cache

from relocate.cmake.syntax import Block, Clause, Node
from relocate.core import paths

_ONLY_COMPUTE = frozenset(
    {"set", "unset", "list", "string", "math", "get_filename_component", "break", "continue"}
)
# These reach beyond the scope, or name a variable by another's value.
_NOT_LOCAL = re.compile(rb"PARENT_SCOPE|CACHE|EXISTS|IS_DIRECTORY|TARGET\b|\$\{[^}]*\$\{")
_NAME = re.compile(rb"[\w.+-]+")


@lru_cache(maxsize=4096)
def variables_if_pure(loop: Clause) -> tuple[str, ...] | None:
    """Every word in the loop that could be a variable. None if it does more than compute."""
    names = dict.fromkeys(_NAME.findall(loop.head.text, loop.head.start, loop.head.end))
    waiting: list[Node] = list(loop.body)
    while waiting:
        node = waiting.pop()
        commands = [clause.head for clause in node.clauses] if isinstance(node, Block) else [node]
        if commands[0].name not in _ONLY_COMPUTE | {"if", "foreach"}:
            return None
        waiting += (
            [inner for clause in node.clauses for inner in clause.body] if isinstance(node, Block) else []
        )
        for command in commands:
            written = command.text[command.start : command.end]
            if _NOT_LOCAL.search(written):
                return None
            names |= dict.fromkeys(_NAME.findall(written))
    return tuple(map(paths.decode, names))
