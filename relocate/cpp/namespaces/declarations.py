"""What a statement declares, and the names that it uses. Heuristic, since nothing is preprocessed."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from relocate.cpp.lexer import Token

Kind = Literal["type", "forward", "function", "prototype", "variable", "alias", "member"]

KEYWORDS = frozenset(
    b"""alignas alignof asm auto bool break case catch char class co_await co_return co_yield concept const
    consteval constexpr constinit continue decltype default delete do double else enum explicit export extern
    false final float for friend goto if inline int long mutable namespace new noexcept not nullptr operator
    override private protected public register requires return short signed sizeof static static_assert struct
    switch template this thread_local throw true try typedef typeid typename union unsigned using virtual void
    volatile while __attribute__ __declspec""".split()
)
_ENDS_A_TYPE = frozenset(b"auto bool char double float int long short signed unsigned void".split())
_TYPE_KEYWORDS = (b"class", b"struct", b"union", b"enum")
_MACRO_NAME = re.compile(rb"[A-Z][A-Z0-9]*(_\w*|[A-Z0-9]{2})|__\w+|alignas|decltype")
_PAIRS = {b"(": b")", b"[": b"]", b"{": b"}", b"<": b">"}


class Declaration(NamedTuple):
    """A "member" is a definition that belongs to the class or template called `token`."""

    token: Token
    kind: Kind


class Chain(NamedTuple):
    """`a::b::c`, as its names. `index` is its first token's place in the statement."""

    names: list[Token]
    is_global: bool
    start: int
    index: int


def _after_group(tokens: list[Token], index: int) -> int:
    opener, depth = tokens[index].text, 0
    for at in range(index, len(tokens)):
        depth += (tokens[at].text == opener) - (tokens[at].text == _PAIRS[opener])
        if not depth:
            return at + 1
    return len(tokens)


def _flattened(tokens: list[Token]) -> list[tuple[Token, int]]:
    """The tokens outside brackets, with each opening bracket kept, less attributes and macro calls."""
    kept: list[tuple[Token, int]] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        previous = kept[-1][0].text if kept else b""
        is_bracket = token.text in _PAIRS and (token.text != b"<" or previous not in (b"operator", b"<"))
        if (token.text == b"(" and _MACRO_NAME.fullmatch(previous)) or (
            token.text == b"<" and previous == b"template"
        ):
            kept.pop()
        elif token.text != b"[" or tokens[index + 1 : index + 2] == [] or tokens[index + 1].text != b"[":
            kept.append((token, index))
        index = _after_group(tokens, index) if is_bracket else index + 1
    return kept


def declared(tokens: list[Token]) -> Iterator[Declaration]:
    flat = _flattened(tokens)
    words = [token.text for token, _ in flat]
    if (
        not words
        or words[0] in (b"{", b"namespace", b"static_assert")
        or words[:2] == [b"using", b"namespace"]
    ):
        return
    if words[0] == b"using":
        name = flat[1 if b"=" in words else -2][0] if len(flat) > 2 else None
        yield from [Declaration(name, "alias")] if name and name.kind == "word" else []
        return
    keyword = next((at for at, word in enumerate(words) if word in _TYPE_KEYWORDS), None)
    end = next((at for at, word in enumerate(words) if word in (b"{", b":", b";", b"(", b"=")), len(words))
    is_forward = (
        keyword == 0
        and words[end : end + 1] == [b";"]
        and sum(not _MACRO_NAME.fullmatch(w) and w not in KEYWORDS for w in words[:end]) <= 1
    )
    if keyword is not None and keyword < end and (is_forward or words[end : end + 1] in ([b"{"], [b":"])):
        yield from _type(tokens, flat, keyword, end)
        flat = flat[words.index(b"{") + 1 :] if b"{" in words else []
        yield from (
            Declaration(token, "alias" if words[0] == b"typedef" else "variable")
            for token, _ in flat
            if token.kind == "word"
        )
    else:
        yield from _declarators(tokens, flat)


def _type(
    tokens: list[Token], flat: list[tuple[Token, int]], keyword: int, end: int
) -> Iterator[Declaration]:
    words = [token.text for token, _ in flat]
    head = [token for token, _ in flat[keyword + 1 : end] if token.text not in KEYWORDS]
    if any(token.text in (b"::", b"<") for token in head):
        at = next(at for at, token in enumerate(head) if token.text in (b"::", b"<"))
        yield Declaration(head[max(at - 1, 0)], "member")
    elif head:
        yield Declaration(head[-1], "type" if b"{" in words else "forward")
    if words[keyword] == b"enum" and words[keyword + 1] not in _TYPE_KEYWORDS and b"{" in words:
        start = flat[words.index(b"{")][1]
        body = _flattened(tokens[start + 1 : _after_group(tokens, start) - 1])
        for at, (token, _) in enumerate(body):
            if token.kind == "word" and (not at or body[at - 1][0].text == b","):
                yield Declaration(token, "variable")


