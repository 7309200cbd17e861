"""Namespace aliases and using-directives. They are settled before the names that go through them."""

from collections.abc import Iterator

from relocate.conventions.namespaces.meaning.index import Index
from relocate.conventions.namespaces.meaning.lookup import FOREIGN, Meaning, Shortcut, Site
from relocate.conventions.namespaces.meaning.project import File
from relocate.conventions.namespaces.rewriting.spelling import Goal, Speller
from relocate.conventions.namespaces.scopes import Scope, is_inside, spelled
from relocate.conventions.namespaces.syntax.outline import Statement
from relocate.core.draft import Draft
from relocate.core.text import indentation, line_end, line_start, newline_at


def _written_in(file: File, statement: Statement) -> Iterator[Shortcut]:
    code = statement.code
    for at in [at for at, word in enumerate(code.words) if word == b"namespace"]:
        is_alias = code.word(at + 2) == b"="
        first = at + (3 if is_alias else 1)
        first += 1 if code.word(first) == b"::" else 0
        if code.is_name(first) and (is_alias or code.word(at - 1) == b"using"):
            end = code.end_of_braces(at)
            until = None if end is None else code.tokens[min(end, len(code.tokens) - 1)].end
            name = code.words[at + 1] if is_alias else None
            yield Shortcut(Site(file, statement, first), code.chain_at(first), name, until)


def _shortcuts_of(file: File) -> Iterator[Shortcut]:
    for macro in file.outline.macros:
        code = macro.body.code
        first = 1 if code.words[0] == b"::" else 0
        if macro.parameters is None and code.is_name(first) and code.chain_at(first).after == len(code.words):
            yield Shortcut(Site(file, macro.body, first), code.chain_at(first), macro.name, is_macro=True)
    for statement in file.outline.statements:
        if b"namespace" in statement.code.words:
            yield from _written_in(file, statement)


class Shortcuts:
    def __init__(self, draft: Draft, index: Index, speller: Speller) -> None:
        self._draft, self._index, self._speller = draft, index, speller
        self._meanings: dict[Shortcut, Meaning] = {}
        # Directives for namespaces from outside the repository, such as std.
        self.foreign: list[Shortcut] = []
        # One shortcut may be written in terms of another, so included files come first.
        found = {file: list(_shortcuts_of(file)) for file in index.project}
        for file in sorted(filter(found.get, found), key=lambda one: len(index.project.included(one.path))):
            for shortcut in found[file]:
                self._bind(shortcut)

    def _bind(self, shortcut: Shortcut) -> None:
        index, chain = self._index, shortcut.chain
        meaning = index.before.resolve(chain.names, chain.is_global, shortcut.site)
        if meaning and meaning.length == len(chain.names) and not meaning.symbols:
            self._meanings[shortcut] = meaning
            shortcut.target = meaning.path
        elif shortcut.is_macro:
            return
        else:
            # Its members are unknown, but it still hides other names and can itself be left behind.
            shortcut.target = FOREIGN + chain.names
            self.foreign.append(shortcut)
        shortcut.new_name, shortcut.new_targets = shortcut.name, [shortcut.target]
        index.before.shortcuts.append(shortcut)
        index.after.shortcuts.append(shortcut)

    def follow(self) -> set[tuple[File, int]]:
        """Returns the places of the chains that it dealt with."""
        for shortcut, meaning in self._meanings.items():
            shortcut.new_targets = self._new_targets(shortcut, meaning.path)
            self._rename_alias(shortcut, meaning.path)
            file, (first, *others) = shortcut.site.file, shortcut.new_targets
            self._speller.respell(file.path, shortcut.chain, [Goal(shortcut.site, meaning, first)])
            for heir in others:
                self._add_directive(shortcut, Goal(shortcut.site, meaning, heir))
        return {(shortcut.site.file, shortcut.chain.start) for shortcut in self._meanings}

    def _new_targets(self, shortcut: Shortcut, target: Scope) -> list[Scope]:
        index, file = self._index, shortcut.site.file
        heir = index.changes.heir(target)
        if heir is None:
            return [target if target in index.after.namespaces else self._only_heir(target)]
        is_left, is_entered = (index.after.is_open_in(scope, file) for scope in (target, heir))
        if index.namespace_after(target) == heir or (is_entered and not is_left):
            return [heir]
        if not is_entered:
            return [target]
        reaches_moved, reaches_others = self._what_goes_through(shortcut)
        if reaches_moved and not reaches_others and not file.is_header:
            return [heir]
        return [target, heir] if shortcut.name is None and (reaches_moved or file.is_header) else [target]

    def _only_heir(self, outer: Scope) -> Scope:
        """For a namespace that is gone because all that it held has left: what stands in its place."""
        old = next((old for old in self._index.changes if is_inside(old, outer)), outer)
        new = self._index.changes.get(old, outer)
        return new[: max(len(new) - len(old) + len(outer), 1)]

    def _what_goes_through(self, shortcut: Shortcut) -> tuple[bool, bool]:
        """Does this file reach moved names by the shortcut, and does it reach any others?"""
        index, file, moves = self._index, shortcut.site.file, set()
        for statement in (*file.outline.statements, *(macro.body for macro in file.outline.macros)):
            for chain in statement.code.chains():
                meaning = index.before.resolve(chain.names, chain.is_global, Site(file, statement, chain.at))
                if meaning and meaning.through is shortcut:
                    moves |= {symbol.after != symbol.before for symbol in meaning.symbols}
                    if not meaning.explains(chain.names):
                        moves.add(False)
        if shortcut.name is None:
            # Operators are used without being named.
            moves |= {
                symbol.after != symbol.before
                for symbol in index.symbols
                if symbol.is_operator
                and symbol.statement.scope == shortcut.target
                and not index.is_found_by_argument(symbol)
                and index.project.sees(file, symbol.file)
            }
        return True in moves, False in moves

    def _rename_alias(self, shortcut: Shortcut, target: Scope) -> None:
        """`namespace old = a::old;` only repeats the name, so it takes the new one."""
        file, statement, at = shortcut.site
        new_name = shortcut.new_targets[0][-1]
        if shortcut.name != target[-1] or new_name == shortcut.name or shortcut.is_macro or file.is_header:
            return
        if self._index.after.resolve((new_name,), False, shortcut.site) is None and not any(
            other.new_name == new_name and other.site.file is file for other in self._index.after.shortcuts
        ):
            equals_sign = at - (2 if shortcut.chain.is_global else 1)
            name = statement.tokens[equals_sign - 1]
            reason = f"{spelled(target)} is now {spelled(shortcut.new_targets[0])}"
            if self._draft.replace(file.path, name.start, name.end, new_name, "namespace", reason):
                shortcut.new_name = new_name

    def _add_directive(self, shortcut: Shortcut, goal: Goal) -> None:
        """A second `using namespace`, on a line of its own if the first has one."""
        file, chain = shortcut.site.file, shortcut.chain
        text = file.text
        spelling = self._speller.choose(chain, [goal])
        end = text.find(b";", chain.tokens[-1].end) + 1
        if spelling and end:
            before, rest = text[line_start(text, end) : end], text[end : line_end(text, end)].strip()
            gap = b" "
            if before.lstrip().startswith(b"using") and (not rest or rest.startswith(b"//")):
                gap, end = newline_at(text, end) + indentation(text, chain.start), line_end(text, end)
            directive = gap + b"using namespace " + spelling.text + b";"
            reason = f"some names are now in {spelled(goal.wanted)}"
            if self._draft.replace(file.path, end, end, directive, "namespace", reason):
                return
        shortcut.new_targets.remove(goal.wanted)
