"""Rewrites the lines that open and close a namespace."""

import re

from relocate.core.draft import Draft
from relocate.core.text import indentation, line_end, line_start, newline_at
from relocate.cpp.namespaces.choosing import spelled
from relocate.cpp.namespaces.outline import Block, Scope, Statement
from relocate.cpp.namespaces.symbols import File

_CLOSING_COMMENT = re.compile(rb"[ \t;]*(?://|/\*)[^\n]*")


class BlockWriter:
    def __init__(self, draft: Draft, file: File, old: Scope, new: Scope) -> None:
        self._draft, self._file, self._text = draft, file, file.text
        self._old, self._new = old, new
        self._reason = f"the namespace {spelled(old)} is now {spelled(new)}"

    def _edit(self, start: int, end: int, text: bytes) -> None:
        self._draft.replace(self._file.path, start, end, text, "namespace", self._reason)

    def _line_break(self, offset: int) -> bytes:
        """A block that shares its line with other code gets more of the same."""
        alone = not self._text[line_start(self._text, offset) : offset].strip()
        return newline_at(self._text, offset) + indentation(self._text, offset) if alone else b" "

    def rewrite(self, block: Block) -> None:
        """`block` is the one that spells the last name of the old namespace."""
        old, new = self._old, self._new
        shared = next(
            (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
            min(len(old), len(new)),
        )
        run = [block]
        while (outer := run[0].parent) and len(outer.scope) > shared and outer.children == 1 and outer.names:
            run.insert(0, outer)
        start = len(run[0].scope) - len(run[0].names)
        reopening = b""
        if start > shared:
            start, reopening = self._step_outside(run[0], shared)
        wanted = [*new[start:], *block.scope[len(old) :]]
        for member in run:
            is_compact = len(member.names) > 1
            count = len(wanted) if member is block else min(len(member.names), max(len(wanted) - 1, 0))
            self._rename(member, wanted[:count], is_compact)
            wanted = wanted[count:]
        if reopening and run[0].closer:
            self._edit(self._closing_end(run[0]), self._closing_end(run[0]), reopening)

    def _step_outside(self, block: Block, shared: int) -> tuple[int, bytes]:
        """The blocks around this one hold other code too: close them before it and reopen them after."""
        around = []
        outer = block.parent
        while outer and len(outer.scope) > shared:
            around.append(outer)
            outer = outer.parent
        gap = self._line_break(block.keyword.start)
        self._edit(
            block.keyword.start,
            block.keyword.start,
            b"".join(self._closing(b, _name(b)) + gap for b in around),
        )
        return (len(outer.scope) if outer else 0), b"".join(
            gap + b"namespace " + _name(b) + b" {" for b in reversed(around)
        )

    def _closing_end(self, block: Block) -> int:
        assert block.closer
        comment = _CLOSING_COMMENT.match(self._text, block.closer.end, line_end(self._text, block.closer.end))
        return comment.end() if comment else block.closer.end

    def _closing(self, block: Block, name: bytes) -> bytes:
        """A closing brace for `name`, commented the way this block's is."""
        if not block.closer:
            return b"}"
        written = self._text[block.closer.start : self._closing_end(block)]
        return re.sub(rb"\b" + re.escape(_name(block)) + rb"\b", lambda _: name, written, count=1)

    def _rename(self, block: Block, names: list[bytes], is_compact: bool) -> None:
        if not block.closer:
            return
        closing = block.closer.start, self._closing_end(block)
        if not names:
            self._remove(block.keyword.start, block.brace.end)
            self._remove(*closing)
            return
        levels = [b"::".join(names)] if is_compact else names
        if levels[0] != _name(block):
            self._edit(block.names[0].start, block.names[-1].end, levels[0])
        between = self._text[block.names[-1].end : block.brace.start]
        gap = self._line_break(block.keyword.start)
        if opening := b"".join(gap + b"namespace " + level + between + b"{" for level in levels[1:]):
            self._edit(block.brace.end, block.brace.end, opening)
        closers = [self._closing(block, level) for level in reversed(levels)]
        gap = self._line_break(block.closer.start)
        if gap == b" ":
            closers[:-1] = [b"}"] * (len(closers) - 1)
        self._edit(*closing, gap.join(closers))

    def _remove(self, start: int, end: int) -> None:
        text = self._text
        if not text[line_start(text, start) : start].strip() and not text[end : line_end(text, end)].strip():
            start, end = line_start(text, start), text.find(b"\n", end) + 1 or len(text)
        elif text[end : end + 1] == b" ":
            end += 1
        self._edit(start, end, b"")

    def take_out(self, statement: Statement, wanted: Scope) -> None:
        """Put a forward declaration in a block of its own, ahead of the one that it must leave."""
        block = statement.block
        while block and block.parent and not _is_around(block.parent, wanted, self._file):
            block = block.parent
        if block is None:
            return
        start, end = statement.tokens[0].start, statement.tokens[-1].end
        names, gap = (
            wanted[len(block.parent.scope) if block.parent else 0 :],
            self._line_break(block.keyword.start),
        )
        lines = [b"namespace " + name + b" {" for name in names] + [self._text[start:end]]
        lines += [self._closing(block, name) if gap != b" " else b"}" for name in reversed(names)]
        self._edit(block.keyword.start, block.keyword.start, b"".join(line + gap for line in lines))
        self._remove(start, end)


def _name(block: Block) -> bytes:
    return b"::".join(name.text for name in block.names)


def _is_around(block: Block, wanted: Scope, file: File) -> bool:
    """Does this block enclose the wanted scope, and will it keep its name?"""
    inner = (
        scope
        for place, scope in file.new_scopes.items()
        if isinstance(place, Block) and place.scope[: len(block.scope)] == block.scope
    )
    return (
        wanted[: len(block.scope)] == block.scope
        and all(scope[: len(block.scope)] == block.scope for scope in inner)
        and block not in file.new_scopes
    )
