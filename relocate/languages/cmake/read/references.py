"""Each use of a path as a reference."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.plan import Severity
from relocate.core.references import Meaning, Reference, Referent
from relocate.languages.cmake import globbing
from relocate.languages.cmake.evaluation.remembering.encoding import has_remembered_part
from relocate.languages.cmake.model import NEEDS_ITS_FILE, RUN_TOOLS, Evaluation, Glob, Role, Use
from relocate.languages.cmake.read.uses import Uses
from relocate.traced import tracing, values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import UNKNOWN, Literal

_REMOVES = re.compile(rb"(?:COMMAND|-E)\s+(?:rm|remove)\s")
_SIDE_TASK = re.compile(
    rb"(?i)doxygen|sphinx|clang.?(format|tidy)|cppcheck|cpplint|uncrustify|astyle|\blint|_lint|coveralls|[lg]cov"
)


@lru_cache(maxsize=1024)
def _builds_nothing(command: Command) -> bool:
    """Does it only arrange an IDE's folders, clean up, check the code or document it?"""
    if command.name in ("source_group", "doxygen_add_docs"):
        return True
    if command.name == "file":
        return command.arguments[0].raw.startswith(b"REMOVE")
    if command.name == "add_custom_target" and all(
        argument.raw != b"COMMAND" for argument in command.arguments
    ):
        return any(argument.raw == b"SOURCES" for argument in command.arguments)
    is_side_task = _SIDE_TASK.search(command.text, command.start, command.end) is not None
    return command.name in RUN_TOOLS and (
        is_side_task or _REMOVES.search(command.text, command.start, command.end) is not None
    )


def _is_default(literal: Literal) -> bool:
    return _sets_a_default(literal.argument.command)


@lru_cache(maxsize=1024)
def _sets_a_default(command: Command) -> bool:
    words = {argument.raw for argument in command.arguments[-4:]} if command.name == "set" else set()
    return b"CACHE" in words and words.isdisjoint((b"FORCE", b"INTERNAL"))


