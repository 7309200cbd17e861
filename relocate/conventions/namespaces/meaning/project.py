"""The files that a change of namespace concerns, and which of them can see which."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from relocate.conventions.namespaces.syntax.interior import Interior
from relocate.conventions.namespaces.syntax.outline import Block, Macro, Statement
from relocate.conventions.namespaces.syntax.outlining import outline
from relocate.core import filetypes, paths
from relocate.core.patterns import any_of
from relocate.languages.cpp.directives import Include, Sources
from relocate.languages.cpp.lexer import Token

_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)((?:[^\n\\]++|\\\r?\n|\\)*+)")
_BRACE_MACRO_NAME = rb"\w*(?:NAMESPACE|_NS|NS_)\w*"
_GENERATED_SUFFIX = re.compile(r"(\.grpc)?\.pb\.h$")
PROTO_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_PROTO_NAME = re.compile(rb"^(?:message|enum|service)\s+(\w+)", re.MULTILINE)


class File:
    """`around` is the block of another file in which this one is included, if any."""

    def __init__(
        self, path: str, text: bytes, brace_macros: dict[bytes, list[Token]], around: Block | None
    ) -> None:
        self.path, self.text, self.around = path, text, around
        self.is_header = not filetypes.is_compiled(path)
        self.is_generated = path.endswith(".proto")
        self.outline = outline(text, brace_macros, around)
        self._interiors: dict[Statement, Interior] = {}

    def interior(self, statement: Statement, is_macro: bool = False) -> Interior:
        if statement not in self._interiors:
            self._interiors[statement] = Interior(statement.code, is_macro)
        return self._interiors[statement]


class Project:
    """Outlining is slow, so files are loaded only as there is reason to."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._snapshot = sources, sources.snapshot
        self.files: dict[str, File] = {}
        self.included = cache(self._closure)
        self.outlined = cache(self._outlined)
        self._direct_includes = cache(self._included_directly)
        self.macro_seen_by = cache(self._find_macro)
        self._included_together = cache(self._are_included_together)

    def __iter__(self) -> Iterator[File]:
        return iter(self.files.values())

    def _outlined(self, path: str) -> File:
        text = _generated_header(self.text(path)) if path.endswith(".proto") else self.text(path)
        return self.files.get(path) or File(path, text, self.brace_macros, None)

    def _is_code(self, path: str) -> bool:
        return path.endswith(".proto") or self._sources.is_source(path)

    def load(self, candidates: Iterable[str]) -> None:
        for path in sorted(candidates):
            if path not in self.files and self._is_code(path):
                self.files[path] = self.outlined(path)

    def load_fragments(self) -> None:
        """A file that is included inside a namespace block is part of that block."""
        for file in list(self):
            for include in self._sources.includes(file.path) if file.outline.inner_includes else ():
                block = file.outline.inner_includes.get(include.at)
                meant = self._files_meant(file.path, include) if block and block.scope else []
                if block and len(meant) == 1 and meant[0] != file.path and self._is_fragment(meant[0], block):
                    self.files[meant[0]] = File(meant[0], self.text(meant[0]), self.brace_macros, block)

    def _is_fragment(self, path: str, block: Block) -> bool:
        """A header that opens the project's namespace itself was read before, and its guard now skips it."""
        return all(own.scope[:1] != block.scope[:1] for own in self.outlined(path).outline.blocks)

    def text(self, path: str) -> bytes:
        return self._snapshot.text(path)

    def mentioning(self, words: Iterable[bytes]) -> list[str]:
        pattern = any_of(map(paths.decode, words)) + rb"\b"
        finder = re.compile(rb"\b" + pattern)
        return [
            path
            for path in self._snapshot.search(pattern)
            if self._is_code(path) and finder.search(self.text(path))
        ]

    def macros_mentioning(self, path: str, words: set[bytes]) -> set[bytes]:
        """The macros of a file whose bodies hold one of the words. This needs no outline."""
        definitions = _DEFINE.findall(self.text(path))
        return {name for name, body in definitions if not words.isdisjoint(re.findall(rb"\w+", body))}

    @cached_property
    def brace_macros(self) -> dict[bytes, list[Token]]:
        """Macros such as `BEGIN_NAMESPACE`, which open or close namespaces."""
        found: dict[bytes, list[Token]] = {}
        for path in sorted(self._snapshot.search(rb"define[ \t]+" + _BRACE_MACRO_NAME)):
            for definition in _DEFINE.finditer(self.text(path) if self._sources.is_source(path) else b""):
                name, body = definition.groups()
                opened = body.count(b"{") - body.count(b"}")
                is_fitting = opened < 0 or (opened > 0 and b"namespace" in body)
                if is_fitting and re.fullmatch(_BRACE_MACRO_NAME, name, re.IGNORECASE):
                    for macro in outline(definition[0]).macros:
                        if macro.parameters is None:
                            found.setdefault(name, macro.body.tokens)
        return found

    def macros(self) -> Iterator[tuple[File, Macro]]:
        return ((file, macro) for file in self for macro in file.outline.macros)

    def _find_macro(self, file: File, name: bytes) -> Macro | None:
        for path in sorted(self.included(file.path)):
            for definition in _DEFINE.finditer(self.text(path)) if name in self.text(path) else ():
                if definition[1] == name and (found := outline(definition[0]).macros):
                    return found[0]
        return None

    def _files_meant(self, path: str, include: Include) -> list[str]:
        """Goes by names alone, so it may give too many."""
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
        return {
            other for include in self._sources.includes(path) for other in self._files_meant(path, include)
        }

    def _closure(self, path: str) -> set[str]:
        reached, waiting = {path}, [path]
        while waiting:
            fresh = self._direct_includes(waiting.pop()) - reached
            reached |= fresh
            waiting += fresh
        return reached

    def sees(self, file: File, other: File) -> bool:
        return other.path in self.included(file.path)

    def may_see(self, file: File, other: File) -> bool:
        """A header may rely on what its includer read first."""
        if other.is_generated or self.sees(file, other):
            return True
        return file.is_header and self._included_together(file.path, other.path)

    def _are_included_together(self, first: str, second: str) -> bool:
        return any(first in (seen := self.included(path)) and second in seen for path in self.files)


def _generated_header(proto: bytes) -> bytes:
    """Declares what protobuf would. A move leaves the package alone, so this is never edited."""
    package = PROTO_PACKAGE.search(proto)
    types = b"".join(b"struct %s {};" % name for name in _PROTO_NAME.findall(proto))
    return b"namespace %s { %s }" % (package[1].replace(b".", b"::"), types) if package else b""
