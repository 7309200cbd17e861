"""Which namespaces change: the ones that were named, or the ones that mirror a moved directory."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches

from relocate.conventions.namespaces.meaning.project import Project
from relocate.conventions.namespaces.scopes import (
    Changes,
    Scope,
    enclosing,
    is_inside,
    shared_length,
    spelled,
)
from relocate.conventions.namespaces.syntax.code import KEYWORDS
from relocate.conventions.namespaces.syntax.outline import Block, Outline
from relocate.conventions.namespaces.syntax.outlining import outline
from relocate.core import filetypes, paths
from relocate.core.errors import RelocateError
from relocate.core.move import Move
from relocate.core.patterns import any_of
from relocate.languages.cpp.directives import Sources

_NAME = re.compile(rb"[A-Za-z_]\w*")
# Directories that arrange a repository, and that no namespace is named after.
_NOT_MIRRORED = ("src", "source", "sources", "include", "inc", "lib", "libs")
_UNCHANGED: tuple[Scope, Scope] = (), ()


def _is_valid(scope: Scope) -> bool:
    return all(_NAME.fullmatch(name) and name not in KEYWORDS for name in scope)


def _as_name(directory: str) -> bytes:
    return paths.encode(directory).replace(b"-", b"_")


def _changed_parts(old_directory: str, new_directory: str) -> tuple[Scope, Scope]:
    """Both directories as names, less what they share at either end. The old one keeps a name if it can."""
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


def _mirror(scope: Scope, old: Scope, new: Scope) -> tuple[Scope, Scope] | None:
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
) -> Iterator[tuple[Scope, Scope, str, Block]]:
    """For each moved directory whose name is also a namespace: the old and new scope, and where one opens.

    This runs on every move, so it outlines a file only if a search promises a find, and stops at the first.
    """
    groups: dict[tuple[Scope, Scope], list[str]] = {}
    parts: dict[tuple[str, str], tuple[Scope, Scope]] = {}
    for old_path, new_path in move.files.items():
        homes = paths.parent(old_path), paths.parent(new_path)
        if homes not in parts:
            parts[homes] = _changed_parts(*homes)
        groups.setdefault(parts[homes], []).append(old_path)
    groups.pop(_UNCHANGED, None)
    for (old, new), files in groups.items():
        name = any_of([paths.decode(old[-1])])
        opening = re.compile(rb"namespace\s+(?:\w+::)*(?i:" + name + rb")(?:::\w+)*\s*\{")
        likely = (path for path in files if sources.is_source(path) and opening.search(move.old.text(path)))
        for path in likely:
            blocks = (outline_of(path) if outline_of else outline(move.old.text(path))).blocks
            block = next(
                (block for block in blocks if old[-1].lower() in map(bytes.lower, block.scope)), None
            )
            if block:
                if found := _mirror(block.scope, old, new):
                    yield *found, path, block
                break


def directory_moves(move: Move, path: str, name: bytes) -> bool:
    """Do most headers leave the directory above this file that has the namespace's name?"""
    directory = next(
        above for above in paths.ancestors(path) if _as_name(paths.name(above)).lower() == name.lower()
    )
    files = move.old.under(directory)
    headers = list(filter(filetypes.is_header, files)) or files
    return 2 * sum(header in move.files for header in headers) > len(headers)


def chosen(move: Move, sources: Sources, project: Project, wanted: Sequence[str], strict: bool) -> Changes:
    """Unless `strict`, a named namespace that the moved files lack is passed over."""
    changes = Changes()
    known = {scope for file in project for block in file.outline.blocks for scope in enclosing(block.scope)}
    for text in wanted:
        if text == "auto":
            found = mirroring(move, sources, lambda path: project.outlined(path).outline)
            pairs = [(old, new) for old, new, _, _ in found]
        else:
            pairs = _completed(*_parsed(text), known - {()}, strict)
        for old, new in pairs:
            if changes.setdefault(old, new) != new:
                raise RelocateError(
                    f"the namespace {spelled(old)} could become {spelled(new)} or {spelled(changes[old])}",
                    "Make one move at a time, each with one --namespace OLD=NEW.",
                )
    return changes


def _parsed(text: str) -> tuple[Scope, Scope]:
    sides = [tuple(paths.encode(side.strip().removeprefix("::")).split(b"::")) for side in text.split("=")]
    if len(sides) != 2 or not all(map(_is_valid, sides)) or sides[0] == sides[1]:
        raise RelocateError(f"cannot read --namespace {text}", "Write it as a::old=a::new, or as auto.")
    return sides[0], sides[1]


def _completed(old: Scope, new: Scope, known: set[Scope], strict: bool) -> list[tuple[Scope, Scope]]:
    """`detail=dist` may leave out the outer namespaces, if the moved files have just one that fits."""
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
