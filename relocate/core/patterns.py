"""Regular expressions built from names and wildcards."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from relocate.core import paths

_WILDCARD = re.compile(r"\*\*/|\*\*|\*|\?|\[[!^]?[^\]/]+\]")
_WORD_END = rb"(?![a-z0-9_])"
# A scan for one literal takes git about a thirtieth of the time of a scan for a choice of them.
_MOST_SCANS = 30
_SHORTEST_SHARED_LITERAL = 4


def any_of(words: Iterable[str]) -> bytes:
    """A pattern for any of the words, as a prefix tree so that thousands stay quick."""
    encoded = sorted({paths.encode(word) for word in words if word})
    return _branches(encoded) if encoded else b"(?!)"


def needles(words: Iterable[str], fragments: Iterable[str]) -> list[bytes]:
    """Patterns for a search in any letter case, which may find too much. A word must end where it does.

    While they are few, each starts with a literal of its own, since a search can skip ahead to that.
    """
    words, fragments = set(filter(None, words)), set(filter(None, fragments))
    wanted = [(paths.encode(word).lower(), _WORD_END) for word in words]
    wanted += [(paths.encode(fragment).lower(), b"") for fragment in fragments]
    tails: dict[bytes, dict[bytes, set[bytes]]] = {}
    for text, ending in sorted(wanted, key=lambda pair: (len(pair[0]), pair)):
        shared = (head for head in tails if len(head) >= _SHORTEST_SHARED_LITERAL and head in text)
        head = next(shared, None) or _leading_literal(text)
        tails.setdefault(head, {}).setdefault(ending, set()).add(text.partition(head)[2])
        if len(tails) > _MOST_SCANS:
            break
    if not 0 < len(tails) <= _MOST_SCANS:
        return [any_of(words) + _WORD_END + b"|" + any_of(fragments)]
    return [
        b"%s(?=%s)" % (_escape(head), b"|".join(_branches(sorted(rest)) + end for end, rest in ways.items()))
        for head, ways in tails.items()
    ]


def _leading_literal(text: bytes) -> bytes:
    """`lib/*` and `lib/$` can share one scan."""
    name, slash, _ = text.partition(b"/")
    return name if len(name) >= _SHORTEST_SHARED_LITERAL else name + slash


def _branches(words: list[bytes]) -> bytes:
    if len(words) == 1:
        return _escape(words[0])
    shared = next(
        (i for i, pair in enumerate(zip(words[0], words[-1], strict=False)) if pair[0] != pair[1]), None
    )
    shared = len(words[0]) if shared is None else shared
    tails = [word[shared:] for word in words]
    options = [_branches(list(group)) for first, group in groupby(tails, lambda tail: tail[:1]) if first]
    return _escape(words[0][:shared]) + b"(?:" + b"|".join(options) + (b")?" if not tails[0] else b")")


def _escape(word: bytes) -> bytes:
    # Python and git's PCRE agree on this form, whatever the byte.
    return re.sub(rb"[^A-Za-z0-9_]", lambda found: b"\\x%02x" % found[0][0], word)


def has_wildcard(text: str) -> bool:
    return _WILDCARD.search(text) is not None


@lru_cache(maxsize=4096)
def glob_regex(pattern: str) -> re.Pattern[str]:
    """`*` stays within a path component, and `**` crosses them."""
    pieces, done = [], 0
    pattern = re.sub(r"\*{3,}", "**", pattern)
    for found in _WILDCARD.finditer(pattern):
        meaning = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(found[0])
        pieces += [re.escape(pattern[done : found.start()]), meaning or _character_class(found[0][1:-1])]
        done = found.end()
    try:
        return re.compile("".join(pieces) + re.escape(pattern[done:]), re.DOTALL)
    except re.error:
        return re.compile(re.escape(pattern))


def _character_class(body: str) -> str:
    negated = body[0] in "!^" and len(body) > 1
    members = "".join(char if char == "-" else re.escape(char) for char in body[negated:])
    return f"[{'^' * negated}{members}]"


def split_glob(pattern: str) -> tuple[str, str]:
    """The directory before the first wildcard, and the rest."""
    found = _WILDCARD.search(pattern)
    directory = paths.parent(pattern[: found.start()] if found else pattern)
    return directory, paths.below(pattern, directory)


@lru_cache(maxsize=65_536)
def matches(pattern: re.Pattern[bytes], text: bytes) -> tuple[re.Match[bytes], ...]:
    """All of them. They are kept, since the trees before and after a move have mostly the same texts."""
    return tuple(pattern.finditer(text))
