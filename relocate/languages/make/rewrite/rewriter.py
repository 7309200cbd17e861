"""Makes the makefiles follow a move."""

import re
from collections.abc import Iterator
from typing import ClassVar, TypeVar

from relocate.core import paths
from relocate.languages.make.read.expansion import Origin
from relocate.languages.make.read.model import MakeModel, Search
from relocate.languages.make.read.reading import MakeReading
from relocate.languages.make.rewrite import writing
from relocate.languages.make.rewrite.restoring import Restorer
from relocate.traced import tracing, values
from relocate.traced.model import Target, Use
from relocate.traced.rewrite.candidates import Candidate
from relocate.traced.rewrite.prediction import Replacement
from relocate.traced.rewrite.rewriter import TracedRewriter
from relocate.traced.rewrite.solver import Goal
from relocate.traced.rewrite.solving import UseSolver
from relocate.traced.rewrite.trials import Repair, insertion, make
from relocate.traced.values import Literal

AnyMakeModel = TypeVar("AnyMakeModel", bound=MakeModel)


class MakeSolver(UseSolver):
    unwritable: ClassVar[re.Pattern[str]] = re.compile(r"""[\s$#%:;=*?\[\]\\()'"&|<>`,{}]|(?<!\S)[-~]""")

    def allows(self, candidate: Candidate, goal: Goal[Use]) -> bool:
        """An object stays in its directory of objects. Found by VPATH, it gains no directory."""
        use, (site, text, _) = goal.use, candidate.replacements[-1]
        search = self._model.searches.get(use) if isinstance(self._model, MakeModel) else None
        listed = use.listed or values.EMPTY
        if site not in (*tracing.literals(listed), *tracing.substitutions(listed)):
            return super().allows(candidate, goal)
        searched = values.rooted(search.directory, use.base) if search and search.directory else use.base
        if self._prediction.path(searched) != self._prediction.path(use.base):
            return text.count("/") <= site.text.count("/") and not candidate.adds_climb
        is_beside = paths.stem(listed.text) == paths.stem(use.word.text)
        return super().allows(candidate, goal) if is_beside else not candidate.adds_climb


class MakefileRewriter(TracedRewriter[AnyMakeModel]):
    """What Make and Automake share."""

    solver_type = MakeSolver

    def written(self, replacement: Replacement) -> str:
        site, text, variable = replacement
        if isinstance(site, Literal):
            return text
        if variable is None:
            return writing.raw(site) + text
        return text.removesuffix(site.text) + writing.raw(site) if text.endswith("/" + site.text) else text

    def restorations(self, lost: list[Use]) -> Iterator[Repair]:
        use, names = lost[0], self.names_or_pattern(lost)
        search = self.old.searches.get(use, Search())
        yield from Restorer(self.prediction, self.draft, lost, search, names).repairs()
        pattern = tracing.last_literal(use.word)
        if use.is_matched and pattern and b"%" not in pattern.argument.raw:
            yield [writing.after(pattern.argument, *(self.spelled(name, use.base) for name in names))]

    def exclusions(self, joined: Use) -> Iterator[Repair]:
        for site in tracing.substitutions(joined.listed or joined.word):
            if isinstance(site.scope, Origin) and writing.stands_alone(site) and not site.scope.is_repeated:
                path, start, end = self.trials.now.in_old(site.argument.at)
                name = writing.start_of(site.word, len(site.text))
                if name is not None and not self.is_unwritable(joined.path):
                    yield [insertion(path, start, f"$(filter-out {name},"), insertion(path, end, ")")]

    def removal(self, use: Use) -> Repair:
        last = tracing.last_literal(use.word)
        return [writing.removal(last.argument)] if last and not use.is_matched else []

    def new_roots(self, key: str, target: Target, beside: str, wanted: str) -> Iterator[Repair]:
        base = next(use.base for use in self.old.uses if key in use.units)
        nearest_first = sorted(target.roots, key=lambda root: (root.use.path != beside, root.is_conditional))
        for root in nearest_first[:4]:
            path = writing.like(self.prediction, root.use.word, base, wanted)
            for argument in dict.fromkeys(each.argument for each in tracing.literals(root.word)):
                if (
                    argument.raw.startswith(b"-I")
                    and len(argument.raw) > 2
                    and argument.quoting == "verbatim"
                ):
                    yield [writing.after(argument, "-I" + path)]
                elif argument.raw.rstrip(b"/").endswith(paths.encode(paths.name(root.use.path) or ".")):
                    yield [writing.after(argument, path)]
        flag = "-I" + self.root_spelling(wanted, base)
        for argument in self.old.flag_places[key]:
            yield [insertion(argument.command.path, argument.end, " " + flag)]
        yield self.new_flags(target, flag)

    def root_spelling(self, path: str, base: values.Word) -> str:
        return self.spelled(path, base)

    def new_flags(self, target: Target, flag: str) -> Repair:
        """A statement that passes a flag, for a makefile that has none to add it to."""
        site = next(use.argument.command for use in self.old.uses if use.site == target.unit.defined_at)
        return [writing.line_before(site, f"CPPFLAGS += {flag}")]


class MakeRewriter(MakefileRewriter[MakeModel]):
    reading = MakeReading

    def finish(self) -> None:
        """An object that gains a directory needs that directory made, and named to the compiler."""
        if not self.old.targets or not self.has_edited:
            return
        now = self.trials.now
        known = {line.argument.at[:2] for line in self.old.unnamed_outputs}
        for line in now.model.unnamed_outputs:
            path, start, end = now.in_old(line.argument.at)
            if (path, start) not in known:
                make(self.draft, [insertion(path, end, " -o $@")], "an object is now in another directory")
        for directory, rule in now.model.unmade_directories.items():
            first = rule.recipe[0].argument.command
            if directory not in self.old.unmade_directories and first.name == "recipe" and first.path:
                edit = writing.line_before(first, "\t@mkdir -p $(@D)")
                reason = f"an object is now in {values.show(directory)}"
                make(self.draft, [edit._replace(at=now.in_old(edit.at))], reason)
