"""Takes each file that may hold a moved path through the stages of rewriting."""

from relocate.core.language import Rewriter
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.references import Names
from relocate.languages.text.read.bases import Layout
from relocate.languages.text.read.documents import Document
from relocate.languages.text.read.reading import TextReading
from relocate.languages.text.read.scanning import Mention
from relocate.languages.text.read.selection import Selection
from relocate.languages.text.rewrite.deciding import decide
from relocate.languages.text.rewrite.decisions import MovedDocument
from relocate.languages.text.rewrite.git_rules import report_changed_rules
from relocate.languages.text.rewrite.joined_paths import report_joined_paths
from relocate.languages.text.rewrite.labels import follow_labels
from relocate.languages.text.rewrite.search_roots import follow_new_roots
from relocate.languages.text.rewrite.writing import record


class TextRewriter(Rewriter):
    @classmethod
    def search_terms(cls, move: Move, options: Options) -> set[str]:
        return Selection(_names(move)).search_terms()

    def rewrite(self) -> None:
        job, move = self.job, self.move
        layout, selection = Layout(job.old, job.names()), Selection(_names(move, job.holders))
        for path in selection.files(move.old):
            if job.old.reading(TextReading).owns(path) and path not in job.options.leave:
                self._follow(
                    Document(
                        layout, selection, path, in_full=path in move.files and path not in move.accompanied
                    )
                )
        follow_new_roots(job)
        report_changed_rules(self.draft, job.options.travellers)

    def _follow(self, document: Document) -> None:
        draft, file = self.draft, MovedDocument(document, self.move)
        follow_labels(self.job, document)
        report_joined_paths(draft, file)

        def is_free(found: Mention) -> bool:
            span = found.start, found.end
            return not draft.is_claimed(file.path, *span) and not document.taken.overlaps(*span)

        for resolved in document.paths(is_free):
            for decision in decide(file, resolved):
                record(draft, file.path, decision)


def _names(move: Move, holders: frozenset[str] = frozenset()) -> Names:
    """Only what moves. A search path that changes does not change what text means."""
    return Names(
        move.names,
        [*move.files, *move.files.values(), *move.deleted],
        move.changed_directories,
        holders,
        move.files,
    )
