"""Header guards that spell a file's path follow it."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.patterns import any_of
from relocate.core.snapshot import Snapshot
from relocate.cpp.directives import Sources

_PREAMBLE = rb"(?:\s++|\xef\xbb\xbf|//[^\n]*+|/\*.*?\*/|\#[ \t]*(?:pragma|include)[^\n]*+)*+"
_OPENING = re.compile(
    _PREAMBLE
    + rb"\#[ \t]*(?:ifndef[ \t]+|if[ \t]*![ \t]*defined[ \t(]*)(\w+)[^\n]*+"
    + _PREAMBLE
    + rb"\#[ \t]*define[ \t]+\1\b",
    re.DOTALL,
)
_CONDITIONAL = re.compile(rb"#[ \t]*(if|endif)")
_EXTENSION = re.compile(r"(?i)(?<![a-z0-9])(h|hh|hpp|hxx|cuh|inc|inl|ipp|included?|guard|header)(?![a-z0-9])")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# A guard with a random part needs no directory to be unique.
_UNIQUE_ID = re.compile(r"(?i)(?<![a-z0-9])(?=[a-f]*[0-9])[0-9a-f]{8,}(?![a-z0-9])")
_SAMPLE = 200

# The ways in which projects turn one path component into part of an identifier.
_STYLES: tuple[Callable[[str], str], ...] = (
    lambda name: re.sub(r"\W", "_", name, flags=re.ASCII),
    lambda name: re.sub(r"\W", "_", _WORD_BREAK.sub("_", name), flags=re.ASCII),
    lambda name: re.sub(r"[\W_]", "", name, flags=re.ASCII),
)


class Guard(NamedTuple):
    path: str
    old: str
    new: str
    at: int


class _Spelling(NamedTuple):
    """Where a guard spells the last `count` components of its path, and how."""

    count: int
    start: int
    end: int
    style: Callable[[str], str]
    separator: str


def _components(path: str) -> list[str]:
    while paths.suffix(path) != filetypes.language_suffix(path):
        path = paths.stem(path)
    return paths.stem(path).split("/")


def _find_spelling(guard: str, path: str) -> _Spelling | None:
    parts, lower = _components(path), guard.lower()
    if _STYLES[2](parts[-1]).lower() not in lower.replace("_", ""):
        return None
    for count in range(len(parts), 0, -1):
        for style in _STYLES:
            for separator in ("_", "__"):
                text = separator.join(map(style, parts[-count:])).lower()
                start = f"_{lower}_".rfind(f"_{text}_")
                if start >= 0:
                    return _Spelling(count, start, start + len(text), style, separator)
    return None


def _opening(text: bytes) -> re.Match[bytes] | None:
    return _OPENING.match(text, 0, 65_536)


def _encloses_file(text: bytes, found: re.Match[bytes]) -> bool:
    """Tells a guard from a default such as `#ifndef SIZE`, `#define SIZE 64`."""
    value = text[found.end() :].partition(b"\n")[0].strip()
    if value not in (b"", b"1", found[1]) and not value.startswith((b"/", b"(1)")):
        return False
    if _EXTENSION.search(paths.decode(found[1])):
        return True
    depth = 1
    for mark in _CONDITIONAL.finditer(text, found.end()):
        depth += 1 if mark[1] == b"if" else -1
        if not depth:
            return re.fullmatch(rb"[^\n]*+" + _PREAMBLE, text[mark.end() :], re.DOTALL) is not None
    return False


def _derive(guard: str, old: str, new: str, spelling: _Spelling, names_only: Callable[[str], bool]) -> str:
    before, after = _components(old), _components(new)
    omitted = before[: -spelling.count]
    kept = (
        after[len(omitted) :]
        if after[: len(omitted)] == omitted and len(after) > len(omitted)
        else after[-spelling.count :]
    )
    if spelling.count == 1 and len(kept) > 1 and (_UNIQUE_ID.search(guard) or names_only("/".join(omitted))):
        kept = kept[-1:]
    written = guard[spelling.start : spelling.end]
    text = spelling.separator.join(map(spelling.style, kept))
    if written.isupper() or (
        written.islower()
        and written != spelling.separator.join(map(spelling.style, before[-spelling.count :]))
    ):
        text = text.upper() if written.isupper() else text.lower()
    tail = guard[spelling.end :]
    was, now = (filetypes.language_suffix(path)[1:] for path in (old, new))
    if was != now and now.isalnum():
        tail = re.sub(
            rf"(?i)^(_+){was}(?![a-z0-9])", lambda m: m[1] + (now.upper() if m[0].isupper() else now), tail
        )
    return guard[: spelling.start] + text + tail


def _uses_names_only(snapshot: Snapshot, directory: str) -> bool:
    """Do the headers in this directory's subdirectories leave their directory out of their guards?"""
    deeper = [
        path
        for path in snapshot.under(directory)
        if filetypes.is_header(path) and paths.parent(path) != directory
    ]
    counts = []
    for path in deeper[:: len(deeper) // _SAMPLE + 1]:
        found = _opening(snapshot.text(path))
        if found and (spelling := _find_spelling(paths.decode(found[1]), path)):
            counts.append(spelling.count)
    return counts.count(1) * 2 > len(counts)


def changing_guards(draft: Draft) -> list[Guard]:
    move, guards = draft.move, []
    habits: dict[str, bool] = {}

    def names_only(directory: str) -> bool:
        if directory not in habits:
            habits[directory] = _uses_names_only(move.old, directory)
        return habits[directory]

    for old, new in move.files.items():
        if filetypes.is_compiled(old) or not (filetypes.is_c_family(old) or not paths.suffix(old)):
            continue
        text = move.old.text(old)
        found = _opening(text)
        name = paths.decode(found[1]) if found else ""
        spelling = _find_spelling(name, old) if found else None
        if not found or not spelling or move.is_new_text(old, found[1]):
            continue
        derived = _derive(name, old, new, spelling, names_only)
        if derived != name and _encloses_file(text, found) and not draft.is_ignored(old, found.start(1)):
            guards.append(Guard(old, name, derived, found.start(1)))
    return [guard for guard in guards if not draft.is_protected(guard.path)]


def rename_guards(draft: Draft, sources: Sources, guards: list[Guard], candidates: Iterable[str]) -> None:
    if not guards:
        return
    old = draft.move.old
    finder = re.compile(any_of(name for guard in guards for name in (guard.old, guard.new)) + rb"\b")
    uses: dict[str, list[tuple[str, int]]] = {}
    for path in sorted(candidates):
        text = old.text(path)
        for found in finder.finditer(text):
            if not re.match(rb"\w", text[max(found.start() - 1, 0) : found.start()]):
                uses.setdefault(paths.decode(found[0]), []).append((path, found.start()))
    renamed = _without_clashes(draft, guards, uses)
    for guard in renamed:
        shared = _other_owners(old, guard, uses)
        for path, at in uses.get(guard.old, []):
            is_code = (
                sources.is_source(path)
                or old.text(path)[max(at - 2, 0) : at] == b"-D"
                or filetypes.is_cmake(path)
            )
            if is_code and (path == guard.path or not shared):
                draft.replace(
                    path,
                    at,
                    at + len(guard.old),
                    guard.new,
                    "guard",
                    f"the guard of {draft.move.file(guard.path)}",
                )


def _other_owners(snapshot: Snapshot, guard: Guard, uses: dict[str, list[tuple[str, int]]]) -> list[str]:
    others = {path for path, _ in uses.get(guard.old, []) if path != guard.path}
    return [
        path
        for path in sorted(others)
        if (found := _opening(snapshot.text(path))) and paths.decode(found[1]) == guard.old
    ]


def _without_clashes(
    draft: Draft, guards: list[Guard], uses: dict[str, list[tuple[str, int]]]
) -> list[Guard]:
    """Two headers under one guard would hide each other, and two that share one may mean to."""
    snapshot, going = draft.move.old, list(guards)
    while True:
        freed = {guard.old for guard in going}
        taken: dict[str, Guard] = {}
        problems: dict[Guard, str] = {}
        for guard in going:
            holders = [
                path
                for path, _ in uses.get(guard.new, [])
                if filetypes.is_c_family(path) and path != guard.path
            ]
            twins = {other.path for other in going if (other.old, other.new) == (guard.old, guard.new)}
            if sharers := [path for path in _other_owners(snapshot, guard, uses) if path not in twins]:
                problems[guard] = f"{sharers[0]} has the same guard"
            elif holders and guard.new not in freed:
                problems[guard] = f"{holders[0]} already uses {guard.new}"
            elif taken.setdefault(guard.new, guard).old != guard.old:
                problems[guard] = f"{taken[guard.new].path} takes {guard.new}"
            elif not guard.new.isidentifier():
                problems[guard] = f"{guard.new} is no valid name"
        for guard, problem in problems.items():
            draft.report(
                guard.path, guard.at, "note", "guard-kept", f"the guard {guard.old} stays, because {problem}"
            )
        if not problems:
            return going
        going = [guard for guard in going if guard not in problems]
