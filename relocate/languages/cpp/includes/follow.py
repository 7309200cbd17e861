"""The includes of one move, in the order in which the planner asks for them."""

from relocate.core import filetypes
from relocate.core.build import BuildChange, RootRequest
from relocate.core.draft import Draft
from relocate.core.options import Options
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.includes.binding import Binder, Reference
from relocate.languages.cpp.includes.macros import ComputedIncludes, as_include
from relocate.languages.cpp.includes.respelling import Respeller


class Includes:
    def __init__(
        self, draft: Draft, options: Options, sources: Sources, change: BuildChange, candidates: set[str]
    ) -> None:
        """`candidates` are the files that name something of the move, and the moved files."""
        self._draft = draft
        move = draft.move
        # With a build model, search paths can change under files that name nothing of the move.
        everything = bool(change.before.units or options.compile_commands or options.include_dirs)
        files = sorted(filter(sources.is_source, (move.old.modes if everything else candidates)))
        self.files = [path for path in files if path not in move.deleted]
        self.binder = Binder(move, change, options, sources)
        self.computed = ComputedIncludes(sources, [path for path in self.files if path in candidates])
        held = self.computed.held_names(change.supplied)
        for header in change.supplied:
            unit = change.before.units.get(header.unit)
            for source in sorted(filter(filetypes.is_compiled, unit.sources))[:1] if unit else ():
                held.setdefault(source, []).append(as_include(header))
        self.references: list[Reference] = [
            reference for path in self.files for reference in self.binder.references(path, held.get(path, []))
        ]
        self.respeller = Respeller(self.binder, self.references)

    def wanted_roots(self) -> set[RootRequest]:
        return self.respeller.wanted_roots(self._draft)

    def respell(self) -> None:
        self.respeller.respell(self._draft)

    def search_roots(self) -> list[str]:
        """Every directory that is known or inferred to be on some search path."""
        roots = [root.path for context in self.binder.reach.contexts for root in context.before]
        roots += [
            hit.root.path
            for ref in self.references
            for binding in ref.bindings[:1]
            for hit in binding.hits
            if hit.root
        ]
        return list(dict.fromkeys(roots))
