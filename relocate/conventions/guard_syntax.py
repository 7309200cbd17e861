"""Finds the macros that guard a header."""

import re
from collections.abc import Callable, Iterator

from relocate.core import paths

_PREAMBLE = rb"(?:\s++|\xef\xbb\xbf|//[^\n]*+|/\*.*?\*/|\#[ \t]*(?:pragma|include)[^\n]*+)*+"
_OPENING = re.compile(
    _PREAMBLE + rb"\#[ \t]*(?:ifndef[ \t]+|if[ \t(]*![ \t(]*defined[ \t(]*)(\w+)", re.DOTALL
)
_ENDING = re.compile(rb"[^\n]*+" + _PREAMBLE, re.DOTALL)
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w++)(?!\()([^\n/]*)")
_TEST = re.compile(rb"(?:#[ \t]*ifn?def[ \t]+|defined[ \t(]+)(\w+)")
_CONDITIONAL = re.compile(rb"#[ \t]*(if|endif)")
_GUARD_WORD = re.compile(
    r"(?i)(?<![a-z0-9])(h|hh|hpp|hxx|cuh|inc|inl|ipp|tcc|included?|guard|header)(?![a-z0-9])"
)
_HEAD_BYTES = 65_536


def guard_macros(text: bytes, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, int]]:
    """Each guard, and where it is tested. A default such as `#ifndef SIZE`, `#define SIZE 64` is none."""
    for definition in _DEFINE.finditer(text, 0, _HEAD_BYTES):
        macro, name = definition[1], paths.decode(definition[1])
        is_flag = definition[2].strip() in (b"", b"1", b"(1)", macro)
        is_named_as_guard = _GUARD_WORD.search(name) is not None
        if not (is_flag or is_named_as_guard) or not is_wanted(name):
            continue
        tests = _TEST.finditer(text, 0, definition.start())
        at = next((test.start(1) for test in tests if test[1] == macro), None)
        if at is not None and ((is_flag and is_named_as_guard) or _encloses_file(text, macro)):
            yield name, at


def _encloses_file(text: bytes, macro: bytes) -> bool:
    opening = _OPENING.match(text, 0, _HEAD_BYTES)
    if opening is None or opening[1] != macro:
        return False
    depth = 1
    for mark in _CONDITIONAL.finditer(text, opening.end()):
        depth += 1 if mark[1] == b"if" else -1
        if not depth:
            return _ENDING.fullmatch(text, mark.end()) is not None
    return False