class References:
    def __init__(self, evaluation: Evaluation, uses: Uses) -> None:
        self._evaluation, self._uses, self._tree = evaluation, uses, evaluation.snapshot
        self._matching = cache(partial(globbing.matching, self._tree, with_directories=True))

    def __iter__(self) -> Iterator[Reference]:
        # These only have to hold their files, and a fault says if they do not.
        groups = {root for found in self._evaluation.containers for root in found.roots}
        unconsumed = set(self._uses.unconsumed)
        for use in (*self._uses.consumed, *self._uses.unconsumed):
            if use in groups or use.role is Role.OUTPUT or (use in unconsumed and use in self._uses.idle):
                continue
            if use.role is Role.LOOSE and not self._is_written_or_matched(use):
                continue
            if self._uses.is_pattern(use):
                yield from self._of_pattern(use)
            elif use in self._evaluation.searched:
                yield self._of_path(use, is_consumed=True)._replace(
                    meanings=(), may_mean=frozenset([use.path])
                )
            else:
                yield self._of_path(use, is_consumed=use not in unconsumed)
                yield from self._with_other_settings(use)

    def _with_other_settings(self, use: Use) -> Iterator[Reference]:
        """A cache variable in a path may be set to choose another source or subdirectory."""
        if use.role in (Role.SOURCE, Role.SUBDIRECTORY) and any(map(_is_default, tracing.literals(use.word))):
            path = values.to_path(tracing.text_without_defaults(use.whole, _is_default))
            if path and UNKNOWN in path:
                yield from (
                    each._replace(at=use.argument.at) for each in self._of_pattern(replace(use, path=path))
                )

    def _is_written_or_matched(self, use: Use) -> bool:
        """Which other words of a long command or text survive the bounds on values is a matter of chance."""
        is_written = tracing.last_literal(use.word) is not None or has_remembered_part(use.word)
        return is_written or self._pattern_that_found(use) is not None

    def _of_path(self, use: Use, is_consumed: bool) -> Reference:
        is_needed = is_consumed and use.role in NEEDS_ITS_FILE
        # A value that nothing consumes may be passed on by any number of commands.
        last = None if is_consumed else tracing.last_literal(use.word)
        site = (last.argument if last else use.argument).at
        path, referent, code = use.path, Referent.FILE, Code.CMAKE_PATH
        if use.role is Role.SUBDIRECTORY and path not in self._tree.submodules:
            path = paths.child(path, "CMakeLists.txt")
        elif use.role is Role.SEARCH:
            referent = Referent.SEARCH_ROOT
        elif self._tree.is_directory(path):
            referent = Referent.DIRECTORY
        name, meanings = path, self._meanings(use, path)
        if use in self._uses.guessed:
            name, meanings = use.word.text, (Meaning(frozenset([path]), is_guess=True),)
        listed_by = self._pattern_that_found(use)
        is_optional = not is_needed or listed_by is not None or use.speculative or self._is_probed(use)
        is_optional = is_optional or (paths.in_build_tree(path) and not meanings)
        if use in self._uses.idle:
            return Reference(site, name, referent, meanings, code, site, is_optional, "note")
        severity: Severity = "note" if listed_by and _builds_nothing(use.command) else "error"
        return Reference((listed_by or use).at, name, referent, meanings, code, site, is_optional, severity)

    def _meanings(self, use: Use, path: str) -> tuple[Meaning, ...]:
        if not self._tree.exists(path) and not (
            self._uses.is_resolved(use) and not self._tree.exists(use.path)
        ):
            return ()
        return (Meaning(frozenset([path]), frozenset(self._holders.get((use.argument, path), ()))),)

    @cached_property
    def _holders(self) -> dict[tuple[Argument, str], set[str]]:
        """The targets to which each argument gives each source."""
        holders: dict[tuple[Argument, str], set[str]] = {}
        for key, target in self._evaluation.targets.items():
            for use in target.sources + target.interface_sources:
                holders.setdefault((use.argument, self._evaluation.source_path(use)), set()).add(key)
        return holders

    def _pattern_that_found(self, use: Use) -> Use | None:
        """A path that a glob found is not written anywhere, so the pattern is the place to act."""
        found = tracing.found_file(use.word) if self._evaluation.globs else None
        if found != use.path:
            return None
        globs = self._globs_of.get(found, [])
        nearest = [glob for glob in globs if glob.directory is use.directory] or globs
        return globbing.pattern_for(nearest[0], found) if nearest else None

    @cached_property
    def _globs_of(self) -> dict[str, list[Glob]]:
        globs: dict[str, list[Glob]] = {}
        for glob in self._evaluation.globs:
            for path in glob.matches:
                globs.setdefault(path, []).append(glob)
        return globs

    def _is_probed(self, use: Use) -> bool:
        """Does the code test for the file, or say that it may be missing?"""
        if use.command.name in ("include", "install") and any(
            a.raw == b"OPTIONAL" for a in use.command.arguments
        ):
            return True
        probed, above_probed = self._probed
        return use.path in above_probed or not probed.isdisjoint((use.path, *paths.ancestors(use.path)))

    @cached_property
    def _probed(self) -> tuple[set[str], set[str]]:
        """The paths that a condition tests, and the directories above them."""
        probed = {use.path for use in self._uses.consumed if use.command.name in ("if", "elseif")} - {""}
        return probed, {above for path in probed for above in paths.ancestors(path)}

    def _of_pattern(self, use: Use) -> Iterator[Reference]:
        if paths.in_build_tree(use.path):
            return
        is_list_file = use.role is Role.SUBDIRECTORY
        pattern = paths.child(use.path, "CMakeLists.txt") if is_list_file else use.path
        matches = self._matching(pattern, use in self._uses.recursive)
        meanings: tuple[Meaning, ...]
        if UNKNOWN not in pattern and use.role is Role.LOOSE and use.command.name in RUN_TOOLS:
            # The shell or the tool expands it, so this is where its matches are used.
            severity: Severity = "note" if _builds_nothing(use.command) else "error"
            meanings, site = (Meaning(frozenset(matches)),), use.argument.at
            yield Reference(use.at, pattern, Referent.FILE, meanings, Code.CMAKE_PATH, site, True, severity)
        elif UNKNOWN not in pattern or use.role is Role.GLOB:
            meanings = (Meaning(frozenset(matches)),)
            # Its matches are judged where they are used. If nothing does that, nothing breaks.
            yield Reference(
                use.at, pattern, Referent.GLOB, meanings, Code.CMAKE_PATH, use.command.at, True, "note"
            )
        elif use.role is Role.SOURCE or paths.name(pattern).strip(UNKNOWN) or is_list_file:
            matches = list(filter(filetypes.is_compiled, matches)) if use.role is Role.SOURCE else matches
            meanings = () if use.speculative else (Meaning(frozenset(matches)),)
            yield Reference(
                use.at, pattern, Referent.TEMPLATE, meanings, Code.COMPUTED_PATH, use.argument.at, True
            )
        elif UNKNOWN not in (directory := paths.parent(pattern)):
            if use.role is Role.SEARCH and not use.speculative and directory != use.directory.source:
                # One directory for each platform, as in `arch/${CPU}`.
                homes = {
                    paths.parent(path) for path in self._tree.under(directory) if filetypes.is_header(path)
                }
                meanings = (Meaning(frozenset(homes.intersection(matches))),)
                yield Reference(
                    use.at, pattern, Referent.TEMPLATE, meanings, Code.COMPUTED_PATH, use.argument.at, True
                )
            meanings = (Meaning(frozenset([directory])),) if self._tree.is_directory(directory) else ()
            yield Reference(
                use.at, directory, Referent.SEARCH_ROOT, meanings, Code.CMAKE_PATH, use.argument.at, True
            )
