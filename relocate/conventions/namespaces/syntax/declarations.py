"""Finds what a statement declares. Heuristic, since nothing is preprocessed.

Here `at` is an index among the tokens, `flat` is the list of the `significant` ones, and `place` is an
index into that list.
"""

from typing import Literal, NamedTuple

from relocate.conventions.namespaces.syntax.token_run import (
    BUILT_IN_TYPES,
    MACRO_NAME,
    SPECIFIERS,
    TYPE_KEYWORDS,
    TokenRun,
)

# A "member" belongs to something declared elsewhere: `int Job::Run() {}`, or a specialisation.
DeclarationKind = Literal["type", "function", "variable", "alias", "member"]

_ATTRIBUTES = (b"alignas", b"__attribute__", b"__declspec")
_AFTER_DECLARATOR = (b"(", b"=", b"{", b"[", b",", b";", b":", b"operator")
_POINTERS = (b"*", b"&", b"^")
_LITERALS = ("number", "string", "char")


class Declaration(NamedTuple):
    """A declared name. `at` is its index, or a member's first qualifier's, and `rest` is the next index."""

    name: bytes
    kind: DeclarationKind
    defines: bool
    at: int
    rest: int


def significant(code: TokenRun, start: int, end: int) -> list[int]:
    """The indexes outside brackets, less attributes, template heads and macro calls."""
    kept: list[int] = []
    for at in code.outer(start, end):
        word, before = code.words[at], code.word(at - 1)
        if word == b"[" and code.word(at + 1) == b"[":
            continue
        if kept and kept[-1] == at - 1:
            if word == b"(" and before == b"decltype":
                continue
            if (word == b"<" and before == b"template") or (word == b"(" and _is_macro_call(code, kept)):
                kept.pop()
                continue
        kept.append(at)
    return kept


def _is_macro_call(code: TokenRun, kept: list[int]) -> bool:
    """Tells `int size GUARDED_BY(lock)` and `API(1) void f()` from `int CRC32(int)`."""
    *earlier, name = kept
    if code.words[name] in _ATTRIBUTES:
        return True
    if not MACRO_NAME.fullmatch(code.words[name]):
        return False
    plain = [at for at in earlier if code.words[at] not in SPECIFIERS and not _looks_like_macro(code, at)]
    if not plain or code.words[plain[-1]] in TYPE_KEYWORDS:
        return True
    return len(plain) > 1 and code.is_name(plain[-1]) and code.words[plain[-2]] != b"::"


def _looks_like_macro(code: TokenRun, at: int) -> bool:
    return b"_" in code.words[at] and MACRO_NAME.fullmatch(code.words[at]) is not None


def _type_head(code: TokenRun, flat: list[int]) -> tuple[int, int] | None:
    """If this defines or forward-declares a type: where in `flat` its head starts and ends."""
    words = [code.words[at] for at in flat]
    end = next((place for place, word in enumerate(words) if word in _AFTER_DECLARATOR), None)
    keyword = next((place for place, word in enumerate(words[:end]) if word in TYPE_KEYWORDS), None)
    if end is None or keyword is None or words[end] not in (b"{", b":", b";"):
        return None
    # `struct stat status;` declares a variable.
    unqualified = (at for at in flat[keyword:end] if code.is_name(at) and code.word(at - 1) != b"::")
    names = [at for at in unqualified if not MACRO_NAME.fullmatch(code.words[at])]
    is_variable = len(names) > 1 or b"*" in words[keyword:end] or b"typedef" in words[:keyword]
    return None if words[end] == b";" and is_variable else (keyword, end)


def defines_type(code: TokenRun, start: int, end: int) -> int | None:
    """The index of the brace, if this statement defines a class or an enumeration."""
    if TYPE_KEYWORDS.isdisjoint(code.words[start:end]):
        return None
    flat = significant(code, start, end)
    head = _type_head(code, flat)
    return next((at for at in flat[head[1] :] if code.words[at] == b"{"), None) if head else None


def declared(code: TokenRun, start: int, end: int) -> list[Declaration]:
    flat = significant(code, start, end)
    words = [code.words[at] for at in flat]
    if not words or words[0] in (b"{", b"static_assert") or b"namespace" in words[:2]:
        return []
    if b"using" in words[:2]:
        return _using(code, flat[words.index(b"using") + 1 :])
    kind: DeclarationKind = "alias" if b"typedef" in words else "variable"
    if head := _type_head(code, flat):
        found = _type(code, flat[head[0] : head[1] + 1], defines=b"{" in words)
        if b"{" in words:
            brace = words.index(b"{")
            is_plain_enum = words[head[0]] == b"enum" and words[head[0] + 1] not in TYPE_KEYWORDS
            found += enumerators(code, flat[brace]) if is_plain_enum else []
            found += _declarators(code, flat[brace:], kind)
    else:
        found = _declarators(code, flat, kind)
    is_specialisation = b"template" in words[:2] or code.words[start : start + 3] == [b"template", b"<", b">"]
    return [one._replace(kind="member") for one in found[:1]] if is_specialisation else found


def _using(code: TokenRun, flat: list[int]) -> list[Declaration]:
    words = [code.words[at] for at in flat]
    names = flat[:1] if b"=" in words else [at for at in flat if code.word(at + 1) in (b";", b",")]
    return [Declaration(code.words[at], "alias", True, at, at + 1) for at in names if code.is_name(at)]


