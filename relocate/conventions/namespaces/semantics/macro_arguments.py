"""Tells whether a macro pastes an argument into other names, as `TEST_F(Job, Runs)` does."""

import re
from typing import Literal, NamedTuple

from relocate.conventions.namespaces.semantics.codebase import Codebase, ParsedFile
from relocate.conventions.namespaces.semantics.lookup import UseSite
from relocate.conventions.namespaces.syntax.token_run import MACRO_NAME, TokenRun

# An argument is looked up as a name, or pasted into others, and then cannot be qualified.
ArgumentUse = Literal["name", "pasted"]

_DEEPEST_CALL = 6
# The macros of test libraries are defined outside most repositories.
_ONLY_LABELS = re.compile(rb"TEST|GTEST_TEST|FRIEND_TEST|BOOST_AUTO_TEST_(CASE|SUITE)")
_FIXTURE_THEN_LABEL = re.compile(rb"TEST_[FP]|TYPED_TEST(_P)?")


class _MacroCall(NamedTuple):
    macro: bytes
    opener: int  # the index of its parenthesis
    position: int  # of the argument in question


def argument_uses(codebase: Codebase, site: UseSite) -> set[ArgumentUse]:
    """How an unqualified name is used. One that is no whole argument of a macro is simply a name."""
    code = site.statement.code
    call = _call_around(code, site.at)
    if call is None:
        return {"name"}
    if (known := _by_definition(codebase, site.file, call.macro, call.position, depth=0)) is not None:
        return known
    # Among declarations, an unknown macro usually makes up names.
    bodies = [(body.start + 1, body.end) for body in site.file.local_names(site.statement).classes]
    is_declaring = any(call.opener in code.outer(*span) for span in [(0, len(code.words)), *bodies])
    return {"name", "pasted"} if is_declaring and code.word(call.opener - 2) != b"=" else {"name"}


def _call_around(code: TokenRun, at: int) -> _MacroCall | None:
    """The macro call that takes this token as a whole argument."""
    if code.word(at - 1) not in (b"(", b",") or code.word(at + 1) not in (b",", b")"):
        return None
    opener = max((start for start, end in code.closer.items() if start < at < end), default=0)
    if code.word(opener) != b"(" or not MACRO_NAME.fullmatch(code.word(opener - 1)):
        return None
    return _MacroCall(code.word(opener - 1), opener, sum(start < at for start, _ in code.items(opener)))


def _by_definition(
    codebase: Codebase, file: ParsedFile, name: bytes, position: int, depth: int
) -> set[ArgumentUse] | None:
    if _ONLY_LABELS.fullmatch(name):
        return {"pasted"}
    if _FIXTURE_THEN_LABEL.fullmatch(name):
        return {"pasted"} if position else {"name", "pasted"}
    macro = codebase.macro_seen_by(file, name) if depth < _DEEPEST_CALL else None
    if macro is None or macro.parameters is None:
        return None
    if position >= len(macro.parameters):
        return {"name"}
    code = macro.body.code
    fates: set[ArgumentUse] = set()
    for at in (at for at, word in enumerate(code.words) if word == macro.parameters[position]):
        if b"##" in (code.word(at - 1), code.word(at + 1)):
            fates.add("pasted")
        elif call := _call_around(code, at):
            fates |= _by_definition(codebase, file, call.macro, call.position, depth + 1) or {"name"}
        elif code.word(at - 1) != b"#":
            fates.add("name")
    return fates or {"pasted"}
