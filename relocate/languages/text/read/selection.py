"""Picks the files and mentions that may spell the names asked for. The cheap tests come first."""

import re
from collections.abc import Iterator
from functools import cached_property

from relocate.core import paths
from relocate.core.patterns import any_of
from relocate.core.references import Names
from relocate.core.snapshot import Snapshot
from relocate.core.text import Spans
from relocate.languages.text import formats
from relocate.languages.text.formats import Format
from relocate.languages.text.read.msbuild import DIRECTORY_VARIABLES
from relocate.languages.text.read.scanning import Mention, Scanner, escaped_fragments

_PATTERN = re.compile(r"\*|\w/[%${(\[]")
_WILDCARD_STARTS = ("/*", "/$", "/%", "/{", "/(", "\\*")


class Selection:
    """It depends on no tree, so two trees give the same mentions where their text is the same."""

    def __init__(self, names: Names) -> None:
        self.names = names
        homes = set(map(paths.parent, names.files))
        self._nearby = paths.directories_above(names.files)
        # A directory that stays can be named for a file in it: by a wildcard, or as a whole.
        staying = {paths.name(path) for path in self._nearby - names.directories if path}
        self._wildcard_starts = {name + mark for name in staying for mark in _WILDCARD_STARTS}
        self._homes = {paths.name(home) for home in homes - names.directories if home}
        entries = (path for path in names.files if paths.name(path) in formats.ENTRY_FILES)
        self._entered = {paths.name(paths.parent(path)) for path in entries} & self._homes
        self._suffixes = set(map(paths.suffix, names.files))
        # A path from `$(SolutionDir)` changes when the solution moves, though it does not name that.
        self._entered |= {name for name, kinds in DIRECTORY_VARIABLES.items() if self._suffixes & set(kinds)}
        self._stems = {paths.name(path).partition(".")[0] for path in names.files}

    def search_terms(self) -> set[str]:
        """Text that marks a file as worth reading, though it spells none of the words."""
        return self._wildcard_starts | self._entered | escaped_fragments(self.names.words)

    @cached_property
    def _scanner(self) -> Scanner:
        names = self.names
        components = {
            part for path in (*self._nearby, *map(paths.name, names.files)) for part in path.split("/")
        }
        return Scanner({*names.words, *self._entered}, components | names.words)

    @cached_property
    def _directory_patterns(self) -> list[bytes]:
        return [any_of(self._wildcard_starts), any_of(self._homes) + rb"/?(?![\w./-])"]

    def files(self, tree: Snapshot) -> list[str]:
        found = {*self.names.holders, *self.names.spans}
        # Their wildcards can match a file without a hint of its name.
        found.update(
            paths.child(directory, name) for directory in self._nearby for name in formats.ENTRY_FILES
        )
        if self._homes:
            found.update(path for path in tree.modes if path.endswith(formats.DIRECTORY_LISTERS))
        return sorted(path for path in found if path in tree)

    def in_document(self, tree: Snapshot, path: str, form: Format, in_full: bool) -> Iterator[Mention]:
        """`in_full` asks for the mentions that may name the file's neighbours too."""
        text, is_whole = tree.text(path), path in self.names.whole
        also = [rb"\.\."] if is_whole else []
        if form.nature != "prose":
            also += [*self._directory_patterns, rb"\*" if form.nature == "build" else rb"/[\w.-]+\*"]
        only_in_paths = form.nature == "prose" and form.top is None
        asked = self.names.spans.get(path, Spans(()))
        spans = (
            [(0, len(text))] if in_full else self._scanner.passages(text, only_in_paths, also, asked.starts)
        )
        for mention in self._scanner.mentions(text, spans):
            if (
                self.has_word(paths.encode(mention.text))
                or (form.nature != "prose" and self._may_match_a_file(mention.text))
                or (is_whole and ".." in mention.text)
                or paths.name(mention.text.rstrip("/")) in self._homes
                or (in_full and _may_name_neighbour(tree, path, form, mention.text))
                or asked.overlaps(mention.start, mention.end)
            ):
                yield mention

    def in_code(self, text: bytes, in_full: bool) -> Iterator[Mention]:
        """Of a source or a CMake file. `in_full` asks for the mentions that climb too."""
        spans = self._scanner.passages(text, True, [rb"\.\./"] if in_full and b"../" in text else [])
        for mention in self._scanner.mentions(text, spans):
            if "/" in mention.text or "\\" in mention.text:
                if self.has_word(paths.encode(mention.text)) or (in_full and "../" in mention.text):
                    yield mention
            elif "." in mention.text and mention.text.partition(".")[0] in self._stems:
                yield mention

    def has_word(self, text: bytes) -> bool:
        return self._scanner.name.search(text) is not None

    def _may_match_a_file(self, text: str) -> bool:
        suffix = paths.suffix(text)
        return bool(_PATTERN.search(text)) and (suffix in self._suffixes or not suffix[1:].isalnum())


def _may_name_neighbour(tree: Snapshot, path: str, form: Format, text: str) -> bool:
    neighbour = paths.child(paths.parent(path), text)
    has_mark = any(mark in text for mark in "./\\")
    if form.nature == "script" and form.syntax == "string" and "/" not in text and "\\" not in text:
        has_mark = has_mark and bool(tree.named(text))  # most are a program's attributes
    return has_mark or any(tree.exists(neighbour + suffix) for suffix in ("", *form.implied_suffixes))
