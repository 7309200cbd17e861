"""Formats the lines that a plan changes."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.options import Formatter
from relocate.core.plan import Edit, Plan
from relocate.core.snapshot import Overlay

_SOURCES = {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".m", ".mm", ".ixx", ".cppm", ".proto"}
# A .def file is as often a linker script as a header.
_FORMATTABLE = (filetypes.HEADERS - {".def"}) | _SOURCES


def _changes(old: bytes, new: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each changed run of lines: where it starts in `new`, and its text on both sides."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield new_start + 1, b"".join(before[old_start:old_end]), b"".join(after[new_start:new_end])


def _merged(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged


def format_changes(plan: Plan, draft: Draft, formatter: Formatter) -> None:
    """Formats the edited lines, and the whole of each forwarding header."""
    stubs = {path: text for path, text in plan.forwarding.items() if path not in draft.move.new}
    result = Overlay(draft.result(), contents=stubs)
    changed = draft.edited_lines() | {path: [(1, text.count(b"\n"))] for path, text in stubs.items()}
    # clang-format cannot read UTF-16, whose bytes differ from its text.
    lines = {
        path: _merged(ranges)
        for path, ranges in changed.items()
        if paths.suffix(path) in _FORMATTABLE and result.read(path) == result.text(path)
    }
    for path, formatted in formatter(result, lines).items():
        for line, old, new in _changes(result.read(path), formatted):
            plan.edits.append(
                Edit(path, line, 1, "format", paths.decode(old), paths.decode(new), "clang-format")
            )
        contents = plan.forwarding if path in stubs else plan.contents
        contents[path] = formatted
