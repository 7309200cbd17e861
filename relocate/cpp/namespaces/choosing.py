"""Which namespaces change: the ones that were named, or the ones that mirror a moved directory."""

import re
from collections.abc import Iterator, Sequence

from relocate.core import paths
from relocate.core.errors import RelocateError
from relocate.core.move import Move
from relocate.cpp.directives import Sources
from relocate.cpp.namespaces.declarations import KEYWORDS
from relocate.cpp.namespaces.outline import Block, Scope, outline

_NAME = re.compile(rb"[A-Za-z_]\w*")
_NOT_MIRRORED = ("src", "source", "sources", "include", "inc", "lib", "libs")


def spelled(scope: Scope) -> str:
    return paths.decode(b"::".join(scope))


def _is_valid(scope: Scope) -> bool:
    return all(_NAME.fullmatch(name) and name not in KEYWORDS for name in scope)


def _mirror(scope: Scope, old_directory: str, new_directory: str) -> tuple[Scope, Scope] | None:
    old, new = (
        [
            paths.encode(part).replace(b"-", b"_")
            for part in directory.split("/")
            if part and part not in _NOT_MIRRORED
        ]
        for directory in (old_directory, new_directory)
    )
    head = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(new)),
    )
    while len(old) > head + 1 and len(new) > head + 1 and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    if old == new or not old:
        return None
    head = min(head, len(old) - 1)
    for start in range(head, len(old)):
        run = tuple(old[start:])
        at = next(
            (at for at in range(len(scope) - len(run), -1, -1) if scope[at : at + len(run)] == run), None
        )
        if at is not None:
            replacement = tuple(new[head:] if start == head else new[-len(run) :])
            result = scope[:at] + replacement
            return (
                (scope[: at + len(run)], result)
                if result and _is_valid(result) and replacement != run
                else None
            )
    return None


def mirroring(move: Move, sources: Sources) -> Iterator[tuple[Scope, Scope, str, Block]]:
    """For each moved directory whose name is also a namespace: the old and new scope, and where one opens."""
    done: set[tuple[str, str]] = set()
    for old, new in move.files.items():
        homes = paths.parent(old), paths.parent(new)
        if homes in done or homes[0] == homes[1] or not sources.is_source(old):
            continue
        text = move.old.text(old)
        if b"namespace " not in text or not re.search(rb"namespace [\w: ]+\s*\{", text):
            continue
        for block in outline(text).blocks:
            if found := _mirror(block.scope, *homes):
                done.add(homes)
                yield *found, old, block
                break


def chosen(move: Move, sources: Sources, wanted: Sequence[str]) -> dict[Scope, Scope]:
    changes: dict[Scope, Scope] = {}
    for text in wanted:
        if text == "auto":
            for old, new, path, _ in mirroring(move, sources):
                if changes.setdefault(old, new) != new:
                    message = f"the namespace {spelled(old)} in {path} could become {spelled(new)} or {spelled(changes[old])}"
                    raise RelocateError(
                        message, "Make one move at a time, or name it with --namespace OLD=NEW."
                    )
            continue
        sides = [
            tuple(paths.encode(side.strip().removeprefix("::")).split(b"::")) for side in text.split("=")
        ]
        if len(sides) != 2 or not all(map(_is_valid, sides)) or sides[0] == sides[1]:
            raise RelocateError(f"cannot read --namespace {text}", "Write it as a::old=a::new, or as auto.")
        changes[sides[0]] = sides[1]
    return changes
