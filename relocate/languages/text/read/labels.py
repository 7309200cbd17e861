"""Finds Bazel and GN labels, such as `//base/net:util`. Scripts and prose hold them too."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from relocate.core import paths
from relocate.core.snapshot import Snapshot
from relocate.core.text import Span
from relocate.languages.bazel.labels import WORKSPACE_FILES, own_names
from relocate.languages.text.formats import FORMATS, Format
from relocate.languages.text.read.locating import entry_file, package_of

_ABSOLUTE = re.compile(rb"//(?<!://)([\w.+/-]*+)(?::([\w.+/*-]++))?")
_REPOSITORY = re.compile(rb"@+([\w.-]*)\Z|[\w:/]\Z")
_RELATIVE = re.compile(rb'"(?!/)([\w.+/-]*+)(?::([\w.+/*-]++))?(?=["(])')
_IN_DEPENDENCIES = re.compile(rb"(?:deps|configs)\s*[+-]?=\s*\[[^\]]*\Z")
_WORKSPACE_FILES = (*WORKSPACE_FILES, ".gn")
_PACKAGE_FILES = tuple(
    dict.fromkeys(name for row in FORMATS.values() if row.labels != "none" for name in row.entry_files)
)
_LONGEST_LIST = 2000
_LONGEST_REPOSITORY_NAME = 100


class Label(NamedTuple):
    span: Span
    package: str | None  # None in another repository
    name: str = ""
    # The file that it names, or else the build file of its package. Empty for `//a/...`.
    file: str = ""

    @property
    def key(self) -> str:
        """Of the unit that a Bazel rule of this name would be."""
        return f"//{self.package}:{self.name or paths.name(self.package or '')}"


def package_files(form: Format) -> tuple[str, ...]:
    return _PACKAGE_FILES if form.labels == "none" else form.entry_files


def workspace_of(tree: Snapshot, path: str) -> str:
    return package_of(tree, path, _WORKSPACE_FILES) or ""


class LabelReader:
    def __init__(self, tree: Snapshot, path: str, form: Format) -> None:
        self._tree, self._path, self._form, self._text = tree, path, form, tree.text(path)

    @cached_property
    def _workspace(self) -> str:
        return workspace_of(self._tree, self._path)

    def labels(self) -> Iterator[Label]:
        yield from filter(None, map(self._absolute, _ABSOLUTE.finditer(self._text)))
        if self._form.labels != "none":
            yield from filter(None, map(self._relative, _RELATIVE.finditer(self._text)))

    def _absolute(self, found: re.Match[bytes]) -> Label | None:
        written, name = paths.decode(found[1]), paths.decode(found[2] or b"")
        is_recursive = written.endswith("...")
        # A full stop after a label ends the sentence.
        span = (
            found.start(),
            found.start() + len(found[0] if is_recursive and not name else found[0].rstrip(b".")),
        )
        if self._is_foreign(found.start()):
            return None if self._form.labels == "none" else Label(span, None)
        package = paths.join(self._workspace, written.rstrip("./"))
        if is_recursive:
            return Label(span, package, name) if self._tree.is_directory(package) else None
        return self._in_package(span, package, name.rstrip("."))

    def _relative(self, found: re.Match[bytes]) -> Label | None:
        written, name = paths.decode(found[1]), paths.decode(found[2] or b"")
        span = found.start() + 1, found.end()
        if self._form.labels == "absolute":
            # A source needs exporting before another package can use it, but a loaded file does not.
            is_loaded = not written and name.endswith(".bzl")
            package = package_of(self._tree, self._path, package_files(self._form)) if is_loaded else None
            return None if package is None else self._in_package(span, package, name)
        if written and (name or _IN_DEPENDENCIES.search(self._before(span[0], _LONGEST_LIST))):
            return self._in_package(span, paths.join(paths.parent(self._path), written), name)
        return None

    def _in_package(self, span: Span, package: str, name: str) -> Label | None:
        build_file = entry_file(self._tree, package, package_files(self._form))
        if build_file is None:
            return None
        file = paths.child(package, name)
        return Label(span, package, name, file if name and file in self._tree else build_file)

    def _before(self, at: int, length: int) -> bytes:
        return self._text[max(at - length, 0) : at]

    def _is_foreign(self, start: int) -> bool:
        """Is it part of a longer word, or in another repository?"""
        prefix = _REPOSITORY.search(self._before(start, _LONGEST_REPOSITORY_NAME))
        if prefix is None or prefix[1] is None:
            return prefix is not None
        return paths.decode(prefix[1]) not in ("", *own_names(self._tree, self._workspace))
