"""The edits and findings of a plan while it is being made."""

import re
from bisect import bisect_right, insort
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.alignment import realigned
from relocate.core.codes import Code
from relocate.core.generated_files import with_notes_to_regenerate
from relocate.core.move import Move
from relocate.core.offsets import OffsetMap
from relocate.core.options import Options
from relocate.core.plan import Edit, EditKind, Finding, Severity
from relocate.core.snapshot import SYMLINK, Overlay, Snapshot
from relocate.core.text import Lines, Spans, from_text, line_end, line_start

_IGNORE_COMMENT = re.compile(rb"relocate:\s?ignore")


class Splice(NamedTuple):
    start: int
    end: int
    order: int
    new: bytes
    kind: EditKind
    reason: str


def gitignore_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # slow to import, and most runs have no patterns

    return GitIgnoreSpec.from_lines(patterns).match_file


class Draft:
    """Paths and offsets are those of `move.old`. A span belongs to the first edit that asks for it."""

    def __init__(self, move: Move, options: Options) -> None:
        self.move = move
        self._is_protected = gitignore_matcher(options.ignore)
        self._foreign = options.foreign
        self._original_bytes = cache(move.old.read)
        self._splices: dict[str, list[Splice]] = {}
        self._creations: dict[str, Edit] = {}
        self._findings: dict[tuple[str, int, str], Finding] = {}
        # What the edits come to. It is worked out when asked for, and dropped when they change.
        self._offsets: dict[str, OffsetMap] = {}
        self._edited_texts: dict[str, bytes] = {}
        self._result: Snapshot | None = None
        self._lines: dict[str, Lines] = {}
        self._has_ignore_comment: dict[str, bool] = {}

    def fork(self) -> "Draft":
        """A copy of the edits, on which more can be tried."""
        other = copy(self)
        other._splices = {path: list(splices) for path, splices in self._splices.items()}
        other._offsets, other._edited_texts = dict(self._offsets), dict(self._edited_texts)
        other._creations, other._findings = dict(self._creations), {}
        return other

    @property
    def created(self) -> dict[str, bytes]:
        """The files that the move brings into being, by their new paths."""
        return {path: paths.encode(edit.new) for path, edit in self._creations.items()}

    def _outdate(self, path: str) -> None:
        self._offsets.pop(path, None)
        self._edited_texts.pop(path, None)
        self._result = None

    def source(self, path: str) -> bytes:
        old = self.move.old
        return old.read(path) if old.modes.get(path) == SYMLINK else old.text(path)

    def is_ignored(self, path: str, offset: int) -> bool:
        """Does the line carry a `relocate: ignore` comment?"""
        text = self.source(path)
        if path not in self._has_ignore_comment:
            self._has_ignore_comment[path] = _IGNORE_COMMENT.search(text) is not None
        if not self._has_ignore_comment[path]:
            return False
        return _IGNORE_COMMENT.search(text, line_start(text, offset), line_end(text, offset)) is not None

    def is_protected(self, path: str) -> bool:
        return path in self._foreign or self._is_protected(path) or self._is_protected(self.move.file(path))

    def is_claimed(self, path: str, start: int, end: int) -> bool:
        splices = self._splices.get(path, [])
        index = bisect_right(splices, start, key=lambda splice: splice.end)
        return index < len(splices) and splices[index].start < end

    def is_covered(self, path: str, start: int, end: int) -> bool:
        """Does an edit reach into the span from outside it?"""
        return self.is_claimed(path, start, start) or self.is_claimed(path, end, end)

    def replace(self, path: str, start: int, end: int, new: bytes | str, kind: EditKind, reason: str) -> bool:
        """Record an edit, unless the text is off limits. Returns whether it will be made."""
        new = paths.encode(new) if isinstance(new, str) else new
        if self.is_ignored(path, start) or self.is_protected(path) or self.is_claimed(path, start, end):
            return False
        splices = self._splices.setdefault(path, [])
        if start < end or not any(made[:2] == (start, end) and made.new == new for made in splices):
            insort(splices, Splice(start, end, len(splices), new, kind, reason))
            self._outdate(path)
        return True

    def withdraw(self, path: str, start: int, end: int) -> None:
        """Drop the edits inside a span, for an edit of the whole of it."""
        inside = [
            made
            for made in self._splices.get(path, [])
            if start <= made.start < end and start < made.end <= end
        ]
        for made in inside:
            self._splices[path].remove(made)
            self._outdate(path)

    def edited(self, path: str, start: int, end: int) -> str:
        """A span's text with the edits that are inside it."""
        offsets = self.offsets(path)
        return paths.decode(self.edited_text(path)[offsets.forward(start) : offsets.forward(end)])

    def create(self, path: str, text: bytes, kind: EditKind, reason: str) -> None:
        """Add a file at a path of the new tree, unless that is off limits."""
        if not self._is_protected(path):
            self._result = None
            self._creations[path] = Edit(path, 1, 1, kind, "", paths.decode(text), reason)

    def claim(self, path: str, start: int, end: int) -> None:
        """Keep later phases away from a span that is right as it stands."""
        if start < end and not self.is_claimed(path, start, end):
            splices = self._splices.setdefault(path, [])
            insort(splices, Splice(start, end, len(splices), self.source(path)[start:end], "mention", ""))

    def keep_columns(self) -> None:
        """Mend the padding before aligned backslashes and comments. Call it once, after the last edit."""
        for path in list(self._splices):
            edits = [(made.start, made.end, made.new) for made in self._changes(path)]
            for start, end, padding in realigned(self.source(path), edits):
                self.replace(path, start, end, padding, "format", "what follows keeps its column")

    def report(self, path: str, offset: int, severity: Severity, code: Code, message: str) -> None:
        if path in self._foreign or self.is_ignored(path, offset):
            return
        if self.is_protected(path):
            if severity == "note":
                return
            message += " (`ignore` in .relocate.toml protects this file)"
        line, column = self.position(path, offset)
        finding = Finding(self.move.file(path), line, column, severity, code, message)
        self._findings.setdefault((path, offset, code), finding)

    def position(self, path: str, offset: int) -> tuple[int, int]:
        if path not in self._lines:
            self._lines[path] = Lines(self.source(path))
        return self._lines[path].position(offset)

    def _changes(self, path: str) -> list[Splice]:
        text = self.source(path)
        return [made for made in self._splices.get(path, []) if text[made.start : made.end] != made.new]

    def edited_text(self, path: str) -> bytes:
        if path not in self._edited_texts:
            text, pieces, done = self.source(path), [], 0
            for splice in self._splices.get(path, []):
                pieces += [text[done : splice.start], splice.new]
                done = splice.end
            self._edited_texts[path] = b"".join([*pieces, text[done:]])
        return self._edited_texts[path]

    def offsets(self, path: str) -> OffsetMap:
        if path not in self._offsets:
            edits = ((made.start, made.end, len(made.new)) for made in self._changes(path))
            self._offsets[path] = OffsetMap(edits)
        return self._offsets[path]

    def old_spans(self) -> dict[str, Spans]:
        """The edited spans of each file."""
        return {path: Spans(self.offsets(path).old_spans) for path in self._splices}

    def new_spans(self) -> dict[str, Spans]:
        """The new text in each file, by its new path."""
        return {self.move.file(path): Spans(self.offsets(path).new_spans) for path in self._splices}

    def contents(self) -> dict[str, bytes]:
        """The bytes of every edited or created file, under its new path."""
        changed = (path for path in self._splices if self.offsets(path).old_spans)
        return self.created | {self.move.file(path): self._edited_bytes(path) for path in changed}

    def _edited_bytes(self, path: str) -> bytes:
        return from_text(self.edited_text(path), self._original_bytes(path))

    def edited_lines(self) -> dict[str, list[tuple[int, int]]]:
        """For each edited file, by its new path, the first and last line of each edit."""
        found: dict[str, list[tuple[int, int]]] = {}
        for path in self._splices:
            lines = Lines(self.edited_text(path))
            for start, end in self.offsets(path).new_spans:
                first, last = lines.position(start)[0], lines.position(end)[0]
                found.setdefault(self.move.file(path), []).append((first, last))
        return found

    def result(self) -> Snapshot:
        """The moved tree with the edits made so far. It is the same object until they change."""
        if self._result is None:
            self._result = Overlay(self.move.new, contents=self.contents())
        return self._result

    def edits(self) -> list[Edit]:
        edits = []
        for path in sorted(self._splices, key=self.move.file):
            for splice in self._changes(path):
                old, new = (
                    paths.decode(self.source(path)[splice.start : splice.end]),
                    paths.decode(splice.new),
                )
                line, column = self.position(path, splice.start)
                edits.append(Edit(self.move.file(path), line, column, splice.kind, old, new, splice.reason))
        return edits + list(self._creations.values())

    def findings(self) -> list[Finding]:
        edited = (self.move.file(path) for path in self._splices if self._changes(path))
        return sorted(with_notes_to_regenerate(self._findings.values(), edited, self.move.new))
