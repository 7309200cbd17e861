"""Commands that read and write the text of files."""

import re

from relocate.core import filetypes, limits, paths
from relocate.languages.cmake import documents
from relocate.languages.cmake.documents import TracedText
from relocate.languages.cmake.evaluation.commands.handler import Handler, after, by_signature
from relocate.languages.cmake.evaluation.commands.strings import configured
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.header_names import note_written_includes
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Role
from relocate.languages.cmake.regexes import regex
from relocate.traced import values
from relocate.traced.values import Word

_LINE = re.compile(r"[^\n]+")


def _text_of(state: State, path: str) -> Word | None:
    """None for a source, which is read for a version or a macro, and never for a list of paths."""
    path = state.snapshot.known_as(path)
    if path not in state.snapshot or (filetypes.is_c_family(path) and not filetypes.may_be_make(path)):
        return None
    text = state.snapshot.text(path)
    return documents.contents(path, text) if 0 < len(text) <= limits.CMAKE_READ_BYTES else None


def _read(state: State, name: str, args: list[Arg]) -> None:
    read = {item.use.path for item in by_signature(state, name, args) if item.use}
    options = args[2:]
    understood = ("REGEX", "ENCODING")
    if len(read) != 1 or any(option.text not in understood for option in options[::2]):
        return
    if (text := _text_of(state, read.pop())) is None:
        return
    if name == "file READ":
        state.assign(args[1], values.single(text))
        return
    wanted = after(options, "REGEX")
    pattern = regex(wanted.text if wanted else "")
    if pattern and values.UNKNOWN not in pattern.pattern:
        lines = TracedText(text).matches(_LINE)
        state.assign(args[1], tuple((line,) for line in lines if pattern.search(line.text)))


def note_configured_code(state: State, template: str, output: str, args: list[Arg]) -> None:
    """Keep what a template of CMake code comes to, in case that is included or run."""
    if filetypes.is_cmake(output) and (text := _text_of(state, template)):
        flags = {arg.text for arg in args}
        code = text if "COPYONLY" in flags else configured(state, text, "@ONLY" in flags)
        state.written[output] = values.single(code)


def write(state: State, name: str, args: list[Arg]) -> None:
    content = after(args, "CONTENT")
    given = [content] if content else args[1:] if name in ("file WRITE", "file APPEND") else []
    for item in by_signature(state, name, args):
        path = item.use.path if item.use and item.use.role is Role.OUTPUT else None
        if path is None or paths.suffix(path) == ".log":
            continue
        pieces = [documents.as_text(arg.value) for arg in given]
        if name == "file CONFIGURE":
            at_only = any(arg.text == "@ONLY" for arg in args)
            pieces = [configured(state, piece, at_only) for piece in pieces]
        if filetypes.is_c_family(path):
            note_written_includes(state, path, pieces)
        earlier = state.written.get(path, ()) if name == "file APPEND" else ()
        state.written[path] = earlier + tuple((piece,) for piece in pieces)


HANDLERS: dict[str, Handler] = {
    "file READ": _read,
    "file STRINGS": _read,
    "file WRITE": write,
    "file APPEND": write,
    "file CONFIGURE": write,
}
