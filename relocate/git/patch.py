"""Git patches, written without touching the repository."""

import base64
import re
import zlib
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from relocate.core import paths
from relocate.core.text import is_binary
from relocate.git.entries import blob_id
from relocate.git.repository import Repository

_CONTEXT = 3
_BINARY_LINE = 52
_ESCAPES = {0x22: b'\\"', 0x5C: b"\\\\", 0x09: b"\\t", 0x0A: b"\\n"}

# Lines that differ: the start and end among the old lines, then among the new.
Run = tuple[int, int, int, int]


class FileChange(NamedTuple):
    """`old` is None for a new file. The contents are None for a bare rename."""

    old: str | None
    new: str
    mode: int
    before: bytes | None = None
    after: bytes | None = None


def _quoted(prefix: str, path: str) -> bytes:
    name = paths.encode(prefix + path)
    if not re.search(rb'["\\\x00-\x1f\x7f]', name) and name.decode(errors="ignore").encode() == name:
        return name
    escaped = (_ESCAPES.get(byte, bytes([byte]) if 32 <= byte < 127 else b"\\%03o" % byte) for byte in name)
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
    width = len(new_id) if binary else 10
    lines.append(f"index {old_id[:width]}..{new_id[:width]}{f' {mode:o}' * (old is not None)}\n".encode())
    if binary:
        return b"".join([*lines, b"GIT binary patch\n", *_literal(after), *_literal(before or b"")])
    for mark, name in ((b"---", names[0] if old else b"/dev/null"), (b"+++", names[1])):
        lines.append(b"%s %s%s\n" % (mark, name, b"\t" * (b" " in name)))
    return b"".join([*lines, *_hunks(_lines(before or b""), _lines(after))])


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _changed_runs(old: list[bytes], new: list[bytes]) -> list[Run]:
    """Nearly all edits stay within their line, and then no search for an alignment is needed."""
    if len(old) != len(new):
        opcodes = SequenceMatcher(None, old, new).get_opcodes()
        return [(i1, i2, j1, j2) for tag, i1, i2, j1, j2 in opcodes if tag != "equal"]
    runs: list[Run] = []
    for index in (index for index, line in enumerate(old) if line != new[index]):
        start = runs.pop()[0] if runs and runs[-1][1] == index else index
        runs.append((start, index + 1, start, index + 1))
    return runs


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    groups: list[list[Run]] = []
    for run in _changed_runs(old, new):
        if groups and run[0] - groups[-1][-1][1] <= 2 * _CONTEXT:
            groups[-1].append(run)
        else:
            groups.append([run])
    for group in groups:
        lead, trail = min(_CONTEXT, group[0][0]), min(_CONTEXT, len(old) - group[-1][1])
        spans = [(group[0][side] - lead, group[-1][side + 1] + trail) for side in (0, 2)]
        yield b"@@ -%d,%d +%d,%d @@\n" % tuple(
            n for start, end in spans for n in (start + (end > start), end - start)
        )
        done = spans[0][0]
        for i1, i2, j1, j2 in group:
            yield from _marked(b" ", old[done:i1])
            yield from _marked(b"-", old[i1:i2])
            yield from _marked(b"+", new[j1:j2])
            done = i2
        yield from _marked(b" ", old[done : spans[0][1]])


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _literal(data: bytes) -> Iterator[bytes]:
    yield b"literal %d\n" % len(data)
    packed = zlib.compress(data)
    for start in range(0, len(packed), _BINARY_LINE):
        chunk = packed[start : start + _BINARY_LINE]
        size = len(chunk) + (ord("A") - 1 if len(chunk) <= 26 else ord("a") - 27)
        yield bytes([size]) + base64.b85encode(chunk, pad=True) + b"\n"
    yield b"\n"
