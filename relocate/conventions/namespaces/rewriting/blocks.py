"""Decides which namespaces to open and close where, so that each statement is in its new scope."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from relocate.conventions.namespaces.rewriting.brace_lines import BraceLines
from relocate.conventions.namespaces.scopes import NamePath, common, is_inside
from relocate.conventions.namespaces.semantics.codebase import ParsedFile
from relocate.conventions.namespaces.syntax.outline import CppStatement, ScopeBlock
from relocate.core.draft import Draft
from relocate.core.text import Span
from relocate.languages.cpp.lexer import Token

_QUALIFIED = re.compile(rb"\w+(?:::\w+)*")


class Prelude(NamedTuple):
    """A declaration to add ahead of a statement."""

    scope: NamePath
    text: bytes


@dataclass
class _Level:
    """One pair of braces in the result. `block` is the pair that it is modelled on."""

    block: ScopeBlock
    scope: NamePath
    # Both are empty for braces that cannot be closed early and opened again.
    opening: bytes
    closing: bytes
    # What steps outside at the very start or end of a level would leave an empty pair there.
    keeps_opening: bool = True
    keeps_closing: bool = True


def _openings(levels: list[_Level]) -> list[bytes]:
    return [level.opening for level in levels]


def _closings(levels: list[_Level]) -> list[bytes]:
    return [level.closing for level in reversed(levels)]


def _scope_of(stack: list[_Level]) -> NamePath:
    return stack[-1].scope if stack else ()


def _levels_around(scope: NamePath, stack: list[_Level]) -> list[_Level]:
    return [level for level in stack if is_inside(scope, level.scope)]


def _inner_scopes(block: ScopeBlock) -> Iterator[NamePath]:
    if block.destination is not None or not block.children:
        yield block.scope_after
        return
    for child in block.children:
        yield from _inner_scopes(child) if isinstance(child, ScopeBlock) else [child.scope_after]


def _goal(block: ScopeBlock, outside: NamePath) -> NamePath:
    """The scope that a block should open. One that only wraps moved blocks goes with them."""
    if not block.names:
        return outside
    inner = list(_inner_scopes(block))
    is_wrapper = all(isinstance(child, ScopeBlock) for child in block.children)
    if not is_wrapper or any(is_inside(scope, block.scope_after) for scope in inner):
        return block.scope_after
    return reduce(common, (scope[:-1] for scope in inner))[: len(outside) + len(block.names)]


def _renamed_comment(comment: bytes, block: ScopeBlock, scope: NamePath, own_count: int) -> bytes:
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
    def __init__(self, draft: Draft, file: ParsedFile, forwards: dict[CppStatement, list[Prelude]]) -> None:
        self._file, self._text, self._forwards = file, file.text, forwards
        self._lines = BraceLines(draft, file)

    def write(self) -> None:
        around = self._file.around
        stack = [_Level(around, around.scope_after, b"", b"")] if around else []
        self._children(self._file.outline.top, stack)

    def _children(self, children: list[ScopeBlock | CppStatement], stack: list[_Level]) -> None:
        for run in self._runs(children):
            first = run[0]
            if isinstance(first, ScopeBlock):
                self._block(first, stack)
                continue
            span = self._lines.with_comments(first.start, _last_token(run[-1]).end)
            for forward in self._forwards.get(first, []):
                self._declare(forward, span[0], stack)
            if first.scope_after != _scope_of(stack):
                if first.is_whole:
                    self._wrap(span, first.scope_after, stack)
                else:
                    self._lines.report(first.start, first.scope_after)

    def _runs(self, children: list[ScopeBlock | CppStatement]) -> list[list[ScopeBlock | CppStatement]]:
        """Groups adjacent statements that leave their block together, to share one new block."""
        runs: list[list[ScopeBlock | CppStatement]] = []
        for child in children:
            last = runs[-1][-1] if runs else None
            is_joined = (
                isinstance(last, CppStatement)
                and isinstance(child, CppStatement)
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

    def _block(self, block: ScopeBlock, stack: list[_Level]) -> None:
        goal = _goal(block, _scope_of(stack))
        if not block.is_plain:
            self._rename_in_place(block, goal, stack)
            self._children(block.children, [*stack, _Level(block, goal, b"", b"")])
            return
        closing_start, end = self._lines.closing_span(block)
        kept = stack if is_inside(goal, _scope_of(stack)) else _levels_around(goal[:-1], stack)
        left = stack[len(kept) :]
        if not self._can_leave(left, block.start, goal):
            return
        levels = self._levels(block, _scope_of(kept), goal)
        self._children(block.children, kept + levels)
        before, after = self._detour(left, block.start, end)
        openings = _openings([level for level in levels if level.keeps_opening])
        closings = _closings([level for level in levels if level.keeps_closing])
        self._lines.replace((block.start, block.head[-1].end), before + openings, goal)
        self._lines.replace((closing_start, end), closings + after, goal)
        self._rename_shared_comments(block, goal, done=end)

    def _levels(self, block: ScopeBlock, outside: NamePath, goal: NamePath) -> list[_Level]:
        """The braces that lead from `outside` to `goal`, in the style of `block`."""
        text, closing = self._text, self._text[slice(*self._lines.closing_span(block))]
        if not block.names:
            return [_Level(block, goal, text[block.start : block.head[-1].end], closing)]
        names = goal[len(outside) :]
        # `namespace a::b {` stays one pair of braces; otherwise each name gets its own.
        groups = [names] if len(block.names) > 1 and names else [(name,) for name in names]
        levels = []
        for group in groups:
            outside += group
            is_same = list(group) == [name.text for name in block.names]
            written = text[block.names[0].start : block.names[-1].end] if is_same else b"::".join(group)
            opening = text[block.start : block.names[0].start] + written
            opening += text[block.names[-1].end : block.head[-1].end]
            levels.append(
                _Level(block, outside, opening, _renamed_comment(closing, block, outside, len(group)))
            )
        return levels

    def _rename_in_place(self, block: ScopeBlock, goal: NamePath, stack: list[_Level]) -> None:
        """Changes only the names of a block whose braces an #if or a macro controls."""
        names = goal[len(_scope_of(stack)) :]
        if _scope_of(stack) + tuple(name.text for name in block.names) == goal:
            return
        if block.is_from_macro or len(names) != len(block.names) or not is_inside(goal, _scope_of(stack)):
            self._lines.report(block.start, goal)
            return
        for token, name in zip(block.names, names, strict=True):
            self._lines.edit(token.start, token.end, name, goal)
        self._rename_shared_comments(block, goal, done=0)

    def _rename_shared_comments(self, block: ScopeBlock, goal: NamePath, done: int) -> None:
        """Rewrites a comment such as `}}  // namespace a::b`, unless it is before the offset `done`."""
        own_count = max(len(block.names) + len(goal) - len(block.scope), 1) if len(block.names) > 1 else 1
        for comment in block.closing_comments:
            if comment.start >= done and goal != block.scope:
                text = _renamed_comment(comment.text, block, goal, own_count)
                self._lines.edit(comment.start, comment.end, text, goal)

    def _transit(
        self, goal: NamePath, stack: list[_Level], at: int
    ) -> tuple[list[_Level], list[_Level]] | None:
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

    def _wrap(self, span: Span, goal: NamePath, stack: list[_Level]) -> None:
        if transit := self._transit(goal, stack, span[0]):
            left, entered = transit
            before, after = self._detour(left, *span)
            self._lines.insert_before(span[0], before + _openings(entered), goal)
            self._lines.insert_after(span, _closings(entered) + after, goal)

    def _declare(self, forward: Prelude, at: int, stack: list[_Level]) -> None:
        if transit := self._transit(forward.scope, stack, at):
            left, entered = transit
            before, after = self._detour(left, at, at)
            lines = [*before, *_openings(entered), forward.text, *_closings(entered), *after]
            self._lines.insert_before(at, lines, forward.scope)

    def _can_leave(self, levels: list[_Level], at: int, goal: NamePath) -> bool:
        if any(not level.opening for level in levels):
            self._lines.report(at, goal)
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
                level.keeps_closing, end = False, self._lines.closing_span(block)[1]
        return closings, openings


def _last_token(child: ScopeBlock | CppStatement) -> Token:
    return child.tokens[-1] if isinstance(child, CppStatement) else child.closers[0]
