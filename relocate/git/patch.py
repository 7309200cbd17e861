"""Git patches, written without touching the repository."""

import base64
import re
import string
import zlib
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import is_binary, is_utf8
from relocate.git.objects import blob_id
from relocate.git.repository import Repository

_CONTEXT = 3
_SHORT_ID = 10
# A line of a binary patch starts with a letter for its length: A is 1 byte, and z is 52.
_LENGTH_MARKS = (string.ascii_uppercase + string.ascii_lowercase).encode()
_ESCAPES = {ord('"'): b'\\"', ord("\\"): b"\\\\", ord("\t"): b"\\t", ord("\n"): b"\\n"}
_PRINTABLE = range(ord(" "), ord("~") + 1)


class _Run(NamedTuple):
    """Lines that differ."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class FileChange(NamedTuple):
    """One file's change. `old` is None for a new file, and the contents for a bare rename."""

    old: str | None
    new: str
    mode: int
    before: bytes | None = None
    after: bytes | None = None


def _quoted(prefix: str, path: str) -> bytes:
    name = paths.encode(prefix + path)
    if not re.search(rb'["\\\x00-\x1f\x7f]', name) and is_utf8(path):
        return name
    escaped = (_ESCAPES.get(byte, bytes([byte]) if byte in _PRINTABLE else b"\\%03o" % byte) for byte in name)
    return b'"%s"' % b"".join(escaped)


def file_patch(repository: Repository, change: FileChange) -> bytes:
    old, new, mode, before, after = change
    names = _quoted("a/", old or new), _quoted("b/", new)
    lines = [b"diff --git %s %s\n" % names]
    if old is None:
        lines.append(b"new file mode %o\n" % mode)
    elif old != new:
        lines += [b"rename from %s\n" % _quoted("", old), b"rename to %s\n" % _quoted("", new)]
    if after is None or before == after:
        return b"".join(lines)
    binary = is_binary(before or b"") or is_binary(after)
    new_id = blob_id(repository, after)
    old_id = "0" * len(new_id) if before is None else blob_id(repository, before)
    width = len(new_id) if binary else _SHORT_ID
    unchanged_mode = "" if old is None else f" {mode:o}"
    lines.append(f"index {old_id[:width]}..{new_id[:width]}{unchanged_mode}\n".encode())
    if binary:
        return b"".join([*lines, b"GIT binary patch\n", *_literal(after), *_literal(before or b"")])
    for mark, name in ((b"---", names[0] if old else b"/dev/null"), (b"+++", names[1])):
        lines.append(b"%s %s%s\n" % (mark, name, b"\t" if b" " in name else b""))
    return b"".join([*lines, *_hunks(_lines(before or b""), _lines(after))])


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _changed_runs(old: list[bytes], new: list[bytes]) -> list[_Run]:
    """Find the lines that differ. Most edits stay within their line, and need no alignment."""
    if len(old) != len(new):
        opcodes = SequenceMatcher(None, old, new).get_opcodes()
        return [_Run(*opcode[1:]) for opcode in opcodes if opcode[0] != "equal"]
    runs: list[_Run] = []
    for index in (index for index, line in enumerate(old) if line != new[index]):
        start = runs.pop().old_start if runs and runs[-1].old_end == index else index
        runs.append(_Run(start, index + 1, start, index + 1))
    return runs


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    groups: list[list[_Run]] = []
    for run in _changed_runs(old, new):
        if groups and run.old_start - groups[-1][-1].old_end <= 2 * _CONTEXT:
            groups[-1].append(run)
        else:
            groups.append([run])
    for group in groups:
        yield from _hunk(old, new, group)


def _hunk(old: list[bytes], new: list[bytes], runs: list[_Run]) -> Iterator[bytes]:
    first, last = runs[0], runs[-1]
    lead, trail = min(_CONTEXT, first.old_start), min(_CONTEXT, len(old) - last.old_end)
    done, end = first.old_start - lead, last.old_end + trail
    yield b"@@ -%s +%s @@\n" % (_range(done, end), _range(first.new_start - lead, last.new_end + trail))
    for run in runs:
        yield from _marked(b" ", old[done : run.old_start])
        yield from _marked(b"-", old[run.old_start : run.old_end])
        yield from _marked(b"+", new[run.new_start : run.new_end])
        done = run.old_end
    yield from _marked(b" ", old[done:end])


def _range(start: int, end: int) -> bytes:
    """Format a hunk's range. Lines count from one, and an empty range names the line before it."""
    return b"%d,%d" % (start + 1 if end > start else start, end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _literal(data: bytes) -> Iterator[bytes]:
    yield b"literal %d\n" % len(data)
    packed = zlib.compress(data)
    for start in range(0, len(packed), len(_LENGTH_MARKS)):
        chunk = packed[start : start + len(_LENGTH_MARKS)]
        yield b"%c%s\n" % (_LENGTH_MARKS[len(chunk) - 1], base64.b85encode(chunk, pad=True))
    yield b"\n"
