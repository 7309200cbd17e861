"""Follows the sources and include directories of `Extension()`, and adds the roots that includes need."""

import re

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.python.read.extensions import Extension
from relocate.languages.python.rewrite import lists
from relocate.languages.python.syntax.settings import Item

_PLAIN = re.compile(r"[\w .+@=,/-]+")


def follow_extension(draft: Draft, extension: Extension) -> None:
    move = draft.move
    for path, item in extension.sources.items():
        respell_path(draft, extension.script, item, path, move.file(path))
    for path, item in extension.roots.items():
        respell_path(draft, extension.script, item, path, move.search_root(path))


def respell_path(draft: Draft, script: str, item: Item, old: str, new: str, start: str | None = None) -> None:
    """Make a string lead to `new` from `start`, by default the script's directory."""
    home = paths.parent(draft.move.file(script)) if start is None else start
    spelling, written = paths.relative(new, home) or ".", draft.source(script)[item.start : item.end]
    is_the_authors = draft.move.is_new_text(script, written) and draft.move.new.exists(
        paths.join(home, item.value)
    )
    if paths.join(home, item.value) == new or is_the_authors:
        draft.claim(script, item.start, item.end)
    elif _PLAIN.fullmatch(spelling):
        if joined := re.fullmatch(rb"""(?s)([\w.]*join\(\s*)(["']).*["'](,?\s*\))""", written):
            steps = (joined[2] + paths.encode(step) + joined[2] for step in spelling.split("/"))
            text = joined[1] + b", ".join(steps) + joined[3]
        else:
            lead = "./" * (item.value.startswith("./") and not spelling.startswith("."))
            text = paths.encode(lead + spelling + "/" * item.value.endswith("/"))
        draft.replace(script, item.start, item.end, text, "build", paths.fate(old, new))


def add_root(draft: Draft, extension: Extension, wanted: str) -> None:
    text, spelling = (
        draft.source(extension.script),
        paths.relative(wanted, paths.parent(draft.move.file(extension.script))) or ".",
    )
    items = (item for setting in extension.root_lists if setting.is_list for item in setting.items)
    last = next(
        (item for item in reversed(list(items)) if text[item.end : item.end + 1] in (b'"', b"'")), None
    )
    if last and _PLAIN.fullmatch(spelling):
        quote = text[last.end : last.end + 1]
        at, new = lists.insertion(
            text, (last.start - 1, last.end + 1), quote + paths.encode(spelling) + quote
        )
        draft.replace(
            extension.script, at, at, new, "build", f"includes are spelled from {paths.display(wanted)}"
        )
