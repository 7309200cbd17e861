"""Respells the includes of a library's headers. One that finds the project's own header stays."""

import re
from dataclasses import replace
from functools import cache

from relocate.core import paths, patterns
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import NearMiss
from relocate.core.reading import Project
from relocate.core.references import Names, Reference, Referent
from relocate.languages.cpp import system
from relocate.languages.cpp.read.binding import BoundInclude
from relocate.languages.cpp.read.reading import CppReading
from relocate.migration.consumer.header_names import HeaderNames, HeaderUse


class _Asked(Names):
    """The includes that spell a header which changes."""

    def __init__(self, headers: HeaderNames, holders: set[str]) -> None:
        super().__init__(holders=holders)
        self._use = cache(headers.use)

    def may_be_spelled(self, spelling: str) -> bool:
        return self._use(spelling) is not None


class IncludeRewriter:
    def __init__(self, draft: Draft, project: Project, headers: HeaderNames) -> None:
        self._draft, self._project, self._headers = draft, project, headers
        self._reading = project.reading(CppReading)
        self.near_misses: list[NearMiss] = []

    def rewrite(self, holders: set[str]) -> None:
        asked = _Asked(self._headers, holders)
        meanings: dict[tuple[str, int, int], list[BoundInclude]] = {}
        for bound in self._reading.includes(asked):
            meanings.setdefault(bound.at, []).append(bound)
        for bounds in meanings.values():
            if use := self._headers.use(bounds[0].include.spelling):
                self._follow(bounds, use)
        for reference in self._reading.references(Names(holders=holders)):
            if reference.referent is Referent.TEMPLATE:
                self._check_assembled(reference)

    def _follow(self, bounds: list[BoundInclude], use: HeaderUse) -> None:
        """A name in a macro is bound once for each file that includes it."""
        bound = bounds[0]
        path, start, end = bound.at
        found = [self._own_files(one, one.spelling) for one in bounds]
        own = [files for by_context in found for files in by_context]
        if all(own) or (not any(own) and self._is_the_systems(bound)):
            self._leave(bound, use, min(own[0], default="the system's header"))
        elif any(own):
            file = min(set().union(*own))
            message = f"{bound.include} means {file} for some targets, and the library's header for others"
            self._report(bound, Code.AMBIGUOUS_INCLUDE, f"{message}; {use.fate}, so split it by hand")
        elif use.new is None:
            is_probe = bound.include.kind == "probe"
            self._draft.report(path, start, "note" if is_probe else "error", Code.WITHDRAWN, use.advice)
            self._draft.claim(path, start, end)
        else:
            self._respell(bound, use, use.new)

    def _leave(self, bound: BoundInclude, use: HeaderUse, meant: str) -> None:
        draft, (path, start, end) = self._draft, bound.at
        draft.claim(path, start, end)
        if any(binding.is_guess for binding in bound.bindings):
            message = f"{bound.include} is taken for {meant}; if it is not that, {use.fate}"
            draft.report(path, start, "note", Code.LOOKALIKE, message)
        else:
            reason = f"it means {meant}"
            self.near_misses.append(
                NearMiss(path, *draft.position(path, start), bound.include.written, reason)
            )

    def _respell(self, bound: BoundInclude, use: HeaderUse, spelling: str) -> None:
        path, start, end = bound.at
        later = self._reading.binder.bind(bound.path, bound.include._replace(written=spelling))
        sure = replace(later, bindings=[binding for binding in later.bindings if not binding.is_guess])
        if captors := set().union(*self._own_files(sure, spelling)):
            message = f"{use.fate}, but that name would find {min(captors)}; give that file another name"
            self._report(bound, Code.CAPTURED_INCLUDE, message)
        elif not self._draft.replace(
            path, start, end, paths.restyled(bound.include.written, spelling), "include", use.fate
        ):
            self._report(bound, Code.INCLUDE, f"{bound.include} must become {spelling}")

    def _report(self, bound: BoundInclude, code: Code, message: str) -> None:
        self._draft.report(*bound.at[:2], "error", code, message)
        self._draft.claim(*bound.at)

    def _own_files(self, bound: BoundInclude, spelling: str) -> list[set[str]]:
        """Under each search path, the files that it finds which are not a copy of the library's.

        A guess counts only if the build does not show that file to be for other targets.
        """
        roots = self._reading.binder.reach.roots
        return [
            {
                hit.file
                for hit in binding.hits
                if self._is_own(hit.file, spelling)
                if not (binding.is_guess and binding.context.units and hit.root and hit.root.path in roots)
            }
            for binding in bound.bindings
        ]

    def _is_own(self, file: str, spelling: str) -> bool:
        if file in self._project.build.generated or self._reading.binder.search.is_derived(file):
            return True
        return file in self._project.tree and self._headers.is_own(file, spelling)

    def _is_the_systems(self, bound: BoundInclude) -> bool:
        """A library's `time.h` is asked for in quotes."""
        return bound.include.angled and system.is_standard_name(bound.spelling)

    def _check_assembled(self, reference: Reference) -> None:
        """A name that macros put together. Only one that says which directory it is in is in real doubt."""
        pattern = reference.name.replace(paths.UNKNOWN, "*")
        fits = patterns.glob_regex(pattern).fullmatch
        says_enough = re.search(r"\w/", pattern) or not patterns.has_wildcard(pattern)
        name = next(filter(fits, self._headers.old_names), None) if says_enough else None
        if name and not self._headers.has_own(name) and (use := self._headers.use(name)):
            message = f"this may include {name}, and {use.fate}; change it by hand"
            self._draft.report(*reference.at[:2], "error", Code.COMPUTED_INCLUDE, message)
