"""One file, or the comments and strings of one source, as the paths that it holds."""

import re
from collections.abc import Callable, Iterable, Iterator

from relocate.core import filetypes
from relocate.core.text import Spans, line_start
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.text import formats
from relocate.languages.text.formats import Format
from relocate.languages.text.read.bases import Bases, Layout
from relocate.languages.text.read.joined_paths import JoinedPath, joined_paths
from relocate.languages.text.read.labels import Label, LabelReader
from relocate.languages.text.read.parsing import parse
from relocate.languages.text.read.resolving import ResolvedPath, resolve
from relocate.languages.text.read.scanning import Mention
from relocate.languages.text.read.selection import Selection

_DIRECTIVE = re.compile(rb"\s*#\s*(?:include|import|embed|(?:el)?if\b.*__has_)")
_MACRO_HEAD = re.compile(r"\s*#\s*define\s+\w+\s+")


class Document:
    def __init__(self, layout: Layout, selection: Selection, path: str, in_full: bool) -> None:
        """`in_full` asks for the paths that start from the file's own place, whatever they spell."""
        self.path, self.layout = path, layout
        self._cmake, self._cpp = layout.project.reading(CMakeReading), layout.project.reading(CppReading)
        text = layout.tree.text(path)
        self.is_code = layout.is_code(path)
        self.form = formats.COMMENT if self.is_code else formats.format_of(path, text)
        self.bases = Bases(layout, path, self.form)
        # The text for which a build answers.
        self.taken = Spans(())
        self.labels: list[Label] = []
        self.joined_paths: list[JoinedPath] = []
        self._mentions: Iterable[Mention] = selection.in_code(text, in_full) if self.is_code else []
        if not self.is_code and not formats.is_history(path):
            found = list(selection.in_document(layout.tree, path, self.form, in_full))
            if found or path in selection.names.whole or selection.has_word(text):
                self.taken = layout.understood(path)
                self._mentions = found
                self.labels = list(LabelReader(layout.tree, path, self.form).labels())
                self.joined_paths = list(joined_paths(self.bases, text, self.form))

    def paths(self, is_wanted: Callable[[Mention], bool]) -> Iterator[ResolvedPath]:
        """Those that are no part of a label."""
        in_labels = Spans(label.span for label in self.labels)
        mentions = (each for each in self._mentions if is_wanted(each) and each.end - 1 not in in_labels)
        for mention, form in self._passages(mentions):
            if written := parse(mention, form):
                yield resolve(self.bases, written)

    def _passages(self, mentions: Iterator[Mention]) -> Iterator[tuple[Mention, Format]]:
        """Each mention that is not another language's, with the format of the text around it."""
        if not self.is_code:
            yield from ((mention, self.form) for mention in mentions)
        elif not self._cmake.owns(self.path):
            yield from filter(None, map(self._in_source, mentions))
        elif found := list(mentions):
            prose = Spans(self._cmake.prose(self.path))
            yield from ((mention, formats.COMMENT) for mention in found if mention.start in prose)

    def _in_source(self, mention: Mention) -> tuple[Mention, Format] | None:
        text, line = mention.source, line_start(mention.source, mention.start)
        region = self._cpp.sources.inert(self.path, mention.end).around(mention.start)
        if region is None:
            if _MACRO_HEAD.fullmatch(mention.before) and not mention.after.partition("/")[0].strip():
                return mention, formats.MACRO
            return (mention, formats.STRING) if filetypes.is_linker_script(self.path) else None
        if text.startswith((b"//", b"/*"), region[0]):
            closing = 2 * text.startswith(b"/*", region[0])
            return _without_stars(mention.narrowed(region[0] + 2, region[1] - closing)), formats.COMMENT
        return None if _DIRECTIVE.match(text, line) and region[0] >= line else (mention, formats.STRING)


def _without_stars(mention: Mention) -> Mention:
    """The marks of `///` and `/**` are no part of the path that touches them."""
    touches_opening = mention.source.endswith((b"//", b"/*"), 0, mention.start)
    marks = len(mention.text) - len(mention.text.lstrip("/*")) if touches_opening else 0
    return mention.narrowed(mention.start + marks, mention.end)
