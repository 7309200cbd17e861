"""The parts of a path, as CMake takes them from its text."""

from collections.abc import Callable

from relocate.core import paths
from relocate.traced import values
from relocate.traced.values import ROOT, UNKNOWN


def _directory(text: str) -> str:
    if text.endswith(UNKNOWN):
        return UNKNOWN
    return f"{ROOT}/.." if text == ROOT else paths.parent(text.rstrip("/"))


def _name(text: str) -> str:
    return UNKNOWN if text == ROOT else paths.name(text)


def _unless_unknown(operation: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: UNKNOWN if UNKNOWN in _name(text) else operation(text)


def longest_stem(text: str) -> str:
    return _name(text).partition(".")[0]


def shortest_stem(text: str) -> str:
    return paths.stem(_name(text))


COMPONENTS: dict[str, Callable[[str], str]] = {
    "DIRECTORY": _directory,
    "PATH": _directory,
    "PARENT_PATH": _directory,
    "NAME": _name,
    "FILENAME": _name,
    "NAME_WE": longest_stem,
    "STEM": longest_stem,
    "NAME_WLE": shortest_stem,
    "STEM LAST_ONLY": shortest_stem,
    "EXT": _unless_unknown(lambda text: _name(text)[len(longest_stem(text)) :]),
    "LAST_EXT": _unless_unknown(lambda text: _name(text)[len(shortest_stem(text)) :]),
}
COMPONENTS |= {"EXTENSION": COMPONENTS["EXT"], "EXTENSION LAST_ONLY": COMPONENTS["LAST_EXT"]}


def relative_text(text: str, base: str) -> str:
    path, start = values.to_path(text), values.to_path(base)
    return UNKNOWN if path is None or start is None or UNKNOWN in start else paths.relative(path, start)
