"""Takes each candidate file through the mention engine, in the parts of it that hold mentions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.language import Rewriter
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.patterns import any_of
from relocate.core.reading import Reading
from relocate.core.references import Names, Reference
from relocate.core.text import Span, Spans, line_start
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.text import formats
from relocate.languages.text.deciding.judge import Judge
from relocate.languages.text.formats import Format
from relocate.languages.text.joined_paths import report_pieces
from relocate.languages.text.labels import Labels
from relocate.languages.text.reading import read
from relocate.languages.text.resolving.anchors import Anchors, Layout
from relocate.languages.text.rules import report_changed_rules
from relocate.languages.text.scanning import Mention, Scanner, escaped_fragments
from relocate.languages.text.writing import record

_DIRECTIVE = re.compile(rb"\s*#\s*(?:include|import|embed|(?:el)?if\b.*__has_)")
_MACRO_HEAD = re.compile(r"\s*#\s*define\s+\w+\s+")
_PATTERN = re.compile(r"\*|\w/[%${(\[]")
_MOST_PATTERN_DIRECTORIES = 50


@dataclass(frozen=True)
class Languages:
    """What the C and CMake sides know, handed over by the planner."""

    is_source: Callable[[str], bool]
    comments_and_strings: Callable[[str, int], Spans]
    is_cmake: Callable[[str], bool]
    cmake_prose: Callable[[str], list[Span]]
    search_roots: list[str]
    # Directories of the files whose includes come from macros.
    macro_includers: list[str]


class TextReading(Reading):
    def owns(self, path: str) -> bool:
        return bool(self.tree.text(path))

    def references(self, names: Names) -> list[Reference]:
        return []


class TextRewriter(Rewriter):
    @classmethod
    def search_terms(cls, move: Move, options: Options) -> set[str]:
        return pattern_needles(move)

    def rewrite(self) -> None:
        job = self.job
        cpp, cmake = job.old.reading(CppReading), job.old.reading(CMakeReading)
        includers = [paths.parent(use.path) for use in cpp.computed(job.holders).uses]
        roots = cpp.search_roots(job.names())
        known = Languages(cpp.owns, cpp.sources.inert, cmake.owns, cmake.prose, roots, includers)
        follow_mentions(self.draft, set(job.holders - job.options.leave), known)
        report_changed_rules(self.draft, job.options.travellers)


def pattern_needles(move: Move) -> set[str]:
    """Text that marks a file as worth reading, though it spells none of the move's names."""
    return _wildcard_starts(move) | _entered_directories(move) | escaped_fragments(move.names)


def _wildcard_starts(move: Move) -> set[str]:
    """A wildcard in a directory that a file leaves or enters need not spell that file's name."""
    staying = {path for path in _nearby(move) if move.old.is_directory(path) and move.new.is_directory(path)}
    names = sorted({paths.name(path) for path in staying if path})[:_MOST_PATTERN_DIRECTORIES]
    return {name + mark for name in names for mark in ("/*", "/$", "/%", "/{", "/(", "\\*")}


def _entered_directories(move: Move) -> set[str]:
    """A build file that leaves its directory is named by that directory."""
    homes = {paths.parent(path) for path in move.files if paths.name(path) in formats.ENTRY_FILES}
    return {paths.name(home) for home in homes if home and move.new.is_directory(home)}


def _nearby(move: Move) -> set[str]:
    homes = set(map(paths.parent, move.files.values()))
    return move.touched_directories | homes | {above for home in homes for above in paths.ancestors(home)}


def follow_mentions(draft: Draft, candidates: set[str], languages: Languages) -> None:
    move = draft.move
    # Their wildcards can match a moved file without a hint of its name.
    build_files = {
        path
        for directory in _nearby(move)
        for name in formats.ENTRY_FILES
        if (path := paths.child(directory, name)) in move.old
    }
    follower = _Follower(draft, languages)
    if follower.left_directories:
        candidates = candidates | {
            path for path in move.old.modes if path.endswith(formats.DIRECTORY_LISTERS)
        }
    for path in sorted(candidates | build_files):
        if move.old.text(path) and path != ".gitmodules":
            follower.follow(path)


