"""Finds what became of the Bazel labels that other repositories can use."""

import ast
import re
import warnings
from collections.abc import Iterator

from relocate.core import filetypes, paths, patterns
from relocate.core.snapshot import Snapshot
from relocate.migration.library.versions import Versions

_BUILD_FILES = ("BUILD.bazel", "BUILD")
_MODULE_FILES = ("MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE")
_MODULE_NAME = re.compile(rb"""\b(?:module|workspace)\((?:[^()]*?,)?\s*name\s*=\s*["']([\w.+-]+)""")
_FILE_LISTS = ("srcs", "hdrs", "textual_hdrs")


def changed_labels(versions: Versions) -> dict[str, str | None]:
    old, new = _targets(versions.before), _targets(versions.after)
    gone = {label: files for label, files in old.items() if label not in new}
    fresh = {label: files for label, files in new.items() if label not in old}
    successors = versions.successors(gone, fresh)
    homes = {
        paths.parent(was): paths.parent(now) for was, now in versions.renames.items() if _is_build_file(was)
    }
    changes: dict[str, str | None] = {}
    for label in gone:
        package, _, name = label.partition(":")
        along = f"{homes.get(package)}:{name}"
        changes[label] = along if along in new else successors.get(label)
    for was, now in versions.renames.items():
        file, image = _file_label(versions.before, was), _file_label(versions.after, now)
        if file and image and (was.endswith(".bzl") or _is_exported(versions.before, file)):
            changes[file] = image
    prefix = f"@{_repository_name(versions)}//"
    return {prefix + label: new and prefix + new for label, new in sorted(changes.items())}


def _repository_name(versions: Versions) -> str:
    for tree in (versions.before, versions.after):
        for file in _MODULE_FILES:
            if found := _MODULE_NAME.search(tree.text(file)):
                return found[1].decode()
    return re.sub(r"[^\w.+-]", "_", versions.name, flags=re.ASCII)


def _is_build_file(path: str) -> bool:
    return paths.name(path) in _BUILD_FILES


def _targets(tree: Snapshot) -> dict[str, set[str]]:
    """Each target but tests, as `package:name`, with its files."""
    targets = {}
    for path in (path for name in _BUILD_FILES for path in tree.named(name)):
        if not _is_build_file(path) or filetypes.is_vendored(path):
            continue
        package = paths.parent(path)
        for call in _calls(tree, path):
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            name = given.get("name")
            if isinstance(name, ast.Constant) and not ast.unparse(call.func).endswith("_test"):
                written = (text for key in _FILE_LISTS if key in given for text in _strings(given[key]))
                targets[f"{package}:{name.value!s}"] = {
                    file for text in written for file in _files(tree, package, text)
                }
    return targets


def _calls(tree: Snapshot, path: str) -> list[ast.Call]:
    """Starlark's syntax is a part of Python's."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(tree.text(path)).body
    except (SyntaxError, ValueError, RecursionError):
        return []
    return [one.value for one in statements if isinstance(one, ast.Expr) and isinstance(one.value, ast.Call)]


def _strings(node: ast.AST) -> Iterator[str]:
    return (
        one.value for one in ast.walk(node) if isinstance(one, ast.Constant) and isinstance(one.value, str)
    )


def _files(tree: Snapshot, package: str, written: str) -> list[str]:
    path = paths.join("", written.replace(":", "/").lstrip("/")) if written.startswith("//") else None
    path = path or paths.join(package, written.removeprefix(":"))
    if not patterns.has_wildcard(path):
        return [path] if path in tree else []
    return list(filter(patterns.glob_regex(path).fullmatch, tree.under(patterns.split_glob(path)[0])))


def _file_label(tree: Snapshot, file: str) -> str | None:
    for package in paths.ancestors(file):
        if any(paths.child(package, name) in tree for name in _BUILD_FILES):
            return f"{package}:{paths.below(file, package)}"
    return None


def _is_exported(tree: Snapshot, label: str) -> bool:
    package, _, name = label.partition(":")
    texts = {path: tree.text(path) for path in (paths.child(package, file) for file in _BUILD_FILES)}
    calls = (call for path, text in texts.items() if b"exports_files" in text for call in _calls(tree, path))
    return any(ast.unparse(call.func) == "exports_files" and name in _strings(call) for call in calls)
