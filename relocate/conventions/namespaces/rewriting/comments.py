"""Requalifies names in comments, and in other text that has no scope to be looked up in."""

import re
from collections.abc import Iterator
from contextlib import suppress

from relocate.conventions.namespaces.rewriting.goals import GoalFinder, Undecidable
from relocate.conventions.namespaces.rewriting.spelling import NameSpelling, in_same_form
from relocate.conventions.namespaces.scopes import NamePath, spelled
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.semantics.lookup import Resolved, UseSite
from relocate.conventions.namespaces.syntax.token_run import NameChain
from relocate.core import paths
from relocate.languages.cpp.lexer import Token

_QUALIFIED = re.compile(rb"(?<![\w:])(::)?[A-Za-z_]\w*+(?:::[A-Za-z_]\w*+)++")


def follow_comments(goals: GoalFinder, file: ParsedFile) -> None:
    for comment in file.outline.comments:
        for chain in _chains_in(comment.tokens[0]):
            if goals.may_change(chain.names):
                with suppress(Undecidable):
                    follow_best_match(goals, chain, UseSite(file, comment, 0))


def _chains_in(comment: Token) -> Iterator[NameChain]:
    for found in _QUALIFIED.finditer(comment.text):
        start = comment.start + found.start()
        names = [Token("word", word[0], start + word.start()) for word in re.finditer(rb"\w+", found[0])]
        yield NameChain(names, bool(found[1]), start, 0)


def follow_best_match(goals: GoalFinder, chain: NameChain, site: UseSite) -> None:
    """Requalifies a name by the scope around it, or else by all that it could mean anywhere."""
    table = goals.index.before
    meaning = table.resolve(chain.names, chain.is_global, site)
    guesses = [meaning] if meaning and meaning.explains(chain.names) else list(table.by_suffix(chain.names))
    declared = [guess for guess in guesses if guess.symbols]
    outcomes = {
        _spelling(chain, guess, wanted): (guess, wanted)
        for guess in declared or guesses
        for wanted in _new_paths(goals, chain, guess)
    }
    if len(outcomes) > 1:
        raise Undecidable(f"{spelled(chain.names)} may or may not be the one that moved; qualify it fully")
    for spelling, (guess, wanted) in outcomes.items():
        if spelling and not goals.writer.write(site.file.path, chain, guess, wanted, spelling):
            raise Undecidable(f"this must become {paths.decode(spelling.text)}")


def _new_paths(goals: GoalFinder, chain: NameChain, meaning: Resolved) -> set[NamePath]:
    return {symbol.after for symbol in meaning.symbols} or {goals.namespace_wanted(chain, meaning)}


def _spelling(chain: NameChain, meaning: Resolved, wanted: NamePath) -> NameSpelling | None:
    """The new spelling, or None if it stays as it is."""
    through = meaning.through
    if wanted == meaning.path and not (through and through.name != through.new_name):
        return None
    return next(in_same_form(chain, meaning, wanted), NameSpelling(wanted, chain.is_global))
