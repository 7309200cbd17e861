"""The outline of a C++ file: its namespace blocks, and the statements directly in them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from relocate.conventions.namespaces.scopes import NamePath
from relocate.conventions.namespaces.syntax.declarations import Declaration, declared
from relocate.conventions.namespaces.syntax.token_run import TokenRun
from relocate.languages.cpp.lexer import Token


@dataclass(eq=False)
class ScopeBlock:
    """A namespace or `extern "C"` block. Only a named one that is not inline adds to `scope`."""

    head: list[Token]  # up to and with the brace
    names: list[Token]
    inline_names: list[bytes]
    scope: NamePath
    parent: "ScopeBlock | None"
    branch: int  # of the #if in which it opens
    is_from_macro: bool
    children: list["ScopeBlock | CppStatement"] = field(default_factory=list)
    # Several, if the branches of an #if each close it.
    closers: list[Token] = field(default_factory=list)
    closing_comments: list[Token] = field(default_factory=list)
    # It opens and closes once, in plain text and in one #if branch, so its braces can be edited.
    is_plain: bool = False
    # Its new scope, if placement gave it one. Otherwise it goes with its parent.
    destination: NamePath | None = None

    @property
    def start(self) -> int:
        return self.head[0].start

    @property
    def scope_after(self) -> NamePath:
        if self.destination is not None:
            return self.destination
        return (self.parent.scope_after if self.parent else ()) + tuple(name.text for name in self.names)

    @property
    def is_anonymous(self) -> bool:
        return self.head[-2].text == b"namespace"


@dataclass(eq=False)
class CppStatement:
    tokens: list[Token]
    block: ScopeBlock | None
    # False if it starts and ends in different #if branches.
    is_whole: bool = True
    # Its new scope, if it does not go with its block.
    destination: NamePath | None = None

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def scope(self) -> NamePath:
        return self.block.scope if self.block else ()

    @property
    def scope_after(self) -> NamePath:
        if self.destination is not None:
            return self.destination
        return self.block.scope_after if self.block else ()

    def blocks(self) -> list[ScopeBlock]:
        """The blocks around it, innermost first."""
        blocks, block = [], self.block
        while block:
            blocks.append(block)
            block = block.parent
        return blocks

    @cached_property
    def code(self) -> TokenRun:
        return TokenRun(self.tokens)

    @cached_property
    def declarations(self) -> list[Declaration]:
        return declared(self.code, 0, len(self.tokens))


class MacroDefinition(NamedTuple):
    name: bytes
    parameters: list[bytes] | None
    body: CppStatement


@dataclass
class Outline:
    top: list[ScopeBlock | CppStatement] = field(default_factory=list)
    blocks: list[ScopeBlock] = field(default_factory=list)
    statements: list[CppStatement] = field(default_factory=list)
    macros: list[MacroDefinition] = field(default_factory=list)
    comments: list[CppStatement] = field(default_factory=list)
    # The offset of each #include that stands between the statements of a block.
    inner_includes: dict[int, ScopeBlock] = field(default_factory=dict)
