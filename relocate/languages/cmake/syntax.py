"""Commands nested into blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from relocate.core import paths
from relocate.languages.cmake import branches, lexer
from relocate.traced.statements import Command

_OPENERS = frozenset({"if", "foreach", "while", "function", "macro", "block"})


@dataclass(eq=False)
class Clause:
    head: Command
    body: list["Node"] = field(default_factory=list, repr=False)
    # For a branch of an `if`: the first condition and its own number. Equal labels are taken together.
    label: str = ""

    @cached_property
    def parameters(self) -> list[str]:
        return [paths.decode(argument.raw).strip('"') for argument in self.head.arguments]

    @cached_property
    def reads_its_variable(self) -> bool:
        """For a loop: may its body differ from one turn to the next?"""
        if self.head.name != "foreach" or "ZIP_LISTS" in self.parameters or not self.parameters:
            return True
        commands = list(commands_in(self.body))
        name = re.compile(rb"(?<!\w)" + re.escape(self.head.arguments[0].raw) + rb"(?!\w)|\$\{[^}]*\$\{")
        # Any other command may be a macro, which sees the variable too.
        return any(
            command.name not in ("list", "set", "math")
            or name.search(command.text, command.start, command.end)
            for command in commands
        )

    @cached_property
    def command_names(self) -> frozenset[str]:
        return frozenset(command.name for command in commands_in(self.body))


@dataclass(eq=False)
class Block:
    """Only an `if` has more than one clause."""

    clauses: list[Clause]

    @property
    def head(self) -> Command:
        return self.clauses[0].head


Node = Command | Block


@lru_cache(maxsize=8192)  # every evaluation of a move reads mostly the same texts
def parse(path: str, text: bytes) -> list[Node]:
    return nest(lexer.commands(path, text))


def nest(commands: list[Command]) -> list[Node]:
    top: list[Node] = []
    open_blocks: list[Block] = []
    for command in commands:
        body = open_blocks[-1].clauses[-1].body if open_blocks else top
        inside = open_blocks[-1].head.name if open_blocks else None
        if command.name in _OPENERS:
            open_blocks.append(Block([Clause(command, label=_label(command, 0, is_last=False))]))
            body.append(open_blocks[-1])
        elif inside == "if" and command.name in ("elseif", "else"):
            block = open_blocks[-1]
            block.clauses.append(
                Clause(command, label=_label(block.head, len(block.clauses), command.name == "else"))
            )
        elif command.name == f"end{inside}":
            open_blocks.pop()
        else:
            body.append(command)
    return top


def _label(head: Command, number: int, is_last: bool) -> str:
    return branches.label(
        paths.decode(b" ".join(argument.raw for argument in head.arguments)), number, is_last
    )


def commands_in(nodes: list[Node]) -> Iterator[Command]:
    """At any depth, with the heads of blocks, in no particular order."""
    waiting = list(nodes)
    while waiting:
        node = waiting.pop()
        if isinstance(node, Block):
            waiting += [inner for clause in node.clauses for inner in (clause.head, *clause.body)]
        else:
            yield node
