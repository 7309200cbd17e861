"""The outline of a C++ file: its namespace blocks, and the statements directly in them."""

from dataclasses import dataclass, field

from relocate.cpp.lexer import Token, tokens

Scope = tuple[bytes, ...]

_OPENERS, _CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
_TYPE_KEYWORDS = (b"class", b"struct", b"union", b"enum")


@dataclass(eq=False)
class Block:
    """`scope` is the namespace inside it. Anonymous and inline namespaces add nothing to that."""

    keyword: Token
    names: list[Token]
    brace: Token
    scope: Scope
    parent: "Block | None"
    is_anonymous: bool = False
    closer: Token | None = None
    children: int = 0


@dataclass(eq=False)
class Statement:
    tokens: list[Token]
    block: Block | None

    @property
    def scope(self) -> Scope:
        return self.block.scope if self.block else ()


@dataclass
class Outline:
    blocks: list[Block] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    macro_bodies: list[Statement] = field(default_factory=list)
    comments: list[Statement] = field(default_factory=list)


class _Reader:
    def __init__(self) -> None:
        self.outline = Outline()
        self.block: Block | None = None
        self.pending: list[Token] = []
        self.depth = 0
        # Braces of `extern "C"` and of namespaces, in the order in which they opened.
        self.open: list[Block | None] = []
        # The branches of an #if may each open the same brace, so each starts from the same depth.
        self.branches: list[int] = []

    def directive(self, words: list[Token]) -> None:
        name = words[0].text if words else b""
        if name.startswith(b"if"):
            self.branches.append(self.depth)
        elif name.startswith(b"el") and self.branches:
            self.depth = self.branches[-1]
        elif name == b"endif" and self.branches:
            self.branches.pop()
        elif name == b"define":
            self.outline.macro_bodies.append(Statement(words[2:], self.block))

    def finish(self) -> None:
        if self.pending:
            self.outline.statements.append(Statement(self.pending, self.block))
            if self.block:
                self.block.children += 1
        self.pending = []

    def code(self, token: Token) -> None:
        text = token.text
        if not self.depth:
            if text == b"namespace" and self.pending and self.pending[-1].text not in (b"using", b"inline"):
                self.finish()  # a macro call with no semicolon came before
            if text == b"{" and self._opens_scope(token):
                return
            if text == b"}":
                self._close(token)
                return
        self.pending.append(token)
        self.depth = max(self.depth + (text in _OPENERS) - (text in _CLOSERS), 0)
        if not self.depth and (text == b";" or (text == b"}" and self._is_function())):
            if len(self.pending) == 1:
                self.pending = []
            self.finish()

    def _is_function(self) -> bool:
        """A function ends at its brace; a type or an initialiser goes on to a semicolon."""
        head = []
        for token in self.pending:
            if token.text == b"{":
                break
            head.append(token.text)
        if b"(" not in head:
            return False
        last_call = len(head) - head[::-1].index(b")") if b")" in head else 0
        is_type = any(word in _TYPE_KEYWORDS for word in head[last_call:]) or head[0] in (
            *_TYPE_KEYWORDS,
            b"typedef",
        )
        ends_in_call = head[-1] in (b")", b"const", b"noexcept")
        return ends_in_call or not is_type

    def _opens_scope(self, brace: Token) -> bool:
        words = [token.text for token in self.pending]
        if len(words) >= 2 and words[-2] == b"extern" and self.pending[-1].kind == "string":
            self.pending = self.pending[:-2]
            self.finish()
            self.open.append(None)
            return True
        if b"namespace" not in words[:2]:
            return False
        at = words.index(b"namespace")
        names = [
            token
            for before, token in zip(words[at:], self.pending[at + 1 :], strict=False)
            if token.kind == "word" and before in (b"namespace", b"::")
        ]
        names = [] if words[0] == b"inline" else [token for token in names if token.text != b"inline"]
        outer = self.block
        scope = (outer.scope if outer else ()) + tuple(token.text for token in names)
        self.block = Block(
            self.pending[at],
            names,
            brace,
            scope,
            outer,
            len(words) == 1 or bool(outer and outer.is_anonymous),
        )
        if outer:
            outer.children += 1
        self.outline.blocks.append(self.block)
        self.open.append(self.block)
        self.pending = []
        return True

    def _close(self, token: Token) -> None:
        self.finish()
        if self.open and (closed := self.open.pop()):
            closed.closer, self.block = token, closed.parent


def outline(text: bytes) -> Outline:
    reader = _Reader()
    directive: list[Token] | None = None
    starts_line = True
    for token in tokens(text):
        if token.kind == "space":
            continue
        if token.kind == "comment":
            reader.outline.comments.append(Statement([token], reader.block))
        elif token.kind == "newline":
            if directive is not None:
                reader.directive(directive)
            directive, starts_line = None, True
        elif directive is not None:
            directive.append(token)
        elif token.text == b"#" and starts_line:
            directive = []
        else:
            starts_line = False
            reader.code(token)
    if directive:
        reader.directive(directive)
    reader.finish()
    return reader.outline
