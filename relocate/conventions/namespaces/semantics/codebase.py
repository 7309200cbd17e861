"""Loads the files that a change of namespace concerns, and tells which of them can see which."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from relocate.conventions.namespaces.syntax.local_names import LocalNames
from relocate.conventions.namespaces.syntax.outline import CppStatement, MacroDefinition, ScopeBlock
from relocate.conventions.namespaces.syntax.parser import outline
from relocate.core import filetypes, paths
from relocate.core.patterns import any_of
from relocate.languages.cpp.directives import Include, Sources
from relocate.languages.cpp.lexer import Token

_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:[^\n\\]++|\\\r?\n|\\)*+)")
_BRACE_MACRO_NAME = rb"\w*(?:NAMESPACE|_NS|NS_)\w*"
_GENERATED_SUFFIX = re.compile(r"(\.grpc)?\.pb\.h$")
PROTO_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_PROTO_NAME = re.compile(rb"^(?:message|enum|service)\s+(\w+)", re.MULTILINE)


class ParsedFile:
    """A file with its outline. `around` is the block of another file that includes it, if any."""

    def __init__(
        self, path: str, text: bytes, brace_macros: dict[bytes, list[Token]], around: ScopeBlock | None
    ) -> None:
        self.path, self.text, self.around = path, text, around
        self.is_header = not filetypes.is_compiled(path)
        self.is_generated = path.endswith(".proto")
        self.outline = outline(text, brace_macros, around)
        self._local_names: dict[CppStatement, LocalNames] = {}

    def local_names(self, statement: CppStatement, is_macro: bool = False) -> LocalNames:
        if statement not in self._local_names:
            self._local_names[statement] = LocalNames(statement.code, is_macro)
        return self._local_names[statement]


class Codebase:
    """The files that have been parsed. Parsing is slow, so each is loaded only when needed."""

    def __init__(self, sources: Sources, seen_by_all: Iterable[str] = ()) -> None:
        """Every file is read as if it included the headers in `seen_by_all`."""
        self._sources, self._snapshot = sources, sources.snapshot
        self._seen_by_all = frozenset(seen_by_all)
        self.files: dict[str, ParsedFile] = {}
        self.included = cache(self._closure)
        self.outlined = cache(self._outlined)
        self._direct_includes = cache(self._included_directly)
        self.macro_seen_by = cache(self._find_macro)
        self._included_together = cache(self._are_included_together)

    def __iter__(self) -> Iterator[ParsedFile]:
        return iter(self.files.values())

    def _outlined(self, path: str) -> ParsedFile:
        text = _generated_header(self.text(path)) if path.endswith(".proto") else self.text(path)
        return self.files.get(path) or ParsedFile(path, text, self.brace_macros, None)

    def _is_code(self, path: str) -> bool:
        return path.endswith(".proto") or self._sources.is_source(path)

    def load(self, candidates: Iterable[str]) -> None:
        for path in sorted(candidates):
            if path not in self.files and self._is_code(path):
                self.files[path] = self.outlined(path)

    def load_fragments(self) -> None:
        """Loads each file that is included inside a namespace block, as part of that block."""
        for file in [file for file in self if file.outline.inner_includes]:
            for include in self._sources.includes(file.path):
                block = file.outline.inner_includes.get(include.at)
                if block is None or not block.scope:
                    continue
                meant = self._files_meant(file.path, include)
                if len(meant) == 1 and meant[0] != file.path and self._is_fragment(meant[0], block):
                    self.files[meant[0]] = ParsedFile(meant[0], self.text(meant[0]), self.brace_macros, block)

    def _is_fragment(self, path: str, block: ScopeBlock) -> bool:
        """False for a header that opens the namespace itself: its guard skips it inside the block."""
        return all(own.scope[:1] != block.scope[:1] for own in self.outlined(path).outline.blocks)

    def text(self, path: str) -> bytes:
        return self._snapshot.text(path)

    def mentioning(self, words: Iterable[bytes]) -> list[str]:
        pattern = any_of(map(paths.decode, words)) + rb"\b"
        finder = re.compile(rb"\b" + pattern)
        candidates = filter(self._is_code, self._snapshot.search(pattern))
        return [path for path in candidates if finder.search(self.text(path))]

    def macros_mentioning(self, path: str, words: set[bytes]) -> set[bytes]:
        """The macros of a file whose bodies hold one of the words. This needs no outline."""
        definitions = _DEFINE.findall(self.text(path))
        return {name for name, body in definitions if not words.isdisjoint(re.findall(rb"\w+", body))}

    @cached_property
    def brace_macros(self) -> dict[bytes, list[Token]]:
        """Macros such as `BEGIN_NAMESPACE`, which open or close namespaces."""
        found: dict[bytes, list[Token]] = {}
        candidates = sorted(self._snapshot.search(rb"define[ \t]+" + _BRACE_MACRO_NAME))
        for path in filter(self._sources.is_source, candidates):
            for definition in filter(_is_brace_macro, _DEFINE.finditer(self.text(path))):
                for macro in outline(definition[0]).macros:
                    if macro.parameters is None:
                        found.setdefault(macro.name, macro.body.tokens)
        return found

    def macros(self) -> Iterator[tuple[ParsedFile, MacroDefinition]]:
        return ((file, macro) for file in self for macro in file.outline.macros)

    def _find_macro(self, file: ParsedFile, name: bytes) -> MacroDefinition | None:
        for path in sorted(self.included(file.path)):
            if name not in self.text(path):
                continue
            for definition in _DEFINE.finditer(self.text(path)):
                if definition[1] == name and (found := outline(definition[0]).macros):
                    return found[0]
        return None

    def _files_meant(self, path: str, include: Include) -> list[str]:
        """The files that an include may mean. It goes by names alone, so it may give too many."""
        beside = paths.join(paths.parent(path), include.spelling)
        if beside in self._snapshot and not include.angled:
            return [beside]
        tail = "/" + include.spelling.lstrip("./")
        found = (
            other
            for name in (tail, tail + ".in", _GENERATED_SUFFIX.sub(".proto", tail))
            for other in self._snapshot.named(paths.name(name))
            if f"/{other}".endswith(name)
        )
        return list(dict.fromkeys(found))

    def _included_directly(self, path: str) -> set[str]:
        includes = self._sources.includes(path)
        return {other for include in includes for other in self._files_meant(path, include)}

    def _closure(self, path: str) -> set[str]:
        reached, waiting = {path, *self._seen_by_all}, [path]
        while waiting:
            fresh = self._direct_includes(waiting.pop()) - reached
            reached |= fresh
            waiting += fresh
        return reached

    def sees(self, file: ParsedFile, other: ParsedFile) -> bool:
        return other.path in self.included(file.path)

    def may_see(self, file: ParsedFile, other: ParsedFile) -> bool:
        """Like `sees`, but a header may also rely on what its includer read first."""
        if other.is_generated or self.sees(file, other):
            return True
        return file.is_header and self._included_together(file.path, other.path)

    def _are_included_together(self, first: str, second: str) -> bool:
        return any(first in (seen := self.included(path)) and second in seen for path in self.files)


def _is_brace_macro(definition: re.Match[bytes]) -> bool:
    name, body = definition.groups()
    opened = body.count(b"{") - body.count(b"}")
    has_braces = opened < 0 or (opened > 0 and b"namespace" in body)
    return has_braces and re.fullmatch(_BRACE_MACRO_NAME, name, re.IGNORECASE) is not None


def _generated_header(proto: bytes) -> bytes:
    """Declares what protobuf would. A move leaves the package alone, so this is never edited."""
    package = PROTO_PACKAGE.search(proto)
    types = b"".join(b"struct %s {};" % name for name in _PROTO_NAME.findall(proto))
    return b"namespace %s { %s }" % (package[1].replace(b".", b"::"), types) if package else b""