class _Follower:
    def __init__(self, draft: Draft, languages: Languages) -> None:
        self._draft, self._move, self._languages = draft, draft.move, languages
        move = draft.move
        self._layout = Layout(move, languages.search_roots, languages.macro_includers)
        moved = [*move.mapping.rules, *move.files]
        components = {part for path in moved for part in path.split("/")} | move.names
        self._scanner = Scanner(move.names | _entered_directories(move), components)
        self._wildcard_starts = any_of(_wildcard_starts(move))
        # The names of directories that stay, though a file leaves them.
        homes = {
            paths.parent(old)
            for old, new in move.files.items()
            if not new.startswith(paths.parent(old) + "/")
        }
        self.left_directories = {paths.name(home) for home in homes if home and move.new.is_directory(home)}
        self._left_directory = any_of(self.left_directories) + rb"/?(?![\w./-])"
        self._suffixes = {paths.suffix(path) for pair in move.files.items() for path in pair}
        self._stems = {paths.name(path).partition(".")[0] for path in move.files}

    def follow(self, path: str) -> None:
        if self._languages.is_cmake(path):
            self._decide(path, formats.COMMENT, self._in_cmake(path))
        elif self._languages.is_source(path):
            self._decide(path, formats.COMMENT, self._in_source(path))
        elif not formats.is_history(path):
            form = formats.format_of(path, self._move.old.text(path))
            self._decide(path, form, ((mention, form) for mention in self._in_document(path, form)))

    def _decide(self, path: str, form: Format, mentions: Iterator[tuple[Mention, Format]]) -> None:
        judge = Judge(self._layout, path, form)
        for mention, passage in mentions:
            if reading := read(mention, passage):
                for verdict in judge.decide(reading):
                    record(self._draft, path, verdict)

    def _unclaimed(self, path: str, spans: list[Span]) -> Iterator[Mention]:
        for mention in self._scanner.mentions(self._move.old.text(path), spans):
            if not self._draft.is_claimed(path, mention.start, mention.end):
                yield mention

    def _holds_name(self, mention: Mention) -> bool:
        return self._scanner.name.search(paths.encode(mention.text)) is not None

    def _in_document(self, path: str, form: Format) -> Iterator[Mention]:
        move, text = self._move, self._move.old.text(path)
        is_alone = self._leaves_its_neighbours(path)
        also = [rb"\.\."] if path in move.files else []
        if form.nature != "prose":
            also += [self._wildcard_starts, self._left_directory]
        if form.nature == "build":
            also.append(rb"\*")
        only_in_paths = form.nature == "prose" and form.top is None
        spans = [(0, len(text))] if is_alone else self._scanner.lines(text, only_in_paths, also)
        if not spans and path not in move.files:
            return
        Labels(self._draft, path, form).follow()
        if form.nature != "prose":
            report_pieces(self._draft, Anchors(self._layout, path, form), path, form)
        for mention in self._unclaimed(path, spans):
            if (
                self._holds_name(mention)
                or (form.nature != "prose" and self._may_match_moved_file(mention.text))
                or (path in move.files and ".." in mention.text)
                or paths.name(mention.text.rstrip("/")) in self.left_directories
                or (is_alone and self._may_name_neighbour(path, form, mention.text))
            ):
                yield mention

    def _may_match_moved_file(self, text: str) -> bool:
        suffix = paths.suffix(text)
        return bool(_PATTERN.search(text)) and (suffix in self._suffixes or not suffix[1:].isalnum())

    def _leaves_its_neighbours(self, path: str) -> bool:
        """Then a path in it can break without naming anything that moved."""
        move, home = self._move, paths.parent(path)
        new_home = paths.parent(move.file(path))
        return new_home != home and (move.directory(home) != new_home or move.new.is_directory(home))

    def _may_name_neighbour(self, path: str, form: Format, text: str) -> bool:
        neighbour = paths.child(paths.parent(path), text)
        return any(mark in text for mark in "./\\") or any(
            self._move.old.exists(neighbour + suffix) for suffix in ("", *form.implied_suffixes)
        )

    def _in_code(self, path: str) -> Iterator[Mention]:
        """The cheap tests come first, so that few files need lexing."""
        move, text = self._move, self._move.old.text(path)
        has_moved = paths.parent(move.file(path)) != paths.parent(path)
        spans = self._scanner.lines(text, True, [rb"\.\./"] if has_moved and b"../" in text else [])
        for mention in self._unclaimed(path, spans):
            if "/" in mention.text or "\\" in mention.text:
                if self._holds_name(mention) or (has_moved and "../" in mention.text):
                    yield mention
            elif "." in mention.text and mention.text.partition(".")[0] in self._stems:
                yield mention

    def _in_source(self, path: str) -> Iterator[tuple[Mention, Format]]:
        for mention in self._in_code(path):
            text = mention.source
            line = line_start(text, mention.start)
            inert = self._languages.comments_and_strings(path, mention.end)
            region = inert.around(mention.start)
            if region is None:
                if _MACRO_HEAD.fullmatch(mention.before) and not mention.after.partition("/")[0].strip():
                    yield mention, formats.MACRO
                elif filetypes.is_linker_script(path):
                    yield mention, formats.STRING
            elif text.startswith((b"//", b"/*"), region[0]):
                closing = 2 * text.startswith(b"/*", region[0])
                yield _without_stars(mention.narrowed(region[0] + 2, region[1] - closing)), formats.COMMENT
            elif not _DIRECTIVE.match(text, line) or region[0] < line:
                yield mention, formats.STRING

    def _in_cmake(self, path: str) -> Iterator[tuple[Mention, Format]]:
        mentions = list(self._in_code(path))
        prose = Spans(self._languages.cmake_prose(path) if mentions else [])
        yield from ((mention, formats.COMMENT) for mention in mentions if mention.start in prose)


def _without_stars(mention: Mention) -> Mention:
    """The marks of `///` and `/**` are no part of the path that touches them."""
    touches_opening = mention.source.endswith((b"//", b"/*"), 0, mention.start)
    marks = len(mention.text) - len(mention.text.lstrip("/*")) if touches_opening else 0
    return mention.narrowed(mention.start + marks, mention.end)
