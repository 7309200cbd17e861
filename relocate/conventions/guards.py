"""Header guards that spell a file's path follow it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.patterns import any_of
from relocate.languages.cpp.directives import Sources

_PREAMBLE = rb"(?:\s++|\xef\xbb\xbf|//[^\n]*+|/\*.*?\*/|\#[ \t]*(?:pragma|include)[^\n]*+)*+"
_OPENING = re.compile(
    _PREAMBLE + rb"\#[ \t]*(?:ifndef[ \t]+|if[ \t(]*![ \t(]*defined[ \t(]*)(\w+)", re.DOTALL
)
_ENDING = re.compile(rb"[^\n]*+" + _PREAMBLE, re.DOTALL)
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w++)(?!\()([^\n/]*)")
_TEST = re.compile(rb"(?:#[ \t]*ifn?def[ \t]+|defined[ \t(]+)(\w+)")
_CONDITIONAL = re.compile(rb"#[ \t]*(if|endif)")
_GUARD_WORD = re.compile(
    r"(?i)(?<![a-z0-9])(h|hh|hpp|hxx|cuh|inc|inl|ipp|tcc|included?|guard|header)(?![a-z0-9])"
)
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# These files tell what once was.
_HISTORY = re.compile(r"(?i)^(change|news|history|release)|\.(patch|diff)$")
_HEAD_BYTES = 65_536

# The ways in which projects turn one path component into part of an identifier.
_STYLES: tuple[Callable[[str], str], ...] = (
    lambda name: re.sub(r"\W", "_", name, flags=re.ASCII),
    lambda name: re.sub(r"\W", "_", _WORD_BREAK.sub("_", name), flags=re.ASCII),
    lambda name: re.sub(r"[\W_]", "", name, flags=re.ASCII),
)
_SEPARATORS = ("_", "__", "")


class Guard(NamedTuple):
    path: str
    old: str
    new: str
    at: int


class _Use(NamedTuple):
    path: str
    at: int


class _Spelling(NamedTuple):
    """Where a guard spells the last components of its path, and how."""

    written: list[str]
    start: int
    end: int
    style: Callable[[str], str]
    separator: str


def _components(path: str) -> list[str]:
    while paths.suffix(path) != filetypes.language_suffix(path):
        path = paths.stem(path)
    return paths.stem(path).split("/")


def _is_word_edge(guard: str, at: int) -> bool:
    return at in (0, len(guard)) or "_" in guard[at - 1 : at + 1] or _WORD_BREAK.match(guard, at) is not None


def _find_spelling(guard: str, path: str) -> _Spelling | None:
    """The longest end of the path that the guard spells."""
    parts, lower = _components(path), guard.lower()
    letters = lower.replace("_", "")
    # In `H_H`, the last letter is the extension.
    extension = re.search(rf"_{re.escape(filetypes.language_suffix(path)[1:])}_*$", lower)
    limit = extension.start() if extension else len(guard)
    for count in range(len(parts), 0, -1):
        if _STYLES[-1]("".join(parts[-count:])).lower() not in letters:
            continue
        for style, separator in product(_STYLES, _SEPARATORS):
            pieces = [style(part) for part in parts[-count:]]
            text = separator.join(pieces).lower()
            start = lower.rfind(text, 0, limit)
            end = start + len(text)
            if all(pieces) and start >= 0 and _is_word_edge(guard, start) and _is_word_edge(guard, end):
                return _Spelling(_cut(guard[start:end], pieces, separator), start, end, style, separator)
    return None


def _cut(text: str, pieces: list[str], separator: str) -> list[str]:
    written = []
    for piece in pieces:
        written.append(text[: len(piece)])
        text = text[len(piece) + len(separator) :]
    return written


def _in_case_of(written: str, original: str, name: str, style: Callable[[str], str]) -> str:
    """`name` in the letter case that made `written` of `original`."""
    if written.isupper():
        return style(name).upper()
    if written == style(original):
        return style(name)
    return style(name).lower() if written.islower() else style(name.title() if name.islower() else name)


def _derive(guard: str, old: str, new: str, spelling: _Spelling) -> str:
    """Omit the same leading directories if they still lead the path, or else keep as many components."""
    written, style = spelling.written, spelling.style
    before, after = _components(old), _components(new)
    omitted, spelled = before[: -len(written)], before[-len(written) :]
    still_lead = after[: len(omitted)] == omitted and len(after) > len(omitted)
    *directories, name = after[len(omitted) :] if still_lead else after[-len(written) :]
    separator = spelling.separator
    if not separator and not guard.isupper() and not guard.islower():
        style = _STYLES[-1]  # as in `NetSocket_h`
    # A component without letters, such as a version, shows no case.
    models = [pair for pair in zip(written, spelled, strict=True) if pair[0].lower() != pair[0].upper()]
    models = models or [(guard, guard)]
    kept = dict(zip(spelled[:-1], written, strict=False))
    pieces = [kept.get(directory) or _in_case_of(*models[0], directory, style) for directory in directories]
    pieces.append(written[-1] if name == spelled[-1] else _in_case_of(*models[-1], name, style))
    return guard[: spelling.start] + separator.join(pieces) + _with_extension(guard[spelling.end :], old, new)


def _with_extension(tail: str, old: str, new: str) -> str:
    was, now = (filetypes.language_suffix(path)[1:] for path in (old, new))
    found = re.match(rf"(?i)_*({re.escape(was)})(?![a-z0-9])", tail) if was and now.isalnum() else None
    if found is None:
        return tail
    return tail[: found.start(1)] + (now.upper() if found[1].isupper() else now) + tail[found.end(1) :]


def _encloses_file(text: bytes, macro: bytes) -> bool:
    opening = _OPENING.match(text, 0, _HEAD_BYTES)
    if opening is None or opening[1] != macro:
        return False
    depth = 1
    for mark in _CONDITIONAL.finditer(text, opening.end()):
        depth += 1 if mark[1] == b"if" else -1
        if not depth:
            return _ENDING.fullmatch(text, mark.end()) is not None
    return False


def _guard_at(text: bytes, definition: re.Match[bytes]) -> int | None:
    """Where a guard is tested. None for any other macro, such as `#ifndef SIZE`, `#define SIZE 64`."""
    macro = definition[1]
    is_flag = definition[2].strip() in (b"", b"1", b"(1)", macro)
    is_named_as_guard = _GUARD_WORD.search(paths.decode(macro)) is not None
    if not (is_flag or is_named_as_guard):
        return None
    tests = _TEST.finditer(text, 0, definition.start())
    at = next((test.start(1) for test in tests if test[1] == macro), None)
    is_guard = at is not None and ((is_flag and is_named_as_guard) or _encloses_file(text, macro))
    return at if is_guard else None


def _guard_of(old: str, new: str, text: bytes) -> Guard | None:
    stem = paths.encode(_STYLES[-1](_components(old)[-1]).lower())
    for definition in _DEFINE.finditer(text, 0, _HEAD_BYTES):
        if stem not in definition[1].lower().replace(b"_", b""):
            continue
        name, at = paths.decode(definition[1]), _guard_at(text, definition)
        if at is not None and (spelling := _find_spelling(name, old)):
            return Guard(old, name, _derive(name, old, new, spelling), at)
    return None


def changing_guards(draft: Draft) -> list[Guard]:
    move = draft.move
    guards = (
        _guard_of(old, new, move.old.text(old))
        for old, new in move.files.items()
        if filetypes.is_c_family(old) or not paths.suffix(old)
    )
    return [
        guard
        for guard in guards
        if guard
        and guard.new != guard.old
        and not move.is_new_text(guard.path, paths.encode(guard.old))
        and not draft.is_protected(guard.path)
    ]


def rename_guards(draft: Draft, sources: Sources, guards: list[Guard], candidates: Iterable[str]) -> None:
    if not guards:
        return
    uses = _find_uses(draft, {name for guard in guards for name in (guard.old, guard.new)}, candidates)
    for guard in _without_clashes(draft, sources, guards, uses):
        reason = f"the guard of {draft.move.file(guard.path)}"
        for path, at in uses.get(guard.old, []):
            if sources.is_source(path) or not _HISTORY.search(paths.name(path)):
                draft.replace(path, at, at + len(guard.old), guard.new, "guard", reason)


def _find_uses(draft: Draft, names: set[str], candidates: Iterable[str]) -> dict[str, list[_Use]]:
    finder = re.compile(any_of(names) + rb"\b")
    word_start = re.compile(rb"(?<!\w)|(?<=[-/][DU])")
    uses: dict[str, list[_Use]] = {}
    for path in sorted(candidates):
        text = draft.move.old.text(path)
        for found in finder.finditer(text):
            if word_start.match(text, found.start()):
                uses.setdefault(paths.decode(found[0]), []).append(_Use(path, found.start()))
    return uses


def _without_clashes(
    draft: Draft, sources: Sources, guards: list[Guard], uses: dict[str, list[_Use]]
) -> list[Guard]:
    """A guard that stays keeps its name from the next one, so this goes round until all fit."""
    going = [
        guard
        for guard in guards
        if not any(path == guard.path and draft.is_ignored(path, at) for path, at in uses.get(guard.old, []))
    ]
    while problems := dict(_problems(draft, sources, going, uses)):
        for guard, problem in problems.items():
            message = f"the guard {guard.old} stays, because {problem}"
            draft.report(guard.path, guard.at, "note", Code.GUARD_KEPT, message)
        going = [guard for guard in going if guard not in problems]
    return going


def _problems(
    draft: Draft, sources: Sources, going: list[Guard], uses: dict[str, list[_Use]]
) -> Iterator[tuple[Guard, str]]:
    """Two headers under one guard would hide each other, and two that share one may mean to."""
    move = draft.move
    renames = {guard.path: (guard.old, guard.new) for guard in going}
    freed = {guard.old for guard in going}
    takers: dict[str, Guard] = {}

    def in_code(name: str) -> Iterator[str]:
        for path, at in uses.get(name, []):
            if filetypes.is_cmake(path) or (sources.is_source(path) and at not in sources.inert(path, at)):
                yield path

    for guard in going:
        users = dict.fromkeys(path for path, _ in uses.get(guard.old, []))
        others = (path for path in users if renames.get(path) != (guard.old, guard.new))
        taker = takers.setdefault(guard.new, guard)
        if not guard.new.isidentifier():
            yield guard, f"{guard.new} is no valid name"
        elif sharer := next(
            (path for path in others if _is_guarded_by(move.old.text(path), guard.old)), None
        ):
            yield guard, f"{move.file(sharer)} has the same guard"
        elif guard.new not in freed and (holder := next(in_code(guard.new), None)):
            yield guard, f"{move.file(holder)} already uses {guard.new}"
        elif taker.old != guard.old:
            yield guard, f"{move.file(taker.path)} takes {guard.new}"
        elif locked := next((path for path in users if draft.is_protected(path)), None):
            yield guard, f"{move.file(locked)} uses it and may not be edited"


def _is_guarded_by(text: bytes, macro: str) -> bool:
    name = paths.encode(macro)
    definitions = (found for found in _DEFINE.finditer(text, 0, _HEAD_BYTES) if found[1] == name)
    return any(_guard_at(text, definition) is not None for definition in definitions)
