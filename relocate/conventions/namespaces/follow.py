"""The namespace phase of the planner."""

from collections.abc import Sequence

from relocate.conventions.namespaces import selection
from relocate.conventions.namespaces.rewriting.aliases import AliasRewriter
from relocate.conventions.namespaces.rewriting.blocks import BlockWriter
from relocate.conventions.namespaces.rewriting.comments import follow_comments
from relocate.conventions.namespaces.rewriting.conflicts import ConflictReporter
from relocate.conventions.namespaces.rewriting.goals import GoalFinder
from relocate.conventions.namespaces.rewriting.macro_bodies import MacroRewriter
from relocate.conventions.namespaces.rewriting.other_languages import follow_other_languages
from relocate.conventions.namespaces.rewriting.spelling import NameWriter
from relocate.conventions.namespaces.rewriting.uses import Requalifier
from relocate.conventions.namespaces.scopes import spelled
from relocate.conventions.namespaces.semantics.codebase import Codebase
from relocate.conventions.namespaces.semantics.index import NameIndex
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.languages.cpp.directives import Sources


def follow_namespaces(draft: Draft, sources: Sources, wanted: Sequence[str], strict: bool) -> dict[str, str]:
    """Makes and returns the wanted changes."""
    move, codebase = draft.move, Codebase(sources)
    codebase.load(move.files)
    changes = selection.select_changes(move, sources, codebase, wanted, strict)
    if changes:
        requalify(draft, NameIndex(draft, codebase, changes, move.files))
    elif move.files and "auto" in wanted:
        message = "no namespace of the moved files mirrors their directory; name one with --namespace OLD=NEW"
        draft.report(min(move.files), 0, "note", Code.NAMESPACE, message)
    return {spelled(old): spelled(new) for old, new in changes.items()}


def requalify(draft: Draft, index: NameIndex) -> None:
    writer = NameWriter(draft, index)
    aliases = AliasRewriter(draft, index, writer)
    index.find_owners()
    goals = GoalFinder(index, writer, settled=aliases.follow())
    MacroRewriter(goals).follow()
    for file in index.codebase:
        requalifier = Requalifier(goals, file)
        requalifier.run()
        follow_comments(goals, file)
        BlockWriter(draft, file, requalifier.forwards).write()
    follow_other_languages(draft, goals)
    ConflictReporter(draft, index).report(aliases.foreign)
