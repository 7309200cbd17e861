"""Which deleted file became which added one, when no one said."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.mapping import Mapping
from relocate.core.snapshot import Snapshot

RENAME_SIMILARITY = 0.5  # git's own threshold
_TINY = 400
_MOST_COMPARISONS = 200_000
_CHUNK = re.compile(rb"[^\n]{0,63}\n|[^\n]{1,64}")


class Side(NamedTuple):
    """The files on one side of a change: their blob ids, and how to read them."""

    ids: dict[str, str]
    read: Callable[[str], bytes]


class Inferred(NamedTuple):
    pairs: dict[str, str]
    # Deleted files that could be any of several added ones.
    unclear: dict[str, list[str]]


def chunks(data: bytes) -> Counter[bytes]:
    return Counter(_CHUNK.findall(data.replace(b"\r\n", b"\n")))


def similarity(first: Counter[bytes], second: Counter[bytes]) -> float:
    """Git's measure: the share of the larger file that lies in lines which both have."""
    sizes = [
        sum(len(chunk) * count for chunk, count in side.items()) for side in (first, second, first & second)
    ]
    return sizes[2] / max(sizes[0], sizes[1], 1)


def _shared_tail(first: str, second: str) -> int:
    return paths.shared_depth("/".join(first.split("/")[::-1]), "/".join(second.split("/")[::-1]))


def _directory_moves(pairs: dict[str, str]) -> dict[str, Counter[str]]:
    """For each old directory, where its files went."""
    votes: dict[str, Counter[str]] = {}
    for (old, new), count in Counter(
        (paths.parent(old), paths.parent(new)) for old, new in pairs.items()
    ).items():
        while old != new:
            votes.setdefault(old, Counter())[new] += count
            if not old or paths.name(old) != paths.name(new):
                break
            old, new = paths.parent(old), paths.parent(new)
    return votes


class _Pairing:
    def __init__(self, deleted: Side, added: Side) -> None:
        self._deleted, self._added = deleted, added
        self.old, self.new = dict(deleted.ids), dict(added.ids)
        self.pairs: dict[str, str] = {}
        self._old_chunks = cache(lambda path: chunks(deleted.read(path)))
        self._new_chunks = cache(lambda path: chunks(added.read(path)))

    def pair(self, old: str, new: str) -> None:
        if old in self.old and new in self.new:
            self.pairs[old] = new
            del self.old[old], self.new[new]

    def likeness(self, old: str, new: str) -> float:
        """Lines are too coarse a measure for a tiny file, so compare its characters."""
        score = similarity(self._old_chunks(old), self._new_chunks(new))
        if (
            score < RENAME_SIMILARITY
            and max(self._old_chunks(old).total(), self._new_chunks(new).total()) < 20
        ):
            texts = self._deleted.read(old), self._added.read(new)
            if all(0 < len(text) < _TINY for text in texts):
                return max(score, SequenceMatcher(None, *texts, autojunk=False).ratio() - 0.2)
        return score

    def groups(
        self, old_key: Callable[[str], object], new_key: Callable[[str], object]
    ) -> list[tuple[list[str], list[str]]]:
        found: dict[object, tuple[list[str], list[str]]] = {}
        for path in self.old:
            found.setdefault(old_key(path), ([], []))[0].append(path)
        for path in self.new:
            if (key := new_key(path)) in found:
                found[key][1].append(path)
        return [(old, new) for old, new in found.values() if new]

    def mutual_best(
        self, old: list[str], new: list[str], score: Callable[[str, str], float], least: float
    ) -> None:
        """Pair two files when each is the other's one best match."""
        if len(old) * len(new) > _MOST_COMPARISONS:
            return
        scores = {(a, b): value for a in old for b in new if (value := score(a, b)) >= least}
        best: dict[tuple[int, str], list[float]] = {}
        for pair, value in scores.items():
            for side in enumerate(pair):
                best[side] = sorted([*best.get(side, []), value])[-2:]
        for pair, value in scores.items():
            if all(best[side][-1] == value and best[side].count(value) == 1 for side in enumerate(pair)):
                self.pair(*pair)

    def by_neighbours(self) -> None:
        votes = _directory_moves(self.pairs)
        for old in list(self.old):
            for above in paths.ancestors(old):
                for home, _ in votes.get(above, Counter()).most_common():
                    self.pair(old, paths.child(home, paths.below(old, above)))


def infer(deleted: Side, added: Side, hints: Iterable[tuple[str, str]] = ()) -> Inferred:
    """From the surest evidence to the least: contents and name, neighbours, contents, name, likeness."""
    pairing = _Pairing(deleted, added)
    for old, new in pairing.groups(
        *(lambda path, side=side: (side.ids[path], paths.name(path)) for side in (deleted, added))
    ):
        pairing.mutual_best(old, new, _shared_tail, 1)
    pairing.by_neighbours()
    for old, new in pairing.groups(deleted.ids.get, added.ids.get):
        is_empty = not deleted.read(old[0]).strip()
        if len(old) == 1 == len(new) and (
            not is_empty
            or (paths.suffix(old[0]), paths.parent(old[0])) == (paths.suffix(new[0]), paths.parent(new[0]))
        ):
            pairing.pair(old[0], new[0])
    for hint in hints:
        pairing.pair(*hint)
    for old, new in pairing.groups(paths.name, paths.name):
        pairing.mutual_best(
            old, new, lambda a, b: (pairing.likeness(a, b) + 0.01) * (1 + _shared_tail(a, b)), 0.3
        )
    pairing.by_neighbours()
    for old, new in pairing.groups(_kind, _kind):
        pairing.mutual_best(old, new, pairing.likeness, RENAME_SIMILARITY)
    pairing.by_neighbours()
    unclear: dict[str, list[str]] = {}
    for keys in ((paths.name, paths.name), (deleted.ids.get, added.ids.get)):
        unclear |= {path: new for old, new in pairing.groups(*keys) for path in old}
    return Inferred(pairing.pairs, unclear)


def _kind(path: str) -> str:
    """`.h` may become `.hpp`, and `.c` may become `.cc`."""
    return paths.suffix(path)[:2]


def as_mapping(pairs: dict[str, str], before: Snapshot, after: Snapshot) -> Mapping:
    """Directories that went whole get a rule of their own, so that whatever else is in them follows."""
    rules: dict[str, str] = {}
    for directory, votes in sorted(_directory_moves(pairs).items()):
        home, count = votes.most_common(1)[0]
        is_gone = not after.is_directory(directory) or all(path in pairs for path in before.under(directory))
        if directory and is_gone and count == votes.total() and Mapping(rules)(directory) != home:
            rules[directory] = home
    by_directory = Mapping(dict(rules))
    rules |= {old: new for old, new in pairs.items() if by_directory(old) != new}
    rules |= {path: path for old in by_directory.rules for path in before.under(old) if path not in pairs}
    return Mapping(rules)
