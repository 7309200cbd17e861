"""Finding the text that looks like a path."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.patterns import any_of
from relocate.core.text import Span, line_end, line_start

VARIABLE = r"\$\{\{[^{}\n]{0,80}\}\}|\$\{[^{}\s]{1,80}\}|\$\([\w.:-]{1,80}\)|\$\w+|%~dp0|%[A-Za-z_]\w+%|@\w+@|\{\w*\}"

_PLAIN_NAME = re.compile(r"[\w.+-]+")
_LEADING_FLAG = re.compile(r"(?:-I|-L|-isystem)(?=[\w$.%@])")
_LONGEST_CONTEXT = 2000


class Mention(NamedTuple):
    """`text` is the path-like run at `start`; `before` and `after` are the rest of its line."""

    text: str
    start: int
    before: str
    after: str

    @property
    def end(self) -> int:
        return self.start + len(paths.encode(self.text))

    @property
    def is_quoted(self) -> bool:
        return any(self.before.count(mark) % 2 and mark in self.after for mark in "\"'")


class Scanner:
    def __init__(self, names: Iterable[str], odd_names: Iterable[str]) -> None:
        """`odd_names` are path components that may hold characters which usually end a path."""
        any_name = any_of(names)
        self._anywhere = [re.compile(any_name + rb"(?![A-Za-z0-9])")]
        # Three patterns that each start with a literal outrun one that does not.
        self._in_paths = [
            re.compile(any_name + rb"(?=[/\\]|\.[a-z{*\[])"),
            re.compile(b"/" + any_name + rb"\b"),
            re.compile(rb"\\" + any_name + rb"\b"),
        ]
        odd = any_of(name for name in odd_names if not _PLAIN_NAME.fullmatch(name))
        self._run = re.compile(b"(?:" + odd + b"|" + VARIABLE.encode() + rb"|[\w.+*?%/\\\x80-\xff-])++")

    def lines_with_names(self, text: bytes, only_in_paths: bool, also: bytes = b"") -> list[Span]:
        patterns = (self._in_paths if only_in_paths else self._anywhere) + (
            [re.compile(also)] if also else []
        )
        hits = sorted(found.start() for pattern in patterns for found in pattern.finditer(text))
        spans: list[Span] = []
        for hit in hits:
            if not spans or hit > spans[-1][1]:
                spans.append((line_start(text, hit), line_end(text, hit)))
        return spans

    def mentions(self, text: bytes, spans: Iterable[Span]) -> Iterator[Mention]:
        for start, end in spans:
            for found in self._run.finditer(text, start, end):
                written = paths.decode(found[0])
                flag = _LEADING_FLAG.match(written)
                skipped = flag.end() if flag else 0
                written = _trimmed(written[skipped:])
                if written:
                    at = found.start() + skipped
                    stop = at + len(paths.encode(written))
                    window = text[max(at - _LONGEST_CONTEXT, 0) : at]
                    before = paths.decode(window.rpartition(b"\n")[2])
                    after = paths.decode(text[stop : stop + _LONGEST_CONTEXT].partition(b"\n")[0])
                    yield Mention(written, at, before, after)


def _trimmed(written: str) -> str:
    """Drop the full stop of a sentence, a line's continuation and Markdown's emphasis."""
    if written.startswith("**") and written.endswith("**") and written[2:3] != "/":
        return ""
    written = written.rstrip("\\?")
    return (
        written if written.endswith(("/..", "\\..", "/.", "/...")) or written == ".." else written.rstrip(".")
    )
