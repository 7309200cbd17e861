"""Cuts text into mentions: the runs that look like a path."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import quote

from relocate.core import compiler_flags, paths
from relocate.core.patterns import any_of, matches
from relocate.core.text import Span

VARIABLE = (
    r"\$\{\{[\w. -]{0,80}\}\}|\$\w{0,8}\{[^{}\s]{1,80}\}|\$\([\w.:-]{1,80}\)|\$(?:env:)?\w+"
    r"|%~dp0|%[A-Za-z_]\w*%|%s\b|@\w+@|\{\w*\}"
)
# `{a,b}`, `(a|b)` beside a slash, and the brackets of `*.[ch]` and `[cd]webp.c`.
CHOICE = (
    r"\{[\w.+/*-]*+(?:,[\w.+/*-]*+)+\}"
    r"|(?<=/)\((?:\?:)?[\w.-]++(?:\|[\w.-]++)+\)|\((?:\?:)?[\w.-]++(?:\|[\w.-]++)+\)(?=/)"
    r"|(?<=[./*])\[\^?[\w/-]{1,12}\](?!\()|\[\w{1,12}\](?=\w)"
)

# Letters beyond ASCII, but not the quotes, dashes and full stops of UTF-8 text.
_WIDE_LETTER = rb"(?!\xc2|\xe2[\x80-\x97]|\xe3\x80|\xef[\xbb\xbc])[\xc0-\xff][\x80-\xbf]*"
_PLAIN_NAME = re.compile(r"[\w.-]+", re.ASCII)
_LEADING_FLAG = re.compile(rf"(?:{compiler_flags.ROOT_PATTERN}|-L)(?=[\w$.%@])|-[A-Za-z](?=\$[({{])")
_OTHER_ESCAPES = {" ": [rb"\[\[:space:\]\]"], "'": [b"''", b"&apos;"]}
_LONGEST_CONTEXT, _LONGEST_PATH = 2000, 500
_STATEMENT_HEAD, _STATEMENT_TAIL = 80, 200
_MOST_NAMES_ONE_BY_ONE = 3


@dataclass(frozen=True)
class Mention:
    """A path-like run of `source`, the text of a file."""

    text: str
    start: int
    source: bytes

    @property
    def end(self) -> int:
        return self.start + len(paths.encode(self.text))

    @cached_property
    def earlier(self) -> str:
        """The last lines before it, with continued lines joined."""
        window = self.source[max(self.start - _LONGEST_CONTEXT, 0) : self.start]
        return paths.decode(window.replace(b"\\\r\n", b" ").replace(b"\\\n", b" "))

    @cached_property
    def later(self) -> str:
        window = self.source[self.end : self.end + _LONGEST_CONTEXT]
        return paths.decode(window.replace(b"\\\r\n", b" ").replace(b"\\\n", b" "))

    @cached_property
    def before(self) -> str:
        return self.earlier.rpartition("\n")[2]

    @cached_property
    def lead_in(self) -> str:
        """`before`, less the middle of a long list, which says nothing and is slow to search."""
        head, rest = self.before[:_STATEMENT_HEAD], self.before[_STATEMENT_HEAD:]
        return self.before if len(rest) <= _STATEMENT_TAIL else f"{head} {rest[-_STATEMENT_TAIL:]}"

    @cached_property
    def after(self) -> str:
        return self.later.partition("\n")[0]

    def narrowed(self, start: int, end: int) -> "Mention":
        """The part of it that lies between two offsets."""
        start, end = max(start, self.start), min(end, self.end)
        return Mention(paths.decode(self.source[start:end]), start, self.source)


def escaped_fragments(names: Iterable[str]) -> set[str]:
    """Text to search for, to find names with unusual characters however those are escaped."""
    unusual = [name for name in names if not _PLAIN_NAME.fullmatch(name)]
    runs = {max(re.split(r"[^\w.-]", name), key=len) for name in unusual}
    return {form for run in runs for form in (run, quote(paths.encode(run))) if form}


def _in_any_escapes(names: Iterable[str]) -> bytes:
    """A pattern for the names, in which each unusual byte may also be escaped."""

    def alternatives(found: re.Match[bytes]) -> bytes:
        byte = int(found[1], 16)
        if byte in b".-":
            return found[0]
        entity = re.escape(html.escape(chr(byte)).encode()) if byte < 0x80 else found[0]
        forms = [entity, rb"\\{0,2}" + found[0], b"(?i:%%%02x)" % byte, rb"\[%s\]" % found[0]]
        return b"(?:%s)" % b"|".join(_OTHER_ESCAPES.get(chr(byte), []) + forms)

    return re.sub(rb"\\x([0-9a-f]{2})", alternatives, any_of(names))


class Scanner:
    def __init__(self, names: set[str], components: set[str]) -> None:
        """A path that the move affects holds one of `names`. `components` may hold spaces and the like."""
        self.name = re.compile(_in_any_escapes(names) + rb"(?![A-Za-z0-9])")
        self._names_in_paths = [re.compile(pattern) for pattern in _in_paths(names)]
        unusual = {name for name in components if not _PLAIN_NAME.fullmatch(name)}
        component = rb"(?:(?<![\w.])|(?<=-[IL]))" + _in_any_escapes(unusual)
        pieces = [component, f"{VARIABLE}|{CHOICE}".encode(), _WIDE_LETTER]
        self._run = re.compile(b"(?:" + b"|".join(pieces) + rb"|[\w.+*?%/\\-])++")

    def passages(
        self, text: bytes, only_in_paths: bool, also: Iterable[bytes] = (), at: Iterable[int] = ()
    ) -> list[Span]:
        """The text around each name, each match of `also` and each offset: its line, unless that is long."""
        patterns = [*(self._names_in_paths if only_in_paths else [self.name]), *map(re.compile, also)]
        spans: list[Span] = []
        for hit in sorted(
            [*at, *(found.start() for pattern in patterns for found in matches(pattern, text))]
        ):
            low, high = max(hit - _LONGEST_PATH, 0), min(hit + _LONGEST_PATH, len(text))
            start, newline = max(text.rfind(b"\n", low, hit) + 1, low), text.find(b"\n", hit, high)
            if spans and start <= spans[-1][1]:
                start = spans.pop()[0]
            spans.append((start, high if newline < 0 else newline))
        return spans

    def mentions(self, text: bytes, spans: Iterable[Span]) -> Iterator[Mention]:
        for start, end in spans:
            for found in self._run.finditer(text, start, end):
                run = paths.decode(found[0])
                skipped, written = _without_punctuation(run)
                if written:
                    yield Mention(written, found.start() + skipped, text)


def _in_paths(names: set[str]) -> list[bytes]:
    """Patterns for a name beside a slash or before an extension. Each starts with a literal, for speed."""
    goes_on = rb"(?=[/\\]|\.[A-Za-z{*\[])"
    if len(names) <= _MOST_NAMES_ONE_BY_ONE and not escaped_fragments(names):
        each = [re.escape(paths.encode(name)) for name in names]
        return [rb"%s(?:%s|(?<=[/\\]%s)(?!\w))" % (name, goes_on, name) for name in each]
    name = _in_any_escapes(names)
    return [name + goes_on, b"/" + name + rb"(?!\w)", rb"\\" + name + rb"(?!\w)"]


def _without_punctuation(run: str) -> tuple[int, str]:
    """Drop a compiler flag, Markdown's emphasis, a URL's query, a full stop and a line's continuation."""
    if run[0] not in "-/*" and run[-1] not in ".\\" and "?" not in run:
        return 0, run
    flag = _LEADING_FLAG.match(run)
    skipped = flag.end() if flag else 0
    written = re.sub(r"\?\w+$", "", run[skipped:]).rstrip("\\?")
    if not re.search(r"^\.$|(?:^|[/\\)]|dp0)\.\.$|/\.\.\.$", written):
        written = written.rstrip(".")
    if emphasis := re.fullmatch(r"(\*{1,3})([\w.][^*]*[/.][^*]*)\1", written):
        return skipped + len(emphasis[1]), emphasis[2]
    return skipped, written


@lru_cache(maxsize=16)
def all_matches(pattern: bytes, source: bytes) -> frozenset[str]:
    """What a pattern finds anywhere in a file. It is kept, since each mention of the file may ask."""
    return frozenset(map(paths.decode, re.findall(pattern, source)))
