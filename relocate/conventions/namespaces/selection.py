"""Selects the namespaces that change: those that were named, or those that mirror a moved directory."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache

from relocate.conventions.namespaces.scopes import (
    NamePath,
    ScopeChanges,
    enclosing,
    is_inside,
    shared_length,
    spelled,
)
from relocate.conventions.namespaces.semantics.codebase import Codebase
from relocate.conventions.namespaces.syntax.outline import Outline, ScopeBlock
from relocate.conventions.namespaces.syntax.parser import outline
from relocate.conventions.namespaces.syntax.token_run import KEYWORDS
from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import RelocateError
from relocate.core.move import Move
from relocate.core.patterns import any_of
from relocate.languages.cpp.directives import Sources

_NAME = re.compile(rb"[A-Za-z_]\w*")
# Directories that arrange a repository, and that no namespace is named after.
_NOT_MIRRORED = ("src", "source", "sources", "include", "inc", "lib", "libs")
_UNCHANGED: tuple[NamePath, NamePath] = (), ()


def _is_valid(scope: NamePath) -> bool:
    return all(_NAME.fullmatch(name) and name not in KEYWORDS for name in scope)


def _as_name(directory: str) -> bytes:
    return paths.encode(directory).replace(b"-", b"_")


def _changed_parts(old_directory: str, new_directory: str) -> tuple[NamePath, NamePath]:
    """Turns both directories into names, less what they share at either end. The old keeps at least one."""
    old, new = (
        tuple(_as_name(part) for part in directory.split("/") if part and part not in _NOT_MIRRORED)
        for directory in (old_directory, new_directory)
    )
    if old == new or not old:
        return _UNCHANGED
    head = shared_length(old, new)
    while len(old) > head + 1 and len(new) > head + 1 and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    # A move to the parent directory drops the last namespace; one to a subdirectory extends it.
    head = min(head, len(old) - 1)
    return old[head:], new[head:]


def _mirror(scope: NamePath, old: NamePath, new: NamePath) -> tuple[NamePath, NamePath] | None:
    """If a scope spells the end of the old directory: the namespace that does, and its new name."""
    lower = tuple(name.lower() for name in scope)
    for length in range(len(old), 0, -1):
        run = tuple(name.lower() for name in old[-length:])
        for at in range(len(scope) - length, -1, -1):
            if lower[at : at + length] == run:
                names = new if length == len(old) else new[-length:]
                if scope[at][:1].isupper() and old[-length].islower():  # `net/` holds `namespace Net`
                    names = tuple(name.title().replace(b"_", b"") for name in names)
                before, after = scope[: at + length], scope[:at] + names
                return (before, after) if after and _is_valid(after) and after != before else None
    return None


def mirroring(
    move: Move, sources: Sources, outline_of: Callable[[str], Outline] | None = None
) -> Iterator[tuple[NamePath, NamePath, str, ScopeBlock]]:
    """Finds the namespaces named after a moved file's directory: old and new name, file and block.

    This runs on every move, so it parses only the first file of each directory that opens one.
    """
    groups: dict[tuple[NamePath, NamePath], list[str]] = {}
    changed_parts = cache(_changed_parts)
    for old_path, new_path in move.files.items():
        groups.setdefault(changed_parts(paths.parent(old_path), paths.parent(new_path)), []).append(old_path)
    groups.pop(_UNCHANGED, None)
    for (old, new), files in groups.items():
        name = any_of([paths.decode(old[-1])])
        opening = re.compile(rb"namespace\s+(?:\w+::)*(?i:" + name + rb")(?:::\w+)*\s*\{")
        likely = (path for path in files if sources.is_source(path) and opening.search(move.old.text(path)))
        for path in likely:
            blocks = (outline_of(path) if outline_of else outline(move.old.text(path))).blocks
            if named := [block for block in blocks if old[-1].lower() in map(bytes.lower, block.scope)]:
                if found := _mirror(named[0].scope, old, new):
                    yield *found, path, named[0]
                break


def directory_moves(move: Move, path: str, name: bytes) -> bool:
    """Do most headers leave the directory above this file that has the namespace's name?"""
    named = (above for above in paths.ancestors(path) if _as_name(paths.name(above)).lower() == name.lower())
    files = move.old.under(next(named))
    headers = list(filter(filetypes.is_header, files)) or files
    return 2 * sum(header in move.files for header in headers) > len(headers)


def select_changes(
    move: Move, sources: Sources, codebase: Codebase, wanted: Sequence[str], strict: bool
) -> ScopeChanges:
    """Reads the --namespace options. If `strict`, one that the moved files lack is refused."""
    changes = ScopeChanges()
    known = {scope for file in codebase for block in file.outline.blocks for scope in enclosing(block.scope)}
    for text in wanted:
        if text == "auto":
            found = mirroring(move, sources, lambda path: codebase.outlined(path).outline)
            pairs = [(old, new) for old, new, _, _ in found]
        else:
            pairs = _complete_change(*_parse_change(text), known - {()}, strict)
        for old, new in pairs:
            if changes.setdefault(old, new) != new:
                raise RelocateError(
                    f"the namespace {spelled(old)} could become {spelled(new)} or {spelled(changes[old])}",
                    "Make one move at a time, each with one --namespace OLD=NEW.",
                )
    return changes


def _parse_change(text: str) -> tuple[NamePath, NamePath]:
    sides = [tuple(paths.encode(side.strip().removeprefix("::")).split(b"::")) for side in text.split("=")]
    if len(sides) != 2 or not all(map(_is_valid, sides)) or sides[0] == sides[1]:
        raise RelocateError(f"cannot read --namespace {text}", "Write it as a::old=a::new, or as auto.")
    return sides[0], sides[1]


def _complete_change(
    old: NamePath, new: NamePath, known: set[NamePath], strict: bool
) -> list[tuple[NamePath, NamePath]]:
    """Adds the outer namespaces that `detail=dist` leaves out, if just one in the moved files fits."""
    fitting = [old] if old in known else sorted(scope for scope in known if scope[-len(old) :] == old)
    if len(fitting) == 1:
        outer = fitting[0][: -len(old)]
        whole = new if is_inside(new, outer) else outer + new
        return [(fitting[0], whole)] if whole != fitting[0] else []
    if not strict:
        return []
    near = get_close_matches(spelled(old), sorted(map(spelled, fitting or known)), n=1, cutoff=0)
    raise RelocateError(
        f"the moved files have {'more than one' if fitting else 'no'} namespace {spelled(old)}",
        f"Did you mean {near[0]}?" if near else "Leave out --namespace.",
    )


def offer(draft: Draft, sources: Sources) -> None:
    """Note each namespace that mirrors a moved directory."""
    offered = set()
    for old, new, path, block in mirroring(draft.move, sources):
        repeats_a_name = len(set(new)) < len(new)
        if old not in offered and not repeats_a_name and directory_moves(draft.move, path, old[-1]):
            offered.add(old)
            remedy = f"--namespace auto makes it {spelled(new)}"
            message = f"the namespace {spelled(old)} mirrors the old directory; {remedy}"
            draft.report(path, block.start, "note", Code.NAMESPACE_OFFER, message)
