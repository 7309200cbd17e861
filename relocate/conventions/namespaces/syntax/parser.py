"""Reads a C++ file into its outline, in one pass over its tokens."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from relocate.conventions.namespaces.syntax.declarations import defines_type
from relocate.conventions.namespaces.syntax.outline import CppStatement, MacroDefinition, Outline, ScopeBlock
from relocate.conventions.namespaces.syntax.token_run import TokenRun, starts_statement
from relocate.languages.cpp.lexer import Token, tokens

_OPENERS, _CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
_OUTSIDE_CONDITIONALS = -1


def _namespace_names(head: list[Token]) -> list[tuple[Token, bool]]:
    """The names in `namespace a::inline b {`, each with whether it is inline."""
    found = []
    is_inline = False
    head = [head[at] for at in TokenRun(head).outer(0, len(head)) if head[at].text != b"["]
    for before, token in pairwise(head):
        is_inline |= before.text == b"inline"
        is_name = token.kind == "word" and token.text not in (b"namespace", b"inline", b"__attribute__")
        if is_name and before.text in (b"namespace", b"::", b"inline"):
            found.append((token, is_inline))
            is_inline = False
    return found


class _IfState(NamedTuple):
    """The state at an #if. Each branch starts from it, since each may open or close the same brace."""

    depth: int
    block: ScopeBlock | None
    branch: int


class _OutlineParser:
    def __init__(self, brace_macros: Mapping[bytes, list[Token]], around: ScopeBlock | None) -> None:
        self.outline = Outline()
        self._brace_macros, self._around = brace_macros, around
        self._block = around
        # The statement so far, and how many of its brackets are open.
        self._pending: list[Token] = []
        self._depth = 0
        self._conditionals: list[_IfState] = []
        # An #if branch is known by the offset of its directive.
        self._branch = self._first_branch = self._last_branch = _OUTSIDE_CONDITIONALS
        self._in_macro = False
        self._closed_on_line: list[ScopeBlock] = []

    def directive(self, mark: Token, words: list[Token]) -> None:
        name = words[0].text if words else b""
        if name.startswith(b"if"):
            self._conditionals.append(_IfState(self._depth, self._block, self._branch))
            self._branch = mark.start
        elif name in (b"else", b"elif", b"elifdef", b"elifndef") and self._conditionals:
            if self._conditionals[-1].block is not self._block:
                self.finish()
            self._depth, self._block, _ = self._conditionals[-1]
            self._branch = mark.start
        elif name == b"endif" and self._conditionals:
            self._branch = self._conditionals.pop().branch
        elif name == b"define" and len(words) > 2:
            self._define(words[1], words[2:])
        elif name == b"include" and self._block and not self._depth:
            self.outline.inner_includes[mark.start] = self._block

    def _define(self, name: Token, body: list[Token]) -> None:
        parameters = None
        if body[0].text == b"(" and body[0].start == name.end:
            end = TokenRun(body).after(0)
            parameters, body = [token.text for token in body[:end] if token.kind == "word"], body[end:]
        if body:
            self.outline.macros.append(
                MacroDefinition(name.text, parameters, CppStatement(body, self._block))
            )

    def comment(self, token: Token) -> None:
        for block in self._closed_on_line:
            block.closing_comments.append(token)
        if not self._closed_on_line:
            self.outline.comments.append(CppStatement([token], self._block))
        self.end_line()

    def end_line(self) -> None:
        if self._closed_on_line:
            self._closed_on_line = []

    def code(self, token: Token) -> None:
        text = token.text
        if not self._depth and self._handles_boundary(token):
            return
        if not self._pending:
            self._first_branch = self._branch
            self.end_line()
        self._pending.append(token)
        self._last_branch = self._branch
        if text in _OPENERS:
            self._depth += 1
        elif text in _CLOSERS:
            self._depth = max(self._depth - 1, 0)
        elif text == b";" and not self._depth:
            self.finish()

    def _handles_boundary(self, token: Token) -> bool:
        """Opens and closes blocks, and ends a statement with no semicolon. True if that used the token up."""
        text, pending = token.text, self._pending
        last = pending[-1].text if pending else b""
        if text in self._brace_macros and not self._in_macro:
            self._expand(token)
            return True
        if last == b"}" and starts_statement(token) and not defines_type(TokenRun(pending), 0, len(pending)):
            self.finish()
        elif text == b"namespace" and last != b"using":
            self._finish_before(1 if last == b"inline" else 0)
        elif text == b"{" and self._opens_block():
            self._open([*self._pending, token])
            return True
        elif text == b"}":
            self._close(token)
            return True
        return text == b";" and not pending

    def _expand(self, call: Token) -> None:
        self.finish()
        self._in_macro = True
        for token in self._brace_macros[call.text]:
            self.code(token._replace(start=call.start))
        self._in_macro = False

    def _opens_block(self) -> bool:
        pending = self._pending
        if len(pending) >= 2 and pending[-2].text == b"extern" and pending[-1].kind == "string":
            self._finish_before(2)
            return True
        return any(token.text == b"namespace" for token in pending[:2])

    def _open(self, head: list[Token]) -> None:
        written = _namespace_names(head)
        names = [name for name, is_inline in written if not is_inline]
        inline_names = [name.text for name, is_inline in written if is_inline]
        outer = self._block
        scope = (outer.scope if outer else ()) + tuple(name.text for name in names)
        block = ScopeBlock(head, names, inline_names, scope, outer, self._branch, self._in_macro)
        self._add(block)
        self.outline.blocks.append(block)
        self._block, self._pending = block, []

    def _close(self, token: Token) -> None:
        self.finish()
        block = self._block
        if block is None or block is self._around:
            return
        is_written_out = not (block.is_from_macro or self._in_macro or (block.names and block.inline_names))
        block.is_plain = is_written_out and block.branch == self._branch and not block.closers
        block.closers.append(token)
        self._closed_on_line.append(block)
        self._block = block.parent

    def _add(self, child: ScopeBlock | CppStatement) -> None:
        block = self._block
        (block.children if block and block is not self._around else self.outline.top).append(child)

    def _finish_before(self, count: int) -> None:
        """Ends the statement before its last `count` tokens: what precedes them was a macro call."""
        cut = len(self._pending) - count
        self._pending, kept = self._pending[:cut], self._pending[cut:]
        self.finish()
        self._pending = kept

    def finish(self) -> None:
        if self._pending:
            is_whole = self._first_branch == self._last_branch
            statement = CppStatement(self._pending, self._block, is_whole)
            self.outline.statements.append(statement)
            self._add(statement)
        self._pending = []


def outline(
    text: bytes, brace_macros: Mapping[bytes, list[Token]] | None = None, around: ScopeBlock | None = None
) -> Outline:
    """Parses a file. `brace_macros` open or close namespaces, and `around` is the block that includes it."""
    reader = _OutlineParser(brace_macros or {}, around)
    directive: list[Token] = []
    starts_line = True
    for token in tokens(text):
        kind = token.kind
        if kind == "space":
            continue
        if kind == "comment":
            reader.comment(token)
        elif kind == "newline":
            if directive:
                reader.directive(directive[0], directive[1:])
                directive = []
            starts_line = True
            reader.end_line()
        elif directive or (starts_line and token.text == b"#"):
            directive.append(token)
        else:
            starts_line = False
            reader.code(token)
    if directive:
        reader.directive(directive[0], directive[1:])
    reader.finish()
    return reader.outline
