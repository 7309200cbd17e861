"""Finds import statements. They are read apart from the rest, since they also stand where `ast` cannot go:
in Cython, in templates, in other versions of Python, and in examples."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import Span, line_end
from relocate.languages.python.syntax.lexer import BOM, NAME, Chain, chain_in

_GAP = rb"(?:[ \t\f]|\\\r?\n)"
_DOTTED = rb"(?!c?import\b)%s(?:%s*+\.%s*+%s)*+" % (NAME, _GAP, _GAP, NAME)
_ALIAS = rb"%s(?:%s++as%s++%s)?" % (_DOTTED, _GAP, _GAP, NAME)
_STATEMENT = re.compile(
    rb"""(?: from\b G*+ (?P<source> (?:\.|G+(?=\.))*+ (?:G*+%s)? ) G*+ )?
         (?P<keyword>c?import)\b G*+
         (?P<names> \* | \( (?:[^()\#]|\#[^\n]*+)*+ \) | %s (?: G*+ , G*+ %s )*+ )""".replace(b"G", _GAP)
    % (_DOTTED, _ALIAS, _ALIAS),
    re.VERBOSE,
)
_KEYWORD = re.compile(rb"from|c?import")
_LISTED = re.compile(rb"\#[^\n]*+|(?P<name>%s|\*)(?:[\s\\]++as[\s\\]++(?P<local>%s))?" % (_DOTTED, NAME))
# What may stand before a statement that has its line to itself, and before and after any other.
_MARGIN = re.compile(rb"(?:%s)?[ \t\f]*+(?:(?:>>>|\.\.\.|\#+|>)[ \t]*+)*+" % BOM)
_OPENING = re.compile(rb"""(?:[;:"'`]|\\n|>>>|\blazy)[ \t]*\Z""")
_CLOSING = re.compile(rb"""[ \t\f]*+(?:[\r\n;\#"'`]|\\[n"]|\Z)""")
_REST_OF_LINE = re.compile(rb"[ \t\f]*+(?:\#.*)?")
_LONGEST_MARGIN = 200


class Name(NamedTuple):
    """A module's name, perhaps followed by attributes. `level` counts its leading dots."""

    level: int
    parts: tuple[str, ...]

    def __str__(self) -> str:
        return "." * self.level + ".".join(self.parts)

    def plus(self, parts: tuple[str, ...]) -> "Name":
        return Name(self.level, self.parts + parts)

    def first(self, count: int) -> "Name":
        return Name(self.level, self.parts[:count])


class Alias(NamedTuple):
    """One item of an import's list. A star has no parts."""

    name: Chain
    as_name: str
    end: int

    @property
    def local(self) -> str:
        return self.as_name or "".join(self.name.parts[:1])


class Import(NamedTuple):
    keyword: str
    # What follows `from`, and where.
    source: Name | None
    source_span: Span
    aliases: tuple[Alias, ...]
    start: int
    end: int
    # If it has its lines to itself, the indentation and prompt before it.
    margin: bytes | None
    # Where another statement can follow: after its comment, if it has its lines to itself.
    stop: int

    def name_of(self, alias: Alias) -> Name:
        return (self.source or Name(0, ())).plus(alias.name.parts)

    def path_length(self, alias: Alias) -> int:
        """How many parts of that name must be modules. The last of a `from` may be any attribute."""
        return len(self.source.parts if self.source else alias.name.parts)


class Imported(NamedTuple):
    statement: Import
    alias: Alias

    @property
    def name(self) -> Name:
        return self.statement.name_of(self.alias)

    @property
    def path_length(self) -> int:
        return self.statement.path_length(self.alias)

    @property
    def binds_top(self) -> bool:
        """`import a.b` binds `a`. Every other form binds what it names."""
        return self.statement.source is None and not self.alias.as_name


def imports_in(text: bytes, code: bytes, start: int, end: int) -> Iterator[Import]:
    """`code` is the text with all that cannot hold a statement blanked out."""
    while keyword := _KEYWORD.search(code, start, end):
        start = keyword.end()
        found = _STATEMENT.match(code, keyword.start(), end)
        if found and _CLOSING.match(code, found.end()) and (statement := _parse(text, found)):
            start = found.end()
            yield statement


def _parse(text: bytes, found: re.Match[bytes]) -> Import | None:
    code, (start, end) = found.string, found.span()
    before = re.split(rb"[\r\n]", text[max(start - _LONGEST_MARGIN, 0) : start])[-1]
    opens_line = _MARGIN.fullmatch(before) is not None
    if not opens_line and not _OPENING.search(before):
        return None
    source = None
    if found["source"] is not None:
        parts = chain_in(code, *found.span("source")).parts
        source = Name(found["source"].count(b".") - max(len(parts) - 1, 0), parts)
    aliases = tuple(
        Alias(chain_in(code, *item.span("name")), paths.decode(item["local"] or b""), item.end())
        for item in _LISTED.finditer(code, *found.span("names"))
        if item["name"]
    )
    if not aliases or source == Name(0, ()) or (source is None and not aliases[0].name.parts):
        return None
    stop = line_end(text, end)
    is_alone = opens_line and _REST_OF_LINE.fullmatch(text, end, stop) and stop <= found.endpos
    margin, stop = (before.removeprefix(BOM), stop) if is_alone else (None, end)
    return Import(
        paths.decode(found["keyword"]), source, found.span("source"), aliases, start, end, margin, stop
    )
