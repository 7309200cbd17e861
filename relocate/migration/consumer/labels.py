"""Respells a library's Bazel labels, under whatever name the project knows its repository by."""

import re
from functools import cached_property

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.plan import Severity
from relocate.languages.text import formats

_LABEL = re.compile(rb"(?<![\w@])@@?([\w.+~-]+)(?://([\w.+/@-]*+)(?::([\w.+/@-]++))?|(?=[\"']))")
_DECLARATION = re.compile(rb"\b(?:bazel_dep|\w*(?:archive|repository)|maybe)\(([^()]*)\)")
_GIVEN_NAME = re.compile(rb"""\b(repo_name|name)\s*=\s*["']([\w.+-]+)""")
_STARLARK = re.compile(r"(?:^|/)(?:BUILD|WORKSPACE)$|\.(?:bazel|bzl|BUILD|bzlmod|bazelrc)$")


class LabelRewriter:
    def __init__(self, draft: Draft, changes: dict[str, str | None]) -> None:
        self._draft, self._tree = draft, draft.move.old
        # By `package:name`: the library's repository, and the new `package:name`.
        self._changes = {
            _target(old): (_repository(old), new and _target(new)) for old, new in changes.items()
        }

    def rewrite(self, everywhere: bool) -> None:
        for path in sorted(self._tree.search(rb"@[a-z0-9_.+~-]+(?://|[\x22\x27])")):
            if _STARLARK.search(path) or (everywhere and not formats.is_history(path)):
                for found in _LABEL.finditer(self._draft.source(path)):
                    self._follow(path, found)

    def _follow(self, path: str, found: re.Match[bytes]) -> None:
        written, is_build = paths.decode(found[0]).rstrip("."), _STARLARK.search(path) is not None
        if _target(written) not in self._changes or not (is_build or "//" in written):
            return
        library, new = self._changes[_target(written)]
        draft, start = self._draft, found.start()
        severity: Severity = "error" if is_build else "note"
        if not self._is_known_as(library, _repository(written)):
            message = f"if this is @{library}, the label {f'is now //{new}' if new else 'is deleted'}"
            draft.report(path, start, "note", Code.LOOKALIKE, message)
        elif new is None:
            message = f"the library has deleted {written}; use what it offers in its place"
            draft.report(path, start, severity, Code.WITHDRAWN, message)
        else:
            package, _, name = new.partition(":")
            is_short = ":" not in written and paths.name(package) == name
            label = f"{written.partition('//')[0]}//{package if is_short else new}"
            fate, end = f"the library's {written} is now {label}", start + len(paths.encode(written))
            if not draft.replace(path, start, end, label, "build" if is_build else "mention", fate):
                draft.report(path, start, severity, Code.STALE_PATH, f"{fate}; change this by hand")

    def _is_known_as(self, library: str, repository: str) -> bool:
        """By its own name, by one like `com_acme_zoo`, or by one that is declared with its address."""
        own, given = (re.sub(r"[\W_]+", "_", name.lower()).strip("_") for name in (library, repository))
        if given == own or given.endswith("_" + own):
            return True
        source = re.compile(rb"""["'/]%s(?:\.git)?["'/]""" % re.escape(library.encode()), re.IGNORECASE)
        return any(source.search(text) for text in self._declarations.get(repository, ()))

    @cached_property
    def _declarations(self) -> dict[str, list[bytes]]:
        """The arguments of the calls that give each repository its name."""
        found: dict[str, list[bytes]] = {}
        for path in filter(_STARLARK.search, self._tree.search(rb"bazel_dep|archive|repository")):
            for arguments in _DECLARATION.findall(self._tree.text(path)):
                names = dict(_GIVEN_NAME.findall(arguments))
                if name := names.get(b"repo_name") or names.get(b"name"):
                    found.setdefault(name.decode(), []).append(arguments)
        return found


def _repository(label: str) -> str:
    return label.lstrip("@").partition("//")[0]


def _target(label: str) -> str:
    """`package:name`, with what a short label leaves out."""
    package, _, name = label.partition("//")[2].partition(":")
    return f"{package}:{name or paths.name(package) or _repository(label)}"
