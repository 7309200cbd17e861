"""The module names that one file writes: in its code, its examples, its strings and its prose."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from relocate.core import filetypes, paths, patterns
from relocate.core.snapshot import Snapshot
from relocate.core.text import Span, Spans
from relocate.languages.cpp import lexer as cpp_lexer
from relocate.languages.python import files
from relocate.languages.python.syntax import lexer
from relocate.languages.python.syntax.code import Code, Example, SourceFile, source_file
from relocate.languages.python.syntax.dotted_names import (
    DottedName,
    Evidence,
    dotted_names,
    package_directories,
)
from relocate.languages.python.syntax.imports import Import, Imported, Name
from relocate.languages.python.syntax.lexer import Chain
from relocate.languages.text.formats import is_history

# Their imports and dotted names look like Python's, and are their own.
_OTHER_LANGUAGES = re.compile(
    r"\.(?:java|kt|scala|groovy|gradle|cs|d|go|rs|swift|m?jsx?|tsx?|qml|hs|lua|proto|thrift|fbs|lock|svg)"
)
_SETTINGS = (".toml", ".cfg", ".ini", ".coveragerc", ".importlinter")


class Citation(NamedTuple):
    """A name that may lead to a module."""

    holder: str
    # The text that spells it.
    span: Span
    name: Name
    # How many of its parts must be modules. The rest may be attributes.
    path_length: int
    is_cimport: bool = False

    @classmethod
    def of_import(cls, holder: str, imported: Imported) -> "Citation":
        statement = imported.statement
        span = statement.start, statement.end
        return cls(holder, span, imported.name, imported.path_length, statement.keyword == "cimport")

    @classmethod
    def of_use(cls, holder: str, imported: Imported, chain: Chain) -> "Citation":
        """Of the variable that an import binds, with its attributes."""
        whole = cls.of_import(holder, imported)
        if imported.binds_top:
            return whole._replace(span=chain.span, name=Name(0, chain.parts), path_length=1)
        return whole._replace(name=whole.name.plus(chain.parts[bool(imported.alias.name.parts) :]))


class Words:
    """The parts of module names that are of interest."""

    def __init__(self, words: Collection[str]) -> None:
        self.all = frozenset(words)
        self.finder = re.compile(patterns.any_of(words) + rb"(?!\w)")


class Holder:
    """It gives the names that hold one of the words or lie in the spans, and if `is_whole` every import."""

    def __init__(self, tree: Snapshot, path: str, words: Words, is_whole: bool, spans: Spans | None) -> None:
        self.path, self.text, self.is_source = path, tree.text(path), files.is_source(tree, path)
        self._tree, self._words, self._is_whole, self._spans = tree, words, is_whole, spans or Spans(())
        found = (word.start() for word in words.finder.finditer(self.text))
        self._offsets = [start for start in found if not re.match(rb"\w", self.text[start - 1 : start])]
        self._offsets = sorted({*self._offsets, *self._spans.starts})

    @property
    def source(self) -> SourceFile | None:
        is_wanted = self.is_source and (self._is_whole or self._offsets)
        return source_file(self.text) if is_wanted else None

    def imports(self, code: Code) -> Iterator[Imported]:
        for statement in code.imports:
            is_relative = statement.source and statement.source.level
            if self._wants(statement) and (code is self.source or not is_relative):
                yield from (Imported(statement, alias) for alias in statement.aliases)

    def _wants(self, statement: Import) -> bool:
        names = (statement.name_of(alias).parts for alias in statement.aliases)
        is_spelled = any(not self._words.all.isdisjoint(parts) for parts in names)
        return self._is_whole or is_spelled or self._spans.overlaps(statement.start, statement.end)

    def has_uses(self, code: Code) -> bool:
        """Is anything of interest outside the imports? If not, the code need not be parsed."""
        return any(offset not in code.import_spans for offset in self._offsets)

    def wants(self, chain: Chain) -> bool:
        return not self._words.all.isdisjoint(chain.parts) or self._spans.overlaps(*chain.span)

    @cached_property
    def _prose(self) -> Spans:
        """The parts of the file that are not its own code."""
        if not self._offsets or is_history(self.path) or _OTHER_LANGUAGES.fullmatch(paths.suffix(self.path)):
            return Spans(())
        if self.is_source:
            return Spans(lexer.comments_and_strings(self.text))
        if filetypes.is_c_family(self.path):
            return cpp_lexer.comments_and_strings(self.text, len(self.text))
        return Spans([(0, len(self.text))])

    @cached_property
    def examples(self) -> list[Example]:
        passages = dict.fromkeys(filter(None, map(self._prose.around, self._offsets)))
        return [example for span in passages if (example := Example(self.text, span)).imports]

    @cached_property
    def dotted_names(self) -> list[DottedName]:
        statements = Spans((each.start, each.end) for example in self.examples for each in example.imports)
        offsets = (offset for offset in self._offsets if offset in self._prose and offset not in statements)
        found = dotted_names(self.text, offsets, self.path.removesuffix(".in").endswith(_SETTINGS))
        homes = package_directories(self.text) if filetypes.is_cmake(self.path) else ()
        return [name for name in (*found, *homes) if self.wants(name.chain) and not self._names_a_page(name)]

    def _names_a_page(self, name: DottedName) -> bool:
        """sphinx-apidoc calls a page after its module, and a table of contents means the page."""
        start, end = name.span
        page = paths.child(paths.parent(self.path), paths.decode(self.text[start:end]))
        is_entry = self.text[start - 1 : start].isspace() and not self.text[end : end + 1].strip()
        is_page = any(
            page + suffix in self._tree and page + suffix != self.path for suffix in (".rst", ".md")
        )
        return name.evidence is Evidence.PROSE and is_entry and is_page

    def is_run(self, name: DottedName) -> bool:
        """Does a program or a build look this name up, so that it breaks if it is stale?"""
        if self.is_source or filetypes.is_c_family(self.path):
            start = (self._prose.around(name.span[0]) or name.span)[0]
            is_string = not self.text.startswith((b"#", b"/", b'"""', b"'''"), start)
            return is_string and name.evidence >= (Evidence.STRING if self.is_source else Evidence.MODULE)
        is_entry_point = bool(name.attribute) and self.path.endswith(files.PACKAGING_FILES)
        return is_entry_point or (filetypes.is_code(self.path) and name.evidence is Evidence.MODULE)
