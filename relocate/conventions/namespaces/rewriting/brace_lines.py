"""Writes the lines that open and close namespaces, in the layout of the text around them."""

import re

from relocate.conventions.namespaces.scopes import NamePath, shared_length, spelled
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.syntax.outline import ScopeBlock
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.text import Span, indentation, line_end, line_start, newline_at

_WORD_OR_CHARACTER = re.compile(rb"\w+|.", re.DOTALL)


def _joined(lines: list[bytes], gap: bytes) -> bytes:
    """Joins lines. Within one line, a closing brace loses its comment, which would swallow the rest."""
    return gap.join(b"}" if gap == b" " and line.startswith(b"}") else line for line in lines)


def _shown(scope: NamePath) -> str:
    return spelled(scope) or "the global namespace"


class BraceLines:
    """Edits one file. Each method's `goal` is the scope that the edit leads to, and gives its reason."""

    def __init__(self, draft: Draft, file: ParsedFile) -> None:
        self._draft, self._path, self._text = draft, file.path, file.text
        comments = [comment.tokens[0] for comment in file.outline.comments]
        self._comment_starting_at = {comment.start: comment for comment in comments}
        self._comment_ending_at = {comment.end: comment for comment in comments}

    def closing_span(self, block: ScopeBlock) -> Span:
        """The brace, with its comment if no other brace shares that."""
        brace, text = block.closers[0], self._text
        comment = next(iter(block.closing_comments), None)
        if comment and text[line_start(text, brace.start) : comment.start].strip(b" \t;") == b"}":
            return brace.start, comment.start + len(comment.text.rstrip())
        return brace.start, brace.end

    def with_comments(self, start: int, end: int) -> Span:
        """Widens a statement's span by the comment lines directly above it, and the comment behind it."""
        text = self._text
        while self._starts_line(start) and (above := line_start(text, start) - 1) > 0:
            comment = self._comment_ending_at.get(above) or self._comment_ending_at.get(above - len(b"\r"))
            if comment is None or not self._starts_line(comment.start):
                break
            start = comment.start
        rest = text[end : line_end(text, end)]
        behind = self._comment_starting_at.get(end + len(rest) - len(rest.lstrip()))
        return start, behind.start + len(behind.text.rstrip(b"\r")) if behind else end

    def insert_before(self, at: int, lines: list[bytes], goal: NamePath) -> None:
        if lines:
            gap = self._gap(at)
            self.edit(at, at, _joined(lines, gap) + gap, goal)

    def insert_after(self, span: Span, lines: list[bytes], goal: NamePath) -> None:
        text, (start, end) = self._text, span
        if lines:
            gap = newline_at(text, end) + indentation(text, start) if self._ends_line(end) else b" "
            self.edit(end, end, gap + _joined(lines, gap), goal)

    def replace(self, span: Span, lines: list[bytes], goal: NamePath) -> None:
        start, end = span
        if not lines:
            self.edit(*self._with_spacing(start, end), b"", goal)
        elif lines != [self._text[start:end]]:
            is_among_braces = self._text.startswith(b"}", start) and not self._ends_line(end)
            self.edit(start, end, _joined(lines, b" " if is_among_braces else self._gap(start)), goal)

    def edit(self, start: int, end: int, new: bytes, goal: NamePath) -> None:
        """Replaces a span, less the words at either end that stay the same."""
        before, after = _WORD_OR_CHARACTER.findall(self._text[start:end]), _WORD_OR_CHARACTER.findall(new)
        if before == after:
            return
        head = shared_length(before, after)
        tail = shared_length(before[head:][::-1], after[head:][::-1])
        start += len(b"".join(before[:head]))
        end = start + len(b"".join(before[head : len(before) - tail]))
        new = b"".join(after[head : len(after) - tail])
        reason = f"this is now in {_shown(goal)}"
        is_edited = self._draft.replace(self._path, start, end, new, "namespace", reason)
        if not is_edited and self._draft.is_protected(self._path):
            self.report(start, goal)

    def report(self, at: int, goal: NamePath) -> None:
        message = f"this belongs in {_shown(goal)} now; change its braces by hand"
        self._draft.report(self._path, at, "error", Code.NAMESPACE, message)

    def _with_spacing(self, start: int, end: int) -> Span:
        """What to delete with a span: its line if it is alone there, or else one space beside it."""
        text = self._text
        if self._starts_line(start) and self._ends_line(end):
            newline = text.find(b"\n", end)
            return line_start(text, start), len(text) if newline < 0 else newline + 1
        if text.startswith(b" ", end):
            return start, end + 1
        if text.endswith(b" ", 0, start) and not self._draft.is_claimed(self._path, start - 1, start):
            return start - 1, end
        return start, end

    def _starts_line(self, at: int) -> bool:
        return not self._text[line_start(self._text, at) : at].strip()

    def _ends_line(self, at: int) -> bool:
        return not self._text[at : line_end(self._text, at)].strip()

    def _gap(self, at: int) -> bytes:
        """What separates new braces: a new line, or a space if the old ones share theirs with code."""
        return newline_at(self._text, at) + indentation(self._text, at) if self._starts_line(at) else b" "
