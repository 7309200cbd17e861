"""A plan as changes to the text of files, which is all that an editor can be asked for."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.offsets import OffsetMap
from relocate.core.plan import BLOCKING_KINDS, Edit, Finding, Plan
from relocate.core.snapshot import SYMLINK, Snapshot
from relocate.core.text import is_utf8, to_text


class Replacement(NamedTuple):
    """Its offsets count the bytes of the old text."""

    start: int
    end: int
    new: str


@dataclass(frozen=True)
class TextChange:
    path: str  # where the file is when the editor makes the change
    old: bytes
    new: bytes
    creates: bool = False

    @cached_property
    def replacements(self) -> list[Replacement]:
        """One for each changed line or run of lines, without the text at its ends that stays."""
        old, new = self.old.splitlines(keepends=True), self.new.splitlines(keepends=True)
        starts = [0, *accumulate(map(len, old))]
        return [
            _narrowed(starts[first], b"".join(old[first:last]), b"".join(new[start:end]))
            for first, last, start, end in _changed_runs(old, new)
        ]

    @cached_property
    def offsets(self) -> OffsetMap:
        return OffsetMap((start, end, len(paths.encode(new))) for start, end, new in self.replacements)

    @property
    def has_sure_columns(self) -> bool:
        """After a byte that is no UTF-8, a column depends on the encoding that the editor has guessed."""
        old = self.old
        return all(
            is_utf8(new + paths.decode(old[old.rfind(b"\n", 0, start) + 1 : end]))
            for start, end, new in self.replacements
        )


def _changed_runs(old: list[bytes], new: list[bytes]) -> Iterator[tuple[int, int, int, int]]:
    runs = [(0, len(old), 0, len(new))]
    if len(old) != len(new):
        runs = [run[1:] for run in SequenceMatcher(None, old, new).get_opcodes() if run[0] != "equal"]
    for first, last, start, end in runs:
        if last - first == end - start:
            pairs = zip(range(first, last), range(start, end), strict=True)
            yield from ((was, was + 1, now, now + 1) for was, now in pairs if old[was] != new[now])
        else:
            yield first, last, start, end


def _common_start(one: str, other: str) -> str:
    return os.path.commonprefix([one, other])  # noqa: RUF071 (these are no paths)


def _narrowed(offset: int, old: bytes, new: bytes) -> Replacement:
    """It never starts or ends inside a character, or between CR and LF."""
    was, now = paths.decode(old), paths.decode(new)
    head = _common_start(was, now).removesuffix("\r")
    was, now = was[len(head) :], now[len(head) :]
    tail = _common_start(was[::-1], now[::-1])[::-1]
    if tail.startswith("\n") and "\r" + tail in (was[-len(tail) - 1 :], now[-len(tail) - 1 :]):
        tail = tail[1:]
    start = offset + len(paths.encode(head))
    return Replacement(start, offset + len(old) - len(paths.encode(tail)), now.removesuffix(tail))


def text_change(tree: Snapshot, origin: str | None, path: str, contents: bytes) -> TextChange:
    """From the file that `tree` has at `origin`, or from nothing."""
    return TextChange(path, tree.text(origin) if origin else b"", to_text(contents) or b"", origin is None)


def obstacle(tree: Snapshot, origin: str | None, change: TextChange, can_create: bool) -> str | None:
    """Why an editor cannot make the change."""
    if origin is None:
        return None if can_create else "this editor cannot be asked to create a file"
    if tree.modes[origin] == SYMLINK:
        return "an editor cannot change a symbolic link"
    return None if change.has_sure_columns else "the line is not UTF-8, and its file is not open"


def edits_as_findings(plan: Plan, path: str, cause: str = "") -> Iterator[Finding]:
    """For the edits of one file that have not been made."""
    for edit in plan.edits:
        if edit.path == path:
            message = f"{edit.reason}: {_action(edit)}" + (f" ({cause}; `relocate fix` can)" if cause else "")
            is_error = edit.kind in BLOCKING_KINDS
            yield Finding(path, edit.line, edit.column, "error" if is_error else "note", Code.STALE, message)


def _action(edit: Edit) -> str:
    if edit.old and edit.new:
        return f"change {edit.old} to {edit.new}"
    return f"remove {edit.old.strip()}" if edit.old else f"add {edit.new.strip() or 'this file'}"
