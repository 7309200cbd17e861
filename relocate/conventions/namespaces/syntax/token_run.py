"""A run of tokens with its brackets paired, and the names that it uses."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from relocate.conventions.namespaces.scopes import NamePath
from relocate.languages.cpp.lexer import Token

TYPE_KEYWORDS = frozenset(b"class struct union enum".split())
BUILT_IN_TYPES = frozenset(
    b"""auto bool char char8_t char16_t char32_t decltype double float int long short signed unsigned void
    wchar_t""".split()
)
SPECIFIERS = frozenset(
    b"""const consteval constexpr constinit explicit export extern friend inline mutable register static
    thread_local typedef typename virtual volatile""".split()
)
_OTHER_KEYWORDS = frozenset(
    b"""alignas alignof and asm break case catch co_await co_return co_yield concept const_cast continue
    default delete do dynamic_cast else false final for goto if namespace new noexcept not nullptr operator or
    override private protected public reinterpret_cast requires return sizeof static_assert static_cast switch
    template this throw true try typeid using while __attribute__ __declspec""".split()
)
KEYWORDS = TYPE_KEYWORDS | BUILT_IN_TYPES | SPECIFIERS | _OTHER_KEYWORDS
# `API`, `PD_DLL` and `__owur`, but not a template parameter such as `T` or `T1`.
MACRO_NAME = re.compile(rb"[A-Z][A-Z0-9]*(_\w*|[A-Z0-9]{2})|__\w+")

_OPENER_OF = {b")": b"(", b"]": b"[", b"}": b"{"}
_PUNCTUATION = frozenset([b"<", b">", b";", *_OPENER_OF, *_OPENER_OF.values()])


class NameChain(NamedTuple):
    """`a::b::c`, as its names. `start` is its offset in the file, and `at` its first name's token index."""

    tokens: list[Token]
    is_global: bool
    start: int
    at: int

    @property
    def names(self) -> NamePath:
        return tuple(token.text for token in self.tokens)

    @property
    def after(self) -> int:
        """The index past its last name."""
        separators = len(self.tokens) - 1
        return self.at + len(self.tokens) + separators


def starts_statement(token: Token) -> bool:
    """After a closing brace, does this begin something new?"""
    return token.kind == "word" or token.text in (b"::", b"~", b"[")


class TokenRun:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [token.text for token in tokens]

    def word(self, at: int) -> bytes:
        return self.words[at] if 0 <= at < len(self.words) else b""

    def is_name(self, at: int) -> bool:
        return 0 <= at < len(self.words) and self.tokens[at].kind == "word" and self.words[at] not in KEYWORDS

    def touches_next(self, at: int) -> bool:
        return 0 <= at < len(self.words) - 1 and self.tokens[at].end == self.tokens[at + 1].start

    @cached_property
    def closer(self) -> dict[int, int]:
        """For each opening bracket, its partner. One that an #if left unpaired runs to the end."""
        words, pairs = self.words, {}
        opened: list[int] = []
        for at in [at for at, word in enumerate(words) if word in _PUNCTUATION]:
            word = words[at]
            if word == b">":
                if opened and words[opened[-1]] == b"<":
                    pairs[opened.pop()] = at
            elif word == b";" or word in _OPENER_OF:
                while opened and words[opened[-1]] == b"<":
                    opened.pop()
                if opened and words[opened[-1]] == _OPENER_OF.get(word):
                    pairs[opened.pop()] = at
            elif word != b"<" or self._may_open_template(at):
                opened.append(at)
        return pairs | {at: len(words) for at in opened if words[at] != b"<"}

    def _may_open_template(self, at: int) -> bool:
        is_operator = self.word(at + 1) in (b"<", b"=")
        return not is_operator and (self.is_name(at - 1) or self.word(at - 1) == b"template")

    def after(self, at: int) -> int:
        """The index past a token, or past the whole group that it opens."""
        return self.closer.get(at, at) + 1

    def outer(self, start: int, end: int) -> list[int]:
        """The indexes outside brackets, with each group's opening bracket."""
        found, closer = [], self.closer
        end = min(end, len(self.words))
        while start < end:
            found.append(start)
            start = closer.get(start, start) + 1
        return found

    def items(self, opener: int) -> list[tuple[int, int]]:
        """The spans between the commas of a group."""
        end = self.after(opener) - 1
        commas = [at for at in self.outer(opener + 1, end) if self.words[at] == b","]
        spans = zip([opener, *commas], [*commas, end], strict=True)
        return [(before + 1, after) for before, after in spans if before + 1 < after]

    def end_of_braces(self, at: int) -> int | None:
        """Where the innermost braces around a token close."""
        around = (end for start, end in self.closer.items() if start < at < end and self.words[start] == b"{")
        return min(around, default=None)

    def chain_at(self, at: int) -> NameChain:
        last = at
        while self.word(last + 1) == b"::" and self.is_name(last + 2) and not self._is_root(last + 1):
            last += 2
        is_global = self.word(at - 1) == b"::"
        first = self.tokens[at - 1 if is_global else at]
        return NameChain(self.tokens[at : last + 1 : 2], is_global, first.start, at)

    def _is_root(self, colons: int) -> bool:
        """Does this `::` name the global namespace? Spacing tells `API ::a::b` from `a :: b`."""
        before = colons - 1
        if self.is_name(before):
            is_macro = MACRO_NAME.fullmatch(self.words[before]) is not None
            return is_macro and not self.touches_next(before) and self.touches_next(colons)
        return not (self.word(before) in (b">", b")") and self.touches_next(before))

    def chains(self, start: int = 0, end: int | None = None) -> Iterator[NameChain]:
        """Each name or qualified name whose meaning depends on the enclosing namespaces."""
        done = start
        for at in range(start, len(self.words) if end is None else end):
            if at >= done and self.is_name(at):
                chain = self.chain_at(at)
                done = chain.after
                if self._is_looked_up(chain):
                    yield chain

    def _is_looked_up(self, chain: NameChain) -> bool:
        at = chain.at
        before = self.word(at - 1)
        if before == b"::":
            return self._is_root(at - 1)
        if before == b"template":
            return self.word(at - 2) not in (b".", b"->", b"::")
        if before in (b".", b"->"):
            follows_ellipsis = self.word(at - 2) == b"."
            return len(chain.tokens) > 1 or follows_ellipsis or self._is_trailing_type(at)
        if before == b"~":
            is_destructor = self.word(at + 1) == b"(" and self.word(at + 2) in (b")", b"void")
            return not is_destructor
        is_pasted = before in (b"##", b"#") or (len(chain.tokens) == 1 and self.word(at + 1) == b"##")
        return not is_pasted and before != b"goto"

    def _is_trailing_type(self, at: int) -> bool:
        """`auto f() -> Type`, as against `f()->member`."""
        if self.word(at - 1) != b"->" or self.word(at - 2) not in (b")", b"&", *KEYWORDS - {b"this"}):
            return False
        is_spaced = not self.touches_next(at - 2) and not self.touches_next(at - 1)
        return is_spaced or self.word(at + 1) == b"{"
