"""Finds words by what goes into them, so that a move need not go through all those of a large build."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from relocate.traced.values import Anchor, Derived, Literal, Substitution, Word

Item = TypeVar("Item")
# Text in a file, which an edit can reach.
Site = Literal | Substitution
SiteKey = tuple[str, int, int]


def site_key(site: Site) -> SiteKey:
    return site.argument.command.path, site.start, site.end


def site_keys(word: Word) -> Iterator[SiteKey]:
    return (site_key(part) for part in _inputs(word) if not isinstance(part, Anchor))


def _inputs(word: Word) -> list[Site | Anchor]:
    """All that an edit or a move can change in a word."""
    found: list[Site | Anchor] = []
    words = [word]
    for each in words:
        for part in each.parts:
            if isinstance(part, Substitution):
                words.append(part.word)
                found.append(part)
            elif isinstance(part, Derived):
                words += part.inputs
            elif isinstance(part, (Literal, Anchor)):
                found.append(part)
    return found


class WordIndex(Generic[Item]):
    """Items, each with a word. It gives them in the order in which it got them."""

    def __init__(self, items: Iterable[Item], word_of: Callable[[Item], Word]) -> None:
        self.items = list(items)
        self._numbers: dict[SiteKey | Anchor, list[int]] = {}
        for number, item in enumerate(self.items):
            for part in _inputs(word_of(item)):
                key = part if isinstance(part, Anchor) else site_key(part)
                self._numbers.setdefault(key, []).append(number)
        self.anchors = [key for key in self._numbers if isinstance(key, Anchor)]

    def holding(self, inputs: Iterable[SiteKey | Anchor]) -> list[Item]:
        """The items whose words have any of these in them."""
        numbers = {number for key in inputs for number in self._numbers.get(key, ())}
        return [self.items[number] for number in sorted(numbers)]
