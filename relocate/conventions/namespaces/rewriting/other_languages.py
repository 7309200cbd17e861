"""Requalifies the C++ names that Cython declares, and those in the directives of Breathe and Sphinx."""

import re
from collections.abc import Iterator

from relocate.conventions.namespaces.rewriting.goals import GoalFinder, Undecidable
from relocate.conventions.namespaces.rewriting.spelling import NameSpelling
from relocate.conventions.namespaces.scopes import NamePath, spelled
from relocate.conventions.namespaces.semantics.lookup import Resolved
from relocate.conventions.namespaces.syntax.token_run import NameChain
from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.patterns import any_of
from relocate.languages.cpp.lexer import Token
from relocate.languages.text.formats import is_history

_NAME = re.compile(rb"(?<![\w:])(::)?[A-Za-z_]\w*+(?:::[A-Za-z_]\w*+)*+")
# A C++ name is a string in Cython. After `namespace`, it holds for the indented block that follows.
_CYTHON = re.compile(
    rb"""\bnamespace \s+ ["'] (?P<namespace>[\w:]+) ["'] (?= .* (?P<block> (?:\n(?:[ \t].*|\#.*|\r?$))* ) )
       | ["'] (?P<names> [^"'\n]*::[^"'\n]* ) ["']""",
    re.MULTILINE | re.VERBOSE,
)
_DIRECTIVE = re.compile(
    rb"""(?: doxygennamespace | cpp:namespace(?:-push)? ) (?: :: | \} ) [ \t]+ (?P<namespace>[\w:]+)
       | (?: (?: doxygen[a-z]+ | cpp:[a-z-]+ ) (?: :: | \} ) | :cpp:[a-z]+:(?=`) ) (?P<names>`[^`]*|.*)""",
    re.VERBOSE,
)
_DECLARED = re.compile(rb"""\#.*|\b([A-Za-z_]\w*+)(?![ \t]*["'])""")
_DOCUMENTS = (".rst", ".md", ".txt", ".rst.in")


def follow_other_languages(draft: Draft, goals: GoalFinder) -> None:
    tree = draft.move.old
    for path in sorted(tree.search(any_of(map(paths.decode, goals.trigger_words)))):
        is_cython = filetypes.is_cython(path)
        if not is_cython and (not path.endswith(_DOCUMENTS) or is_history(path)):
            continue
        for found in (_CYTHON if is_cython else _DIRECTIVE).finditer(tree.text(path)):
            for chain in _chains(found):
                try:
                    _follow(goals, path, chain, found.groupdict().get("block") or b"")
                except Undecidable as problem:
                    draft.report(
                        path, chain.start, "error" if is_cython else "note", Code.NAMESPACE, str(problem)
                    )


def _chains(found: re.Match[bytes]) -> Iterator[NameChain]:
    for name in _NAME.finditer(found.string, *found.span("namespace" if found["namespace"] else "names")):
        words = re.compile(rb"\w+").finditer(found.string, *name.span())
        tokens = [Token("word", word[0], word.start()) for word in words]
        if found["namespace"] or len(tokens) > 1:
            yield NameChain(tokens, bool(name[1]), name.start(), 0)


def _follow(goals: GoalFinder, path: str, chain: NameChain, block: bytes) -> None:
    meanings = goals.index.before.by_suffix(chain.names) if goals.may_change(chain.names) or block else ()
    meaning = next((meaning for meaning in meanings if not meaning.anchor), None)
    if meaning is None:
        return
    fates = {symbol.after for symbol in meaning.symbols} or _homes(goals, meaning, block)
    wanted, *others = sorted(fates or [goals.namespace_wanted(chain, meaning)])
    if others:
        choices = " and ".join(map(spelled, (wanted, *others)))
        raise Undecidable(f"what this names is now in {choices}; declare each under its own namespace")
    if not goals.writer.write(path, chain, meaning, wanted, NameSpelling(wanted, chain.is_global)):
        raise Undecidable(f"this must become {spelled(wanted)}")


def _homes(goals: GoalFinder, namespace: Resolved, block: bytes) -> set[NamePath]:
    """The namespaces to which the names of a block go. One with a C++ name of its own does not count."""
    symbols = goals.index.before.symbols
    names = filter(None, _DECLARED.findall(block))
    return {symbol.after[:-1] for name in names for symbol in symbols.get((*namespace.path, name), ())}
