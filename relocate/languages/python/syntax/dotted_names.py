"""Finds the names of modules in strings, settings and prose, and tells what their place says of them."""

import re
from bisect import bisect
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from relocate.core.text import Span, line_start
from relocate.languages.python.syntax.imports import Name
from relocate.languages.python.syntax.lexer import NAME, Chain, chain_in

_DOTTED = re.compile(rb"(\.*+)(%s(?:\.%s)*+)" % (NAME, NAME))
_NAME_BYTES = re.compile(rb"[\w.\x80-\xff]*+")
_LOOK_BACK = 200
_QUOTE = rb"""[rbuf]?\\?["']"""
_TAKES_A_MODULE = re.compile(
    rb"""(?: (?: import_module | __import__ | importorskip | find_spec | run_module | get_data | PackageLoader
               | resource_\w+ | resources\.\w+ | \bfiles | Extension | PyImport_\w+ | ::import_? )
             \( \s* (?:name=)? Q
           | sys\.modules (?: \[ | \.\w+\( ) Q
           | pytest_plugins \s*=\s* [\[(]? (?: \s* Q [\w.]+ Q , )* \s* Q
           | ["']-m["'] ,? \s* Q
           | (?: (?i:python) [^\s]* | \bpy | \bpypy3? | coverage [ ] run ) (?: \s+ -[\w=]+ )* \s+ -m \s+ ["']?
           | --(?:cov|pyargs)[= ] | \[mypy- (?:[\w.*]+,)*
           | (?: (?:auto|current|py:)?module (?: :: | \} ) | ^::: ) [ \t]+ | :mod:`[~!]?
         )\Z""".replace(b"Q", _QUOTE),
    re.VERBOSE | re.MULTILINE,
)
_SETTING_OF_MODULES = re.compile(
    rb"""^[ \t]* (?: source(?:_pkgs)? | known[-_]first[-_]party | modules? | plugins | root_packages? )
         [ \t]*= [\s\[]* (?: ["']?[\w.*]+["']? ,\s* )* ["']? \Z""",
    re.VERBOSE | re.MULTILINE,
)
_TAKES_AN_OBJECT = re.compile(
    rb"(?:\b(?:patch(?:\.\w+)?|(?:set|del)attr)\(\s*%s|\bauto[a-z]+::[ \t]+)\Z" % _QUOTE
)
_ENTRY_POINT = re.compile(rb"""[ \t]*:[ \t]*(%s)[\w.]*+(?:[ \t]*\[[\w, -]*\])?(?:["']|\r?$)""" % NAME, re.M)
_OPENS_A_VALUE = re.compile(rb"""(?:["']|=[ \t]*)\Z""")
_ITS_PACKAGE = re.compile(
    rb"""["']\s*,\s*(?:package\s*=\s*)?(?:__package__|__name__|__spec__\.parent|["']([\w.]+)["'])"""
)
# A path, a host, an address or a variable of some other language.
_INSIDE_A_WORD = re.compile(rb"""(?:[/\\$]|\$\{|\w[@-]|://[^\s"'<>()\[\]`]*)\Z""")
_GOES_ON = re.compile(rb"[/@]|-\w|:\d")
_CURRENT_MODULE = re.compile(rb"\.\. (?:py:)?(?:current)?module:: +(%s[\w.]*)" % NAME)
_SPHINX_SUBJECT = re.compile(rb"(?:\bauto(?!module)[a-z]+:: +|:(?:func|class|meth|data|exc|attr|obj):`~?)\Z")
_DESTINATION = re.compile(
    rb"""(?: \binstall \s*\(\s* TARGETS \b (?:[^()](?!HEADER|INCLUDES|FILE_SET))*? \bDESTINATION \s+ "?
           | \bLIBRARY_OUTPUT_DIRECTORY \w* \s+ "? )
         (?P<lead> (?: (?: \$\{\w+\} | \$<\w+> | \. | python | site-packages ) / )* )
         (?P<path> \w+ (?:/\w+)* ) /? ["\s)]""",
    re.VERBOSE,
)
_NOT_FOR_MODULES = re.compile(rb"INCLUDE|DATA|_BINDIR|_LIBDIR|SOURCE_DIR|LIST_DIR")
_FILE_OR_HOST_ENDING = re.compile(
    r"au|bak|c|cc|cfg|cmake|cn|com|cpp|css|csv|cu|cxx|db|de|dev|dll|edu|exe|gov|gz|h|hpp|html?|in|ini|io|js"
    r"|json|lock|log|md|net|o|org|pc|pdf|png|proto|pxd|py[cdix]?|rst|sh|so|svg|toml|txt|uk|xml|ya?ml|zip"
)


