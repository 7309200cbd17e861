"""Requalifies the names in one file whose meaning the change of namespace would alter."""

import re
from collections.abc import Iterator
from functools import cache

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.text import indentation, line_end, line_start, newline_at
from relocate.cpp.lexer import Token
from relocate.cpp.namespaces.choosing import spelled
from relocate.cpp.namespaces.declarations import Chain, chains, local_names
from relocate.cpp.namespaces.index import Index
from relocate.cpp.namespaces.outline import Scope, Statement
from relocate.cpp.namespaces.symbols import File, Lookup, Meaning, Shortcut

_QUALIFIED = re.compile(rb"(?<![\w:])(::)?[A-Za-z_]\w*+(?:::[A-Za-z_]\w*+)++")


def _texts(chain: Chain) -> list[bytes]:
    return [name.text for name in chain.names]


class Requalifier:
    def __init__(self, draft: Draft, index: Index, file: File) -> None:
        self._draft, self._index, self._file = draft, index, file
        self._shortcuts = index.shortcuts_seen_by(file)
        self._before, self._after = (
            Lookup(table, file, self._shortcuts) for table in (index.before, index.after)
        )
        self._locals = cache(self._local_names)

    def run(self) -> None:
        outline = self._file.outline
        self._follow_shortcuts()
        targets = {shortcut.target.start for shortcut in self._file.shortcuts}
        for statement in outline.statements:
            own = {
                found.token.start for found in self._file.declarations[statement] if found.kind != "member"
            }
            for chain in self._relevant(statement):
                if chain.start not in own and chain.start not in targets:
                    self._follow(chain, statement, "code")
        for statement in outline.macro_bodies:
            for chain in self._relevant(statement):
                self._follow(chain, statement, "macro")
        for statement in outline.comments:
            for chain in _chains_in_comment(statement.tokens[0]):
                self._follow(chain, statement, "comment")

    def _relevant(self, statement: Statement) -> Iterator[Chain]:
        has_moved = self._file.scope_after(statement) != statement.scope
        for chain in chains(statement.tokens):
            if has_moved or not self._index.changing_names.isdisjoint(_texts(chain)):
                yield chain

    def _follow_shortcuts(self) -> None:
        """Aliases and using-directives, which must be settled before the names that go through them."""
        own: list[tuple[Shortcut, Meaning]] = []
        for shortcut in self._shortcuts:
            lookup = (
                self._before if shortcut.file is self._file else Lookup(self._index.before, shortcut.file, [])
            )
            meaning = lookup.resolve(_texts(shortcut.target), shortcut.target.is_global, shortcut.statement)
            if meaning and meaning.length == len(shortcut.target.names):
                self._before.targets[id(shortcut)] = [meaning.path]
                self._after.targets[id(shortcut)] = [self._index.namespace_after(meaning.path)]
                own += [(shortcut, meaning)] if shortcut.file is self._file else []
        for shortcut, meaning in own:
            wanted = self._index.namespace_after(meaning.path)
            heir = self._index.heir(meaning.path)
            moved, stayed = self._what_goes_through(shortcut) if heir and wanted != heir else (False, False)
            if heir and moved and not stayed and not self._file.is_header:
                wanted = heir
                self._after.targets[id(shortcut)] = [heir]
            elif heir and moved and shortcut.name is None:
                self._add_directive(shortcut, meaning, heir)
            self._respell(shortcut.target, shortcut.statement, meaning, wanted, "code")

    def _what_goes_through(self, shortcut: Shortcut) -> tuple[bool, bool]:
        """Does this file reach moved names by the shortcut, and does it reach any others?"""
        fates = set()
        for statement in self._file.outline.statements + self._file.outline.macro_bodies:
            for chain in chains(statement.tokens):
                meaning = self._before.resolve(_texts(chain), chain.is_global, statement, chain.start)
                if meaning and meaning.through is shortcut and (meaning.symbols or len(chain.names) > 1):
                    fates.add(
                        bool(meaning.symbols)
                        and all(symbol.after != symbol.before for symbol in meaning.symbols)
                    )
        return True in fates, False in fates

    def _add_directive(self, shortcut: Shortcut, meaning: Meaning, heir: Scope) -> None:
        text, chain = self._file.text, shortcut.target
        spelling = self._spelling(chain, shortcut.statement, meaning, heir, "code")
        end = text.find(b";", chain.names[-1].end) + 1
        if spelling is None or not end:
            return
        gap = b" "
        if text[line_start(text, end) : end].lstrip().startswith(b"using") and text[
            end : line_end(text, end)
        ].strip()[:2] in (b"", b"//"):
            gap, end = newline_at(text, end) + indentation(text, chain.start), line_end(text, end)
        directive = gap + b"using namespace " + spelling + b";"
        if self._draft.replace(
            self._file.path, end, end, directive, "namespace", f"some names are now in {spelled(heir)}"
        ):
            self._after.targets[id(shortcut)].append(heir)

    def _local_names(self, statement: Statement) -> set[bytes]:
        return local_names(statement.tokens) | self._index.members_seen_by(statement, self._file)

    def _follow(self, chain: Chain, statement: Statement, place: str) -> None:
        names = _texts(chain)
        meaning = self._before.resolve(names, chain.is_global, statement, chain.start)
        if place != "code" and len(names) > 1 and not (meaning and meaning.symbols):
            guesses = self._before.by_suffix(names)
            guesses = [guess for guess in guesses if guess.symbols] or guesses
            fates = {self._wanted(guess, chain, statement, "comment") != guess.path for guess in guesses}
            if len(fates) > 1 and place == "macro":
                self._report(
                    chain,
                    f"this macro may be used where {spelled(tuple(names))} means either of two things; qualify it fully",
                )
            meaning, place = (guesses[0], "anywhere") if fates == {True} else (None, place)
        if meaning is None:
            self._check_capture(chain, statement, place)
        elif (meaning.symbols or len(names) > 1) and not self._is_shadowed(chain, statement, meaning):
            if wanted := self._wanted(meaning, chain, statement, place):
                if (chain.names[0], "member") in self._file.declarations.get(statement, []):
                    self._after.set_owner(statement, wanted[:-1] if meaning.symbols else wanted)
                self._respell(chain, statement, meaning, wanted, place)

    def _is_shadowed(self, chain: Chain, statement: Statement, meaning: Meaning) -> bool:
        return (
            meaning.length == 1
            and bool(meaning.symbols)
            and not chain.is_global
            and chain.names[0].text in self._locals(statement)
        )

    def _check_capture(self, chain: Chain, statement: Statement, place: str) -> None:
        """A name from an outer namespace must not start to find one of the new namespace."""
        if place != "code" or self._file.scope_after(statement) == statement.scope:
            return
        now = self._after.resolve(_texts(chain), chain.is_global, statement, chain.start)
        if (
            now
            and now.symbols
            and not self._is_shadowed(chain, statement, now)
            and self._index.includes_any(self._file, now.symbols)
        ):
            self._report(chain, f"this would now mean {spelled(now.path)}; qualify what is meant")

    def _wanted(self, meaning: Meaning, chain: Chain, statement: Statement, place: str) -> Scope | None:
        if not meaning.symbols:
            unknown = chain.names[meaning.length].text if meaning.length < len(chain.names) else None
            wanted = self._index.namespace_of_undeclared(meaning.path, unknown)
            if wanted is None and place != "comment":
                self._report(
                    chain,
                    f"no declaration tells whether {paths.decode(unknown or b'')} moved; requalify it by hand if so",
                )
            return wanted
        symbols = [symbol for symbol in meaning.symbols if symbol.file is self._file] or meaning.symbols
        fates = {symbol.after for symbol in symbols}
        if len(fates) == 1:
            return fates.pop()
        # Both sides declare it. Functions were reported as a split; for aliases, each side keeps its own.
        return next((fate for fate in fates if fate[:-1] == self._file.scope_after(statement)), meaning.path)

    def _spelling(
        self, chain: Chain, statement: Statement, meaning: Meaning, wanted: Scope, place: str
    ) -> bytes | None:
        """Keep the spelling, or as much of its start as still holds; failing that, the shortest that works."""
        written, rest = _texts(chain)[: meaning.length], _texts(chain)[meaning.length :]
        anchor, through_alias = meaning.anchor, bool(meaning.through and meaning.through.name)
        options = [] if place == "anywhere" else [written]
        if wanted[: len(anchor)] == anchor and (
            len(written) > 1 or not meaning.symbols or place == "anywhere"
        ):
            options.append([*written[:through_alias], *wanted[len(anchor) :]])
        if not chain.is_global:
            options += [
                list(wanted[-length:])
                for length in range(len(wanted) if place == "anywhere" else 1, len(wanted) + 1)
            ]
        for names, is_global in [
            *((names, chain.is_global) for names in options if names),
            (list(wanted), True),
        ]:
            if place == "anywhere" or self._means(names, rest, is_global, statement, chain.start, wanted):
                return b"::" * is_global + b"::".join(names)
        return None

    def _means(
        self,
        names: list[bytes],
        rest: list[bytes],
        is_global: bool,
        statement: Statement,
        start: int,
        wanted: Scope,
    ) -> bool:
        now = self._after.resolve(names + rest, is_global, statement, start)
        if now is None or now.path[: len(wanted)] != wanted or now.length < len(names):
            return False
        # The compiler stops at the first namespace of that name, whether or not it holds the rest.
        first = self._after.resolve(names[:1], is_global, statement, start)
        was_hidden = self._before.resolve(names[:1], is_global, statement, start)
        return (
            first is None
            or first.anchor == now.anchor
            or (was_hidden is not None and was_hidden.path == first.path and self._index.is_unchanged(wanted))
        )

    def _respell(
        self, chain: Chain, statement: Statement, meaning: Meaning, wanted: Scope, place: str
    ) -> None:
        spelling = self._spelling(chain, statement, meaning, wanted, place)
        if spelling is None:
            if place != "comment":
                self._report(chain, f"no spelling reaches {spelled(wanted)} from here; change it by hand")
            return
        old = [b""] * chain.is_global + _texts(chain)[: meaning.length]
        new, tokens = (
            spelling.split(b"::"),
            [Token("", b"", chain.start)] * chain.is_global + chain.names[: meaning.length],
        )
        if old == new:
            return
        while len(old) > 1 and len(new) > 1 and old[0] == new[0]:
            old, new, tokens = old[1:], new[1:], tokens[1:]
        while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
            old, new, tokens = old[:-1], new[:-1], tokens[:-1]
        reason = f"{spelled(meaning.path)} " + (
            f"is now {spelled(wanted)}" if wanted != meaning.path else "stays where it is"
        )
        edited = self._draft.replace(
            self._file.path, tokens[0].start, tokens[-1].end, b"::".join(new), "namespace", reason
        )
        if not edited and place != "comment" and self._draft.is_protected(self._file.path):
            self._report(chain, f"this must become {paths.decode(spelling)}")

    def _report(self, chain: Chain, message: str) -> None:
        self._draft.report(self._file.path, chain.start, "error", "namespace", message)


def _chains_in_comment(comment: Token) -> Iterator[Chain]:
    for found in _QUALIFIED.finditer(comment.text):
        start = comment.start + found.start()
        names = [Token("word", word[0], start + word.start()) for word in re.finditer(rb"\w+", found[0])]
        yield Chain(names, bool(found[1]), start, 0)
