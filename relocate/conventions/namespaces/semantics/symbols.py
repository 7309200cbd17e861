"""The names that namespaces declare, whether in plain text or through a macro."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from relocate.conventions.namespaces.scopes import NamePath, ScopeChanges
from relocate.conventions.namespaces.semantics.codebase import Codebase, ParsedFile
from relocate.conventions.namespaces.syntax.declarations import Declaration, DeclarationKind, signature
from relocate.conventions.namespaces.syntax.outline import CppStatement, MacroDefinition
from relocate.conventions.namespaces.syntax.parser import outline
from relocate.conventions.namespaces.syntax.token_run import TokenRun
from relocate.languages.cpp.lexer import Token

# Functions that libraries find through the namespaces of their arguments, as they do operators.
_CUSTOMISATION_POINTS = frozenset(
    b"""swap begin end to_json from_json PrintTo hash_value AbslHashValue AbslStringify format_as qHash
    make_error_code make_error_condition tag_invoke intrusive_ptr_add_ref intrusive_ptr_release""".split()
)
_DEEPEST_EXPANSION = 4


@dataclass(eq=False)
class Symbol:
    """One declaration. `code` is the statement's own, or what its macros expand to."""

    file: ParsedFile
    statement: CppStatement
    declaration: Declaration
    code: TokenRun

    @property
    def before(self) -> NamePath:
        return (*self.statement.scope, self.declaration.name)

    @property
    def after(self) -> NamePath:
        return (*self.statement.scope_after, self.declaration.name)

    @property
    def kind(self) -> DeclarationKind:
        return self.declaration.kind

    @property
    def start(self) -> int:
        is_written = self.code is self.statement.code
        return self.code.tokens[self.declaration.at].start if is_written else self.statement.start

    @property
    def is_operator(self) -> bool:
        return self.code.words[self.declaration.at] == b"operator"

    @property
    def goes_with_arguments(self) -> bool:
        is_customisation = self.declaration.name in _CUSTOMISATION_POINTS
        return self.kind == "function" and (self.is_operator or is_customisation)

    @property
    def is_private(self) -> bool:
        """No other file can refer to it."""
        is_static = b"static" in self.code.words[: self.declaration.at]
        is_anonymous = any(block.is_anonymous for block in self.statement.blocks())
        return not self.file.is_header and (is_static or is_anonymous)

    @cached_property
    def signature(self) -> tuple[bytes, ...]:
        return signature(self.code, self.declaration) if self.kind == "function" else ()

    @property
    def parameter_words(self) -> set[bytes]:
        """The names in its parameter types, with the class that a nested type is in."""
        opener = self.declaration.rest
        chains = self.code.chains(opener, min(self.code.after(opener), len(self.code.words)))
        qualifiers = {chain.names[0] for chain in chains if len(chain.names) > 1}
        return qualifiers | {word for parameter in self.signature for word in parameter.split()}


def symbols_of(codebase: Codebase, changes: ScopeChanges) -> list[Symbol]:
    macros: dict[bytes, MacroDefinition] = {}
    for _, macro in codebase.macros():
        macros.setdefault(macro.name, macro)
    found = []
    for file in codebase:
        for statement in file.outline.statements:
            found += [Symbol(file, statement, one, statement.code) for one in statement.declarations]
            if statement.tokens[0].text in macros and changes.successor(statement.scope) is not None:
                found += _declared_by_macros(file, statement, macros)
    return found


def _declared_by_macros(
    file: ParsedFile, statement: CppStatement, macros: dict[bytes, MacroDefinition]
) -> Iterator[Symbol]:
    words = statement.code.words
    for _ in range(_DEEPEST_EXPANSION):
        words = _expanded(TokenRun([Token("", word, 0) for word in words]), macros)
    written = {one.name for one in statement.declarations}
    for inner in outline(b" ".join(words).replace(b" :: ", b"::")).top:
        if isinstance(inner, CppStatement):
            for one in inner.declarations:
                if one.name not in written:
                    yield Symbol(file, statement, one, inner.code)


def _expanded(code: TokenRun, macros: dict[bytes, MacroDefinition]) -> list[bytes]:
    """Expands the macros once, outside brackets only: what is inside them declares nothing here."""
    words: list[bytes] = []
    at = 0
    while at < len(code.words):
        macro = macros.get(code.words[at])
        if macro and macro.parameters is None:
            words += macro.body.code.words
        elif macro and macro.parameters is not None and code.word(at + 1) == b"(":
            at += 1
            arguments = (code.words[start:end] for start, end in code.items(at))
            words += _substituted(macro, dict(zip(macro.parameters, arguments, strict=False)))
        else:
            words += code.words[at : code.after(at)]
        at = code.after(at)
    return words


def _substituted(macro: MacroDefinition, arguments: dict[bytes, list[bytes]]) -> list[bytes]:
    words: list[bytes] = []
    previous = b""
    for word in macro.body.code.words:
        first, *others = [b'""'] if previous == b"#" else arguments.get(word, [word])
        if previous == b"##" and words:
            words[-1:] = [words[-1] + first, *others]
        elif word not in (b"#", b"##"):
            words += [first, *others]
        previous = word
    return words


def friends_of(symbols: list[Symbol]) -> Iterator[Symbol]:
    """The functions that these classes declare in their namespace by befriending them."""
    for symbol in symbols:
        file, statement = symbol.file, symbol.statement
        if symbol.kind == "type" and b"friend" in statement.code.words:
            for friend in file.local_names(statement).friends:
                yield Symbol(file, statement, friend, statement.code)
