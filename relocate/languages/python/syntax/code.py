"""A piece of Python: a whole file, or the examples in a document or a string."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property, lru_cache

from relocate.core import paths
from relocate.core.text import Span, Spans
from relocate.languages.python.syntax import lexer
from relocate.languages.python.syntax.dotted_names import ends_like_a_file_or_host
from relocate.languages.python.syntax.imports import Import, Imported, imports_in
from relocate.languages.python.syntax.lexer import Chain
from relocate.languages.python.syntax.parsing import parse
from relocate.languages.python.syntax.scopes import with_scopes
from relocate.languages.python.syntax.variables import Use, Variables, chains_in, without_scopes

# Doctests and type comments see the module's variables.
_SEES_THE_MODULE = re.compile(rb">>> .*(?:\n[ \t]*\.\.\. .*)*|\# type: .*")
_ALL = re.compile(rb"(?m)^[ \t]*__all__\b[^=(\[\n]*+(?:=[^(\[\n]*+)?[(\[]++[^)\]]*+")
_DEFINITION = re.compile(rb"(?m)^(?:(?:def|class) +(%s)|(%s) += )" % (lexer.NAME, lexer.NAME))
_SCRIPT = re.compile(rb"""\A#!|^if\s*\(?__name__\s*==\s*["']__main__""", re.MULTILINE)


class Code(ABC):
    text: bytes
    imports: list[Import]

    @property
    @abstractmethod
    def variables(self) -> Variables: ...

    @cached_property
    def imported(self) -> list[Imported]:
        return [Imported(statement, alias) for statement in self.imports for alias in statement.aliases]

    @cached_property
    def stars(self) -> list[Imported]:
        return [each for each in self.imported if not each.alias.name.parts]

    @cached_property
    def import_spans(self) -> Spans:
        return Spans((statement.start, statement.end) for statement in self.imports)


class Example(Code):
    """The imports that stand in prose, with the names that follow them there."""

    def __init__(self, text: bytes, span: Span) -> None:
        self.text, self._end = text, span[1]
        self.imports = list(imports_in(text, text, *span))

    @cached_property
    def variables(self) -> Variables:
        start = self.imports[0].start if self.imports else self._end
        chains = (
            chain for chain in chains_in(self.text, start, self._end) if not self._is_file_or_host(chain)
        )
        return without_scopes(self.text, chains, self.imports, is_prose=True)

    def _is_file_or_host(self, chain: Chain) -> bool:
        is_called = self.text.startswith(b"(", chain.ends[-1])
        return len(chain.parts) > 1 and ends_like_a_file_or_host(chain) and not is_called


class SourceFile(Code):
    def __init__(self, text: bytes) -> None:
        self.text = text
        self.imports = list(imports_in(text, lexer.code_only(text), 0, len(text)))

    @cached_property
    def variables(self) -> Variables:
        """Parsing is what costs, so ask only where the imports do not tell enough."""
        if parsed := parse(self.text):
            variables = with_scopes(self.text, parsed, self.imports)
        else:
            variables = without_scopes(self.text, self._chains(), self.imports, is_prose=False)
        for chain in self._chains_in_prose():
            if (variable := variables.top.variables.get(chain.parts[0])) and variable.imports:
                variable.uses.append(Use(chain, variables.top))
        return variables

    def _chains(self) -> Iterator[Chain]:
        yield from chains_in(lexer.code_only(self.text), 0, len(self.text))
        for span in lexer.comments_and_strings(self.text):
            for field in lexer.replacement_fields(self.text, *span):
                yield from chains_in(self.text, *field)

    def _chains_in_prose(self) -> Iterator[Chain]:
        if b">>> " not in self.text and b"# type: " not in self.text:
            return
        for span in lexer.comments_and_strings(self.text):
            own = {each.alias.local for each in Example(self.text, span).imported}
            for line in _SEES_THE_MODULE.finditer(self.text, *span):
                if b"import " not in line[0]:
                    yield from (
                        each for each in chains_in(self.text, *line.span()) if each.parts[0] not in own
                    )

    @cached_property
    def defined(self) -> set[str]:
        """The names that an unindented statement defines or assigns, and no import binds."""
        found = _DEFINITION.finditer(lexer.code_only(self.text))
        return {paths.decode(each[1] or each[2]) for each in found} - {
            each.alias.local for each in self.imported
        }

    @cached_property
    def listed(self) -> dict[str, Span] | None:
        """The names in `__all__`, and where each is written. None if there is no such list."""
        if b"__all__" not in self.text:
            return None
        lists = _ALL.finditer(lexer.code_only(self.text))
        items = (item for each in lists for item in re.compile(rb'"{3,}').finditer(each.string, *each.span()))
        spans = ((item.start() + 1, item.end() - 1) for item in items)
        return {paths.decode(self.text[start:end]): (start, end) for start, end in spans} or None


@lru_cache(maxsize=4096)  # the tree after a move has mostly the same texts
def source_file(text: bytes) -> SourceFile:
    return SourceFile(text)


def is_script(text: bytes) -> bool:
    return _SCRIPT.search(text) is not None
