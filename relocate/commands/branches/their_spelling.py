"""Writes the lines that a move changed as the other side wrote them.

People spell and sort includes in their own way. If the planner's way were left in a translated
commit, git would see those lines as changed on the other side, and their neighbours would conflict.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from relocate.commands.branches.moved_trees import MovedTree
from relocate.core.snapshot import Snapshot

_DIRECTORIES = re.compile(rb"[\w.${}+-]*[/\\]")
_LAYOUT = re.compile(rb'[\s"<>]')
_LIST_ENTRY = re.compile(rb'\s*(?:#\s*include\b|"?[\w${}/.+-]+\.\w+"?,?\s*\\?\s*$)')


def conformed(
    fork: MovedTree, trees: list[MovedTree], files: Iterable[str], theirs: Snapshot
) -> list[MovedTree]:
    """The trees, with these files in the other side's spelling. `fork` is where the two sides parted."""
    contents: list[dict[str, bytes]] = [{} for _ in trees]
    for path in files:
        has_text = all(tree.text(path) for tree in (fork.files, trees[0].files, theirs))
        if not has_text or theirs.read(path) == fork.files.read(path):
            continue
        matcher = _SpellingMatcher(
            fork.stored.read(fork.origin(path)), fork.files.read(path), theirs.read(path)
        )
        versions = [tree.files.read(path) if path in tree.files else b"" for tree in trees]
        for tree, edited, text in zip(trees, contents, matcher.conform(versions), strict=True):
            if path in tree.files:
                edited[path] = text
    return [tree.with_contents(edited) for tree, edited in zip(trees, contents, strict=True)]


class _SpellingMatcher:
    """Respells one file's lines as the other side has them.

    It learns from the file as it was where the sides parted, as translated, and on the other side.
    """

    def __init__(self, original: bytes, translated: bytes, theirs: bytes) -> None:
        mine, other = _lines(translated), _lines(theirs)
        untranslated = _lines(original)
        self._respelled = _respellings(untranslated, mine, other)
        # The other side changed these in some further way, so a commit that changes them does conflict.
        self._changed = {
            line: replacement
            for line, replacement in _replacements(mine, other)
            if line not in untranslated and line not in self._respelled and mine.count(line) == 1
        }
        swaps = self._changed | self._respelled
        self._reference = [swaps.get(line, line) for line in mine]
        self._displaced = _displaced(self._reference, other)

    def conform(self, versions: list[bytes]) -> list[bytes]:
        """Respell the file as a translated commit has it, and as its ancestors do."""
        sides = list(map(_lines, versions))
        swaps = {line: other for line, other in self._changed.items() if all(line in side for side in sides)}
        swaps |= self._respelled
        return [b"".join(self._reorder([swaps.get(line, line) for line in side])) for side in sides]

    def _reorder(self, lines: list[bytes]) -> list[bytes]:
        """Puts the list entries that the other side sorted where it has them."""
        if not self._displaced:
            return lines
        blocks = SequenceMatcher(None, self._reference, lines, autojunk=False).get_matching_blocks()
        place = {start + step: to + step for start, to, size in blocks for step in range(size)}
        order: dict[int, tuple[int, int]] = {}
        for rank, (source, target) in enumerate(self._displaced, 1):
            if source in place:
                above = next((place[at] for at in range(target - 1, -1, -1) if at in place), -1)
                order[place[source]] = (above, rank)
        return [lines[at] for at in sorted(range(len(lines)), key=lambda at: order.get(at, (at, 0)))]


def _lines(text: bytes) -> list[bytes]:
    return text.splitlines(keepends=True)


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[tuple[range, range]]:
    """The indexes of the removed and the added lines of each change."""
    for tag, i1, i2, j1, j2 in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            yield range(i1, i2), range(j1, j2)


def _replacements(old: list[bytes], new: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    for removed, added in _hunks(old, new):
        if len(removed) == len(added):
            yield from ((old[i], new[j]) for i, j in zip(removed, added, strict=True))


def _gist(line: bytes) -> bytes:
    """What is left of a line without its directories, delimiters and spaces."""
    return _LAYOUT.sub(b"", _DIRECTORIES.sub(b"", line))


def _respellings(untranslated: list[bytes], mine: list[bytes], other: list[bytes]) -> dict[bytes, bytes]:
    """Lines that the other side left as they were, or has with other directories or delimiters."""
    only_mine, only_other = set(mine) - set(other), set(other) - set(mine)
    found = {
        new: old for old, new in _replacements(untranslated, mine) if new in only_mine and old in only_other
    }
    respelled = only_mine - set(untranslated)
    gists = Counter(map(_gist, only_mine | only_other))
    # A gist that occurs twice pairs one of my lines with one of theirs, beyond doubt.
    spellings = {_gist(line): line for line in only_other if gists[_gist(line)] == 2}
    for line in only_mine:
        is_path = line in respelled or _LIST_ENTRY.match(line)
        if is_path and (spelling := spellings.get(_gist(line))) and line[-1:] == spelling[-1:]:
            found[line] = spelling
    return found


def _displaced(mine: list[bytes], other: list[bytes]) -> list[tuple[int, int]]:
    """List entries that the other side has elsewhere: the index of each, and of the line it goes before."""
    hunks = list(_hunks(mine, other))
    counts = Counter(mine + other)
    sources = {
        mine[at]: at
        for removed, _ in hunks
        for at in removed
        if counts[mine[at]] == 2 and mine[at].endswith(b"\n") and _LIST_ENTRY.match(mine[at])
    }
    return [
        (sources[other[at]], removed.start)
        for removed, added in hunks
        for at in added
        if other[at] in sources
    ]
