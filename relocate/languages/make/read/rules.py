"""Finds the tracked file behind a word: itself, or what the rules and VPATH make it from."""

import re
from collections.abc import Hashable, Iterator
from functools import cache
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.generators import Generators
from relocate.languages.make.read import patterns
from relocate.languages.make.read.interpreter import Interpreter, Rule
from relocate.languages.make.read.model import MakeModel, Search
from relocate.traced import command_lines, tracing, values
from relocate.traced.model import ComputedPath, Role, Use, matching
from relocate.traced.statements import Argument
from relocate.traced.values import Word

_SUFFIX_RULE = re.compile(r"(\.[A-Za-z+]{1,4})(\.(?:\w+|\x03))?")
_OBJECT = re.compile(r"\.(?:[a-z]?o|obj|os|pic|bc|\x03)$")
_LONGEST_CHAIN = 3


class Implicit(NamedTuple):
    rule: Rule
    target: Word
    source: Word


class Way(NamedTuple):
    """One place where make looks."""

    word: Word
    whole: Word
    implicit: Implicit | None = None
    directory: Word | None = None


def is_object(word: Word) -> bool:
    return _OBJECT.search(word.text) is not None


def key(word: Word) -> str:
    return word.text.removeprefix("./")


class Rules:
    def __init__(self, make: Interpreter, model: MakeModel) -> None:
        self._make, self._model, self._tree = make, model, model.tree
        self._generators = Generators()
        self.explicit: dict[str, list[Rule]] = {}
        self.implicit: list[Implicit] = []
        for rule in sorted(make.rules, key=lambda rule: rule.is_built_in):
            for target in rule.targets:
                self._add(rule, target)
        self.phony = {key(word) for rule in self.explicit.get(".PHONY", ()) for word in rule.prerequisites}
        everywhere = values.words(make.value_of("VPATH"))
        self.vpaths = make.vpaths + [
            ("%", part) for word in everywhere for part in command_lines.pieces(word)
        ]
        self._prerequisites = {key(word) for rule in make.rules for word in rule.prerequisites}
        self._made: dict[Hashable, Way] = {}
        self._not_found: set[tuple[str, str, bool]] = set()
        # For each use of a source, the rule that makes something of it.
        self.makers: dict[Use, Rule] = {}

    def _add(self, rule: Rule, target: Word) -> None:
        suffixes = _SUFFIX_RULE.fullmatch(target.text) if not rule.prerequisites else None
        if suffixes and filetypes.is_c_family("a" + suffixes[1]):
            self.implicit.append(Implicit(rule, *(values.fixed("%" + (suffixes[at] or "")) for at in (2, 1))))
        elif "%" not in target.text:
            self.explicit.setdefault(key(target), []).append(rule)
        elif rule.statement.recipe:
            self.implicit += _implicit(rule, target)

    def recipe_for(self, word: Word) -> Rule | None:
        """The rule that says outright how to make it."""
        return next((rule for rule in self.explicit.get(key(word), ()) if rule.statement.recipe), None)

    def _ways(self, word: Word, base: Word, chain: tuple[Implicit, ...] = ()) -> Iterator[Way]:
        first = chain[0] if chain else None
        yield Way(word, values.rooted(word, base), first)
        for pattern, directory in () if values.has_root(word.text) else self.vpaths:
            if patterns.stem_span(word.text, pattern):
                yield Way(word, values.rooted(word, values.rooted(directory, base)), first, directory)
        if len(chain) == _LONGEST_CHAIN or key(word) in self.phony:
            return
        for implicit in self._implicit_rules_for(word):
            is_static = implicit.rule.pattern is not None
            fits_anything = implicit.target.text == "%" and not is_static
            if implicit in chain or (fits_anything and (chain or paths.suffix(word.text))):
                continue
            source = patterns.prerequisite(word, implicit.target, implicit.source, is_static)
            if source and self._has_its_headers(word, base, implicit):
                yield from self._ways(source, base, (*chain, implicit))

    def _has_its_headers(self, word: Word, base: Word, implicit: Implicit) -> bool:
        """`%.o: %.c %.h` holds only for a source that has such a header."""
        rule = implicit.rule
        headers = (each for each in rule.prerequisites if "%" in each.text and filetypes.is_header(each.text))
        needed = (patterns.prerequisite(word, implicit.target, each, bool(rule.pattern)) for each in headers)
        return all(
            key(each) in self.explicit
            or any(map(self._is_there, self._ways(each, base, (implicit,) * _LONGEST_CHAIN)))
            for each in needed
            if each and each.text != word.text
        )

    def _implicit_rules_for(self, word: Word) -> list[Implicit]:
        rules = self.explicit.get(key(word), ())
        static = [each for rule in rules if rule.pattern for each in _implicit(rule, rule.pattern)]
        if self.recipe_for(word):
            return static
        return static + self.implicit

    def _is_there(self, way: Way) -> bool:
        return values.to_path(way.whole.text) in self._tree.modes

    def _first_way(self, word: Word, base: Word) -> Way | None:
        """Many rules list the same objects, through one variable."""
        origin = word.text, base.text, tuple(tracing.literals(word))
        way = self._made.get(origin) or next(filter(self._is_there, self._ways(word, base)), None)
        if way and way.implicit:
            self._made[origin] = way
        return way

    def record(
        self, word: Word, argument: Argument, base: Word | None = None, is_file: bool = False
    ) -> Use | None:
        """Record a word if it is a path. Unless its place says that it `is_file`, it must look like one."""
        base = base or self._make.base
        if word.text == values.UNKNOWN or (word.text, base.text, is_file) in self._not_found:
            return None
        count, use = len(self._model.uses), self._record(word, argument, base, is_file)
        use = None if use and use.is_doubtful else use
        if use is None and key(word) in self.explicit and word.text.startswith("./"):
            self._model.not_paths.append(word)  # a program that is made here
        elif len(self._model.uses) == count:
            self._not_found.add((word.text, base.text, is_file))
        return use

    def _record(self, word: Word, argument: Argument, base: Word, is_file: bool) -> Use | None:
        looks_like_one = "/" in word.text or bool(paths.suffix(word.text))
        if "%" in word.text or "*" in word.text:
            return self._record_pattern(word, base, argument)
        if not looks_like_one and (not is_file or key(word) in self.phony):
            self._record_doubt(word, base, argument)
            return None
        way = self._first_way(word, base)
        if way is None:
            return self._record_untracked(word, base, argument, is_file)
        if way.implicit and not is_file and not is_object(word) and key(word) not in self._prerequisites:
            return self._record_untracked(word, base, argument, is_file)
        use = Use(Role.FILE, way.word, way.whole, values.to_path(way.whole.text) or "", argument, base)
        self._model.uses.append(use)
        if way.implicit or self.vpaths:
            use.ways = cache(lambda: [way.whole for way in self._ways(word, base)])
            self._model.searches[use] = Search(directory=way.directory)
        if way.implicit:
            use.listed, self.makers[use] = word, way.implicit.rule
            use.is_made_by_default = way.implicit.rule.is_built_in
            self._model.searches[use] = Search(
                way.implicit.rule.statement, way.implicit.source, way.directory
            )
        return use

    def _record_doubt(self, word: Word, base: Word, argument: Argument) -> None:
        is_there = key(word) in self.explicit or self._tree.exists(self._make.path_of(word, base) or "..")
        if is_there and (use := self._model.use(word, base, argument)):
            use.is_doubtful = True

    def _record_pattern(self, word: Word, base: Word, argument: Argument) -> Use | None:
        """One with no directory, such as `%.c`, is for files anywhere."""
        path = self._make.path_of(word, base)
        if path is None or "%" not in word.text or "/" not in word.text.partition("%")[0].lstrip("./"):
            return None
        use = self._model.use(word, base, argument, Role.PATTERN)
        if use:
            use.matches = tuple(matching(self._tree, path))
        return use

    def _record_untracked(self, word: Word, base: Word, argument: Argument, is_file: bool) -> Use | None:
        path = self._make.path_of(word, base)
        if path is None:
            self._record_computed(word, base, argument)
            return None
        if self._tree.is_directory(path):
            if "/" in word.text:
                return self._model.use(word, base, argument)
            self._record_doubt(word, base, argument)
            return None
        source, is_named = self._source_of(word, path), is_file or bool(paths.suffix(path))
        is_placed = "/" in key(word) and (
            self._tree.is_directory(paths.parent(path)) or paths.climbs(word.text)
        )
        use = self._model.use(word, base, argument) if source or is_placed or is_named else None
        if use:
            use.is_doubtful = not source and not is_placed
            use.source, use.is_where_it_is_made = (
                source,
                base is self._make.base and "/" not in key(word) and key(word) in self.explicit,
            )
        return use

    def _record_computed(self, word: Word, base: Word, argument: Argument) -> None:
        """An object stands for a source with any extension."""
        path = values.to_path(values.rooted(word, base).text) or ""
        if values.UNKNOWN in paths.stem(path):
            source = f"{paths.stem(path)}.{values.UNKNOWN}" if is_object(word) else path
            self._model.computed_paths.append(ComputedPath(source, word, argument))

    def _source_of(self, word: Word, path: str) -> str | None:
        """The file after which an object or a generated file is named."""
        if generator := self._generators.of(path, self._tree):
            return generator.source_of(path)
        if path + ".in" in self._tree:
            return path + ".in"
        stem = paths.name(path).partition(".")[0]
        if not is_object(word) and paths.suffix(path) != ".d":
            return None
        program, dash, rest = stem.partition("-")
        if dash and f"{program}_SOURCES" in self._make.variables.defined:  # Automake's `app-main.o`
            stem = rest
        named = [
            self._make.path_of(each)
            for rule in self.explicit.get(key(word), ())
            for each in rule.prerequisites
        ]
        beside = [
            paths.child(paths.parent(path), stem + suffix) for suffix in sorted(filetypes.COMPILED | {".S"})
        ]
        sources = (
            each for each in (*named, *beside) if each and each in self._tree and filetypes.is_compiled(each)
        )
        return next((each for each in sources if paths.stem(paths.name(each)) == stem), None)


def _implicit(rule: Rule, target: Word) -> list[Implicit]:
    """The first prerequisite with a `%`, as each branch has it."""
    sources = [word for word in rule.prerequisites if "%" in word.text]
    ending = sources[0].text.partition("%")[2] if sources else ""
    return [Implicit(rule, target, source) for source in sources if source.text.endswith("%" + ending)]