def _declarators(tokens: list[Token], flat: list[tuple[Token, int]]) -> Iterator[Declaration]:
    words = [token.text for token, _ in flat]
    in_initialiser = False
    for at, (token, index) in enumerate(flat):
        if in_initialiser or not at or token.text not in (b"(", b"=", b"{", b"[", b",", b";", b"operator"):
            in_initialiser = in_initialiser and token.text != b","
            continue
        in_initialiser = token.text != b","
        inner = [other.text for other in tokens[index + 1 : index + 4]]
        if token.text == b"(" and inner[:1] == [b"*"] and inner[2:] == [b")"]:
            yield Declaration(tokens[index + 2], "alias" if words[0] == b"typedef" else "variable")
            return
        first = at if token.text == b"operator" else at - 1
        is_member = words[first] == b"<"
        first -= is_member or words[first - 1 : first] == [b"~"]
        while first >= 2 and words[first - 1] == b"::":
            first, is_member = first - 2 - (words[first - 2] == b"<"), True
        name = flat[max(first, 0)][0]
        if name.kind == "word" and name.text not in KEYWORDS and (first or is_member):
            kind: Kind = "variable" if token.text != b"(" else "function" if b"{" in words else "prototype"
            yield Declaration(name, "member" if is_member else "alias" if words[0] == b"typedef" else kind)
        if token.text in (b"(", b"operator"):
            return


def chains(tokens: list[Token]) -> Iterator[Chain]:
    """Each name or qualified name whose meaning depends on the enclosing namespaces."""
    index = 0
    while index < len(tokens):
        token, first = tokens[index], index
        index += 1
        if token.kind != "word" or token.text in KEYWORDS:
            continue
        names = [token]
        while index + 1 < len(tokens) and tokens[index].text == b"::" and tokens[index + 1].kind == "word":
            names.append(tokens[index + 1])
            index += 2
        before = tokens[first - 1] if first else None
        if before and before.text == b"::":
            joined_on = (
                first > 1 and tokens[first - 2].text in (b">", b")") and tokens[first - 2].end == before.start
            )
            if not joined_on:
                yield Chain(names, True, before.start, first - 1)
        elif (
            not before
            or before.text not in (b".", b"->", b"##", b"#", b"~", b"goto")
            or _is_trailing_type(tokens, first, names)
        ):
            yield Chain(names, False, token.start, first)


def _is_trailing_type(tokens: list[Token], first: int, names: list[Token]) -> bool:
    """`auto f() -> Type`, as against `f()->member`."""
    arrow = tokens[first - 1]
    if len(names) > 1:
        return arrow.text in (b".", b"->")
    return (
        arrow.text == b"->"
        and first > 1
        and tokens[first - 2].end < arrow.start
        and arrow.end < names[0].start
    )


def local_names(tokens: list[Token], only_members: bool = False) -> set[bytes]:
    """Parameters, variables and members that a statement declares inside itself."""
    found: set[bytes] = set()
    depth = braces = 0
    for index, token in enumerate(tokens[:-1]):
        depth += (token.text in (b"(", b"{")) - (token.text in (b")", b"}"))
        braces += (token.text == b"{") - (token.text == b"}")
        if (
            token.kind != "word"
            or token.text in KEYWORDS
            or not index
            or (only_members and (depth, braces) != (1, 1))
        ):
            continue
        previous, following = tokens[index - 1].text, tokens[index + 1].text
        if previous in (b"typename", b"class", b"struct", b"enum", b"using") and following in (
            b",",
            b">",
            b"=",
            b"{",
            b":",
        ):
            found.update([token.text] if depth or following in (b",", b">") else [])
        elif (
            depth
            and following in (b"=", b";", b",", b")", b"(", b"[", b"{", b":")
            and _follows_type(tokens, index, found)
        ) or (depth and previous == b"::" and following == b";" and _starts_with_using(tokens, index)):
            found.add(token.text)
    return found


def _follows_type(tokens: list[Token], index: int, variables: set[bytes]) -> bool:
    at = index - 1
    while at > 0 and tokens[at].text in (b"*", b"&", b"const"):
        at -= 1
    last = tokens[at]
    if last.text == b">":
        return (
            (tokens[at - 1].end == last.start and tokens[at - 1].text != b">")
            or at < index - 1
            or _closes_template(tokens, at)
        )
    if last.kind != "word" or (last.text in KEYWORDS and last.text not in _ENDS_A_TYPE):
        return False
    if at == index - 1 or last.text in _ENDS_A_TYPE:
        return True
    # `a * b` multiplies if `a` is a variable or the spaces are even.
    spaced_evenly = last.end < tokens[at + 1].start and tokens[index - 1].end < tokens[index].start
    return (
        last.text not in variables
        and not spaced_evenly
        and tokens[at - 1].text not in (b"=", b"return", b".", b"->")
    )


def _closes_template(tokens: list[Token], at: int) -> bool:
    return tokens[at - 1].text == b">" and tokens[at - 2].end == tokens[at - 1].start


def _starts_with_using(tokens: list[Token], index: int) -> bool:
    while index >= 2 and tokens[index - 1].text == b"::" and tokens[index - 2].text != b"using":
        index -= 2
    return b"using" in (token.text for token in tokens[max(index - 2, 0) : index])
