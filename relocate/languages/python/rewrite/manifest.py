"""Keeps the files of an sdist: follows the paths in `MANIFEST.in`, and names what they no longer cover."""

import re

from relocate.core import paths, patterns
from relocate.core.draft import Draft
from relocate.core.text import newline_at
from relocate.languages.python.read.manifest import Manifest, Rule

# It has no quoting, so a wildcard must stand for each of these.
_UNWRITABLE = re.compile(r"[\s#*?\[\]\\]")


def follow_manifest(draft: Draft, path: str) -> None:
    move = draft.move
    was = Manifest(move.old, path)
    for rule in {rule.at: rule for rule in was.rules if rule.word}.values():
        _follow_rule(draft, was, rule)
    now = Manifest(draft.result(), move.file(path))
    lines = []
    for old, new in sorted(move.files.items()):
        last = was.deciding_rule(old)
        if not last or last.takes == now.takes(new) or not paths.is_within(new, now.directory):
            continue
        # A file that was pruned with its directory may be meant to join its new one.
        if last.takes or (last.glob == last.word and not move.is_made(old)):
            name = _UNWRITABLE.sub("?", paths.below(new, now.directory))
            lines.append((f"{'include' if last.takes else 'exclude'} {name}", paths.fate(old, new)))
    text = draft.source(path)
    newline = newline_at(text, len(text))
    for line, reason in lines:
        written = paths.encode(line) + newline if text.endswith(b"\n") else newline + paths.encode(line)
        draft.replace(path, len(text), len(text), written, "build", reason)


def _follow_rule(draft: Draft, manifest: Manifest, rule: Rule) -> None:
    move, word = draft.move, rule.word.rstrip("/")
    fixed = patterns.split_glob(word)[0] if patterns.has_wildcard(word) else word
    old, home = paths.join(manifest.directory, fixed), paths.parent(move.file(manifest.path))
    new = move.path(old) if move.old.exists(old) or old != manifest.directory else None
    if new is None or not paths.is_within(new, home) or paths.join(home, fixed) == new:
        return
    if move.is_new_text(manifest.path, paths.encode(rule.word)) and move.new.exists(paths.join(home, fixed)):
        return
    if move.old.is_directory(old) and _would_widen(draft, manifest, rule, old, new):
        return
    spelling = _UNWRITABLE.sub("?", paths.below(new, home))
    rest = rule.word[len(fixed) :]
    written = (
        (spelling + rest if fixed else paths.child(spelling, rest)) if spelling else rest.lstrip("/") or "."
    )
    draft.replace(*rule.at, written, "build", paths.fate(old, new))


def _would_widen(draft: Draft, manifest: Manifest, rule: Rule, old: str, new: str) -> bool:
    """Does the directory merge into one whose files the rule would then cover too?"""
    move = draft.move
    matches = patterns.glob_regex(rule.glob).fullmatch
    strangers = (path for path in move.new.under(new) if not paths.is_within(move.origin(path), old))
    return any(
        matches(paths.below(paths.child(old, paths.below(path, new)), manifest.directory))
        and manifest.takes(move.origin(path)) != rule.takes
        for path in strangers
        if path not in move.added
    )
