"""Includes whose name comes from a macro."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.core.build import SuppliedHeader
from relocate.core.patterns import any_of, matches
from relocate.languages.cpp.directives import GAP, Include, Sources
from relocate.languages.cpp.lexer import tokens

# For Snapshot.search, which takes only what git's and Python's engines share.
SEARCH_PATTERN = rb"#[ \t]*include[ \t]+[a-z_]"

_COMPUTED = re.compile(
    b"#" + GAP + rb"(?:include|include_next|import)[ \t]" + GAP + rb"([A-Za-z_][^\r\n]{0,400})"
)
_DEFINE = re.compile(
    b"#" + GAP + rb"define[ \t]++(\w++)(\([^()\n]{0,200}\))?" + GAP + rb"((?:[^\r\n\\]|\\\r?\n|\\){0,600})"
)
_HEADER_NAME = re.compile(rb'"([^"\r\n]+)"|<([^>\r\n]+)>')
_DEEPEST = 12
_LONGEST = 400


class Macro(NamedTuple):
    parameters: list[str] | None
    body: list[str]
    path: str
    at: int
    body_start: int


class Computed(NamedTuple):
    path: str
    at: int
    words: list[str]


def _words(text: bytes) -> list[str]:
    return [
        paths.decode(token.text)
        for token in tokens(text)
        if token.kind not in ("space", "comment", "newline")
    ]


def as_include(header: SuppliedHeader) -> Include:
    path, start, end = header.at
    return Include(header.written, header.angled, "macro", start, start, end, path)


class ComputedIncludes:
    def __init__(self, sources: Sources, candidates: list[str]) -> None:
        self._sources = sources
        text = sources.snapshot.text
        self.uses = [
            Computed(path, found.start(), _words(found[1]))
            for path in candidates
            for found in matches(_COMPUTED, text(path))
            if sources.is_live(path, found.start())
        ]
        self._macros: dict[str, list[Macro]] = {}
        wanted = {word for use in self.uses for word in use.words}
        for _ in range(3):  # a macro may lead to another
            self._load(wanted, candidates)
            wanted = {word for name in wanted for macro in self._macros.get(name, []) for word in macro.body}
            wanted -= self._macros.keys()

    def _load(self, names: set[str], candidates: Iterable[str]) -> None:
        names = {name for name in names if name.isidentifier() and len(name) > 1}
        if not names:
            return
        finder = re.compile(rb"define[ \t]++" + any_of(names) + rb"\b")
        for path in candidates:
            text = self._sources.snapshot.text(path)
            for hit in matches(finder, text):
                found = _DEFINE.match(text, max(text.rfind(b"#", max(hit.start() - 80, 0), hit.start()), 0))
                if found and found.end(1) == hit.end() and self._sources.is_live(path, found.start()):
                    parameters = (
                        None if found[2] is None else [w for w in _words(found[2]) if w.isidentifier()]
                    )
                    macro = Macro(parameters, _words(found[3]), path, found.start(), found.start(3))
                    self._macros.setdefault(paths.decode(found[1]), []).append(macro)

    def held_names(self, supplied: list[SuppliedHeader]) -> dict[str, list[Include]]:
        """`#define HEADER "a.h"` is an include like any other, of each file that includes HEADER."""
        found: dict[str, list[Include]] = {}
        for use in self.uses:
            names = use.words[:1] if len(use.words) == 1 else []
            for name in names:
                held = [as_include(header) for header in supplied if header.macro == name]
                for macro in self._macros.get(name, []):
                    if include := self._held_by(macro):
                        held.append(include)
                    elif len(macro.body) == 1 and macro.body[0] not in names:
                        names.append(macro.body[0])
                found.setdefault(use.path, []).extend(held)
        return found

    def _held_by(self, macro: Macro) -> Include | None:
        held = _HEADER_NAME.match(self._sources.snapshot.text(macro.path), macro.body_start)
        if not held or macro.parameters is not None:
            return None
        group = held.lastindex or 0
        return Include(
            paths.decode(held[group]), group == 2, "macro", macro.at, *held.span(group), macro.path
        )

    def assembled(self) -> Iterator[tuple[Computed, str]]:
        """The uses whose names are put together from pieces, each with the name as far as it is known."""
        for use in self.uses:
            if pattern := self._pattern(use):
                yield use, pattern.replace("*", paths.UNKNOWN)

    def _pattern(self, use: Computed) -> str | None:
        """The name that a use comes to, with `*` for each macro that has no one definition."""
        definitions = self._macros.get(use.words[0], []) if len(use.words) == 1 else None
        if definitions is not None and all(self._held_by(macro) or not macro.body for macro in definitions):
            return None
        text = "".join(self._expand(use.words, use.path, 0)).strip('"<>')
        text = re.sub(r"\*+", "*", text.replace('"', ""))
        is_path = re.fullmatch(r"[\w./*+-]+", text) and ("." in text or "/" in text)
        return text if is_path and re.search(r"\w", paths.stem(text)) else None

    def _definition(self, name: str, path: str) -> Macro | None:
        known = self._macros.get(name, [])
        known = [macro for macro in known if macro.path == path] or known
        return known[0] if known and all(macro.body == known[0].body for macro in known) else None

    def _expand(self, words: list[str], path: str, depth: int) -> list[str]:
        result: list[str] = []
        index = 0
        while index < len(words) and len(result) < _LONGEST:
            word, macro = words[index], self._definition(words[index], path) if depth < _DEEPEST else None
            index += 1
            if words[index : index + 1] == ["("] and word.isidentifier():
                arguments, index = _arguments(words, index)
                # An unknown function-like macro here is, as a rule, one that adds the quotes.
                body = arguments[0] if len(arguments) == 1 else ["*"]
                if macro and macro.parameters is not None:
                    given = dict(zip(macro.parameters, arguments, strict=False))
                    body = [piece for part in macro.body for piece in given.get(part, [part])][:_LONGEST]
                result += self._expand(body, path, depth + 1) if depth < _DEEPEST else ["*"]
            elif macro and macro.parameters is None:
                result += self._expand(macro.body, path, depth + 1)
            elif word not in ("#", "##"):
                result.append("*" if (word.isupper() and len(word) > 1) or word in self._macros else word)
        return result


def _arguments(words: list[str], opener: int) -> tuple[list[list[str]], int]:
    arguments: list[list[str]] = [[]]
    depth = 0
    for index in range(opener + 1, len(words)):
        word = words[index]
        if word == ")" and not depth:
            return arguments, index + 1
        depth += (word == "(") - (word == ")")
        if word == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(word)
    return arguments, len(words)
