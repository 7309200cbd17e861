"""Qualified names that no compiler reads where they stand: in comments, and in macros that nothing uses."""

import re
from collections.abc import Iterator
from contextlib import suppress

from relocate.conventions.namespaces.meaning.lookup import Meaning, Site
from relocate.conventions.namespaces.meaning.project import File
from relocate.conventions.namespaces.rewriting.goals import Goals, Undecidable
from relocate.conventions.namespaces.rewriting.spelling import Spelling, in_same_form
from relocate.conventions.namespaces.scopes import Scope, spelled
from relocate.conventions.namespaces.syntax.code import Chain
from relocate.core import paths
from relocate.languages.cpp.lexer import Token

_QUALIFIED = re.compile(rb"(?<![\w:])(::)?[A-Za-z_]\w*+(?:::[A-Za-z_]\w*+)++")


def follow_comments(goals: Goals, file: File) -> None:
    for comment in file.outline.comments:
        for chain in _chains_in(comment.tokens[0]):
            if goals.may_change(chain.names):
                with suppress(Undecidable):
                    follow_guess(goals, chain, Site(file, comment, 0))


def _chains_in(comment: Token) -> Iterator[Chain]:
    for found in _QUALIFIED.finditer(comment.text) if b"::" in comment.text else ():
        start = comment.start + found.start()
        names = [Token("word", word[0], start + word.start()) for word in re.finditer(rb"\w+", found[0])]
        yield Chain(names, bool(found[1]), start, 0)


def follow_guess(goals: Goals, chain: Chain, site: Site) -> None:
    """Goes by the scope around the name if it is found there, or else by all that it could mean anywhere."""
    table = goals.index.before
    meaning = table.resolve(chain.names, chain.is_global, site)
    guesses = [meaning] if meaning and meaning.explains(chain.names) else list(table.by_suffix(chain.names))
    outcomes = {
        _spelling(chain, guess, wanted): (guess, wanted)
        for guess in [guess for guess in guesses if guess.symbols] or guesses
        for wanted in _fates(goals, chain, guess)
    }
    if len(outcomes) > 1:
        raise Undecidable(f"{spelled(chain.names)} may or may not be the one that moved; qualify it fully")
    for spelling, (guess, wanted) in outcomes.items():
        if spelling and not goals.speller.write(site.file.path, chain, guess, wanted, spelling):
            raise Undecidable(f"this must become {paths.decode(spelling.text)}")


def _fates(goals: Goals, chain: Chain, meaning: Meaning) -> set[Scope]:
    return {symbol.after for symbol in meaning.symbols} or {goals.namespace_wanted(chain, meaning)}


def _spelling(chain: Chain, meaning: Meaning, wanted: Scope) -> Spelling | None:
    """None if it stays as it is."""
    through = meaning.through
    if wanted == meaning.path and not (through and through.name != through.new_name):
        return None
    return next(in_same_form(chain, meaning, wanted), Spelling(wanted, chain.is_global))