class Evidence(IntEnum):
    """What the place of a name says that it is."""

    PROSE = 0
    STRING = 1  # a whole string
    OBJECT = 2  # a module, or something in one
    MODULE = 3


class DottedName(NamedTuple):
    chain: Chain
    evidence: Evidence
    # The dots of a relative name, and the package that it starts from, if the text names that.
    level: int = 0
    package: tuple[str, ...] = ()
    # What follows the colon of an entry point.
    attribute: str = ""
    separator: str = "."

    @property
    def span(self) -> Span:
        return self.chain.start - self.level, self.chain.ends[-1]

    @property
    def name(self) -> Name:
        if not self.package:
            return Name(self.level, self.chain.parts)
        return Name(0, self.package[: len(self.package) + 1 - self.level] + self.chain.parts)


def ends_like_a_file_or_host(chain: Chain) -> bool:
    return _FILE_OR_HOST_ENDING.fullmatch(chain.parts[-1]) is not None


def dotted_names(text: bytes, offsets: Iterator[int], is_settings: bool) -> Iterator[DottedName]:
    """The names that hold these offsets, which must ascend."""
    done, modules = 0, list(_CURRENT_MODULE.finditer(text)) if b"module::" in text else []
    for offset in offsets:
        if offset < done:
            continue
        behind = _NAME_BYTES.match(text[max(offset - _LOOK_BACK, 0) : offset][::-1])
        found = _DOTTED.match(text, offset - (behind.end() if behind else 0))
        if found and found.end() > offset:
            done = found.end()
            current = modules[: bisect(modules, offset, key=re.Match.end)][-1:]
            if name := (current and _in_current_module(found, current[0])) or _judged(found, is_settings):
                yield name


def package_directories(text: bytes) -> Iterator[DottedName]:
    """The packages into which a build file puts what it makes, as in `DESTINATION zoo/net`."""
    for found in _DESTINATION.finditer(text):
        if not _NOT_FOR_MODULES.search(found["lead"]):
            yield DottedName(chain_in(text, *found.span("path")), Evidence.MODULE, separator="/")


def _in_current_module(found: re.Match[bytes], module: re.Match[bytes]) -> DottedName | None:
    """Sphinx looks for the subject of a directive or a role in the module that was named last."""
    text, start = found.string, found.start()
    chain, package = chain_in(text, *found.span(2)), chain_in(text, *module.span(1)).parts
    line = text[line_start(text, start) : start]
    directive = text.rfind(b"\n.. ", 0, start)
    is_entry = line.strip() in (b"", b"~") and line and text.startswith(b"\n.. autosummary::", directive)
    is_subject = len(chain.parts) > 1 and _SPHINX_SUBJECT.search(line)
    if found[1] or chain.parts[0] == package[0] or not (is_entry or is_subject):
        return None
    return DottedName(chain, Evidence.PROSE, package=package)


def _judged(found: re.Match[bytes], is_settings: bool) -> DottedName | None:
    text, (start, end) = found.string, found.span()
    chain, before = chain_in(text, *found.span(2)), text[max(start - _LOOK_BACK, 0) : start]
    if found[1]:
        package = _ITS_PACKAGE.match(text, end) if _TAKES_A_MODULE.search(before) else None
        parts = chain_in(text, *package.span(1)).parts if package and package[1] else ()
        return DottedName(chain, Evidence.MODULE, len(found[1]), parts) if package else None
    if _GOES_ON.match(text, end):
        return None
    if _TAKES_A_MODULE.search(before) or (is_settings and _SETTING_OF_MODULES.search(before)):
        return DottedName(chain, Evidence.MODULE)
    if _INSIDE_A_WORD.search(before):
        return None
    if (entry := _ENTRY_POINT.match(text, end)) and _OPENS_A_VALUE.search(before):
        return DottedName(chain, Evidence.MODULE, attribute=chain_in(text, *entry.span(1)).parts[0])
    if len(chain.parts) == 1:
        return None
    if _TAKES_AN_OBJECT.search(before):
        return DottedName(chain, Evidence.OBJECT)
    is_whole = before.endswith((b'"', b"'")) and text.startswith((before[-1:], b"."), end)
    return DottedName(chain, Evidence.STRING if is_whole else Evidence.PROSE)
