"""Follows the directories in which packaging files say that packages lie, and declares a new one."""

import re

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.text import indentation, line_start, newline_at
from relocate.languages.python import files
from relocate.languages.python.read import distributions as keys
from relocate.languages.python.read.distributions import Declared, Distribution
from relocate.languages.python.rewrite.extensions import respell_path
from relocate.languages.python.rewrite.naming import new_layout

_PLAIN = re.compile(r"[\w./-]+")


def follow_roots(draft: Draft, distribution: Distribution) -> None:
    move = draft.move
    roots = (
        distribution.below(keys.PACKAGE_DIR)
        + distribution.get(keys.WHERE)
        + distribution.get(keys.POETRY_FROM)
    )
    for declared in roots + distribution.get(keys.TOOL_PATHS) + distribution.get(keys.PACKAGE_PATHS):
        for item in declared.setting.items:
            old = distribution.path(item.value)
            is_root = declared.setting.key != keys.PACKAGE_PATHS and not files.init_of(move.old, old)
            new = _new_root(draft, distribution, old) if is_root else move.directory(old)
            if move.old.is_directory(old) and new is not None:
                respell_path(draft, declared.path, item, old, new)
    selection = distribution.selection
    if selection and distribution.uses_setuptools_lists and not roots:
        home = paths.parent(move.file(selection.path))
        root = _new_root(draft, distribution, distribution.directory)
        if root and root != home and paths.is_within(root, home) and _PLAIN.fullmatch(root):
            _declare_root(draft, distribution, selection, paths.below(root, home))


def _new_root(draft: Draft, distribution: Distribution, root: str) -> str | None:
    """Where all its shipped modules keep their names, or else where the directory goes."""
    move = draft.move
    if root in move.touched_directories:
        modules = (path for path in move.old.under(root) if path.endswith(".py") and not files.is_test(path))
        shipped = (path for path in modules if path not in move.deleted and distribution.ships(path))
        homes = {paths.without_tail(move.file(path), paths.below(path, root)) for path in shipped}
        home = homes.pop() if len(homes) == 1 else None
        if home is not None and not files.init_of(new_layout(draft), home):
            return home
    return move.directory(root)


def _declare_root(draft: Draft, distribution: Distribution, selection: Declared, root: str) -> None:
    path, text = selection.path, draft.source(selection.path)
    searches = distribution.get(keys.FIND)
    filters = distribution.get(keys.INCLUDE) + distribution.get(keys.EXCLUDE)

    def insert(at: int, new: str) -> None:
        written = paths.encode(new).replace(b"\n", newline_at(text, at))
        draft.replace(path, at, at, written, "build", f"the packages are now in {root}")

    start = selection.setting.key_span[0]
    opens_line = not text[line_start(text, start) : start].strip()
    gap = "\n" + paths.decode(indentation(text, start)) if opens_line else " "
    if files.is_module(path) and re.match(rb"\w+\s*=", text[start : start + 20]):
        quote = "'" if text.count(b"'") > text.count(b'"') else '"'
        insert(start, f"package_dir={{{quote}{quote}: {quote}{root}{quote}}},{gap}")
        for search in searches:
            at = text.index(b"(", search.setting.span[0]) + 1
            insert(at, f"{quote}{root}{quote}" + ", " * bool(filters))
    elif path.endswith(".toml") and opens_line and re.match(rb"[\w-]+\s*=", text[start : start + 20]):
        insert(start, f'where = ["{root}"]{gap}' if filters else f'package-dir = {{"" = "{root}"}}{gap}')
    elif ".cfg" in path:
        insert(start, f"package_dir =\n    = {root}\n")
        if filters:
            insert(filters[0].setting.key_span[0], f"where = {root}\n")
        elif searches:
            insert(len(text), f"\n[options.packages.find]\nwhere = {root}\n")
