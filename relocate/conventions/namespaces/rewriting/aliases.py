"""Retargets namespace aliases and using-directives, before the names that go through them."""

from collections.abc import Iterator

from relocate.conventions.namespaces.rewriting.spelling import NameGoal, NameWriter
from relocate.conventions.namespaces.scopes import NamePath, is_inside, spelled
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.semantics.index import NameIndex
from relocate.conventions.namespaces.semantics.lookup import FOREIGN, Resolved, UseSite, Using
from relocate.conventions.namespaces.syntax.outline import CppStatement
from relocate.core.draft import Draft
from relocate.core.text import indentation, line_end, line_start, newline_at


def _written_in(file: ParsedFile, statement: CppStatement) -> Iterator[Using]:
    code = statement.code
    for at in [at for at, word in enumerate(code.words) if word == b"namespace"]:
        is_alias = code.word(at + 2) == b"="
        first = at + (3 if is_alias else 1)
        first += 1 if code.word(first) == b"::" else 0
        if code.is_name(first) and (is_alias or code.word(at - 1) == b"using"):
            end = code.end_of_braces(at)
            until = None if end is None else code.tokens[min(end, len(code.tokens) - 1)].end
            name = code.words[at + 1] if is_alias else None
            yield Using(UseSite(file, statement, first), code.chain_at(first), name, until)


def _usings_of(file: ParsedFile) -> Iterator[Using]:
    for macro in file.outline.macros:
        code = macro.body.code
        first = 1 if code.words[0] == b"::" else 0
        if macro.parameters is None and code.is_name(first) and code.chain_at(first).after == len(code.words):
            yield Using(UseSite(file, macro.body, first), code.chain_at(first), macro.name, is_macro=True)
    for statement in file.outline.statements:
        if b"namespace" in statement.code.words:
            yield from _written_in(file, statement)


class AliasRewriter:
    def __init__(self, draft: Draft, index: NameIndex, writer: NameWriter) -> None:
        self._draft, self._index, self._writer = draft, index, writer
        self._meanings: dict[Using, Resolved] = {}
        # Directives for namespaces from outside the repository, such as std.
        self.foreign: list[Using] = []
        # One alias may be written in terms of another, so included files come first.
        found = {file: list(_usings_of(file)) for file in index.codebase}
        for file in sorted(filter(found.get, found), key=lambda one: len(index.codebase.included(one.path))):
            for using in found[file]:
                self._bind(using)

    def _bind(self, using: Using) -> None:
        index, chain = self._index, using.chain
        meaning = index.before.resolve(chain.names, chain.is_global, using.site)
        if meaning and meaning.length == len(chain.names) and not meaning.symbols:
            self._meanings[using] = meaning
            using.target = meaning.path
        elif using.is_macro:
            return
        else:
            # Its members are unknown, but it still hides other names and can itself be left behind.
            using.target = FOREIGN + chain.names
            self.foreign.append(using)
        using.new_name, using.new_targets = using.name, [using.target]
        index.before.usings.append(using)
        index.after.usings.append(using)

    def follow(self) -> set[tuple[ParsedFile, int]]:
        """Makes the edits, and returns the places of the chains that it dealt with."""
        for using, meaning in self._meanings.items():
            using.new_targets = self._new_targets(using, meaning.path)
            self._rename_alias(using, meaning.path)
            file, (first, *others) = using.site.file, using.new_targets
            self._writer.respell(file.path, using.chain, [NameGoal(using.site, meaning, first)])
            for successor in others:
                self._add_directive(using, NameGoal(using.site, meaning, successor))
        return {(using.site.file, using.chain.start) for using in self._meanings}

    def _new_targets(self, using: Using, target: NamePath) -> list[NamePath]:
        index, file = self._index, using.site.file
        successor = index.changes.successor(target)
        if successor is None:
            return [target if target in index.after.namespaces else self._only_successor(target)]
        is_left, is_entered = (index.after.is_open_in(scope, file) for scope in (target, successor))
        if index.namespace_after(target) == successor or (is_entered and not is_left):
            return [successor]
        if not is_entered:
            return [target]
        reaches_moved, reaches_others = self._what_goes_through(using)
        if reaches_moved and not reaches_others and not file.is_header:
            return [successor]
        return [target, successor] if using.name is None and (reaches_moved or file.is_header) else [target]

    def _only_successor(self, outer: NamePath) -> NamePath:
        """For a namespace that is gone because all that it held has left: what stands in its place."""
        old = next((old for old in self._index.changes if is_inside(old, outer)), outer)
        new = self._index.changes.get(old, outer)
        return new[: max(len(new) - len(old) + len(outer), 1)]

    def _what_goes_through(self, using: Using) -> tuple[bool, bool]:
        """Does this file reach moved names by the alias or directive, and does it reach any others?"""
        index, file, moves = self._index, using.site.file, set()
        for statement in (*file.outline.statements, *(macro.body for macro in file.outline.macros)):
            for chain in statement.code.chains():
                site = UseSite(file, statement, chain.at)
                meaning = index.before.resolve(chain.names, chain.is_global, site)
                if meaning and meaning.through is using:
                    moves |= {symbol.after != symbol.before for symbol in meaning.symbols}
                    if not meaning.explains(chain.names):
                        moves.add(False)
        if using.name is None:
            # Operators are used without being named.
            moves |= {
                symbol.after != symbol.before
                for symbol in index.symbols
                if symbol.is_operator
                and symbol.statement.scope == using.target
                and not index.is_found_by_argument(symbol)
                and index.codebase.sees(file, symbol.file)
            }
        return True in moves, False in moves

    def _rename_alias(self, using: Using, target: NamePath) -> None:
        """Renames an alias that only repeats its target's name, as `namespace old = a::old;` does."""
        file, statement, at = using.site
        new_name = using.new_targets[0][-1]
        if using.name != target[-1] or new_name == using.name or using.is_macro or file.is_header:
            return
        is_taken = any(one.new_name == new_name and one.site.file is file for one in self._index.after.usings)
        if not is_taken and self._index.after.resolve((new_name,), False, using.site) is None:
            equals_sign = at - (2 if using.chain.is_global else 1)
            name = statement.tokens[equals_sign - 1]
            reason = f"{spelled(target)} is now {spelled(using.new_targets[0])}"
            if self._draft.replace(file.path, name.start, name.end, new_name, "namespace", reason):
                using.new_name = new_name

    def _add_directive(self, using: Using, goal: NameGoal) -> None:
        """Adds a second `using namespace`, on a line of its own if the first has one."""
        file, chain = using.site.file, using.chain
        text = file.text
        spelling = self._writer.choose(chain, [goal])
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
        using.new_targets.remove(goal.wanted)
