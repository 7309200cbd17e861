"""Resolves each include as it now stands in the edited build, and reports those whose meaning changed."""

from functools import cache

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import listing
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.includes import system
from relocate.languages.cpp.includes.binding import Reference
from relocate.languages.cpp.includes.follow import Includes
from relocate.languages.cpp.includes.macros import ComputedIncludes


def audit_includes(draft: Draft, includes: Includes) -> None:
    for reference in includes.references:
        include = reference.include
        if not any(binding.hits for binding in reference.bindings):
            _audit_unbound(draft, includes, reference)
        elif includes.respeller.needs_change(reference):
            written = draft.edited_span(reference.holder, include.start, include.end)
            spelling = paths.with_slashes(paths.decode(written))
            if not includes.respeller.is_right(reference, spelling):
                _report_broken(draft, includes, reference)
    if includes.computed.uses:
        move = draft.move
        after = ComputedIncludes(
            Sources(draft.result()), [move.file(path) for path in includes.computed.files]
        )
        includes.computed.report(draft, after)


def _report_broken(draft: Draft, includes: Includes, reference: Reference) -> None:
    include = reference.include
    meant = sorted({hit.file for binding in reference.bindings for hit in binding.hits})
    moved = [includes.binder.moved(file) for file in meant]
    if None in moved:
        if include.kind == "probe" or (len(meant) > 1 and any(moved)) or _falls_to_system(reference):
            return
        code, message = (
            Code.DELETED,
            f"{meant[moved.index(None)]} was deleted, but is still included; remove this or restore it",
        )
    elif len(meant) > 1:
        names = listing([paths.display(file or "") for file in moved])
        code, message = (
            Code.AMBIGUOUS_INCLUDE,
            f"{include} can mean {names}, and no one spelling fits them all; split it by hand",
        )
    elif draft.is_protected(reference.holder) and (spelling := includes.respeller.new_spelling(reference)):
        code, message = Code.INCLUDE, f"{include} must become {spelling}"
    elif captors := [
        hit.file
        for hit in includes.respeller.found_after(reference, reference.bindings[0], reference.spelling)
    ]:
        found, meant_file = paths.display(captors[0]), paths.display(moved[0] or "")
        code, message = (
            Code.CAPTURED_INCLUDE,
            f"{include} would find {found}, not {meant_file}; rename one of them",
        )
    else:
        file = moved[0] or ""
        remedy = f"put {paths.display(paths.parent(file))} on the search path and spell it from there"
        code, message = (
            Code.INCLUDE,
            f"no spelling of {include} reaches {paths.display(file)} from here; {remedy}",
        )
    draft.report(reference.holder, include.start, "error", code, message)


def _falls_to_system(reference: Reference) -> bool:
    """Deleting a bundled copy of a library's header usually means to use the installed one."""
    return reference.include.angled and (
        system.is_standard_name(reference.spelling) or "/" not in reference.spelling
    )


def _audit_unbound(draft: Draft, includes: Includes, reference: Reference) -> None:
    """An include of something outside the repository must not start to find a moved file."""
    move, include = draft.move, reference.include
    is_system = system.is_standard_name(reference.spelling) or system.in_system_directory(reference.spelling)
    if move.by_hand and not is_system:
        return
    lookalike = includes.binder.moved(reference.lookalike) if reference.lookalike else None
    if lookalike and lookalike != reference.lookalike and includes.binder.is_live(reference):
        message = (
            f"{include} may mean {reference.lookalike}, which is now {lookalike}; "
            "change it by hand, or add a `relocate: ignore` comment if it means another header"
        )
        draft.report(reference.holder, include.start, "error", Code.AMBIGUOUS_INCLUDE, message)
    for binding in reference.bindings:
        hits = includes.binder.new.find(reference.spelling, reference.new_home, binding.after)
        captors = [hit.file for hit in hits if hit.file != move.file(reference.path)]
        if captors and includes.binder.is_live(reference):
            if move.by_hand and captors[0] not in move.files.values():
                return
            message = f"{include} would now find {paths.display(captors[0])}; give that file another name"
            draft.report(reference.holder, include.start, "error", Code.CAPTURED_INCLUDE, message)
            return


def audit_system_headers(draft: Draft, includes: Includes) -> None:
    """A file called `time.h` on the search path replaces the real one, even inside the system's headers."""
    move = draft.move
    shadows = cache(system.shadowed_by)
    for context in [] if move.by_hand else includes.binder.reach.contexts:
        was = {paths.name(path) for root in context.before for path in shadows(move.old, root.path)}
        for path in (path for root in context.after for path in shadows(move.new, root.path)):
            if paths.name(path) not in was:
                message = (
                    f"this file would hide the standard <{paths.name(path)}>; choose another name or place"
                )
                draft.report(move.origin(path), 0, "error", Code.CAPTURED_INCLUDE, message)


def audit_installed_includes(
    draft: Draft, includes: Includes, before: dict[str, list[str]], after: dict[str, list[str]]
) -> None:
    """An include between installed headers must hold in the installed tree too."""
    move = draft.move
    for reference in includes.references:
        include = reference.include
        old = next((hit.file for binding in reference.bindings for hit in binding.hits), "")
        new = includes.binder.moved(old) if old in before else None
        includers = after.get(move.file(reference.path))
        if (
            new is None
            or not includers
            or not _finds(reference.spelling, before.get(reference.path, []), before[old])
        ):
            continue
        spelling = paths.with_slashes(
            paths.decode(draft.edited_span(reference.holder, include.start, include.end))
        )
        if not _finds(spelling, includers, after.get(new, [])) and includes.binder.is_live(reference):
            fate = f"is installed as {paths.display(after[new][0])}" if new in after else "is not installed"
            message = f"once installed, this will not find {spelling}, which {fate}; adjust the install rule"
            draft.report(reference.holder, include.start, "note", Code.INSTALLED_INCLUDE, message)


def _finds(spelling: str, includers: list[str], names: list[str]) -> bool:
    beside = {paths.join(paths.parent(includer), spelling) for includer in includers}
    return any(name in beside or paths.without_tail(name, spelling) is not None for name in names)
