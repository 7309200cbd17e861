"""A function that looks for a header beside each source, only to add it to a list that dies unread."""

import re
from collections.abc import Iterator

from relocate.core import paths
from relocate.languages.cmake import syntax
from relocate.languages.cmake.model import Use
from relocate.languages.cmake.syntax import Block, Clause, Node
from relocate.traced import tracing
from relocate.traced.statements import Command

# These read a variable only through `${...}`, or if it is one of CMake's own.
_TAKES_NO_VARIABLE = re.compile(
    rb"(?i:add_(?:executable|library|dependencies)|target_link_libraries|set_target_properties"
    rb"|get_filename_component|set)\s*\("
    rb"|(?i:list)\s*\(\s*APPEND\s|(?i:string)\s*\(\s*(?:REGEX|REPLACE)\s"
    rb"|(?i:if)\s*\(\s*EXISTS\s+[^\s()]+\s*\)|(?i:foreach)\s*\(\s*\w+\s+(?!\s|IN\s)"
)
_COMPOSED_NAME = re.compile(rb"\$\{[^}]*\$")
_READ = re.compile(rb"\$\{(\w+)\}")
_OWN_LIST = re.compile(rb"(?i:list)\s*\(\s*APPEND\s+(?!CMAKE_)(\w+)\s")


def idle_uses(consumed: list[Use], unconsumed: list[Use]) -> set[Use]:
    """The computed paths in each `if(EXISTS)` that only appends to lists which nothing reads afterwards."""
    idle: set[Command] = set()
    for path, text in {(use.command.path, use.command.text) for use in unconsumed}:
        for function in _functions(syntax.parse(path, text)):
            idle.update(_idle_commands(function))
    return {use for use in (*consumed, *unconsumed) if use.command in idle and _is_named_after_another(use)}


def _functions(nodes: list[Node]) -> Iterator[Clause]:
    blocks = [node for node in nodes if isinstance(node, Block)]
    for block in blocks:
        if block.head.name == "function":
            yield block.clauses[0]
        else:
            blocks += [node for clause in block.clauses for node in clause.body if isinstance(node, Block)]


def _idle_commands(function: Clause) -> Iterator[Command]:
    read = {name for command in syntax.commands_in(function.body) for name in _READ.findall(_text(command))}
    for probe in _last_probes(function.body):
        body = list(syntax.commands_in(probe.body))
        lists = [_OWN_LIST.match(_text(command)) for command in body]
        if lists and all(found and found[1] not in read for found in lists):
            yield from (probe.head, *body)


def _last_probes(body: list[Node]) -> Iterator[Clause]:
    """Each `if(EXISTS)` after which the function runs only commands that spell out what they read."""
    bodies = [body]
    for nodes in bodies:
        for node in reversed(nodes):
            is_plain = all(map(_spells_its_reads, syntax.commands_in([node])))
            if isinstance(node, Block) and (node.head.name == "if" or is_plain):
                bodies += [clause.body for clause in node.clauses]
                if is_plain and node.head.name == "if":
                    yield node.clauses[0]
            if not is_plain:
                break


def _spells_its_reads(command: Command) -> bool:
    return bool(_TAKES_NO_VARIABLE.match(_text(command))) and not _COMPOSED_NAME.search(_text(command))


def _text(command: Command) -> bytes:
    return command.text[command.start : command.end]


def _is_named_after_another(use: Use) -> bool:
    """A name that is written somewhere can simply be edited there."""
    is_written = any(paths.name(use.path) in literal.text for literal in tracing.literals(use.word))
    return not is_written and not tracing.is_plain(use.word)
