"""Requalifies each name whose meaning the change of namespace would alter."""

import re
from collections.abc import Iterator

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.cpp.lexer import Token
from relocate.cpp.namespaces.blocks import Forward
from relocate.cpp.namespaces.code import MACRO_NAME, Chain
from relocate.cpp.namespaces.declarations import signature
from relocate.cpp.namespaces.index import Index
from relocate.cpp.namespaces.lookup import Meaning, Site
from relocate.cpp.namespaces.outline import Macro, Statement
from relocate.cpp.namespaces.project import File
from relocate.cpp.namespaces.scopes import Scope, spelled
from relocate.cpp.namespaces.shadowing import Shadows
from relocate.cpp.namespaces.spelling import Goal, Speller, Spelling, as_written, in_same_form

_QUALIFIED = re.compile(rb"(?<![\w:])(::)?[A-Za-z_]\w*+(?:::[A-Za-z_]\w*+)++")


class _Undecidable(Exception):
    """Its text says what a person must do."""


class Requalifier:
    def __init__(self, draft: Draft, index: Index, speller: Speller, done: set[tuple[File, int]]) -> None:
        """`done` holds the places of the chains that need no further look."""
        self._draft, self._index, self._speller, self._done = draft, index, speller, done
        self._shadows = Shadows(index)
        renamed = (one.name for one in index.before.shortcuts if one.new_targets != [one.target])
        self._changing = index.changing_names | {name for name in renamed if name}
        self._left_behind = index.names_left_behind()
        self._stranded = {
            symbol.declaration.name: symbol
            for symbol in index.symbols
            if symbol.kind == "function"
            and index.changes.heir(symbol.statement.scope) is not None
            and index.parameter_types(symbol)
            and index.is_found_by_scope_alone(symbol)
        }
        self._changing |= self._stranded.keys()
        # Declarations to add, for classes that only a `friend class` had declared.
        self.forwards: dict[Statement, list[Forward]] = {}

    def code(self, file: File) -> None:
        for statement in file.outline.statements:
            has_moved = self._has_moved(statement)
            if not has_moved and self._changing.isdisjoint(statement.code.words):
                continue
            own = {found.at for found in statement.declarations if found.kind != "member"}
            for chain in statement.code.chains():
                is_relevant = has_moved or not self._changing.isdisjoint(chain.names)
                if is_relevant and chain.at not in own and (file, chain.start) not in self._done:
                    try:
                        self._follow(chain, Site(file, statement, chain.at))
                    except _Undecidable as problem:
                        self._speller.report(file.path, chain, str(problem))

    def _has_moved(self, statement: Statement) -> bool:
        owners = (table.owners.get(statement) for table in (self._index.before, self._index.after))
        return statement.scope_after != statement.scope or len(set(owners)) > 1

    def _follow(self, chain: Chain, site: Site) -> None:
        if site.at in site.file.interior(site.statement).declarators or self._is_shadowed(chain, site):
            return
        meaning = self._index.before.resolve(chain.names, chain.is_global, site)
        if self._follow_friend(chain, site, meaning):
            return
        if meaning is None:
            self._follow_unknown(chain, site)
        elif goal := self._goal(chain, site, meaning):
            self._speller.respell(site.file.path, chain, [goal])

    def _is_shadowed(self, chain: Chain, site: Site) -> bool:
        return not chain.is_global and self._shadows.hide(chain.names, site)

    def _goal(self, chain: Chain, site: Site, meaning: Meaning) -> Goal | None:
        if not meaning.symbols:
            wanted = self._namespace_wanted(chain, meaning)
            is_used_as_namespace = len(chain.names) > 1 or site.statement.code.word(chain.after) == b"::"
            return Goal(site, meaning, wanted) if is_used_as_namespace else None
        if len(chain.names) == 1 and all(symbol.is_found_by_argument for symbol in meaning.symbols):
            if not any(map(self._index.is_found_by_scope_alone, meaning.symbols)):
                return None
        fates = sorted({symbol.after for symbol in meaning.symbols})
        goals = [Goal(site, meaning, fate) for fate in fates]
        kept = [goal for goal in goals if self._speller.reaches(as_written(chain, meaning), chain, goal)]
        if len(goals) == 1 or kept == goals:
            return goals[0]
        if len({symbol.after for symbol in meaning.symbols if symbol.kind != "alias"}) < 2:
            # Each side repeats one using-declaration or typedef, so either will do.
            return (kept or goals)[0]
        choices = " or ".join(map(spelled, fates))
        raise _Undecidable(f"{spelled(chain.names)} could now be {choices}; write the one that is meant")

    def _namespace_wanted(self, chain: Chain, meaning: Meaning) -> Scope:
        if meaning.length == len(chain.names):
            return self._index.namespace_after(meaning.path)
        name = chain.names[meaning.length]
        wanted = self._index.namespace_of_undeclared(meaning.path, name)
        if wanted is None:
            raise _Undecidable(f"no declaration tells whether {paths.decode(name)} moved; requalify it if so")
        return wanted

    def _follow_friend(self, chain: Chain, site: Site, meaning: Meaning | None) -> bool:
        """An unqualified friend is a declaration in the class's own namespace. Returns True if that is all."""
        file, statement, at = site
        code = statement.code
        if len(chain.names) > 1 or b"friend" not in code.words:
            return False
        namesakes = self._index.before.symbols.get((*statement.scope, *chain.names), [])
        function = next((one for one in file.interior(statement).friends if one.at == at), None)
        if function:
            namesakes = [one for one in namesakes if one.signature == signature(code, function)]
        elif code.word(at - 2) != b"friend" or code.word(at + 1) != b";":
            return False
        parted = next((one for one in namesakes if one.after[:-1] != statement.scope_after), None)
        if parted is None:
            return bool(function or namesakes)
        if meaning and any(
            self._is_declared_ahead(one.file, site) for one in meaning.symbols if one in namesakes
        ):
            return False
        if function or code.word(at - 3) == b">":
            raise _Undecidable(
                f"this friend is now {spelled(parted.after)}; declare that first, and qualify it"
            )
        forward = Forward(parted.after[:-1], b" ".join(code.words[at - 1 : at + 1]) + b";")
        self.forwards.setdefault(statement, []).append(forward)
        meaning = Meaning(parted.before, 1, [parted], statement.scope)
        self._speller.write(file.path, chain, meaning, parted.after, Spelling(parted.after, True))
        return True

    def _is_declared_ahead(self, other: File, site: Site) -> bool:
        """A header that includes this one back is read after it."""
        project = self._index.project
        return other is site.file or (project.sees(site.file, other) and not project.sees(other, site.file))

    def _follow_unknown(self, chain: Chain, site: Site) -> None:
        """A name that lookup does not find: from outside the repository, or found through its arguments."""
        index, names, path = self._index, chain.names, site.file.path
        function = self._stranded.get(names[0]) if len(names) == 1 else None
        is_call = site.statement.code.word(chain.after) == b"("
        if function and is_call and index.project.sees(site.file, function.file):
            meaning = Meaning(function.before, 1, [function], function.before[:-1])
            self._speller.respell(path, chain, [Goal(site, meaning, function.after)])
        elif now := index.after.resolve(names, chain.is_global, site):
            if now.symbols or len(names) > 1:
                self._escape_capture(chain, site, now)
        elif len(names) > 1 and MACRO_NAME.fullmatch(names[0]):
            # A macro may stand for the outer namespaces.
            self._follow_anywhere(site.file, chain._replace(tokens=chain.tokens[1:], is_global=False))

    def _escape_capture(self, chain: Chain, site: Site, now: Meaning) -> None:
        """What came from outside is global, unless a using-directive brought it in."""
        shortcuts = self._index.before.shortcuts_at(site)
        if chain.is_global or (len(chain.names) == 1 and any(name is None for _, name, _, _ in shortcuts)):
            raise _Undecidable(f"this would now mean {spelled(now.path)}; qualify what is meant")
        first = chain.names[:1]
        if not self._speller.write(
            site.file.path, chain, Meaning(first, 1, [], ()), first, Spelling(first, True)
        ):
            raise _Undecidable(f"this must become ::{spelled(chain.names)}")

    def macros(self) -> None:
        """A macro's body is read wherever the macro is used, so one spelling must suit all those places."""
        wanted = self._changing | self._left_behind
        macros = list(self._index.project.macros())
        uses = _MacroUses(self._index, macros)
        for file, macro in macros:
            if wanted.isdisjoint(macro.body.code.words):
                continue
            for chain in macro.body.code.chains():
                if wanted.isdisjoint(chain.names) or (file, chain.start) in self._done:
                    continue
                try:
                    self._follow_in_macro(file, macro, chain, uses)
                except _Undecidable as problem:
                    self._speller.report(file.path, chain, str(problem))

    def _follow_in_macro(self, file: File, macro: Macro, chain: Chain, uses: "_MacroUses") -> None:
        interior = file.interior(macro.body, is_macro=True)
        is_local = interior.hides(chain.names[0], chain.at, len(chain.names) > 1)
        if is_local or chain.names[0] in (macro.parameters or ()):
            return
        is_changing = not self._changing.isdisjoint(chain.names)
        sites = uses.sites(file, macro)
        if not is_changing and not any(self._has_moved(site.statement) for site in sites):
            return
        goals = [goal for site in sites if (goal := self._goal_at_use(chain, site))]
        failing = [
            goal for goal in goals if not self._speller.reaches(as_written(chain, goal.meaning), chain, goal)
        ]
        if len({goal.wanted for goal in goals}) > 1 and failing:
            raise _Undecidable(
                f"{spelled(chain.names)} means different things where {paths.decode(macro.name)} is used; "
                "requalify it, or split the macro"
            )
        if failing:
            self._speller.respell(file.path, chain, failing + goals)
        elif not goals and is_changing and len(chain.names) > 1:
            self._follow_unused(Site(file, macro.body, chain.at), chain, must_decide=True)

    def _goal_at_use(self, chain: Chain, site: Site) -> Goal | None:
        meaning = self._index.before.resolve(chain.names, chain.is_global, site)
        if meaning is None or self._is_shadowed(chain, site):
            return None
        # A macro that declares the name there takes it along.
        if len(chain.names) == 1 and any(symbol.statement is site.statement for symbol in meaning.symbols):
            return None
        return self._goal(chain._replace(at=site.at), site, meaning)

    def comments(self, file: File) -> None:
        for comment in file.outline.comments:
            for chain in _chains_in_comment(comment.tokens[0]):
                if not self._changing.isdisjoint(chain.names):
                    self._follow_unused(Site(file, comment, 0), chain, must_decide=False)

    def _follow_unused(self, site: Site, chain: Chain, must_decide: bool) -> None:
        """Text that no compiler reads here. Its own scope is the best guide, if the name is found there."""
        meaning = self._index.before.resolve(chain.names, chain.is_global, site)
        is_found = meaning is not None and (bool(meaning.symbols) or meaning.length == len(chain.names))
        self._follow_anywhere(site.file, chain, [meaning] if meaning and is_found else [], must_decide)

    def _follow_anywhere(
        self, file: File, chain: Chain, guesses: list[Meaning] | None = None, must_decide: bool = True
    ) -> None:
        guesses = guesses or list(self._index.before.by_suffix(chain.names))
        guesses = [guess for guess in guesses if guess.symbols] or guesses
        outcomes = {
            self._spelling_anywhere(chain, guess, wanted): (guess, wanted)
            for guess in guesses
            for wanted in self._fates(chain, guess)
        }
        if len(outcomes) == 1:
            spelling, (guess, wanted) = outcomes.popitem()
            if (
                spelling
                and not self._speller.write(file.path, chain, guess, wanted, spelling)
                and must_decide
            ):
                raise _Undecidable(f"this must become {paths.decode(spelling.text)}")
        elif outcomes and must_decide:
            raise _Undecidable(
                f"{spelled(chain.names)} may or may not be the one that moved; qualify it fully"
            )

    def _fates(self, chain: Chain, meaning: Meaning) -> set[Scope]:
        if meaning.symbols:
            return {symbol.after for symbol in meaning.symbols}
        try:
            return {self._namespace_wanted(chain, meaning)}
        except _Undecidable:
            return {meaning.path, self._index.changes.heir(meaning.path) or meaning.path}

    def _spelling_anywhere(self, chain: Chain, meaning: Meaning, wanted: Scope) -> Spelling | None:
        """None if it stays as it is."""
        if wanted == meaning.path:
            return None
        return next(in_same_form(chain, meaning, wanted), Spelling(wanted, chain.is_global))


