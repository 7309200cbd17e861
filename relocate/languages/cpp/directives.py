"""Finding the places where a source names a file to include."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from relocate.core import filetypes, paths
from relocate.core.snapshot import Snapshot
from relocate.core.text import Spans, line_start
from relocate.languages.cpp.lexer import comments_and_strings

IncludeKind = Literal["include", "next", "probe", "macro", "linker"]

GAP = rb"(?:[ \t]|\\\r?\n|/\*(?:[^*]|\*(?!/)){0,200}+\*/)*+"
_NAME = rb'(?:"([^"\r\n]{1,4096}+)"|<([^>\r\n]{1,4096}+)>)'
# A literal first byte lets the regular expression engine skip ahead.
_DIRECTIVE = re.compile(b"#" + GAP + rb"(include_next|include|import|embed)" + GAP + _NAME)
_PROBE = re.compile(rb"__has_(include_next|include|embed)" + GAP + rb"\(" + GAP + _NAME)
_SWIG = re.compile(rb"%(include|import)(?:\([^()\n]{0,200}\))?" + GAP + _NAME)
_MODULE_IMPORT = re.compile(rb"(import)" + GAP + _NAME + rb"[ \t]*;")
_QUOTED = rb"""["']([^"'\r\n]{1,4096}+)["']"""
_BARE = rb"([\w./\\+-]{1,4096}+)"


class Dialect(NamedTuple):
    """A way to take in a file other than the preprocessor's. The pattern's group is the name."""

    pattern: re.Pattern[bytes]
    searches_beside: bool = True
    kind: IncludeKind = "include"


def _statement(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?im)^[ \t]*+" + pattern)


_GNU_ASSEMBLER = Dialect(re.compile(rb"\.(?:include|incbin)" + GAP + _QUOTED), searches_beside=False)
_NASM = Dialect(
    _statement(rb"(?:%[ \t]*include|(?:\w+:[ \t]*)?incbin)[ \t]+" + _QUOTED), searches_beside=False
)
_MASM = Dialect(_statement(rb"include[ \t]+([\w./\\+-]{1,4096}\.(?:inc|asm))\b"))
_FORTRAN = Dialect(_statement(rb"include[ \t]*" + _QUOTED))
_INLINE_INCBIN = Dialect(
    re.compile(rb'(?:\.incbin[ \t]++\\|INCBIN\(\w++,[ \t]*+)"([^"\\\r\n]{1,4096}+)\\?"'),
    searches_beside=False,
)
_LINKER = Dialect(re.compile(rb'(?<![#\w])INCLUDE[ \t]++"?' + _BARE), searches_beside=False, kind="linker")
# An identifier, a type, any memory options, and the file.
_RESOURCE = Dialect(
    _statement(rb'\w++(?:[ \t]++\w++){1,4}[ \t]++"?([\w./\\ +-]{1,4096}\.\w++)"?[ \t\r]*(?:$|//)')
)
_CAPN_PROTO = Dialect(re.compile(rb'\b(?:import|embed)[ \t]++"([^"\r\n]{1,4096}+)"'))
_FORM = Dialect(
    re.compile(rb"<(?:header|include)\b[^<>]{0,200}>\s*+" + _BARE + rb"\s*</"), searches_beside=False
)
_MOC = Dialect(
    re.compile(
        rb"(?:Q_MOC_INCLUDE\(|Q_PLUGIN_METADATA\([^()]{0,400}?\bFILE|K_PLUGIN_\w+_WITH_JSON\(\w++,)"
        rb'\s*+"([^"\r\n]{1,4096}+)"'
    )
)
# Those that stand in C or C++, each with the words that give it away.
_INLINE = {_INLINE_INCBIN: (b"incbin", b"INCBIN"), _MOC: (b"Q_MOC_INCLUDE", b"_PLUGIN_")}
# Cython's own `include` takes Cython, and an `extern` block becomes a C include. Verbatim C may hold more.
_CYTHON = re.compile(
    rb"""^[ \t]*+ (?: (?:cdef [ \t]+ extern [ \t]+ from | include) [ \t]+ ["'] (?:<([^>"'\n]+)>|([^<"'\n]+))
                   | \#include [ \t]* (?: <([^>\n]+)> | "([^"\n]+)" ) )""",
    re.MULTILINE | re.VERBOSE,
)
_ASSEMBLERS = [_GNU_ASSEMBLER, _NASM, _MASM]
_DIALECTS = {
    **dict.fromkeys([".s", ".sx", ".asm", ".nasm", ".mac"], _ASSEMBLERS),
    **{suffix: [_FORTRAN] for suffix in (".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".fh")},
    ".inc": [*_ASSEMBLERS, _FORTRAN],
    ".ld": [_LINKER],
    ".lds": [_LINKER],
    ".rc": [_RESOURCE],
    ".rc2": [_RESOURCE],
    ".capnp": [_CAPN_PROTO],
    ".ui": [_FORM],
}
_OTHER_FORMS = {".i": _SWIG, ".swg": _SWIG, ".idl": _MODULE_IMPORT}
_LOOKS_LIKE_C = re.compile(rb"^[ \t]*#[ \t]*(?:pragma once|ifndef \w+|include[ \t]*[\"<])", re.MULTILINE)
_NOT_C = re.compile(
    r"(?i)(readme|makefile|change|news|license|copying|install|todo|kconfig|kbuild|doxyfile|\.)"
)


class Include(NamedTuple):
    """`start` and `end` bound the name, and `at` is where the directive begins."""

    written: str
    angled: bool
    kind: IncludeKind
    at: int
    start: int
    end: int
    # For a name that a macro or the build supplies, the file in which it is written.
    holder: str = ""
    # False where a quoted name is not looked up in its own file's directory first.
    searches_beside: bool = True

    @property
    def spelling(self) -> str:
        return paths.with_slashes(self.written)

    def __str__(self) -> str:
        return f"<{self.written}>" if self.angled else f'"{self.written}"'


@lru_cache(maxsize=32_768)  # the tree after a move has mostly the same texts
def _scan(suffix: str, text: bytes) -> list[Include]:
    patterns = [_DIRECTIVE]
    if b"__has_" in text:
        patterns.append(_PROBE)
    if form := _OTHER_FORMS.get(suffix):
        patterns.append(form)
    elif b"import " in text:
        patterns.append(_MODULE_IMPORT)
    found: dict[int, Include] = {}
    for pattern in patterns:
        for match in pattern.finditer(text):
            group = match.lastindex or 0
            kind: IncludeKind = (
                "next" if match[1] == b"include_next" else "probe" if pattern is _PROBE else "include"
            )
            start, end = match.span(group)
            found.setdefault(
                start, Include(paths.decode(match[group]), group == 3, kind, match.start(), start, end)
            )
    inline = (dialect for dialect, words in _INLINE.items() if any(word in text for word in words))
    for dialect in _DIALECTS.get(suffix) or inline:
        for match in dialect.pattern.finditer(text):
            start, end = match.span(1)
            at = match.end() - len(match[0].lstrip())
            include = Include(paths.decode(match[1]), False, dialect.kind, at, start, end)
            found.setdefault(start, include._replace(searches_beside=dialect.searches_beside))
    return list(found.values())


def _scan_cython(text: bytes) -> list[Include]:
    found = ((match, match.lastindex or 0) for match in _CYTHON.finditer(text))
    return [
        Include(paths.decode(match[group]), group % 2 == 1, "include", match.start(), *match.span(group))
        for match, group in found
    ]


class Sources:
    """The C-family files of a snapshot, each scanned at most once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._includes: dict[str, list[Include]] = {}
        self._inert: dict[str, tuple[int, Spans]] = {}

    def is_source(self, path: str) -> bool:
        """Where the name does not tell, as without an extension, the text does."""
        if filetypes.is_c_family(path):
            return not (
                filetypes.may_be_make(path) and filetypes.reads_like_make(path, self.snapshot.text(path))
            )
        if paths.suffix(path) in _DIALECTS:
            return True
        name = paths.name(path).removesuffix(".in")
        if "." in name or _NOT_C.match(name):
            return False
        text = self.snapshot.text(path)
        return not text.startswith(b"#!") and _LOOKS_LIKE_C.search(text, 0, 20_000) is not None

    def includes(self, path: str) -> list[Include]:
        """Everything that looks like an include, in comments too: `is_live` tells which count."""
        if path not in self._includes:
            text, is_cython = self.snapshot.text(path), filetypes.is_cython(path)
            self._includes[path] = (
                _scan_cython(text) if is_cython else _scan(filetypes.language_suffix(path), text)
            )
        return self._includes[path]

    def inert(self, path: str, until: int) -> Spans:
        """The comments and strings of a file, at least as far as an offset."""
        covered, spans = self._inert.get(path, (-1, Spans([])))
        if covered < until:
            covered = max(until, 4 * covered, 2048)
            spans = comments_and_strings(self.snapshot.text(path), covered)
            self._inert[path] = covered, spans
        return spans

    def is_live(self, path: str, at: int) -> bool:
        """Is this a directive, and not the look of one in a comment or string?"""
        text, inert = self.snapshot.text(path), self.inert(path, at)
        if path.endswith(".ui") or filetypes.is_cython(path):
            return True
        if at in inert:
            lead = text[line_start(text, at) : at].lstrip()
            return text.startswith(b".incbin", at) and b'"' in lead and not lead.startswith((b"/", b"*"))
        if text[at] != ord("#"):
            return True
        start = line_start(text, at)
        return all(
            byte in b" \t\r\f\xef\xbb\xbf" or start + index in inert
            for index, byte in enumerate(text[start:at])
        )
