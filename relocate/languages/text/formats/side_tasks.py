"""Finds the parts of a build file that build nothing: cleaning, linting, documentation, an IDE's folders."""

import re
from functools import lru_cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.side_tasks import is_side_task, only_checks
from relocate.core.text import Spans

_STATEMENT = re.compile(
    rb"""^ (?: (?:(?:export|override)[ \t]+)? [ ]* (?P<variable>[\w.-]+) [ \t]* [:+?!]*= (?:\\\r?\n|.)*
             | (?P<targets>[^\s:=\#][^\n:=\#]*) ::?(?!=) (?:\\\r?\n|.)*
               (?: \n (?:[ \t\r]*\n|\#.*\n)* \t (?:\\\r?\n|.)* )* )""",
    re.MULTILINE | re.VERBOSE,
)
# A call at the top level, up to the next line that is not indented.
_CALL = re.compile(rb"(?m)^(?:run_target\(\s*'([\w-]+)'|(\w+)\().*(?:\n[ \t].*)*")
# A table of pyproject.toml or a section of setup.cfg, unless it is about the package or its build backend.
_TOOL_SECTION = re.compile(
    rb"(?m)^\[+(?!project|build|metadata|options|tool\.(?:setuptools|hatch\.build|poetry|flit|pdm|scikit-build"
    rb"|meson-python|maturin|py-build-cmake))[^\n]*(?:\n(?!\[).*)*"
)
_USE = re.compile(rb"\$[({]([\w.-]+)")
_USED_ELSEWHERE = re.compile(rb"(?m)^ *(?:[-s]?include|export)\b|_(?:SOURCES|HEADERS|DATA)\s*\+?=|^obj-")


class _Statement(NamedTuple):
    start: int
    end: int
    variable: bytes


@lru_cache(maxsize=4)
def in_makefile(text: bytes, is_whole: bool) -> Spans:
    """The rules for side tasks, and the variables that only they use.

    Unless the file `is_whole` and includes no other, a variable may be used out of sight.
    """
    sees_all = is_whole and not _USED_ELSEWHERE.search(text)
    spans, assignments = [], []
    for found in _STATEMENT.finditer(text):
        if found["variable"]:
            assignments.append(_Statement(*found.span(), found["variable"]))
        elif only_checks(found[0]) or all(
            re.fullmatch(r"[\w-]+", name) and is_side_task(name)
            for name in paths.decode(found["targets"]).split()
        ):
            spans.append(found.span())
    uses: dict[bytes, list[int]] = {}
    for use in _USE.finditer(text):
        uses.setdefault(use[1], []).append(use.start())

    def only_feeds(variable: bytes, known: Spans) -> bool:
        name, places = paths.decode(variable), uses.get(variable, [])
        # Automake builds and installs what these hold, whatever the rest of the name says.
        is_named = is_side_task(name) and not re.search(r"_(?:DATA|SCRIPTS|HEADERS)$|[a-z]_SOURCES$", name)
        is_seen = bool(places) and (is_named or sees_all)
        return all(at in known for at in places) if is_seen else "CLEANFILES" in name

    # A list of files seldom passes through more variables than this.
    for _ in range(3):
        known = Spans(spans)
        spans += [
            each[:2] for each in assignments if each.start not in known and only_feeds(each.variable, known)
        ]
    return Spans(spans)


@lru_cache(maxsize=4)
def in_calls(text: bytes) -> Spans:
    """Meson's `run_target()` for a side task, and a Bazel rule whose kind is one."""
    calls = _CALL.finditer(text)
    return Spans(found.span() for found in calls if is_side_task(paths.decode(found[1] or found[2])))


def in_filters(text: bytes) -> Spans:
    """A Visual Studio file with `<Filter>`s and no imports only sorts files into folders."""
    only_sorts = b"<Filter>" in text and b"<Import " not in text
    return Spans([(0, len(text))] if only_sorts else [])


@lru_cache(maxsize=4)
def in_python_settings(text: bytes) -> Spans:
    return Spans(found.span() for found in _TOOL_SECTION.finditer(text))
