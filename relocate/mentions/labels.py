"""Bazel and GN labels, such as `//base/net:util`."""

import re

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.mentions.formats import Format

_LABEL = re.compile(rb"//([\w.+/-]*+)(?::([\w.+/*-]++))?")
_PACKAGE_FILES = ("BUILD", "BUILD.bazel", "BUILD.gn", "BUCK")
_WORKSPACE_FILES = ("WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel", ".gn")


def follow_labels(draft: Draft, path: str, form: Format) -> None:
    move, text = draft.move, draft.source(path)
    top = next((above for above in paths.ancestors(path) if _holds(draft, above, _WORKSPACE_FILES)), "")
    new_top = move.directory(top) or ""
    for found in _LABEL.finditer(text):
        before = text[max(found.start() - 2, 0) : found.start()]
        in_other_repository = re.search(rb"[\w:/]$", before) is not None
        written, name = paths.decode(found[1]), paths.decode(found[2] or b"")
        package = paths.join(top, written.removesuffix("...").rstrip("/."))
        build_file = _holds(draft, package, _PACKAGE_FILES)
        is_recursive = written.endswith("...") and move.old.is_directory(package)
        if not in_other_repository and not build_file and not is_recursive:
            continue
        label = (
            None if in_other_repository else _respelled(draft, new_top, package, build_file, written, name)
        )
        end = found.end() - (len(written) - len(written.rstrip(".")) if not name and not is_recursive else 0)
        if label is None or label == paths.decode(text[found.start() : end]):
            if form.name in ("bazel", "gn"):
                draft.claim(path, found.start(), end)
        elif form.nature != "build":
            draft.replace(path, found.start(), end, label, "mention", f"//{written} moved")
        elif not draft.replace(path, found.start(), end, label, "build", f"//{written} moved"):
            draft.report(path, found.start(), "error", "stale-path", f"this label must become {label}")


def _holds(draft: Draft, directory: str, names: tuple[str, ...]) -> str | None:
    return next((path for name in names if (path := paths.child(directory, name)) in draft.move.old), None)


def _respelled(
    draft: Draft, top: str, package: str, build_file: str | None, written: str, name: str
) -> str | None:
    move = draft.move
    if written.endswith("...") or build_file is None:
        new = move.directory(package)
        return (
            None
            if new is None
            else "//" + paths.child(paths.relative(new, top), "...") + (f":{name}" if name else "")
        )
    new = paths.parent(move.file(build_file))
    file = paths.child(package, name)
    if name and file in move.old:
        holders = (
            above
            for above in paths.ancestors(move.file(file))
            if any(paths.child(above, n) in move.new for n in _PACKAGE_FILES)
        )
        new = next(holders, new)
        name = paths.relative(move.file(file), new)
    elif not name and paths.name(new) != paths.name(package):
        # A short label also names the target, which is called what it was.
        name = paths.name(package)
    return f"//{paths.relative(new, top)}" + (f":{name}" if name else "")
