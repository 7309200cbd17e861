"""Symbolic links keep pointing at what they pointed at."""

from relocate.core import paths
from relocate.core.draft import Draft


def retarget_links(draft: Draft) -> None:
    move = draft.move
    for link, written in move.old.links.items():
        if written.startswith("/") or link in move.deleted:
            continue
        target = paths.join(paths.parent(link), written)
        home = paths.parent(move.file(link))
        now = paths.join(home, written)
        is_real = move.old.exists(target) or paths.is_outside(target) or move.old.in_submodule(target)
        if (
            not is_real
            and not move.old.has_untracked(target)
            and not move.old.exists(move.old.through_links(target))
        ):
            continue
        if move.by_hand and link in move.before and move.before.links.get(link) != written:
            continue
        wanted = move.path(target)
        if wanted is None:
            if not move.new.exists(now):
                fate = (
                    "was deleted"
                    if target in move.deleted or not move.images(target)
                    else "went to several places"
                )
                draft.report(
                    link,
                    0,
                    "error",
                    "link",
                    f"this link's target {target} {fate}; point it somewhere by hand",
                )
        elif wanted != now:
            spelling = (paths.relative(wanted, home) or ".") + ("/" if written.endswith("/") else "")
            if not draft.replace(
                link, 0, len(paths.encode(written)), spelling, "link", f"it points at {paths.display(wanted)}"
            ):
                draft.report(link, 0, "error", "link", f"this link must point at {spelling}")
