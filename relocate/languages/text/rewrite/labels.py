"""Respells Bazel and GN labels. A target keeps its name."""

import re

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.job import Job
from relocate.core.move import Move
from relocate.languages.text.read.documents import Document
from relocate.languages.text.read.labels import Label, package_files, workspace_of
from relocate.languages.text.read.locating import package_of

_WRITABLE = re.compile(r"(?!//\.\./)[\w.+/*@-]*(?::(?!\.\./)[\w.+/*@-]+)?")


def follow_labels(job: Job, document: Document) -> None:
    draft = job.draft
    move, path, is_build = draft.move, document.path, document.form.nature == "build"
    for label in (label for label in document.labels if not document.taken.overlaps(*label.span)):
        old = paths.decode(draft.source(path)[slice(*label.span)])
        new = _respelled(job, document, label, old)
        if new is None or new.rstrip("/") == old.rstrip("/"):
            continue
        if move.is_new_text(path, paths.encode(old)) and move.new.is_directory(label.package or ""):
            continue
        reason = f"{old} is now {new}"
        is_written = _WRITABLE.fullmatch(new) and draft.replace(
            path, *label.span, new, "build" if is_build else "mention", reason
        )
        if not is_written:
            message = f"{reason}; change this label by hand"
            draft.report(path, label.span[0], "error" if is_build else "note", Code.STALE_PATH, message)


def _respelled(job: Job, document: Document, label: Label, old: str) -> str | None:
    move = job.move
    target = _moved_rule(job, label) or _target(move, document, label)
    if target is None:
        return None
    (package, name), holder = target, move.file(document.path)
    suffix = f":{name}" if name else ""
    if not old.startswith("//") and document.form.labels == "relative":
        written = old.partition(":")[0]
        is_right = paths.join(paths.parent(holder), written) == package
        return (written if is_right else paths.relative(package, paths.parent(holder))) + suffix
    if old.startswith(":") and package == package_of(move.new, holder, package_files(document.form)):
        return suffix
    top = move.directory(workspace_of(move.old, document.path)) or ""
    return f"//{paths.relative(package, top)}{suffix}"


def _moved_rule(job: Job, label: Label) -> tuple[str, str] | None:
    """The package and the name of a Bazel rule that has left its file."""
    change, key = job.build_change(), label.key
    package, _, name = change.units.get(key, key).removeprefix("//").partition(":")
    return (
        (package, name)
        if label.file and key in change.units and package != paths.parent(job.move.file(label.file))
        else None
    )


def _target(move: Move, document: Document, label: Label) -> tuple[str, str] | None:
    """The package and the name that a label must have after the move."""
    if label.package is None:
        return None
    if not label.file:
        directory = move.directory(label.package)
        return None if directory is None else (paths.child(directory, "..."), label.name)
    file = move.file(label.file)
    if label.file == paths.child(label.package, label.name):
        package = package_of(move.new, file, package_files(document.form))
        package = label.package if package is None else package
        return package, paths.relative(file, package)
    # A short label also names the target, which is called what it was.
    is_renamed = paths.name(paths.parent(file)) != paths.name(label.package)
    return paths.parent(file), label.name or (paths.name(label.package) if is_renamed else "")
