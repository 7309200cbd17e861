"""Requalifies names in macro bodies, where one spelling must suit every use of the macro."""

from functools import cache

from relocate.conventions.namespaces.rewriting.comments import follow_best_match
from relocate.conventions.namespaces.rewriting.goals import GoalFinder, Undecidable
from relocate.conventions.namespaces.rewriting.spelling import NameGoal
from relocate.conventions.namespaces.scopes import spelled
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.semantics.lookup import UseSite
from relocate.conventions.namespaces.syntax.outline import MacroDefinition
from relocate.conventions.namespaces.syntax.token_run import NameChain
from relocate.core import paths


class MacroRewriter:
    def __init__(self, goals: GoalFinder) -> None:
        self._goals, self._codebase = goals, goals.index.codebase
        self._macros = list(self._codebase.macros())
        self._sites = cache(self._expansions)
        self._uses: dict[bytes, list[UseSite]] = {}
        self._callers: dict[bytes, set[bytes]] = {}
        names = {macro.name for _, macro in self._macros}
        for file in self._codebase:
            for statement in file.outline.statements:
                words = statement.code.words
                for name in names.intersection(words):
                    self._uses.setdefault(name, []).append(UseSite(file, statement, words.index(name)))
        for _, macro in self._macros:
            for name in names.intersection(macro.body.code.words):
                self._callers.setdefault(name, set()).add(macro.name)

    def follow(self) -> None:
        goals = self._goals
        triggers = goals.trigger_words | goals.index.names_left_behind()
        for file, macro in self._macros:
            if triggers.isdisjoint(macro.body.code.words):
                continue
            for chain in macro.body.code.chains():
                is_open = not goals.is_settled(file, chain) and not _is_own(file, macro, chain)
                if is_open and not triggers.isdisjoint(chain.names):
                    with goals.reporting(file, chain):
                        self._follow(file, macro, chain)

    def _expansions(self, file: ParsedFile, name: bytes) -> tuple[list[UseSite], list[UseSite]]:
        """Where a macro is expanded, also through other macros; and which of those places move."""
        names = [name]
        for caller in names:
            names += sorted(self._callers.get(caller, set()).difference(names))
        sites = [site for one in names for site in self._uses.get(one, [])]
        sites = [site for site in sites if self._codebase.may_see(site.file, file)]
        return sites, [site for site in sites if self._goals.has_moved(site.statement)]

    def _follow(self, file: ParsedFile, macro: MacroDefinition, chain: NameChain) -> None:
        sites, moved = self._sites(file, macro.name)
        may_change = self._goals.may_change(chain.names)
        found = self._goals_at(chain, sites if may_change else moved)
        unmet = [one for one in found if not self._goals.is_met(chain, one) and self._is_real_use(chain, one)]
        if unmet:
            others = [goal for goal in self._goals_at(chain, sites) if self._is_real_use(chain, goal)]
            if len({goal.wanted for goal in others}) > 1:
                raise Undecidable(
                    f"{spelled(chain.names)} means different things where {paths.decode(macro.name)} "
                    "is used; requalify it, or split the macro"
                )
            self._goals.writer.respell(file.path, chain, unmet[:1] + others)
        elif may_change and not found and len(chain.names) > 1:
            follow_best_match(self._goals, chain, UseSite(file, macro.body, chain.at))

    def _goals_at(self, chain: NameChain, sites: list[UseSite]) -> list[NameGoal]:
        table = self._goals.index.before
        meanings = ((site, table.resolve(chain.names, chain.is_global, site)) for site in sites)
        goals = (self._goals.of(chain, site, meaning) for site, meaning in meanings if meaning)
        return [goal for goal in goals if goal]

    def _is_real_use(self, chain: NameChain, goal: NameGoal) -> bool:
        """False where a local name hides the chain, or the macro itself declares it."""
        is_declared = any(symbol.statement is goal.site.statement for symbol in goal.meaning.symbols)
        return not (is_declared and len(chain.names) == 1) and not self._goals.is_shadowed(chain, goal.site)


def _is_own(file: ParsedFile, macro: MacroDefinition, chain: NameChain) -> bool:
    name = chain.names[0]
    local_names = file.local_names(macro.body, is_macro=True)
    return name in (macro.parameters or ()) or local_names.hides(name, chain.at, len(chain.names) > 1)
