"""The files that a configure.ac names, and its options for Automake."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from relocate.core import paths
from relocate.core.references import Expects
from relocate.traced import values
from relocate.traced.model import Model, Role
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Literal, Word

_COMMENT = re.compile(rb"(?m)(?:\bdnl\b|(?<![$\w{])#).*")
_MACRO = re.compile(rb"\b(A[CM]_(?:CONFIG_[A-Z_]+|OUTPUT|INIT_AUTOMAKE))\(([^,)]*)")
# These name sources of one directory without their extension, so no other path can be written there.
_TAKES_STEMS = re.compile(rb"\b(AC_(?:LIBOBJ|LIBSOURCES?|REPLACE_FUNCS))\(([^)]*)")
_PACKAGE = re.compile(rb"\bAC_INIT\(\s*\[?([\w+-]+)\]?\s*,")
_WORD = re.compile(rb"[^\s\[\]\\:]+")
# What each macro's words are completed with, to name a tracked file.
_TAILS = {
    **dict.fromkeys([b"AC_CONFIG_FILES", b"AC_OUTPUT"], (".am", ".in", "")),
    **dict.fromkeys([b"AC_CONFIG_HEADER", b"AC_CONFIG_HEADERS", b"AM_CONFIG_HEADER"], (".in", "")),
    b"AC_CONFIG_SUBDIRS": ("/configure.ac", "/configure.in", "/configure"),
}


class Configuration(NamedTuple):
    # Automake puts the directory of each on the search path.
    headers: Sequence[Word] = ()
    options: bytes = b""
    package: str = values.UNKNOWN


def read_configuration(model: Model, path: str) -> Configuration:
    model.files_read.add(path)
    text, base = model.tree.text(path), values.anchored(path, holder=True)
    code = _COMMENT.sub(lambda found: b" " * len(found[0]), text)
    headers, options = [], b""
    for macro in _MACRO.finditer(code):
        if macro[1] == b"AM_INIT_AUTOMAKE":
            options += macro[2]
            continue
        command = Command(paths.decode(macro[1]).lower(), path, text, *macro.span())
        for found in _WORD.finditer(code, *macro.span(2)):
            word = _word(command, found)
            argument = command.arguments[-1]
            # In `OUTPUT:TEMPLATE` both are spelled out.
            is_paired = b":" in (code[found.start() - 1 : found.start()], code[found.end() : found.end() + 1])
            if "$" not in word.text:
                _record(model, word, base, argument, ("",) if is_paired else _TAILS.get(macro[1], ("",)))
            if b"HEADER" in macro[1] and code[found.start() - 1] != ord(":"):
                headers.append(values.rooted(word, base))
    for macro in _TAKES_STEMS.finditer(code):
        command = Command(paths.decode(macro[1]).lower(), path, text, *macro.span())
        stems = (_word(command, found) for found in _WORD.finditer(code, *macro.span(2)))
        model.loose_names |= dict.fromkeys(stems, Expects.NAME)
    package = _PACKAGE.search(code)
    return Configuration(headers, options, paths.decode(package[1]).lower() if package else values.UNKNOWN)


def _word(command: Command, found: re.Match[bytes]) -> Word:
    """It becomes the command's last argument."""
    command.arguments.append(Argument(command, "verbatim", *found.span()))
    return Word(
        paths.decode(found[0]), (Literal(paths.decode(found[0]), command.arguments[-1], *found.span()),)
    )


def _record(model: Model, word: Word, base: Word, argument: Argument, tails: tuple[str, ...]) -> None:
    path = values.to_path(values.rooted(word, base).text) or ""
    tail = next((tail for tail in tails if path + tail in model.tree), "")
    use = model.use(word, base, argument, tail=tail)
    if use:
        use.is_needed = use.role is Role.FILE
