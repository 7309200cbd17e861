"""The strings of a TOML or INI file, each with its key and its place. No library gives the places."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import Span

Key = tuple[str, ...]

_STRING = rb'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+\''''
_KEY_PART = re.compile(rb"""[\w-]++|"[^"\n]*+"|'[^'\n]*+'""")
_KEY = rb"(?:%s)(?:[ \t]*+\.[ \t]*+(?:%s))*+" % (_KEY_PART.pattern, _KEY_PART.pattern)
_TOML_TOKEN = re.compile(
    rb"\#.*|(?P<key>%s)[ \t]*+=|(?P<string>%s)|(?P<word>[\w-]++)|(?P<open>[\[{])|(?P<close>[\]}])"
    % (_KEY, _STRING)
)
_TOML_TABLE = re.compile(rb"\[\[?[ \t]*(%s)[ \t]*\]\]?" % _KEY)
_INI_ENTRY = re.compile(
    rb"""^(?:\xef\xbb\xbf)? \[(?P<section>[^\]\n]+)\]
       | ^(?P<key>[^\s=:\#;\[][^=:\n]*?|) [ \t]*[=:][ \t]* (?P<value>.*(?:\n(?:[ \t].*|[\#;].*|\r?$))*)""",
    re.MULTILINE | re.VERBOSE,
)
_INI_ITEM = re.compile(rb"[\#;].*|([^\s,](?:[^,\r\n\#]*[^\s,\#])?)")


class Item(NamedTuple):
    """A string, and the span between its quotes."""

    value: str
    start: int
    end: int


@dataclass
class Setting:
    key: Key
    # Of the key, and of the value with any brackets.
    key_span: Span
    span: Span
    items: list[Item] = field(default_factory=list)
    is_list: bool = False
    # Code adds to it, so it may hold more than these items.
    is_partial: bool = False

    @property
    def values(self) -> list[str]:
        return [item.value for item in self.items]


def in_toml(text: bytes) -> list[Setting]:
    settings: list[Setting] = []
    table: Key = ()
    # The settings whose brackets are open, and the one that awaits its value.
    inside: list[Setting] = []
    awaiting: Setting | None = None
    at = 0
    while token := _TOML_TOKEN.search(text, at):
        at, current = token.end(), awaiting or (inside[-1] if inside else None)
        if token["key"]:
            awaiting = Setting(
                (inside[-1].key if inside else table) + _toml_key(token["key"]), token.span("key"), (at, at)
            )
            settings.append(awaiting)
        elif current is None:
            if header := _TOML_TABLE.match(text, token.start()):
                table, at = _toml_key(header[1]), header.end()
        elif token.lastgroup:
            current.span = (token.start() if awaiting else current.span[0], at)
            if token["open"]:
                current.is_list |= token["open"] == b"["
                inside.append(current)
            elif token["close"]:
                del inside[-1:]
            else:
                start, end = token.start() + bool(token["string"]), at - bool(token["string"])
                current.items.append(Item(paths.decode(text[start:end]), start, end))
            awaiting = None
    return settings


def _toml_key(written: bytes) -> Key:
    return tuple(paths.decode(part.strip(b"\"'")) for part in _KEY_PART.findall(written))


def in_ini(text: bytes) -> Iterator[Setting]:
    """Each value is read as a list, whose items a comma or a line parts."""
    section: Key = ()
    for entry in _INI_ENTRY.finditer(text):
        if entry["section"]:
            section = tuple(paths.decode(entry["section"]).split("."))
            continue
        found = (item for item in _INI_ITEM.finditer(text, *entry.span("value")) if item[1])
        items = [Item(paths.decode(item[1]), *item.span(1)) for item in found]
        span = entry.start("value"), items[-1].end if items else entry.start("value")
        yield Setting((*section, paths.decode(entry["key"])), entry.span("key"), span, items, is_list=True)
