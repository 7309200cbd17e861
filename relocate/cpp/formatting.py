"""Formats the lines that a plan changes."""

from difflib import SequenceMatcher

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.options import Formatter
from relocate.core.plan import Edit, Plan

_FORMATTABLE = (filetypes.HEADERS | {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".m", ".mm", ".proto"}) - {
    ".def"
}


def _changes(old: bytes, new: bytes) -> list[tuple[int, int, bytes, bytes]]:
    """Each changed run of lines: where it starts and ends in `new`, and its text on both sides."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    return [
        (j1 + 1, j2, b"".join(before[i1:i2]), b"".join(after[j1:j2]))
        for tag, i1, i2, j1, j2 in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if tag != "equal"
    ]


def format_changes(plan: Plan, draft: Draft, formatter: Formatter) -> None:
    result = draft.result()
    lines = {
        path: ranges
        for path, ranges in draft.edited_lines().items()
        if paths.suffix(path) in _FORMATTABLE and result.read(path) == result.text(path)
    }
    for path, formatted in formatter(result, lines).items():
        for line, _, old, new in _changes(result.read(path), formatted):
            plan.edits.append(
                Edit(path, line, 1, "format", paths.decode(old), paths.decode(new), "clang-format")
            )
        plan.contents[path] = formatted
