"""Which deleted file became which added one, when no one said."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import product
from typing import NamedTuple

from relocate.core import limits, paths
from relocate.core.mapping import Mapping
from relocate.core.snapshot import Snapshot

RENAME_SIMILARITY = 0.5  # git's own threshold
_NAMESAKE_SIMILARITY = 0.15  # for two files of one name
_TINY_BYTES = 400
_CHANCE_RESEMBLANCE = 0.2  # the share of characters that any two short pieces of code have in common
_SHORTLIST = 4
_CHUNK = re.compile(rb"[^\n]{0,63}\n|[^\n]{1,64}")

Pair = tuple[str, str]
Key = Callable[[str], Hashable]


class Side(NamedTuple):
    """The files on one side of a change: their blob ids, and how to read them."""

    ids: dict[str, str]
    read: Callable[[str], bytes]


class Inferred(NamedTuple):
    """The renames that were found, and those in doubt."""

    pairs: dict[str, str]
    # Deleted files that may be one of these added ones.
    unclear: dict[str, list[str]]


def infer(deleted: Side, added: Side, hints: dict[str, str] | None = None) -> Inferred:
    """Pair deleted files with added ones, surest evidence first. `hints` are renames that git saw."""
    if not deleted.ids or not added.ids:
        return Inferred({}, {})
    pairing = _Pairing(deleted, added)
    pairing.by_contents_and_name()
    pairing.by_neighbours()
    pairing.by_contents()
    pairing.by_name()
    pairing.by_neighbours()
    for old, new in (hints or {}).items():
        pairing.pair(old, new)
    pairing.by_similarity()
    pairing.by_siblings()
    pairing.by_neighbours()
    return Inferred(pairing.pairs, pairing.unclear())


def kind(path: str) -> str:
    """What a rename keeps of the extension: `.h` may become `.hpp`, and `.c` may become `.cc`."""
    return paths.suffix(path)[:2]


def chunks(data: bytes) -> Counter[bytes]:
    return Counter(_CHUNK.findall(data.replace(b"\r\n", b"\n")))


def similarity(first: Counter[bytes], second: Counter[bytes]) -> float:
    """Git's measure: the share of the larger file that lies in lines which both have."""
    return _size(first & second) / max(_size(first), _size(second), 1)


def _size(lines: Counter[bytes]) -> int:
    return sum(len(line) * count for line, count in lines.items())


def _shared_tail(first: str, second: str) -> int:
    return paths.shared_depth("/".join(first.split("/")[::-1]), "/".join(second.split("/")[::-1]))


class Neighbours:
    """For each old directory, where its files went."""

    def __init__(self, pairs: dict[str, str]) -> None:
        self.homes: dict[str, Counter[str]] = {}
        moves = Counter((paths.parent(old), paths.parent(new)) for old, new in pairs.items())
        for (old, new), count in moves.items():
            while old != new:
                self.homes.setdefault(old, Counter())[new] += count
                if not old or paths.name(old) != paths.name(new):
                    break
                old, new = paths.parent(old), paths.parent(new)

    def places(self, old: str) -> list[str]:
        """Where a file would be if it went with its neighbours."""
        places = (
            paths.child(home, paths.below(old, above))
            for above in paths.ancestors(old)
            for home in self.homes.get(above, ())
        )
        return list(dict.fromkeys(places))


