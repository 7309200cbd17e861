"""Follows a library's Python modules."""

from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.options import Options
from relocate.languages.python.rewrite.table import rename_modules


def follow_modules(draft: Draft, changes: dict[str, str | None], options: Options) -> None:
    renamed = {old: new or old for old, new in changes.items()}
    rename_modules(draft, renamed, options.mentions, options.leave)
    if deleted := [name for name, new in changes.items() if new is None]:
        _report_deleted(
            draft, {name: name for name in changes} | {name: name + "_" for name in deleted}, options
        )


def _report_deleted(draft: Draft, renamed: dict[str, str], options: Options) -> None:
    """A trial rename of those modules finds each import of them."""
    trial = Draft(draft.move, Options())
    rename_modules(trial, renamed, mentions=False, leave=options.leave)
    for path, spans in trial.old_spans().items():
        lines = {draft.position(path, start)[0]: start for start in reversed(spans.starts)}
        for start in lines.values():
            message = "the library has deleted the module that this names; use what it offers in its place"
            draft.report(path, start, "error", Code.WITHDRAWN, message)
