"""Symbolic links keep pointing at what they pointed at."""

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.move import Move
from relocate.core.snapshot import Snapshot


def retarget_links(draft: Draft) -> None:
    move = draft.move
    for link, written in move.old.links.items():
        if written.startswith("/") or link in move.deleted or _was_retargeted(move, link, written):
            continue
        target = paths.join(paths.parent(link), written)
        if not _is_dangling(move.old, target):
            _retarget(draft, link, written, target)


def _was_retargeted(move: Move, link: str, written: str) -> bool:
    return move.by_hand and link in move.before and move.before.links.get(link) != written


def _is_dangling(tree: Snapshot, target: str) -> bool:
    if tree.exists(target) or paths.is_outside(target) or tree.in_submodule(target):
        return False
    return not tree.has_untracked(target) and not tree.exists(tree.through_links(target))


def _retarget(draft: Draft, link: str, written: str, target: str) -> None:
    move = draft.move
    home = paths.parent(move.file(link))
    now, wanted = paths.join(home, written), move.path(target)
    if wanted is None:
        if not move.new.exists(now):
            is_deleted = target in move.deleted or not move.images(target)
            fate = "was deleted" if is_deleted else "went to several places"
            message = f"this link's target {target} {fate}; point it somewhere by hand"
            draft.report(link, 0, "error", Code.LINK, message)
    elif wanted != now:
        spelling = (paths.relative(wanted, home) or ".") + ("/" if written.endswith("/") else "")
        reason = f"it points at {paths.display(wanted)}"
        if not draft.replace(link, 0, len(paths.encode(written)), spelling, "link", reason):
            draft.report(link, 0, "error", Code.LINK, f"this link must point at {spelling}")