class _Pairing:
    def __init__(self, deleted: Side, added: Side) -> None:
        self._deleted, self._added = deleted, added
        self._old, self._new = dict(deleted.ids), dict(added.ids)
        self._old_chunks = cache(lambda path: chunks(deleted.read(path)))
        self._new_chunks = cache(lambda path: chunks(added.read(path)))
        self._rivals: dict[str, list[str]] = {}
        self.pairs: dict[str, str] = {}

    def pair(self, old: str, new: str) -> None:
        if old in self._old and new in self._new:
            self.pairs[old] = new
            del self._old[old], self._new[new]

    def by_contents_and_name(self) -> None:
        candidates = self._candidates(
            lambda old: (self._old[old], paths.name(old)), lambda new: (self._new[new], paths.name(new))
        )
        self._pair_best({pair: _shared_tail(*pair) for pair in candidates})

    def by_neighbours(self) -> None:
        neighbours = Neighbours(self.pairs)
        candidates = [(old, new) for old in self._old for new in neighbours.places(old) if new in self._new]
        self._pair_best({pair: self._likeness(*pair) for pair in candidates})

    def by_contents(self) -> None:
        """Pair identical files. Empty ones must also share a directory and an extension."""
        candidates = self._candidates(self._old.get, self._new.get)
        self._pair_best(
            {
                (old, new): paths.parent(old) == paths.parent(new)
                for old, new in candidates
                if _size(self._old_chunks(old)) > 1
                or (paths.parent(old), paths.suffix(old)) == (paths.parent(new), paths.suffix(new))
            }
        )

    def by_name(self) -> None:
        scores = {}
        for pair in self._candidates(paths.name, paths.name):
            likeness, tail = self._likeness(*pair), _shared_tail(*pair)
            if likeness * tail >= _NAMESAKE_SIMILARITY:
                scores[pair] = likeness * (1 + tail)
        self._pair_best(scores)

    def by_similarity(self) -> None:
        scores = {pair: self._similarity(*pair) for pair in self._candidates(kind, kind)}
        self._pair_best({pair: score for pair, score in scores.items() if score >= RENAME_SIMILARITY})

    def by_siblings(self) -> None:
        """Pair `a.h` with `b.h` if `a.c` became `b.c`."""
        stems = {paths.stem(old): paths.stem(new) for old, new in self.pairs.items()}
        for old in list(self._old):
            stem = paths.stem(old)
            if stem in stems:
                self.pair(old, stems[stem] + old[len(stem) :])

    def unclear(self) -> dict[str, list[str]]:
        doubts = {(old, new) for old, rivals in self._rivals.items() for new in rivals}
        doubts.update(
            self._candidates(paths.name, paths.name), self._candidates(self._old.get, self._new.get)
        )
        doubts.update(
            pair
            for pair in self._candidates(self._tiny_kind(self._old_chunks), self._tiny_kind(self._new_chunks))
            if self._likeness(*pair) >= RENAME_SIMILARITY
        )
        found: dict[str, list[str]] = {}
        for old, new in sorted(doubts):
            if old in self._old and new in self._new:
                found.setdefault(old, []).append(new)
        return found

    @staticmethod
    def _tiny_kind(lines: Callable[[str], Counter[bytes]]) -> Key:
        return lambda path: (paths.parent(path), kind(path)) if _size(lines(path)) < _TINY_BYTES else path

    def _candidates(self, old_key: Key, new_key: Key) -> Iterator[Pair]:
        """The unpaired files whose keys agree."""
        groups: dict[Hashable, tuple[list[str], list[str]]] = {}
        for old in self._old:
            groups.setdefault(old_key(old), ([], []))[0].append(old)
        if not groups:
            return
        for new in self._new:
            if (key := new_key(new)) in groups:
                groups[key][1].append(new)
        for olds, news in groups.values():
            if len(olds) * len(news) <= limits.PAIRING_ALL_PAIRS:
                yield from product(olds, news)
            else:
                yield from self._shortlisted(olds, news)

    def _shortlisted(self, olds: list[str], news: list[str]) -> Iterator[Pair]:
        """The likeliest few of too many pairs: by their rare lines, and by the ends of their paths."""
        holders: dict[bytes, list[str]] = {}
        by_tail: dict[str, list[str]] = {}
        for new in news:
            for line in self._new_chunks(new):
                holders.setdefault(line, []).append(new)
            for tail in _tails(new):
                by_tail.setdefault(tail, []).append(new)
        for old in olds:
            namesakes = next((by_tail[tail] for tail in _tails(old) if tail in by_tail), [])
            shortlist = [*_sharing_most(self._old_chunks(old), holders), *namesakes[:_SHORTLIST]]
            yield from ((old, new) for new in dict.fromkeys(shortlist))

    def _pair_best(self, scores: dict[Pair, float]) -> None:
        """Pair two files when each is the other's one best match."""
        best_new = _best((old, new, score) for (old, new), score in scores.items())
        best_old = _best((new, old, score) for (old, new), score in scores.items())
        for old, rivals in best_new.items():
            if len(rivals) == 1 and best_old[rivals[0]] == [old]:
                self.pair(old, rivals[0])
            else:
                self._rivals[old] = rivals

    def _similarity(self, old: str, new: str) -> float:
        """Score two files by their lines. A small header's guard may have changed along with its name."""
        before, after = self._old_chunks(old), self._new_chunks(new)
        score = similarity(before, after)
        if score < RENAME_SIMILARITY and _size(before) < _TINY_BYTES:
            was, now = (paths.encode(paths.name(path)) for path in (old, new))
            old_guard, new_guard = (re.sub(rb"\W", b"_", name).upper() for name in (was, now))
            text = b"".join(before.elements()).replace(was, now).replace(old_guard, new_guard)
            return max(score, similarity(chunks(text), after))
        return score

    def _likeness(self, old: str, new: str) -> float:
        """Score two files by their lines and, since those are too coarse for a tiny file, its characters."""
        if self._deleted.ids[old] == self._added.ids[new]:
            return 1
        score = self._similarity(old, new)
        texts = [b"".join(lines.elements()) for lines in (self._old_chunks(old), self._new_chunks(new))]
        if score < RENAME_SIMILARITY and all(0 < len(text) < _TINY_BYTES for text in texts):
            ratio = SequenceMatcher(None, texts[0], texts[1], autojunk=False).ratio()
            return max(score, ratio - _CHANCE_RESEMBLANCE)
        return score


