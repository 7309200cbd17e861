"""A wrapper that looks for a header beside each source, only to add it to a list that nothing reads."""

import re
from collections.abc import Iterator

from relocate.core import paths
from relocate.languages.cmake import syntax
from relocate.languages.cmake.model import Evaluation, Use
from relocate.languages.cmake.syntax import Block, Clause, Node
from relocate.traced import tracing
from relocate.traced.statements import Command


def idle_uses(evaluation: Evaluation, consumed: list[Use], unconsumed: list[Use]) -> set[Use]:
    """The computed paths in each `if(EXISTS)` whose body only appends to lists that nothing reads."""
    appends = {use.command for use in unconsumed if use.command.name == "list"} & evaluation.repeated
    idle: set[Command] = set()
    for path, text in {(command.path, command.text) for command in appends}:
        for clause in _probes(syntax.parse(path, text)):
            body = set(syntax.commands_in(clause.body))
            if body and body <= appends and not any(_may_be_read(evaluation, command) for command in body):
                idle |= {clause.head, *body}
    return {use for use in (*consumed, *unconsumed) if use.command in idle and _is_named_after_another(use)}


def _may_be_read(evaluation: Evaluation, append: Command) -> bool:
    """Is the list's name written anywhere but in a `list(APPEND)`, or could its own file put it together?"""
    action, name = (argument.raw for argument in append.arguments[:2])
    if action != b"APPEND" or not re.fullmatch(rb"(?!CMAKE_|CPACK_)\w+", name):
        return True
    starts, ends = re.findall(rb"[{(\s](\w+)\$\{", append.text), re.findall(rb"\}(\w+)", append.text)
    if name.startswith(tuple(starts)) or name.endswith(tuple(ends)):
        return True
    templates = (output.template for output in evaluation.outputs.values() if output.template)
    texts = map(evaluation.snapshot.text, {*evaluation.files_read, *templates})
    mention = re.compile(rb"(APPEND\s+)?\b" + name + rb"\b")
    return any(not found[1] for text in texts if name in text for found in mention.finditer(text))


def _is_named_after_another(use: Use) -> bool:
    """A name that is written somewhere can simply be edited there."""
    is_written = any(paths.name(use.path) in literal.text for literal in tracing.literals(use.word))
    return not is_written and not tracing.is_plain(use.word)


def _probes(nodes: list[Node]) -> Iterator[Clause]:
    """Those that test for one file, and have no other branch."""
    blocks = [node for node in nodes if isinstance(node, Block)]
    for block in blocks:
        blocks += [node for clause in block.clauses for node in clause.body if isinstance(node, Block)]
        first, *others = block.clauses
        if not others and first.head.name == "if" and first.parameters[:-1] == ["EXISTS"]:
            yield first