def _type(code: TokenRun, head: list[int], defines: bool) -> list[Declaration]:
    last = len(head) - 2
    while last > 0 and not code.is_name(head[last]):
        last -= 1
    if not last:
        return []
    first = _first_qualifier(code, head, last)
    is_member = first != last or code.word(head[last] + 1) == b"<"
    name = head[first]
    return [Declaration(code.words[name], "member" if is_member else "type", defines, name, head[-1])]


def enumerators(code: TokenRun, brace: int) -> list[Declaration]:
    starts = (start for start, _ in code.items(brace) if code.is_name(start))
    return [Declaration(code.words[at], "variable", True, at, at + 1) for at in starts]


def _first_qualifier(code: TokenRun, flat: list[int], place: int) -> int:
    """From `c` back to `a` in `a::b<T>::c`."""
    while place >= 2 and code.words[flat[place - 1]] == b"::":
        has_arguments = code.words[flat[place - 2]] == b"<"
        earlier = place - (3 if has_arguments else 2)
        if earlier < 0 or not code.is_name(flat[earlier]):
            break
        place = earlier
    return place


def _declarators(code: TokenRun, flat: list[int], kind: DeclarationKind) -> list[Declaration]:
    """Each name in `int a = 1, *b;`, or the one name of a function."""
    found = []
    in_initialiser = False
    for place, at in enumerate(flat):
        word = code.words[at]
        if not place or word not in _AFTER_DECLARATOR:
            continue
        if not in_initialiser:
            one = _operator(code, flat, place) if word == b"operator" else _named(code, flat, place, kind)
            found += [one] if one else []
            if word == b"operator" or (word == b"(" and not (one and one.kind == "variable")):
                break
        in_initialiser = word != b","
    return found


def _has_body(code: TokenRun, flat: list[int]) -> bool:
    return any(code.words[at] in (b"{", b"=") for at in flat)


def _operator(code: TokenRun, flat: list[int], place: int) -> Declaration:
    at = flat[place]
    parameters = next((later for later in flat[place + 2 :] if code.words[later] == b"("), at)
    first = flat[_first_qualifier(code, flat, place)]
    defines = _has_body(code, [later for later in flat if later > parameters])
    if first != at:
        return Declaration(code.words[first], "member", defines, first, parameters)
    return Declaration(b"".join(code.words[at:parameters]), "function", defines, at, parameters)


def _named(code: TokenRun, flat: list[int], place: int, kind: DeclarationKind) -> Declaration | None:
    """The declarator that ends before `flat[place]`."""
    rest = flat[place]
    if code.words[rest] == b"(" and (name := pointer_to_function(code, rest)):
        return Declaration(code.words[name], kind, True, name, name + 1)
    is_specialised = code.words[flat[place - 1]] == b"<"
    last = place - (2 if is_specialised else 1)
    if last < 0 or not code.is_name(flat[last]):
        return None
    is_destructor = code.word(flat[last] - 1) == b"~"
    first = _first_qualifier(code, flat, last - 1 if is_destructor else last)
    at = flat[first]
    is_call = code.words[rest] == b"("
    is_deduction_guide = is_call and not first and code.word(code.after(rest)) == b"->"
    if (first < last and code.is_name(at)) or (is_specialised and first) or is_deduction_guide:
        return Declaration(code.words[at], "member", True, at, rest)
    if all(code.words[earlier] in SPECIFIERS for earlier in flat[:first]) or first != last:
        return None  # a constructor, a destructor or a call
    takes_literal = is_call and rest + 1 < len(code.tokens) and code.tokens[rest + 1].kind in _LITERALS
    if is_call and kind == "variable" and not takes_literal:
        return Declaration(code.words[at], "function", _has_body(code, flat[place:]), at, rest)
    is_extern = code.words[flat[0]] == b"extern" and not _has_body(code, flat[place:])
    return Declaration(code.words[at], kind, not is_extern, at, rest)


def pointer_to_function(code: TokenRun, opener: int) -> int | None:
    """The name's index in `(*name)(int)` or `(&name)[2]`."""
    end = code.after(opener)
    is_declarator = code.word(end - 3) in _POINTERS and code.word(end) in (b"(", b"[")
    return end - 2 if is_declarator and code.is_name(end - 2) and len(code.items(opener)) == 1 else None


def parameter_name(code: TokenRun, start: int, end: int) -> int | None:
    """The index of the name in `const Job& job = {}`. None for a bare type."""
    flat = []
    for at in significant(code, start, end):
        if code.words[at] == b"(":
            return pointer_to_function(code, at)
        if code.words[at] in (b"=", b"[", b":", b"{", b";"):
            break
        flat.append(at)
    if len(flat) < 2 or not code.is_name(flat[-1]) or code.words[flat[-2]] in (b"::", *TYPE_KEYWORDS):
        return None
    has_type = any(code.is_name(at) or code.words[at] in BUILT_IN_TYPES for at in flat[:-1])
    return flat[-1] if has_type else None


def signature(code: TokenRun, function: Declaration) -> tuple[bytes, ...]:
    """A function's parameter types, without names, qualifiers or defaults."""
    types = []
    for start, end in code.items(function.rest):
        name = parameter_name(code, start, end)
        end = next((at for at in code.outer(start, end) if code.words[at] == b"="), end)
        kept = (at for at in range(start, end) if at != name and b"::" not in code.words[at : at + 2])
        types.append(b" ".join(code.words[at] for at in kept if code.words[at] != b"const"))
    return () if types == [b"void"] else tuple(types)
