"""The namespace phase of the planner."""

from collections.abc import Sequence

from relocate.conventions.namespaces import choosing
from relocate.conventions.namespaces.meaning.index import Index
from relocate.conventions.namespaces.meaning.project import Project
from relocate.conventions.namespaces.rewriting.blocks import BlockWriter
from relocate.conventions.namespaces.rewriting.goals import Goals
from relocate.conventions.namespaces.rewriting.guessing import follow_comments
from relocate.conventions.namespaces.rewriting.hazards import Hazards
from relocate.conventions.namespaces.rewriting.macro_bodies import MacroBodies
from relocate.conventions.namespaces.rewriting.shortcuts import Shortcuts
from relocate.conventions.namespaces.rewriting.spelling import Speller
from relocate.conventions.namespaces.rewriting.uses import Requalifier
from relocate.conventions.namespaces.scopes import spelled
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.languages.cpp.directives import Sources


def follow_namespaces(draft: Draft, sources: Sources, wanted: Sequence[str], strict: bool) -> dict[str, str]:
    """Returns the changes made. With none wanted, a note offers those that mirror the move."""
    move = draft.move
    if not wanted:
        _offer(draft, sources)
        return {}
    project = Project(sources)
    project.load(move.files)
    changes = choosing.chosen(move, sources, project, wanted, strict)
    if changes:
        _rewrite(draft, Index(draft, project, changes))
    elif move.files and "auto" in wanted:
        message = "no namespace of the moved files mirrors their directory; name one with --namespace OLD=NEW"
        draft.report(min(move.files), 0, "note", Code.NAMESPACE, message)
    return {spelled(old): spelled(new) for old, new in changes.items()}


def _offer(draft: Draft, sources: Sources) -> None:
    offered = set()
    for old, new, path, block in choosing.mirroring(draft.move, sources):
        if old not in offered and choosing.directory_moves(draft.move, path, old[-1]):
            offered.add(old)
            message = (
                f"the namespace {spelled(old)} mirrors the old directory; "
                f"--namespace auto makes it {spelled(new)}"
            )
            draft.report(path, block.start, "note", Code.NAMESPACE_OFFER, message)


def _rewrite(draft: Draft, index: Index) -> None:
    speller = Speller(draft, index)
    shortcuts = Shortcuts(draft, index, speller)
    index.find_owners()
    goals = Goals(index, speller, settled=shortcuts.follow())
    MacroBodies(goals).follow()
    for file in index.project:
        requalifier = Requalifier(goals, file)
        requalifier.run()
        follow_comments(goals, file)
        BlockWriter(draft, file, requalifier.forwards).write()
    Hazards(draft, index).report(shortcuts.foreign)
