"""Tells the targets that build nothing. What a move breaks in one of them is a note."""

import re

_TASK = re.compile(
    r"\w*clean(?:files|up)?|\w*lint|(?:re)?format|fmt|tidy|cppcheck|\w*style|indent|spell\w*|iwyu"
    r"|docs?|doxy\w*|[ce]?tags|cscope|cloc|dep|depend|coverage|[lg]cov"
)
_CHECK = re.compile(
    rb"(?i)[@!\s-]*(?:\$[({])?(?:e?grep|clang.format|clang.tidy|cppcheck|codespell|wc)\b[^>|;&]*"
)
_BUILDING = re.compile(r"(?:un)?install|dist|all|package")


def is_side_task(name: str) -> bool:
    """Does the name of a target or variable say that it only cleans, lints or documents?"""
    words = re.split(r"[-_]+", name.lower())
    return any(map(_TASK.fullmatch, words)) and ("clean" in words or not any(map(_BUILDING.fullmatch, words)))


def only_checks(rule: bytes) -> bool:
    """Does every command of a makefile's rule only search or lint files?"""
    commands = re.findall(rb"(?m)(?<!\\\n)^\t(.*)", rule)
    return bool(commands) and all(map(_CHECK.fullmatch, commands))
