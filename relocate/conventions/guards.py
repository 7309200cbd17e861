"""Renames the header guards that spell a moved file's path, wherever they are used."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from relocate.conventions.guard_naming import GuardNamer
from relocate.conventions.guard_spelling import find_guard
from relocate.conventions.guard_syntax import guard_macros
from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.patterns import any_of
from relocate.languages.cpp.directives import Sources

# These files tell what once was.
_HISTORY = re.compile(r"(?i)^(change|news|history|release)|\.(patch|diff)$")


class Guard(NamedTuple):
    path: str
    old: str
    new: str
    at: int


# For each macro, the file and offset of each use.
_MacroUses = dict[str, list[tuple[str, int]]]


def changing_guards(draft: Draft) -> list[Guard]:
    """The guards of the moved files that should get another name."""
    namer, guards = GuardNamer(draft.move), []
    for path in draft.move.files:
        may_have_guard = filetypes.is_c_family(path) or not paths.suffix(path)
        if not may_have_guard or draft.is_protected(path):
            continue
        if found := find_guard(draft.move.old.text(path), path):
            spelling, at = found
            guards.append(Guard(path, spelling.macro, namer.new_name(spelling, path), at))
    return [guard for guard in guards if guard.new != guard.old]


def rename_guards(draft: Draft, sources: Sources, guards: list[Guard], candidates: Iterable[str]) -> None:
    if not guards:
        return
    uses = _find_uses(draft, {name for guard in guards for name in (guard.old, guard.new)}, candidates)
    for guard in _without_clashes(draft, sources, guards, uses):
        reason = f"the guard of {draft.move.file(guard.path)}"
        for path, at in uses.get(guard.old, []):
            if sources.is_source(path) or not _HISTORY.search(paths.name(path)):
                draft.replace(path, at, at + len(guard.old), guard.new, "guard", reason)


def _find_uses(draft: Draft, names: set[str], candidates: Iterable[str]) -> _MacroUses:
    finder = re.compile(any_of(names) + rb"\b")
    word_start = re.compile(rb"(?<!\w)|(?<=[-/][DU])")
    uses: _MacroUses = {}
    for path in sorted(candidates):
        text = draft.move.old.text(path)
        for found in finder.finditer(text):
            if word_start.match(text, found.start()):
                uses.setdefault(paths.decode(found[0]), []).append((path, found.start()))
    return uses


def _without_clashes(draft: Draft, sources: Sources, guards: list[Guard], uses: _MacroUses) -> list[Guard]:
    """Drops the guards that cannot be renamed. One that stays may block another, so this repeats."""
    going = [
        guard
        for guard in guards
        if not any(path == guard.path and draft.is_ignored(path, at) for path, at in uses.get(guard.old, []))
    ]
    while problems := dict(_problems(draft, sources, going, uses)):
        for guard, problem in problems.items():
            message = f"the guard {guard.old} stays, because {problem}"
            draft.report(guard.path, guard.at, "note", Code.GUARD_KEPT, message)
        going = [guard for guard in going if guard not in problems]
    return going


def _problems(
    draft: Draft, sources: Sources, going: list[Guard], uses: _MacroUses
) -> Iterator[tuple[Guard, str]]:
    """The guards that must stay, and why. Two headers under one guard would hide each other."""
    move = draft.move
    renames = {guard.path: (guard.old, guard.new) for guard in going}
    freed = {guard.old for guard in going}
    takers: dict[str, Guard] = {}

    def in_code(name: str) -> Iterator[str]:
        for path, at in uses.get(name, []):
            if filetypes.is_cmake(path) or (sources.is_source(path) and at not in sources.inert(path, at)):
                yield path

    for guard in going:
        users = dict.fromkeys(path for path, _ in uses.get(guard.old, []))
        others = (path for path in users if renames.get(path) != (guard.old, guard.new))
        sharers = (path for path in others if any(guard_macros(move.old.text(path), guard.old.__eq__)))
        taker = takers.setdefault(guard.new, guard)
        if not guard.new.isidentifier():
            yield guard, f"{guard.new} is no valid name"
        elif sharer := next(sharers, None):
            yield guard, f"{move.file(sharer)} has the same guard"
        elif guard.new not in freed and (holder := next(in_code(guard.new), None)):
            yield guard, f"{move.file(holder)} already uses {guard.new}"
        elif taker.old != guard.old:
            yield guard, f"{move.file(taker.path)} takes {guard.new}"
        elif locked := next((path for path in users if draft.is_protected(path)), None):
            yield guard, f"{move.file(locked)} uses it and may not be edited"
