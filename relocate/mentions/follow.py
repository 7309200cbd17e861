"""Takes each candidate file through the mention engine, in the parts of it that hold mentions."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.move import Move
from relocate.core.patterns import any_of
from relocate.core.text import Span, Spans
from relocate.mentions import formats
from relocate.mentions.engine import Document
from relocate.mentions.labels import follow_labels
from relocate.mentions.locating import Locator
from relocate.mentions.pieces import report_pieces
from relocate.mentions.scanning import Mention, Scanner

_DIRECTIVE = re.compile(r"\s*#\s*(include|import|define|if|elif)")
_MOST_PATTERN_DIRECTORIES = 50


@dataclass(frozen=True)
class Languages:
    """What the C and CMake sides know, handed over by the planner."""

    is_source: Callable[[str], bool]
    comments_and_strings: Callable[[str, int], Spans]
    cmake_prose: Callable[[str], list[Span]]
    search_roots: list[str]
    # Directories of the files whose includes come from macros.
    macro_includers: list[str]


def pattern_needles(move: Move) -> set[str]:
    """A wildcard in a directory that a file leaves or enters need not spell that file's name."""
    directories = {paths.parent(path) for pair in move.files.items() for path in pair}
    staying = {
        paths.name(path)
        for path in directories
        if path and move.old.is_directory(path) and move.new.is_directory(path)
    }
    return {f"{name}/{mark}" for name in sorted(staying)[:_MOST_PATTERN_DIRECTORIES] for mark in "*$"}


def follow_mentions(draft: Draft, candidates: set[str], languages: Languages) -> None:
    move = draft.move
    scanner = Scanner(
        move.names, {part for path in move.mapping.rules for part in path.split("/")} | move.names
    )
    locator = Locator(move)
    nearby = move.touched_directories | {
        above for new in set(map(paths.parent, move.files.values())) for above in (new, *paths.ancestors(new))
    }
    wildcards = any_of(pattern_needles(move))
    build_files = {
        path
        for directory in nearby
        for name in ("Makefile", "Makefile.am", "Makefile.in", "BUILD", "BUILD.bazel")
        if (path := paths.child(directory, name)) in move.old
    }
    for path in sorted(candidates | build_files):
        text = move.old.text(path)
        if not text or path == ".gitmodules" or formats.is_history(path):
            continue
        is_source = languages.is_source(path)
        if is_source or filetypes.is_cmake(path):
            _follow_in_code(draft, scanner, locator, path, languages, is_source)
            continue
        form = formats.format_of(path, text)
        if b"//" in text:
            follow_labels(draft, path, form)
        if form.nature != "prose":
            report_pieces(draft, locator, path, form)
        spans = [(0, len(text))]
        if not _has_shifted(move, path, text, form):
            near = rb"|\*" if path in build_files else b""
            spans = scanner.lines_with_names(text, form.nature == "prose", wildcards + near)
        document = Document(draft, locator, path, form, languages.search_roots)
        for mention in scanner.mentions(text, spans):
            document.follow(mention, [])


def _has_shifted(move: Move, path: str, text: bytes, form: formats.Format) -> bool:
    """Could a path in this file break by the file's own move, without naming anything that moved?"""
    if path not in move.files:
        return False
    home = paths.parent(path)
    with_its_directory = move.directory(home) == paths.parent(move.files[path]) and not move.new.is_directory(
        home
    )
    return b".." in text or not with_its_directory


def _follow_in_code(
    draft: Draft, scanner: Scanner, locator: Locator, path: str, languages: Languages, is_source: bool
) -> None:
    move = draft.move
    text = move.old.text(path)
    outward = rb"\.\./" if paths.parent(move.file(path)) != paths.parent(path) else b""
    spans = scanner.lines_with_names(text, True, outward)
    if not spans:
        return
    prose = None if is_source else Spans(languages.cmake_prose(path))
    document = Document(draft, locator, path, formats.CODE, languages.search_roots)
    for mention in scanner.mentions(text, spans):
        if not any(mark in mention.text for mark in "/\\."):
            continue
        directive = _DIRECTIVE.match(mention.before) if is_source else None
        if (
            directive
            and directive[1] != "define"
            and not re.search(r"//|/\*", mention.before + mention.text[:2])
        ) and (
            languages.comments_and_strings(path, mention.start).around(
                mention.start - len(mention.before.lstrip())
            )
            is None
        ):
            continue
        region = (prose or languages.comments_and_strings(path, mention.start)).around(mention.start)
        if region:
            document.follow(_without_comment_marks(mention, region, text), [])
        elif directive and "/" in mention.text and not mention.after.strip():
            document.follow(mention, languages.macro_includers)


def _without_comment_marks(mention: Mention, region: Span, text: bytes) -> Mention:
    written = mention.text
    if mention.end == region[1] and text.endswith(b"*/", 0, mention.end):
        written = written.removesuffix("*/")
    skipped = len(written) - len(written.lstrip("/*")) if mention.start == region[0] else 0
    return Mention(
        written[skipped:], mention.start + skipped, mention.before + written[:skipped], mention.after
    )
