"""A macro's body is read wherever the macro is used, so one spelling must suit all those places."""

from functools import cache

from relocate.conventions.namespaces.meaning.lookup import Site
from relocate.conventions.namespaces.meaning.project import File
from relocate.conventions.namespaces.rewriting.goals import Goals, Undecidable
from relocate.conventions.namespaces.rewriting.guessing import follow_guess
from relocate.conventions.namespaces.rewriting.spelling import Goal
from relocate.conventions.namespaces.scopes import spelled
from relocate.conventions.namespaces.syntax.code import Chain
from relocate.conventions.namespaces.syntax.outline import Macro
from relocate.core import paths


class MacroBodies:
    def __init__(self, goals: Goals) -> None:
        self._goals, self._project = goals, goals.index.project
        self._macros = list(self._project.macros())
        self._sites = cache(self._expansions)
        self._uses: dict[bytes, list[Site]] = {}
        self._callers: dict[bytes, set[bytes]] = {}
        names = {macro.name for _, macro in self._macros}
        for file in self._project:
            for statement in file.outline.statements:
                words = statement.code.words
                for name in names.intersection(words):
                    self._uses.setdefault(name, []).append(Site(file, statement, words.index(name)))
        for _, macro in self._macros:
            for name in names.intersection(macro.body.code.words):
                self._callers.setdefault(name, set()).add(macro.name)

    def follow(self) -> None:
        goals = self._goals
        telling = goals.telling_words | goals.index.names_left_behind()
        for file, macro in self._macros:
            if telling.isdisjoint(macro.body.code.words):
                continue
            for chain in macro.body.code.chains():
                is_open = not goals.is_settled(file, chain) and not _is_own(file, macro, chain)
                if is_open and not telling.isdisjoint(chain.names):
                    with goals.reporting(file, chain):
                        self._follow(file, macro, chain)

    def _expansions(self, file: File, name: bytes) -> tuple[list[Site], list[Site]]:
        """Where a macro is expanded, also through other macros; and which of those places move."""
        names = [name]
        for caller in names:
            names += sorted(self._callers.get(caller, set()).difference(names))
        sites = [site for one in names for site in self._uses.get(one, [])]
        sites = [site for site in sites if self._project.may_see(site.file, file)]
        return sites, [site for site in sites if self._goals.has_moved(site.statement)]

    def _follow(self, file: File, macro: Macro, chain: Chain) -> None:
        sites, moved = self._sites(file, macro.name)
        may_change = self._goals.may_change(chain.names)
        found = self._goals_at(chain, sites if may_change else moved)
        unmet = [goal for goal in found if not self._goals.is_met(chain, goal) and self._counts(chain, goal)]
        if unmet:
            others = [goal for goal in self._goals_at(chain, sites) if self._counts(chain, goal)]
            if len({goal.wanted for goal in others}) > 1:
                raise Undecidable(
                    f"{spelled(chain.names)} means different things where {paths.decode(macro.name)} "
                    "is used; requalify it, or split the macro"
                )
            self._goals.speller.respell(file.path, chain, unmet[:1] + others)
        elif may_change and not found and len(chain.names) > 1:
            follow_guess(self._goals, chain, Site(file, macro.body, chain.at))

    def _goals_at(self, chain: Chain, sites: list[Site]) -> list[Goal]:
        table = self._goals.index.before
        meanings = ((site, table.resolve(chain.names, chain.is_global, site)) for site in sites)
        return [
            goal for site, meaning in meanings if meaning and (goal := self._goals.of(chain, site, meaning))
        ]

    def _counts(self, chain: Chain, goal: Goal) -> bool:
        """Not if a local name hides it there, or the macro itself declares it there."""
        is_declared = any(symbol.statement is goal.site.statement for symbol in goal.meaning.symbols)
        return not (is_declared and len(chain.names) == 1) and not self._goals.is_shadowed(chain, goal.site)


def _is_own(file: File, macro: Macro, chain: Chain) -> bool:
    name = chain.names[0]
    interior = file.interior(macro.body, is_macro=True)
    return name in (macro.parameters or ()) or interior.hides(name, chain.at, len(chain.names) > 1)
