"""The old-style property list of project.pbxproj, with the place of each string."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths

_TOKEN = re.compile(
    rb"""/\*.*?(?:\*/|\Z) | //[^\n]*
       | (?P<open>[{(]) | (?P<close>[})])
       | (?P<string> "(?:[^"\\]|\\.)*+" | [^\s{}()=;,"]++ )""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(U[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}
_NEEDS_NO_QUOTES = re.compile(r"(?!.*//)[\w./$]+", re.ASCII)


class String(NamedTuple):
    """Its span includes the quotes, if it has any."""

    start: int
    end: int
    text: str


class Dictionary(dict[str, "Value"]):
    def __init__(self, items: list["Value"]) -> None:
        """`items` are keys and values in turn."""
        pairs = list(zip(items[::2], items[1::2], strict=False))
        super().__init__((key.text, value) for key, value in pairs if isinstance(key, String))
        self.key_starts = {key.text: key.start for key, _ in pairs if isinstance(key, String)}

    def string(self, key: str) -> String | None:
        value = self.get(key)
        return value if isinstance(value, String) else None

    def text(self, key: str) -> str:
        value = self.string(key)
        return value.text if value else ""

    def strings(self, key: str) -> Iterator[String]:
        """The value, or its elements if it is an array."""
        value = self.get(key)
        yield from (
            item for item in (value if isinstance(value, list) else [value]) if isinstance(item, String)
        )

    def table(self, key: str) -> "Dictionary":
        value = self.get(key)
        return value if isinstance(value, Dictionary) else Dictionary([])


Value = String | Dictionary | list["Value"]


def parse(text: bytes) -> Dictionary:
    """Empty if the text is no property list."""
    stack: list[list[Value]] = [[]]
    for token in _TOKEN.finditer(text):
        if token["string"]:
            stack[-1].append(String(*token.span(), _unquoted(paths.decode(token[0]))))
        elif token["open"]:
            stack.append([])
        elif token["close"] and len(stack) > 1:
            items = stack.pop()
            stack[-1].append(Dictionary(items) if token[0] == b"}" else items)
    return next((value for value in stack[0] if isinstance(value, Dictionary)), Dictionary([]))


def _unquoted(written: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    return _ESCAPE.sub(character, written[1:-1]) if written.startswith('"') else written


def quoted(text: str) -> str:
    """As Xcode writes a string."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n").replace("\t", r"\t") + '"'