class _MacroUses:
    def __init__(self, index: Index, macros: list[tuple[File, Macro]]) -> None:
        self._project = index.project
        names = {macro.name for _, macro in macros}
        self._direct: dict[bytes, list[Site]] = {}
        self._callers: dict[bytes, set[bytes]] = {}
        for file in index.project:
            for statement in file.outline.statements:
                for name in names.intersection(statement.code.words):
                    site = Site(file, statement, statement.code.words.index(name))
                    self._direct.setdefault(name, []).append(site)
        for _, macro in macros:
            for name in names.intersection(macro.body.code.words):
                self._callers.setdefault(name, set()).add(macro.name)

    def sites(self, file: File, macro: Macro) -> list[Site]:
        """Where it is expanded, also through other macros."""
        names = [macro.name]
        for name in names:
            names += sorted(self._callers.get(name, set()).difference(names))
        sites = (site for name in names for site in self._direct.get(name, []))
        return [site for site in sites if self._project.may_see(site.file, file)]


def _chains_in_comment(comment: Token) -> Iterator[Chain]:
    for found in _QUALIFIED.finditer(comment.text) if b"::" in comment.text else ():
        start = comment.start + found.start()
        names = [Token("word", word[0], start + word.start()) for word in re.finditer(rb"\w+", found[0])]
        yield Chain(names, bool(found[1]), start, 0)
