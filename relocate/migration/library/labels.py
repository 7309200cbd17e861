"""Finds what became of the Bazel labels that other repositories can use."""

import re

from relocate.core import filetypes, paths
from relocate.core.reading import Project
from relocate.languages.bazel import labels
from relocate.languages.bazel.labels import Label
from relocate.languages.bazel.read.model import BazelModel
from relocate.languages.bazel.read.reading import BazelReading
from relocate.migration.library.versions import Versions


def changed_labels(versions: Versions) -> dict[str, str | None]:
    before, after = (BazelReading(Project(tree)).model for tree in (versions.before, versions.after))
    old, new = _targets(before), _targets(after)
    gone = {label: files for label, files in old.items() if label not in new}
    fresh = {label: files for label, files in new.items() if label not in old}
    successors = versions.successors(gone, fresh)
    changes: dict[str, str | None] = {}
    for label, rule in before.rules.items():
        home = paths.parent(versions.renames.get(rule.site.path, rule.site.path))
        along = str(Label(home, label.name))
        if str(label) in gone:
            changes[str(label)] = along if along in new else successors.get(str(label))
    for was, now in versions.renames.items():
        file, image = _file_label(before, was), _file_label(after, now)
        if file and image and (was.endswith(".bzl") or file.name in before.packages[file.package].exported):
            changes[str(file)] = str(image)
    prefix = "@" + _repository_name(versions)
    return {prefix + label: new and prefix + new for label, new in sorted(changes.items())}


def _repository_name(versions: Versions) -> str:
    names = (name for tree in (versions.before, versions.after) for name in labels.own_names(tree, ""))
    return next(names, re.sub(r"[^\w.+-]", "_", versions.name, flags=re.ASCII))


def _targets(model: BazelModel) -> dict[str, set[str]]:
    """Each target but tests, with its files."""
    return {
        str(label): {use.path for use in rule.files}
        for label, rule in model.rules.items()
        if not rule.kind.endswith("_test") and not filetypes.is_vendored(rule.site.path)
    }


def _file_label(model: BazelModel, file: str) -> Label | None:
    package = labels.package_of(model.tree, file)
    return None if package is None else Label(package, paths.below(file, package))
