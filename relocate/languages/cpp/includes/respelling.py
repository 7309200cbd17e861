"""Chooses a new spelling for each include that would no longer mean its file."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from relocate.core import paths
from relocate.core.build import Root, RootRequest, SearchPath
from relocate.core.draft import Draft
from relocate.languages.cpp.includes import flags, system
from relocate.languages.cpp.includes.binding import Binder, Binding, Reference
from relocate.languages.cpp.includes.resolution import Hit

_OWN_DIRECTORY = "\0"


class Respeller:
    def __init__(self, binder: Binder, references: list[Reference]) -> None:
        self._binder, self._move = binder, binder.move
        self._references = references
        self._styles: dict[str, Counter[str]] = {}
        self._is_passed = cache(partial(flags.may_pass, self._move.new))
        # The references that must change, each with its new spelling if it has one.
        self._stale = {stale: self._choose(stale) for stale in filter(self._is_stale, references)}

    def found_after(self, reference: Reference, binding: Binding, spelling: str) -> tuple[Hit, ...]:
        tree = self._binder.new
        if reference.include.kind == "next":
            return tree.find_next(spelling, self._move.file(reference.path), binding.after)
        hits = tree.find(spelling, reference.new_home, binding.after)
        if hits or binding.context.complete:
            return hits
        return tree.find(spelling, None, self._evident_roots(reference))

    def _evident_roots(self, reference: Reference) -> SearchPath:
        return self._binder.reach.followed(self._binder.guesser.inferred_roots(reference.path))

    def means_the_same(self, reference: Reference, binding: Binding, spelling: str) -> bool:
        hits = self.found_after(reference, binding, spelling)
        if {hit.file for hit in hits} != {self._binder.moved(hit.file) for hit in binding.hits}:
            return False
        # A root that is there only on some branches must not stand in for one that always was.
        allowed = frozenset[str]().union(*(hit.root.conditions for hit in binding.hits if hit.root))
        return any(hit.root is None or hit.root.conditions <= allowed for hit in hits)

    def is_right(self, reference: Reference, spelling: str) -> bool:
        return all(
            self.means_the_same(reference, binding, spelling)
            for binding in reference.bindings
            if binding.hits
        )

    def needs_change(self, reference: Reference) -> bool:
        return reference in self._stale

    def _is_stale(self, reference: Reference) -> bool:
        if self.is_right(reference, reference.spelling) or self._was_settled_by_hand(reference):
            return False
        return self._binder.is_live(reference)

    def _was_settled_by_hand(self, reference: Reference) -> bool:
        move, binding = self._move, next(binding for binding in reference.bindings if binding.hits)
        if not move.by_hand:
            return False
        now = [
            self.found_after(reference, other, reference.spelling)
            for other in reference.bindings
            if other.hits
        ]
        was_deleted = any(self._binder.moved(hit.file) is None for hit in binding.hits)
        finds_added_file = any(hit.file in move.added for hits in now for hit in hits)
        is_new_text = move.is_new_text(reference.holder, paths.encode(reference.include.written))
        if all(now) and (was_deleted or finds_added_file or is_new_text):
            return True
        # Nothing says what the search path is now. If the name still fits, that may be what was changed.
        root = binding.hits[0].root
        is_guess = binding.inferred and root is not None and not paths.is_within(reference.path, root.path)
        fits = self._binder.new.by_suffix(reference.spelling)
        if is_guess and fits:
            return True
        return not binding.context.complete and any(
            hit.root and self._is_passed(hit.root.path) for hit in fits
        )

    def new_spelling(self, reference: Reference) -> str | None:
        return self._stale[reference]

    def _choose(self, reference: Reference) -> str | None:
        return next((text for text in self._spellings(reference) if self._fits(reference, text)), None)

    def _fits(self, reference: Reference, spelling: str) -> bool:
        forbidden = "\n\r\\" + (">" if reference.include.angled else '"')
        return (
            bool(spelling)
            and not any(char in spelling for char in forbidden)
            and self.is_right(reference, spelling)
        )

    def _spellings(self, reference: Reference) -> Iterator[str]:
        """Its own anchor first, then other roots in the prevailing style, and `..` last."""
        binding = next(binding for binding in reference.bindings if binding.hits)
        root, old = binding.hits[0]
        file = self._binder.moved(old)
        if file is None:
            return
        spelling, home = reference.spelling, reference.new_home
        anchor = home if root is None else self._followed(root, binding)
        same_anchor = self._from(anchor, file) if anchor is not None else None
        if same_anchor and (paths.climbs(spelling) or not paths.climbs(same_anchor)):
            yield ("./" if spelling.startswith("./") and not paths.climbs(same_anchor) else "") + same_anchor
        if self._move.old.links:
            yield paths.join(paths.parent(spelling), paths.relative(file, paths.parent(old)))
        roots = binding.after + (() if binding.context.complete else self._evident_roots(reference))
        anchors = {root.path: root.path for root in roots} | ({} if home is None else {_OWN_DIRECTORY: home})
        options = {style: text for style, start in anchors.items() if (text := self._from(start, file))}
        options = {style: text for style, text in options.items() if not paths.climbs(text)}
        if len(options) > 1:
            here, everywhere = self._style(reference.path), self._style("")
            yield from (
                options[style]
                for style in sorted(options, key=lambda s: (-here[s], -everywhere[s], len(options[s])))
            )
        yield from options.values()
        if home is not None and (climbing := self._from(home, file)):
            yield climbing

    def _followed(self, root: Root, binding: Binding) -> str:
        if binding.inferred or not any(other.path == root.path for other in binding.after):
            return self._move.search_root(root.path)
        return root.path

    def _from(self, directory: str, file: str) -> str | None:
        if paths.in_build_tree(directory) and self._binder.new.generator_of(file):
            directory = directory.removeprefix(paths.BUILD_TREE).lstrip("/")
        if paths.in_build_tree(directory) != paths.in_build_tree(file) or paths.is_outside(directory):
            return None
        return paths.relative(file, directory)

    def _style(self, path: str) -> Counter[str]:
        """How often each anchor is used in one file; for "", in all the files that the move concerns."""
        if path not in self._styles:
            counts: Counter[str] = Counter()
            binder = self._binder
            for other in [path] if path else dict.fromkeys(reference.path for reference in self._references):
                context = binder.reach.of(other)[0]
                roots = (
                    context.before
                    if context.complete
                    else context.before + binder.guesser.inferred_roots(other)
                )
                for include in binder.sources.includes(other):
                    hits = binder.old.find(
                        include.spelling, None if include.angled else paths.parent(other), roots
                    )
                    counts.update(
                        self._move.search_root(hit.root.path) if hit.root else _OWN_DIRECTORY
                        for hit in hits[:1]
                    )
            self._styles[path] = counts
        return self._styles[path]

    def wanted_roots(self, draft: Draft) -> set[RootRequest]:
        """Include directories without which some include has no spelling at all."""
        requests = set()
        for reference, spelling in self._stale.items():
            if spelling or draft.is_ignored(reference.holder, reference.include.start):
                continue
            for binding in reference.bindings:
                moved = [self._binder.moved(hit.file) for hit in binding.hits]
                for hit, file in zip(binding.hits, moved, strict=True):
                    if file and (len(moved) == 1 or paths.without_tail(file, reference.spelling) is not None):
                        beside = hit.root.path if hit.root else paths.parent(reference.path)
                        wanted = self._root_for(file, reference.spelling, binding.after)
                        if all(root.path != wanted for root in binding.after):
                            requests |= {RootRequest(unit, beside, wanted) for unit in binding.context.units}
        return requests

    def _root_for(self, file: str, spelling: str, present: SearchPath) -> str:
        """The root that keeps the spelling, or else as many of its directories as there are."""
        kept = paths.without_tail(file, spelling)
        above = list(paths.ancestors(file))
        nearest = max(min(spelling.count("/"), len(above) - 2), 0)
        options = ([] if kept is None else [kept]) + above[nearest:]
        # One that is on the path already did not help: an earlier root hides the file.
        options = [root for root in options if all(root != other.path for other in present)] or options
        return next((root for root in options if not system.shadowed_by(self._move.new, root)), options[0])

    def respell(self, draft: Draft) -> None:
        for reference, spelling in self._stale.items():
            include = reference.include
            if spelling is not None:
                old = next(hit.file for binding in reference.bindings for hit in binding.hits)
                new = self._binder.moved(old) or old
                reason = f"{paths.display(old)} " + (
                    f"is now {paths.display(new)}" if new != old else "stays where it is"
                )
                written = paths.restyled(include.written, spelling)
                draft.replace(reference.holder, include.start, include.end, written, "include", reason)
