"""The namespace phase of the planner."""

from collections.abc import Sequence
from difflib import get_close_matches

from relocate.core.draft import Draft
from relocate.core.errors import RelocateError
from relocate.cpp.directives import Sources
from relocate.cpp.namespaces import choosing
from relocate.cpp.namespaces.blocks import BlockWriter
from relocate.cpp.namespaces.choosing import spelled
from relocate.cpp.namespaces.index import Index
from relocate.cpp.namespaces.outline import Block, Scope, Statement, outline
from relocate.cpp.namespaces.symbols import File
from relocate.cpp.namespaces.uses import Requalifier


def follow_namespaces(draft: Draft, sources: Sources, wanted: Sequence[str], strict: bool) -> dict[str, str]:
    """Returns the changes made. With none wanted, a note offers those that mirror the move."""
    move = draft.move
    if not wanted:
        if not move.by_hand:
            _offer(draft, sources)
        return {}
    changes = _completed(draft, sources, choosing.chosen(move, sources, wanted), strict)
    if not changes:
        if move.files:
            message = (
                "no namespace of the moved files mirrors their directory; name one with --namespace OLD=NEW"
            )
            draft.report(min(move.files), 0, "note", "namespace", message)
        return {}
    index = Index(draft, sources, changes)
    for file in index.files.values():
        _rewrite_blocks(draft, index, file)
        Requalifier(draft, index, file).run()
    return {spelled(old): spelled(new) for old, new in changes.items()}


def _offer(draft: Draft, sources: Sources) -> None:
    offered = set()
    for old, new, path, block in choosing.mirroring(draft.move, sources):
        if old not in offered:
            offered.add(old)
            message = f"the namespace {spelled(old)} mirrors the old directory; --namespace auto makes it {spelled(new)}"
            draft.report(path, block.keyword.start, "note", "namespace-offer", message)


def _completed(
    draft: Draft, sources: Sources, changes: dict[Scope, Scope], strict: bool
) -> dict[Scope, Scope]:
    """`detail=dist` may leave out the outer namespaces, if the moved files have just one that fits."""
    blocks = (
        block
        for path in draft.move.files
        if sources.is_source(path)
        for block in outline(draft.source(path)).blocks
    )
    known = {block.scope[:length] for block in blocks for length in range(1, len(block.scope) + 1)}
    complete = {}
    for old, new in changes.items():
        fitting = [old] if old in known else [scope for scope in known if scope[-len(old) :] == old]
        if len(fitting) == 1:
            outer = fitting[0][: -len(old)]
            complete[fitting[0]] = new if new[: len(outer)] == outer else outer + new
        elif strict:
            near = get_close_matches(spelled(old), [spelled(scope) for scope in fitting or known], 1, 0)
            remedy = f"Did you mean {near[0]}?" if near else "Leave out --namespace."
            raise RelocateError(
                f"the moved files have {'more than one' if fitting else 'no'} namespace {spelled(old)}",
                remedy,
            )
    return complete


def _rewrite_blocks(draft: Draft, index: Index, file: File) -> None:
    for place, scope in file.new_scopes.items():
        if isinstance(place, Statement):
            BlockWriter(draft, file, place.scope, index.heir(place.scope) or ()).take_out(place, scope)
    for place in file.new_scopes:
        if isinstance(place, Block) and (change := index.change_at(place)):
            if place.closer is None or draft.is_protected(file.path):
                message = f"this block must become {spelled(change[1])}, but relocate cannot edit it; change it by hand"
                draft.report(file.path, place.keyword.start, "error", "namespace", message)
            else:
                BlockWriter(draft, file, *change).rewrite(place)