def _best(scored: Iterable[tuple[str, str, float]]) -> dict[str, list[str]]:
    """For each file, the matches that share its highest score."""
    highest: dict[str, float] = {}
    matches: dict[str, list[str]] = {}
    for path, match, score in scored:
        if path not in highest or score > highest[path]:
            highest[path], matches[path] = score, [match]
        elif score == highest[path]:
            matches[path].append(match)
    return matches


def _tails(path: str) -> list[str]:
    """The ways in which a path ends, longest first: `a/b/c`, `b/c` and `c`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _sharing_most(lines: Counter[bytes], holders: dict[bytes, list[str]]) -> list[str]:
    """The few files that have most of these lines. The rarest lines are looked up first, and not all."""
    shared: Counter[str] = Counter()
    lookups = 0
    for line in sorted(lines.keys() & holders.keys(), key=lambda line: (len(holders[line]), line)):
        lookups += len(holders[line])
        if lookups > limits.PAIRING_LOOKUPS:
            # With only common lines to go by, name several, so that the file is in doubt and not deleted.
            return [path for path, _ in shared.most_common(_SHORTLIST)] or holders[line][:_SHORTLIST]
        for path in holders[line]:
            shared[path] += len(line)
    return [path for path, _ in shared.most_common(_SHORTLIST)]


def as_mapping(pairs: dict[str, str], before: Snapshot, after: Snapshot, majority: float = 1) -> Mapping:
    """Turn renames into rules. A directory that went whole gets one, so all that is in it follows.

    A directory went whole if it is gone, and this `majority` of its files went to one place.
    """
    rules: dict[str, str] = {}
    for directory, votes in sorted(Neighbours(pairs).homes.items()):
        home, count = votes.most_common(1)[0]
        is_gone = not after.is_directory(directory) or all(path in pairs for path in before.under(directory))
        if directory and is_gone and count >= majority * votes.total() and Mapping(rules)(directory) != home:
            rules[directory] = home
    by_directory = Mapping(dict(rules))
    rules |= {old: new for old, new in pairs.items() if by_directory(old) != new}
    rules |= {path: path for old in by_directory.rules for path in before.under(old) if path not in pairs}
    return Mapping(rules)
