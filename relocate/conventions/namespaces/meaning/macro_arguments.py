"""An argument that a macro pastes into other names, as in `TEST_F(Job, Runs)`, cannot be qualified."""

import re
from typing import Literal, NamedTuple

from relocate.conventions.namespaces.meaning.lookup import Site
from relocate.conventions.namespaces.meaning.project import File, Project
from relocate.conventions.namespaces.syntax.code import MACRO_NAME, Code

# What becomes of an argument: it is looked up as a name, or pasted into others.
Fate = Literal["name", "pasted"]

_DEEPEST_CALL = 6
# The macros of test libraries are defined outside most repositories.
_ONLY_LABELS = re.compile(rb"TEST|GTEST_TEST|FRIEND_TEST|BOOST_AUTO_TEST_(CASE|SUITE)")
_FIXTURE_THEN_LABEL = re.compile(rb"TEST_[FP]|TYPED_TEST(_P)?")


class _Call(NamedTuple):
    macro: bytes
    opener: int  # the index of its parenthesis
    position: int  # of the argument in question


def fates_of_argument(project: Project, site: Site) -> set[Fate]:
    """For an unqualified name. One that is no whole argument of a macro is simply a name."""
    code = site.statement.code
    call = _call_around(code, site.at)
    if call is None:
        return {"name"}
    if (known := _by_definition(project, site.file, call.macro, call.position, depth=0)) is not None:
        return known
    # Among declarations, an unknown macro usually makes up names.
    bodies = [(body.start + 1, body.end) for body in site.file.interior(site.statement).classes]
    is_declaring = any(call.opener in code.outer(*span) for span in [(0, len(code.words)), *bodies])
    return {"name", "pasted"} if is_declaring and code.word(call.opener - 2) != b"=" else {"name"}


def _call_around(code: Code, at: int) -> _Call | None:
    """The macro call that takes this token as a whole argument."""
    if code.word(at - 1) not in (b"(", b",") or code.word(at + 1) not in (b",", b")"):
        return None
    opener = max((start for start, end in code.closer.items() if start < at < end), default=0)
    if code.word(opener) != b"(" or not MACRO_NAME.fullmatch(code.word(opener - 1)):
        return None
    return _Call(code.word(opener - 1), opener, sum(start < at for start, _ in code.items(opener)))


def _by_definition(project: Project, file: File, name: bytes, position: int, depth: int) -> set[Fate] | None:
    if _ONLY_LABELS.fullmatch(name):
        return {"pasted"}
    if _FIXTURE_THEN_LABEL.fullmatch(name):
        return {"pasted"} if position else {"name", "pasted"}
    macro = project.macro_seen_by(file, name) if depth < _DEEPEST_CALL else None
    if macro is None or macro.parameters is None:
        return None
    if position >= len(macro.parameters):
        return {"name"}
    code = macro.body.code
    fates: set[Fate] = set()
    for at in (at for at, word in enumerate(code.words) if word == macro.parameters[position]):
        if b"##" in (code.word(at - 1), code.word(at + 1)):
            fates.add("pasted")
        elif call := _call_around(code, at):
            fates |= _by_definition(project, file, call.macro, call.position, depth + 1) or {"name"}
        elif code.word(at - 1) != b"#":
            fates.add("name")
    return fates or {"pasted"}
