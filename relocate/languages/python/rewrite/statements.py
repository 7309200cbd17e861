"""Writes changed imports in the layout that their statement has. A list is split only if it must be."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import line_end, newline_at
from relocate.languages.python.rewrite import lists
from relocate.languages.python.syntax.imports import Alias, Import, Name

Replacement = tuple[int, int, bytes]

_DIRECTIVE = re.compile(rb"#\s*(?:noqa|type:|pylint:|pyright:|isort:|pragma).*", re.IGNORECASE)
_COMMENT = re.compile(rb"[ \t]*,?[ \t]*(#.*)")


class Wanted(NamedTuple):
    """One item of an import, as it is to be written."""

    source: Name | None
    parts: tuple[str, ...]
    as_name: str = ""

    @classmethod
    def from_package(cls, name: Name, as_name: str) -> "Wanted":
        """With `from`, unless the name has no package."""
        source = name.first(len(name.parts) - 1)
        return cls(source if source.level or source.parts else None, name.parts[-1:], as_name)

    def __str__(self) -> str:
        return (".".join(self.parts) or "*") + (f" as {self.as_name}" if self.as_name else "")


def replacements(
    text: bytes, statement: Import, changed: Mapping[Alias, Wanted], added: Sequence[Wanted]
) -> list[Replacement]:
    items = {
        alias: changed.get(alias, Wanted(statement.source, alias.name.parts, alias.as_name))
        for alias in statement.aliases
    }
    sources = [item.source for item in items.values()]
    source = statement.source if statement.source in sources else sources[0]
    if (source is None) != (statement.source is None):
        lines = _statements(statement, [*items.values(), *added], {})
        return [(statement.start, statement.end, _separator(text, statement).join(lines))]
    leaving = {alias: item for alias, item in items.items() if item.source != source}
    edits = [edit for alias in items if alias not in leaving for edit in _in_place(alias, items[alias])]
    if source != statement.source:
        start, end = statement.source_span
        edits.append((start, end, b" " * text.endswith(b"from", 0, start) + paths.encode(str(source))))
    comments = _comments(text, statement, leaving)
    lines = _statements(statement, [*leaving.values(), *added], comments)
    more = b"".join(_separator(text, statement) + line for line in lines)
    if not leaving:
        return edits + [(statement.stop, statement.stop, more)] * bool(more)
    spans = {alias: (alias.name.start, alias.end) for alias in items}
    gone = lists.removals(text, list(spans.values()), [spans[alias] for alias in leaving])
    edits += [(start, end, b"") for start, end in gone]
    # One edit for the whole, so that each new statement is known as the heir of the old one.
    return [(statement.start, statement.stop, _applied(text, statement, edits) + more)]


def _in_place(alias: Alias, item: Wanted) -> Iterator[Replacement]:
    if alias.as_name != item.as_name:
        yield alias.name.start, alias.end, paths.encode(str(item))
    elif alias.name.parts != item.parts:
        yield *alias.name.span, paths.encode(".".join(item.parts))


def _separator(text: bytes, statement: Import) -> bytes:
    return b"; " if statement.margin is None else newline_at(text, statement.start) + statement.margin


def _comments(text: bytes, statement: Import, leaving: Mapping[Alias, Wanted]) -> dict[Name | None, bytes]:
    """For each new statement: the comment of an item that had its own line, or a linter's directive."""
    if statement.margin is None:
        return {}
    directive = _DIRECTIVE.search(text, statement.start, line_end(text, statement.start))
    comments = {item.source: directive[0] for item in leaving.values() if directive}
    for alias, item in leaving.items():
        comment = _COMMENT.match(text, alias.end, line_end(text, alias.end))
        if comment and text[: alias.name.start].rstrip(b" \t").endswith(b"\n"):
            comments[item.source] = (
                comments.get(item.source, b"") + b"  " * (item.source in comments) + comment[1]
            )
    return comments


def _statements(like: Import, items: Sequence[Wanted], comments: Mapping[Name | None, bytes]) -> list[bytes]:
    lists_by_source: dict[Name | None, list[str]] = {}
    for item in dict.fromkeys(items):
        lists_by_source.setdefault(item.source, []).append(str(item))
    lines = []
    for source, names in lists_by_source.items():
        if source is None:
            written = [f"{like.keyword} {name}" for name in names]
        else:
            written = [f"from {source} {like.keyword} {', '.join(names)}"]
        comment = b"  " + comments[source] if source in comments else b""
        lines += [paths.encode(line) + comment for line in written]
    return lines


def _applied(text: bytes, statement: Import, edits: list[Replacement]) -> bytes:
    pieces, done = [], statement.start
    for start, end, new in sorted(edits):
        pieces += [text[done:start], new]
        done = end
    return b"".join([*pieces, text[done : statement.stop]])
