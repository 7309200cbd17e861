"""Requalifies each name in plain code whose meaning the change of namespace would alter."""

from relocate.conventions.namespaces.rewriting.blocks import Prelude
from relocate.conventions.namespaces.rewriting.comments import follow_best_match
from relocate.conventions.namespaces.rewriting.goals import GoalFinder, Undecidable
from relocate.conventions.namespaces.rewriting.spelling import NameGoal, NameSpelling
from relocate.conventions.namespaces.scopes import spelled
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.semantics.lookup import FOREIGN, Resolved, UseSite
from relocate.conventions.namespaces.semantics.macro_arguments import argument_uses
from relocate.conventions.namespaces.semantics.symbols import Symbol
from relocate.conventions.namespaces.syntax.declarations import signature
from relocate.conventions.namespaces.syntax.outline import CppStatement
from relocate.conventions.namespaces.syntax.token_run import MACRO_NAME, NameChain
from relocate.core import paths


class Requalifier:
    def __init__(self, goals: GoalFinder, file: ParsedFile) -> None:
        self._goals, self._index, self._writer, self._file = goals, goals.index, goals.writer, file
        # Declarations to add ahead of a statement, where qualifying alone will not do.
        self.forwards: dict[CppStatement, list[Prelude]] = {}

    def run(self) -> None:
        goals, file = self._goals, self._file
        for statement in file.outline.statements:
            has_moved = goals.has_moved(statement)
            if not has_moved and goals.trigger_words.isdisjoint(statement.code.words):
                continue
            own = {found.at for found in statement.declarations if found.kind != "member"}
            for chain in statement.code.chains():
                is_relevant = has_moved or goals.may_change(chain.names)
                if is_relevant and chain.at not in own and not goals.is_settled(file, chain):
                    with goals.reporting(file, chain):
                        self._follow(chain, UseSite(file, statement, chain.at))

    def _follow(self, chain: NameChain, site: UseSite) -> None:
        is_declarator = site.at in self._file.local_names(site.statement).declarators
        if is_declarator or self._goals.is_shadowed(chain, site):
            return
        if (befriended := self._befriended(chain, site)) is not None:
            self._follow_friend(chain, site, befriended)
        elif (meaning := self._index.before.resolve(chain.names, chain.is_global, site)) is None:
            self._follow_unknown(chain, site)
        elif goal := self._goals.of(chain, site, meaning):
            self._meet(chain, goal)

    def _meet(self, chain: NameChain, goal: NameGoal) -> None:
        if self._goals.is_met(chain, goal):
            return
        fates = argument_uses(self._index.codebase, goal.site)
        if "pasted" not in fates:
            self._writer.respell(self._file.path, chain, [goal])
        elif "name" in fates:
            statement = goal.site.statement
            spelling = self._writer.choose(chain, [goal]) or NameSpelling(goal.wanted, True)
            self._declare(statement, Prelude(statement.scope_after, b"using " + spelling.text + b";"))

    def _declare(self, statement: CppStatement, forward: Prelude) -> None:
        """Adds a declaration ahead of the statement, unless the file has it already."""
        if not any(forward in earlier for earlier in self.forwards.values()):
            self.forwards.setdefault(statement, []).append(forward)

    def _befriended(self, chain: NameChain, site: UseSite) -> list[Symbol] | None:
        """The declarations of an unqualified friend, in its class's namespace. None for any other name."""
        _, statement, at = site
        code = statement.code
        if len(chain.names) > 1 or chain.is_global:
            return None
        namesakes = self._index.before.symbols.get((*statement.scope, *chain.names), [])
        if function := next((one for one in self._file.local_names(statement).friends if one.at == at), None):
            return [one for one in namesakes if one.signature == signature(code, function)]
        is_class = code.word(at - 2) == b"friend" and code.word(at + 1) == b";"
        return namesakes if is_class else None

    def _follow_friend(self, chain: NameChain, site: UseSite, declarations: list[Symbol]) -> None:
        """Qualifies a friend that is now in another namespace, and declares it first if need be."""
        _, statement, at = site
        code = statement.code
        if not declarations or any(one.after[:-1] == statement.scope_after for one in declarations):
            return
        wanted = declarations[0].after
        is_class = declarations[0].kind != "function"
        meaning = Resolved(declarations[0].before, 1, declarations, statement.scope)
        is_template = code.word(at - 3) == b">"  # `template <...> friend class Name;`
        spelling = None
        if any(self._is_declared_ahead(one, site) for one in declarations):
            spelling = self._writer.choose(chain, [NameGoal(site, meaning, wanted)], must_qualify=True)
        elif is_class and not is_template:
            spelling = NameSpelling(wanted, True)
            forward = Prelude(wanted[:-1], b" ".join(code.words[at - 1 : at + 1]) + b";")
            self._declare(statement, forward)
        # In `friend Type ::f();`, the compiler would read `Type::f`.
        is_glued = spelling and spelling.is_global and not is_class and code.is_name(at - 1)
        path = self._file.path
        if not spelling or is_glued or not self._writer.write(path, chain, meaning, wanted, spelling):
            raise Undecidable(f"this friend is now {spelled(wanted)}; declare that first, and qualify it")

    def _is_declared_ahead(self, symbol: Symbol, site: UseSite) -> bool:
        if symbol.file is self._file:
            return symbol.start < site.offset
        # A header that includes this one back may be read after it.
        codebase = self._index.codebase
        return codebase.sees(self._file, symbol.file) and not codebase.sees(symbol.file, self._file)

    def _follow_unknown(self, chain: NameChain, site: UseSite) -> None:
        """Follows a name that lookup misses: one from outside, or one found through its arguments."""
        index, names = self._index, chain.names
        function = index.parted_functions.get(names[0]) if len(names) == 1 else None
        is_call = site.statement.code.word(chain.after) == b"("
        if function and is_call and index.codebase.sees(self._file, function.file):
            self._follow_parted_function(chain, site, function)
        elif now := index.after.resolve(names, chain.is_global, site):
            if now.symbols or len(names) > 1:
                self._escape_capture(chain, site, now)
        elif len(names) > 2 and MACRO_NAME.fullmatch(names[0]):
            # A macro may stand for the outer namespaces.
            follow_best_match(self._goals, chain._replace(tokens=chain.tokens[1:], is_global=False), site)

    def _follow_parted_function(self, chain: NameChain, site: UseSite, function: Symbol) -> None:
        if not any(one.declaration.name in self._file.text for one in self._index.parameter_types(function)):
            name = spelled(function.after)
            raise Undecidable(f"if this calls {name}, its arguments no longer lead there; qualify it")
        meaning = Resolved(function.before, 1, [function], function.before[:-1])
        self._writer.respell(self._file.path, chain, [NameGoal(site, meaning, function.after)])

    def _escape_capture(self, chain: NameChain, site: UseSite, now: Resolved) -> None:
        """Puts `::` before a name from outside the repository that the new namespace would hide."""
        first = chain.names[:1]
        table = self._index.before
        targets = (one.target for one in table.usings_at(site) if one.name is None)
        unindexed = [target[len(FOREIGN) :] for target in targets if target not in table.namespaces]
        if chain.is_global or (unindexed and first not in unindexed):
            raise Undecidable(f"this would now mean {spelled(now.path)}; qualify what is meant")
        meaning, rooted = Resolved(first, 1, [], ()), NameSpelling(first, True)
        if not self._writer.write(self._file.path, chain, meaning, first, rooted):
            raise Undecidable(f"this must become {paths.decode(rooted.text)}")
