"""What a call reads and writes.

Every collection of the state and of the evaluation is watched, unless it is listed here as a mere note.
So one that is added later is covered too: a call that uses it in a way not foreseen is never replayed.
"""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

from relocate.core.snapshot import Snapshot
from relocate.languages.cmake.evaluation.remembering.code import digest
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Directory

# No command's result depends on these, and they matter only for what is in focus.
_NOTES = frozenset(
    {
        *("uses", "not_paths", "outside", "same_text", "filters", "prose", "repeated", "call_conditions"),
        *("linker_inputs", "linked", "recorded_fields", "globbed", "macro_arguments", "answers"),
    }
)
# Notes that a call starts afresh, so that it is seen to make those too that an earlier call has made.
_OWN_NOTES = ("assigned", "loose_names", "names", "embedded")
# The lists to which a replayed call may add.
_APPENDED = frozenset({"installed", "library_directories"})


def holder_of(state: State, name: str) -> object:
    return state if hasattr(state, name) else state.found


def content_of(state: State, name: str, key: Any) -> Any:
    """What a dictionary has for a key, or whether a set has it."""
    collection = getattr(holder_of(state, name), name)
    return collection.get(key) if isinstance(collection, dict) else key in collection


def answer(tree: Snapshot, question: str, path: str) -> object:
    found = getattr(tree, question)(path)
    return digest(found.decode("latin-1")) if isinstance(found, bytes) else found


def extent(directory: Directory) -> tuple[object, ...]:
    """It changes whenever the directory does, since its lists only grow."""
    return tuple([len(each) if type(each) is list else each for each in vars(directory).values()])


class _WatchedTree:
    def __init__(self, tree: Snapshot, watch: "Watch") -> None:
        self._tree, self._watch = tree, watch

    def _ask(self, question: str, path: str) -> Any:
        self._watch.questions.add((question, path))
        return getattr(self._tree, question)(path)

    def __contains__(self, path: str) -> Any:
        return self._ask("__contains__", path)

    def __getattr__(self, name: str) -> Any:
        if name in ("exists", "is_directory", "known_as", "text"):
            return lambda path: self._ask(name, path)
        self._watch.is_repeatable = False
        return getattr(self._tree, name)


class _WatchedDictionary(MutableMapping[Any, Any]):
    def __init__(self, items: dict[Any, Any], watch: "Watch") -> None:
        self._items, self._watch = items, watch
        # What each key that was used had at first.
        self.before: dict[Any, Any] = {}

    def get(self, key: Any, default: Any = None) -> Any:
        if key not in self.before:
            self.before[key] = self._items.get(key)
        return self._items.get(key, default)

    def __contains__(self, key: Any) -> bool:
        return self.get(key, self) is not self

    def __getitem__(self, key: Any) -> Any:
        self.get(key)
        return self._items[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self.get(key)
        self._watch.is_repeatable &= value is not None
        self._items[key] = value

    def __ior__(self, other: Mapping[Any, Any]) -> "_WatchedDictionary":
        self.update(other)
        return self

    def _whole(self) -> dict[Any, Any]:
        self._watch.is_repeatable = False
        return self._items

    def __delitem__(self, key: Any) -> None:
        del self._whole()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())


class _WatchedSet:
    def __init__(self, items: set[Any], watch: "Watch") -> None:
        self._items, self._watch = items, watch
        self.before: dict[Any, bool] = {}

    def __contains__(self, key: Any) -> bool:
        self.before.setdefault(key, key in self._items)
        return key in self._items

    def add(self, key: Any) -> None:
        if key not in self:
            self._items.add(key)

    def update(self, keys: Iterable[Any]) -> None:
        for key in keys:
            self.add(key)

    def __ior__(self, keys: Iterable[Any]) -> "_WatchedSet":
        self.update(keys)
        return self

    def __iter__(self) -> Iterator[Any]:
        self._watch.is_repeatable = False
        return iter(self._items)


class Watch:
    """What one call has done."""

    def __init__(self) -> None:
        self.is_repeatable = True
        self.questions: set[tuple[str, str]] = set()
        # By the name of the collection: what each key had before the call, and the items that it added.
        self.before: dict[str, dict[Any, Any]] = {}
        self.appended: dict[str, list[Any]] = {}
        self.notes: dict[str, Any] = {}

    @contextmanager
    def over(self, state: State) -> Iterator[None]:
        found = state.found
        real = vars(found) | vars(state)
        lengths = {name: len(each) for name, each in real.items() if type(each) is list}
        settings = extent(state.directory), state.policies
        watchers = {
            name: _WatchedDictionary(each, self) if type(each) is dict else _WatchedSet(each, self)
            for name, each in real.items()
            if type(each) in (dict, set) and name not in _NOTES and name not in _OWN_NOTES
        }
        self.notes = {name: {} for name in _OWN_NOTES}
        tree = _WatchedTree(state.snapshot, self)
        stand_ins = {"snapshot": tree, "tree": tree, **watchers, **self.notes}
        _replace(state, stand_ins)
        yield
        self.is_repeatable &= all(
            getattr(holder_of(state, name), name) is it for name, it in stand_ins.items()
        )
        _replace(state, {name: real[name] for name in stand_ins})

        found.assigned |= self.notes["assigned"]
        found.loose_names |= self.notes["loose_names"]
        for key, words in self.notes["names"].items():
            known = found.names.setdefault(key, {})
            known |= {word: defines or known.get(word, False) for word, defines in words.items()}
        self.before = {name: watcher.before for name, watcher in watchers.items() if watcher.before}
        added = {name: getattr(holder_of(state, name), name)[length:] for name, length in lengths.items()}
        self.notes |= {name: added[name] for name in added.keys() & _NOTES}
        self.appended = {name: items for name, items in added.items() if items and name not in _NOTES}
        self.is_repeatable &= self.appended.keys() <= _APPENDED
        self.is_repeatable &= settings == (extent(state.directory), state.policies)


def _replace(state: State, collections: dict[str, Any]) -> None:
    for attributes in (vars(state), vars(state.found)):
        attributes |= {name: collections[name] for name in collections.keys() & attributes.keys()}
