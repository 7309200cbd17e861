"""Rewrites the lines that open and close namespaces, so that each statement is in its new scope."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from relocate.core.draft import Draft
from relocate.core.text import indentation, line_end, line_start, newline_at
from relocate.cpp.lexer import Token
from relocate.cpp.namespaces.meaning.project import File
from relocate.cpp.namespaces.scopes import Scope, common, is_inside, shared_length, spelled
from relocate.cpp.namespaces.syntax.outline import Block, Statement

_QUALIFIED = re.compile(rb"\w+(?:::\w+)*")
_PIECE = re.compile(rb"\w+|.", re.DOTALL)


class Forward(NamedTuple):
    scope: Scope
    text: bytes


@dataclass
class _Level:
    """One pair of braces in the result. `block` is the pair that it is modelled on."""

    block: Block
    scope: Scope
    opening: bytes
    closing: bytes
    # What steps outside at the very start or end of a level would leave an empty pair there.
    keeps_opening: bool = True
    keeps_closing: bool = True


def _scope_of(stack: list[_Level]) -> Scope:
    return stack[-1].scope if stack else ()


def _levels_around(scope: Scope, stack: list[_Level]) -> list[_Level]:
    return [level for level in stack if is_inside(scope, level.scope)]


def _inner_scopes(block: Block) -> Iterator[Scope]:
    if block.destination is not None or not block.children:
        yield block.scope_after
        return
    for child in block.children:
        yield from _inner_scopes(child) if isinstance(child, Block) else [child.scope_after]


def _goal(block: Block, outside: Scope) -> Scope:
    """The scope that a block should open. One that only wraps moved blocks goes with them."""
    if not block.names:
        return outside
    inner = list(_inner_scopes(block))
    is_wrapper = all(isinstance(child, Block) for child in block.children)
    if not is_wrapper or any(is_inside(scope, block.scope_after) for scope in inner):
        return block.scope_after
    return reduce(common, (scope[:-1] for scope in inner))[: len(outside) + len(block.names)]


def _retitled(comment: bytes, block: Block, scope: Scope, own_count: int) -> bytes:
    """A closing comment of `block`, made to fit a level whose last `own_count` names are its own."""

    def renamed(found: re.Match[bytes]) -> bytes:
        names = tuple(found[0].split(b"::"))
        if not block.names or block.scope[-len(names) :] != names:
            return found[0]
        outer_count = len(names) - len(block.names)
        is_full = outer_count > 0 and names == block.scope
        return b"::".join(scope if is_full else scope[-max(own_count + outer_count, 1) :])

    return _QUALIFIED.sub(renamed, comment)


class BlockWriter:
    def __init__(self, draft: Draft, file: File, forwards: dict[Statement, list[Forward]]) -> None:
        self._draft, self._file, self._text, self._forwards = draft, file, file.text, forwards
        self._comment_ending_at = {one.tokens[0].end: one.tokens[0] for one in file.outline.comments}
        self._comment_starting_at = {one.start: one.tokens[0] for one in file.outline.comments}

    def write(self) -> None:
        around = self._file.around
        self._children(
            self._file.outline.top, [_Level(around, around.scope_after, b"", b"")] if around else []
        )

    def _children(self, children: list[Block | Statement], stack: list[_Level]) -> None:
        for run in self._runs(children):
            first = run[0]
            if isinstance(first, Block):
                self._block(first, stack)
                continue
            span = self._start_with_comments(first.start), self._end_with_comment(_last_token(run[-1]).end)
            for forward in self._forwards.get(first, []):
                self._declare(forward, span[0], stack)
            if first.scope_after != _scope_of(stack):
                if first.is_whole:
                    self._wrap(span, first.scope_after, stack)
                else:
                    self._report(first.start, first.scope_after)

    def _runs(self, children: list[Block | Statement]) -> list[list[Block | Statement]]:
        """Statements that leave their block side by side share one new block."""
        runs: list[list[Block | Statement]] = []
        for child in children:
            last = runs[-1][-1] if runs else None
            is_joined = (
                isinstance(last, Statement)
                and isinstance(child, Statement)
                and child.destination is not None
                and child.destination == last.destination
                and child.is_whole
                and child not in self._forwards
                and b"#" not in self._text[last.tokens[-1].end : child.start]
            )
            if is_joined:
                runs[-1].append(child)
            else:
                runs.append([child])
        return runs

    def _block(self, block: Block, stack: list[_Level]) -> None:
        goal = _goal(block, _scope_of(stack))
        if not block.is_plain:
            self._rename_in_place(block, goal, stack)
            self._children(block.children, [*stack, _Level(block, goal, b"", b"")])
            return
        opening, closing = (block.start, block.head[-1].end), self._closing_span(block)
        kept = stack if is_inside(goal, _scope_of(stack)) else _levels_around(goal[:-1], stack)
        if not self._can_leave(stack[len(kept) :], block.start, goal):
            return
        levels = self._levels(block, _scope_of(kept), goal)
        self._children(block.children, kept + levels)
        before, after = self._detour(stack[len(kept) :], opening[0], closing[1])
        openings = [level.opening for level in levels if level.keeps_opening]
        closings = [level.closing for level in reversed(levels) if level.keeps_closing]
        self._replace(opening, before + openings, goal)
        self._replace(closing, closings + after, goal)
        self._retitle_shared_comments(block, goal, closing[1])

    def _levels(self, block: Block, outside: Scope, goal: Scope) -> list[_Level]:
        """The braces that lead from `outside` to `goal`, in the style of `block`."""
        text, closing = self._text, self._text[slice(*self._closing_span(block))]
        if not block.names:
            return [_Level(block, goal, text[block.start : block.head[-1].end], closing)]
        names = goal[len(outside) :]
        groups = [names] if len(block.names) > 1 and names else [(name,) for name in names]
        levels = []
        for group in groups:
            outside += group
            is_same = list(group) == [name.text for name in block.names]
            written = text[block.names[0].start : block.names[-1].end] if is_same else b"::".join(group)
            opening = text[block.start : block.names[0].start] + written
            opening += text[block.names[-1].end : block.head[-1].end]
            levels.append(_Level(block, outside, opening, _retitled(closing, block, outside, len(group))))
        return levels

    def _rename_in_place(self, block: Block, goal: Scope, stack: list[_Level]) -> None:
        """With braces that an #if or a macro controls, only the names can change."""
        names = goal[len(_scope_of(stack)) :]
        if _scope_of(stack) + tuple(name.text for name in block.names) == goal:
            return
        if block.is_from_macro or len(names) != len(block.names) or not is_inside(goal, _scope_of(stack)):
            self._report(block.start, goal)
            return
        for token, name in zip(block.names, names, strict=True):
            self._edit(token.start, token.end, name, goal)
        self._retitle_shared_comments(block, goal, 0)

    def _retitle_shared_comments(self, block: Block, goal: Scope, done: int) -> None:
        """As in `}}  // namespace a::b`."""
        own_count = max(len(block.names) + len(goal) - len(block.scope), 1) if len(block.names) > 1 else 1
        for comment in block.closing_comments:
            if comment.start >= done and goal != block.scope:
                self._edit(comment.start, comment.end, _retitled(comment.text, block, goal, own_count), goal)

    def _transit(self, goal: Scope, stack: list[_Level], at: int) -> tuple[list[_Level], list[_Level]] | None:
        """The levels to close and those to open, on the way to `goal`."""
        kept = _levels_around(goal, stack)
        left = stack[len(kept) :]
        if not self._can_leave(left, at, goal):
            return None
        model = next((level.block for level in reversed(stack) if level.block.names), None)
        if model and model.is_plain and model in self._file.outline.blocks:
            entered = self._levels(model, _scope_of(kept), goal)
        else:
            names = goal[len(_scope_of(kept)) :]
            entered = [_Level(stack[-1].block, goal, b"namespace " + name + b" {", b"}") for name in names]
        # Anonymous and `extern "C"` blocks give their contents properties that must not be lost.
        unnamed = [level for level in left if level.scope == _scope_of(stack) and not level.block.names]
        return left, entered + unnamed

    def _wrap(self, span: tuple[int, int], goal: Scope, stack: list[_Level]) -> None:
        if transit := self._transit(goal, stack, span[0]):
            left, entered = transit
            before, after = self._detour(left, *span)
            self._insert_before(span[0], before + [level.opening for level in entered], goal)
            self._insert_after(span, [level.closing for level in reversed(entered)] + after, goal)

    def _declare(self, forward: Forward, at: int, stack: list[_Level]) -> None:
        if transit := self._transit(forward.scope, stack, at):
            left, entered = transit
            before, after = self._detour(left, at, at)
            lines = [*before, *(level.opening for level in entered), forward.text]
            self._insert_before(
                at, lines + [level.closing for level in reversed(entered)] + after, forward.scope
            )

    def _can_leave(self, levels: list[_Level], at: int, goal: Scope) -> bool:
        if any(not level.opening for level in levels):
            self._report(at, goal)
            return False
        return True

    def _detour(self, left: list[_Level], start: int, end: int) -> tuple[list[bytes], list[bytes]]:
        """The lines that close these levels before a span, and those that reopen them after it."""
        closings: list[bytes] = []
        openings: list[bytes] = []
        for level in reversed(left):
            block = level.block
            if closings or not level.keeps_opening or self._text[block.head[-1].end : start].strip():
                closings.append(level.closing)
            else:
                level.keeps_opening, start = False, block.start
            if openings or self._text[end : block.closers[0].start].strip():
                openings.insert(0, level.opening)
            else:
                level.keeps_closing, end = False, self._closing_span(block)[1]
        return closings, openings

    def _closing_span(self, block: Block) -> tuple[int, int]:
        """The brace, with its comment if no other brace shares that."""
        brace, text = block.closers[0], self._text
        for comment in block.closing_comments[:1]:
            if text[line_start(text, brace.start) : comment.start].strip(b" \t;") == b"}":
                return brace.start, comment.start + len(comment.text.rstrip())
        return brace.start, brace.end

    def _start_with_comments(self, start: int) -> int:
        """A statement takes along the comment lines directly above it."""
        text = self._text
        while self._starts_line(start) and (above := line_start(text, start) - 1) > 0:
            comment = self._comment_ending_at.get(above) or self._comment_ending_at.get(above - 1)
            if comment is None or not self._starts_line(comment.start):
                break
            start = comment.start
        return start

    def _end_with_comment(self, end: int) -> int:
        rest = self._text[end : line_end(self._text, end)]
        comment = self._comment_starting_at.get(end + len(rest) - len(rest.lstrip()))
        return comment.start + len(comment.text.rstrip(b"\r")) if comment else end

    def _starts_line(self, at: int) -> bool:
        return not self._text[line_start(self._text, at) : at].strip()

    def _gap(self, at: int) -> bytes:
        """Braces that share their line with other code get more of the same."""
        return newline_at(self._text, at) + indentation(self._text, at) if self._starts_line(at) else b" "

    def _joined(self, lines: list[bytes], gap: bytes) -> bytes:
        return gap.join(b"}" if gap == b" " and line.startswith(b"}") else line for line in lines)

    def _insert_before(self, at: int, lines: list[bytes], goal: Scope) -> None:
        if lines:
            self._edit(at, at, self._joined(lines, self._gap(at)) + self._gap(at), goal)

    def _insert_after(self, span: tuple[int, int], lines: list[bytes], goal: Scope) -> None:
        text, (start, end) = self._text, span
        ends_line = not text[end : line_end(text, end)].strip()
        gap = newline_at(text, end) + indentation(text, start) if ends_line else b" "
        if lines:
            self._edit(end, end, gap + self._joined(lines, gap), goal)

    def _replace(self, span: tuple[int, int], lines: list[bytes], goal: Scope) -> None:
        text, (start, end) = self._text, span
        if lines == [text[start:end]]:
            return
        ends_line = not text[end : line_end(text, end)].strip()
        if lines:
            is_among_braces = text[start : start + 1] == b"}" and not ends_line
            self._edit(start, end, self._joined(lines, b" " if is_among_braces else self._gap(start)), goal)
        elif self._starts_line(start) and ends_line:
            self._edit(line_start(text, start), text.find(b"\n", end) + 1 or len(text), b"", goal)
        elif text[end : end + 1] == b" ":
            self._edit(start, end + 1, b"", goal)
        else:
            is_spaced = text[start - 1 : start] == b" " and not self._draft.is_claimed(
                self._file.path, start - 1, start
            )
            self._edit(start - is_spaced, end, b"", goal)

    def _edit(self, start: int, end: int, new: bytes, goal: Scope) -> None:
        """Leaves out the words at either end that stay the same."""
        before, after = _PIECE.findall(self._text[start:end]), _PIECE.findall(new)
        if before == after:
            return
        head = shared_length(before, after)
        tail = shared_length(before[head:][::-1], after[head:][::-1])
        start += len(b"".join(before[:head]))
        end = start + len(b"".join(before[head : len(before) - tail]))
        new = b"".join(after[head : len(after) - tail])
        path, reason = self._file.path, f"this is now in {spelled(goal) or 'the global namespace'}"
        if not self._draft.replace(path, start, end, new, "namespace", reason) and self._draft.is_protected(
            path
        ):
            self._report(start, goal)

    def _report(self, at: int, goal: Scope) -> None:
        message = f"this belongs in {spelled(goal) or 'the global namespace'} now; change its braces by hand"
        self._draft.report(self._file.path, at, "error", "namespace", message)


def _last_token(child: Block | Statement) -> Token:
    return child.tokens[-1] if isinstance(child, Statement) else child.closers[0]
