"""The values of a build script, on all its branches at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from relocate.core import limits
from relocate.traced import values
from relocate.traced.values import Word

# What an expression may be: words, lists, tables, numbers or a build's own objects. None is nothing.
Choice = tuple[object, ...]

UNKNOWN: Choice = (values.unknown(),)


@dataclass(eq=False)
class Items:
    """A list. An item that may be None is there on some branches only."""

    items: list[Choice]


@dataclass(eq=False)
class Table:
    entries: dict[str, tuple[Word, Choice]]


def listed(items: Iterable[Choice]) -> Choice:
    found = list(islice(items, limits.BUILD_LIST_LENGTH + 1))
    return UNKNOWN if len(found) > limits.BUILD_LIST_LENGTH else (Items(found),)


def bounded(found: Iterable[object]) -> Choice:
    choice = tuple(dict.fromkeys(found))
    return choice if len(choice) <= limits.ALTERNATIVES else choice[: limits.ALTERNATIVES - 1] + UNKNOWN


def either(*choices: Choice) -> Choice:
    """Lists become one, so that a list to which each of many branches adds does not double each time."""
    found = list(dict.fromkeys(each for choice in choices for each in choice))
    lists = [each for each in found if isinstance(each, Items)]
    tables = [each for each in found if isinstance(each, Table)]
    others: list[object] = [each for each in found if not isinstance(each, Items | Table)]
    if len(lists) > 1:
        always = set.intersection(*(set(each.items) for each in lists))
        items = dict.fromkeys(item for each in lists for item in each.items)
        lists = [Items([item if item in always or None in item else (*item, None) for item in items])]
    if len(tables) > 1:
        keys = {text: key for table in tables for text, (key, _) in table.entries.items()}
        merged = {
            text: (key, either(*(table.entries[text][1] for table in tables if text in table.entries)))
            for text, key in keys.items()
        }
        tables = [Table(merged)]
    return bounded([*lists, *tables, *others])


def flattened(choice: Choice) -> Iterator[tuple[object, bool]]:
    """All that it holds, at any depth, and whether each is there only on some branches."""
    waiting, seen = [(each, len(choice) > 1) for each in reversed(choice)], set[Items]()
    while waiting:
        found, is_optional = waiting.pop()
        if found is not None and not isinstance(found, Items):
            yield found, is_optional
        elif found and found not in seen:
            seen.add(found)
            waiting += [
                (each, is_optional or len(item) > 1)
                for item in reversed(found.items)
                for each in reversed(item)
            ]


def words(choice: Choice) -> list[Word]:
    return [each for each, _ in flattened(choice) if isinstance(each, Word)]


def as_text(choice: Choice) -> list[Word]:
    """As it would be put into a string."""
    return [each if isinstance(each, Word) else values.unknown() for each in choice if each is not None]


def joined(*pieces: Choice) -> Choice:
    combinations = islice(product(*map(as_text, pieces)), limits.ALTERNATIVES)
    return tuple(values.concat(*combination) for combination in combinations) or UNKNOWN


def added(left: Choice, right: Choice) -> Choice:
    lists = [each for each in (*left, *right) if isinstance(each, Items)]
    if lists:
        return listed([*_items_of(left), *_items_of(right)])
    tables = [each for each in (*left, *right) if isinstance(each, Table)]
    if tables:
        return (Table({text: entry for table in tables for text, entry in table.entries.items()}),)
    return joined(left, right)


def _items_of(choice: Choice) -> list[Choice]:
    rest = tuple(each for each in choice if not isinstance(each, Items))
    items = [item for each in choice if isinstance(each, Items) for item in each.items]
    return items + [rest] * any(each is not None for each in rest)


def item(container: Choice, index: Choice, default: Choice = UNKNOWN) -> Choice:
    found: list[Choice] = []
    for each, key in product(container, index):
        if isinstance(each, Items) and isinstance(key, int):
            found.append(each.items[key] if -len(each.items) <= key < len(each.items) else default)
        elif isinstance(each, Table) and isinstance(key, Word) and values.UNKNOWN in key.text:
            found += [value for _, value in each.entries.values()] + [default] * (default is not UNKNOWN)
        elif isinstance(each, Table) and isinstance(key, Word):
            found.append(each.entries[key.text][1] if key.text in each.entries else default)
        elif each is not None:
            found.append(UNKNOWN)
    return either(*found) or UNKNOWN
