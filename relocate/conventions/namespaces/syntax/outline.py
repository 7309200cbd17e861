"""The outline of a C++ file: its namespace blocks, and the statements directly in them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from relocate.conventions.namespaces.scopes import Scope
from relocate.conventions.namespaces.syntax.code import Code
from relocate.conventions.namespaces.syntax.declarations import Declaration, declared
from relocate.languages.cpp.lexer import Token


@dataclass(eq=False)
class Block:
    """`scope` is the namespace inside it. Anonymous, inline and `extern "C"` blocks add nothing to that."""

    head: list[Token]  # up to and with the brace
    names: list[Token]
    inline_names: list[bytes]
    scope: Scope
    parent: "Block | None"
    branch: int  # of the #if in which it opens
    is_from_macro: bool
    children: list["Block | Statement"] = field(default_factory=list)
    # Several, if the branches of an #if each close it.
    closers: list[Token] = field(default_factory=list)
    closing_comments: list[Token] = field(default_factory=list)
    # It opens and closes once, in plain text and in one #if branch, so its braces can be edited.
    is_plain: bool = False
    # Its new scope, if placement gave it one. Otherwise it goes with its parent.
    destination: Scope | None = None

    @property
    def start(self) -> int:
        return self.head[0].start

    @property
    def scope_after(self) -> Scope:
        if self.destination is not None:
            return self.destination
        return (self.parent.scope_after if self.parent else ()) + tuple(name.text for name in self.names)

    @property
    def is_anonymous(self) -> bool:
        return self.head[-2].text == b"namespace"

    def outwards(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent


@dataclass(eq=False)
class Statement:
    tokens: list[Token]
    block: Block | None
    # False if it starts and ends in different #if branches.
    is_whole: bool = True
    # Its new scope, if it does not go with its block.
    destination: Scope | None = None

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def scope(self) -> Scope:
        return self.block.scope if self.block else ()

    @property
    def scope_after(self) -> Scope:
        if self.destination is not None:
            return self.destination
        return self.block.scope_after if self.block else ()

    @cached_property
    def code(self) -> Code:
        return Code(self.tokens)

    @cached_property
    def declarations(self) -> list[Declaration]:
        return declared(self.code, 0, len(self.tokens))


class Macro(NamedTuple):
    name: bytes
    parameters: list[bytes] | None
    body: Statement


@dataclass
class Outline:
    top: list[Block | Statement] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)
    comments: list[Statement] = field(default_factory=list)
    # The offset of each #include that stands between the statements of a block.
    inner_includes: dict[int, Block] = field(default_factory=dict)
