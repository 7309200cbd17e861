"""Bazel and GN labels, such as `//base/net:util`."""

import re
from functools import cached_property
from typing import NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import EditKind
from relocate.core.text import Span
from relocate.languages.text.formats import FORMATS, Format
from relocate.languages.text.resolving.locating import entry_file, package_of

_ABSOLUTE = re.compile(rb"//(?<!://)([\w.+/-]*+)(?::([\w.+/*-]++))?")
_REPOSITORY = re.compile(rb"@+([\w.-]*)\Z|[\w:/]\Z")
_RELATIVE = re.compile(rb'"(?!/)([\w.+/-]*+)(?::([\w.+/*-]++))?(?=["(])')
_IN_DEPENDENCIES = re.compile(rb"(?:deps|configs)\s*[+-]?=\s*\[[^\]]*\Z")
_WORKSPACE_NAME = re.compile(rb'\b(?:workspace|module)\(\s*name\s*=\s*"([^"]+)"')
_WORKSPACE_FILES = ("WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel", ".gn")
_PACKAGE_FILES = tuple(
    dict.fromkeys(name for row in FORMATS.values() if row.labels != "none" for name in row.entry_files)
)
_LONGEST_LIST = 2000
_LONGEST_REPOSITORY_NAME = 100


class _Target(NamedTuple):
    package: str
    name: str


def _label(package: str, name: str) -> str:
    return f"{package}:{name}" if name else package


class Labels:
    """The labels of one file. Scripts and prose hold them too."""

    def __init__(self, draft: Draft, path: str, form: Format) -> None:
        self._draft, self._move, self._path, self._form = draft, draft.move, path, form
        self._text = draft.source(path)
        self._package_files = _PACKAGE_FILES if form.labels == "none" else form.entry_files

    @cached_property
    def _workspace(self) -> str:
        return package_of(self._move.old, self._path, _WORKSPACE_FILES) or ""

    def follow(self) -> None:
        for found in _ABSOLUTE.finditer(self._text):
            self._follow_absolute(found)
        if self._form.labels != "none":
            for found in _RELATIVE.finditer(self._text):
                self._follow_relative(found)

    def _follow_absolute(self, found: re.Match[bytes]) -> None:
        written, name = paths.decode(found[1]), paths.decode(found[2] or b"")
        is_recursive = written.endswith("...")
        # A full stop after a label ends the sentence.
        label = paths.decode(found[0]) if is_recursive and not name else paths.decode(found[0]).rstrip(".")
        span = (found.start(), found.start() + len(label))
        if self._is_foreign(found.start()):
            if self._form.labels != "none":
                self._draft.claim(self._path, *span)
            return
        package = paths.join(self._workspace, written.rstrip("./"))
        if is_recursive:
            new = self._move.directory(package) if self._move.old.is_directory(package) else None
            if new is not None:
                self._write(span, self._absolute(paths.child(new, "..."), name), package)
        elif target := self._target(package, name.rstrip(".")):
            self._write(span, self._absolute(*target), package)

    def _follow_relative(self, found: re.Match[bytes]) -> None:
        written, name = paths.decode(found[1]), paths.decode(found[2] or b"")
        span = (found.start() + 1, found.end())
        home, new_home = paths.parent(self._path), paths.parent(self._move.file(self._path))
        if self._form.labels == "absolute":
            # A source needs exporting before another package can use it, but a loaded file does not.
            package = package_of(self._move.old, self._path, self._package_files)
            if package is None or written or not name.endswith(".bzl"):
                return
            if target := self._target(package, name):
                own = package_of(self._move.new, self._move.file(self._path), self._package_files)
                label = f":{target.name}" if target.package == own else self._absolute(*target)
                self._write(span, label, package)
        elif written and (name or _IN_DEPENDENCIES.search(self._before(span[0], _LONGEST_LIST))):
            package = paths.join(home, written)
            if target := self._target(package, name):
                is_right = paths.join(new_home, written) == target.package
                directory = written if is_right else paths.relative(target.package, new_home)
                self._write(span, _label(directory, target.name), package)

    def _before(self, at: int, length: int) -> bytes:
        return self._text[max(at - length, 0) : at]

    def _is_foreign(self, start: int) -> bool:
        """Is it part of a longer word, or in another repository?"""
        prefix = _REPOSITORY.search(self._before(start, _LONGEST_REPOSITORY_NAME))
        if prefix is None or prefix[1] is None:
            return prefix is not None
        files = (paths.child(self._workspace, name) for name in _WORKSPACE_FILES)
        own = {name for file in files for name in _WORKSPACE_NAME.findall(self._move.old.text(file))}
        return prefix[1] not in {b"", *own}

    def _target(self, package: str, name: str) -> _Target | None:
        """Where a target is after the move. None if the label named no package."""
        move = self._move
        build_file = entry_file(move.old, package, self._package_files)
        if build_file is None:
            return None
        new_package = paths.parent(move.file(build_file))
        if name and (file := paths.child(package, name)) in move.old:
            holder = package_of(move.new, move.file(file), self._package_files)
            new_package = new_package if holder is None else holder
            return _Target(new_package, paths.relative(move.file(file), new_package))
        if not name and paths.name(new_package) != paths.name(package):
            # A short label also names the target, which is called what it was.
            return _Target(new_package, paths.name(package))
        return _Target(new_package, name)

    def _absolute(self, package: str, name: str) -> str:
        top = self._move.directory(self._workspace) or ""
        return _label(f"//{paths.relative(package, top)}", name)

    def _write(self, span: Span, label: str, package: str) -> None:
        draft, path = self._draft, self._path
        old = self._text[span[0] : span[1]]
        is_build = self._form.nature == "build"
        is_settled = self._move.is_new_text(path, old) and self._move.new.is_directory(package)
        if label.rstrip("/") == paths.decode(old).rstrip("/") or is_settled:
            draft.claim(path, *span)
            return
        is_writable = re.fullmatch(r"(?!//\.\./)[\w.+/*@-]*(?::(?!\.\./)[\w.+/*@-]+)?", label)
        reason = f"{paths.decode(old)} is now {label}"
        kind: EditKind = "build" if is_build else "mention"
        if not is_writable or not draft.replace(path, *span, label, kind, reason):
            draft.claim(path, *span)
            message = f"{reason}; change this label by hand"
            draft.report(path, span[0], "error" if is_build else "note", Code.STALE_PATH, message)
