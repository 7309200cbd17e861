"""Files that leave or enter the reach of an ignore, attribute or owner rule."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import listing
from relocate.core.patterns import glob_regex
from relocate.core.snapshot import Snapshot

_KINDS = (".gitignore", ".gitattributes", "CODEOWNERS")
_OWNER_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_RULE = re.compile(rb"^[ \t]*((?:\\.|[^\s#\[])(?:\\.|\S)*)[ \t]*([^\r\n]*)", re.MULTILINE)
_MOST_FILES_ONE_BY_ONE = 200


class Rule(NamedTuple):
    file: str
    number: int  # among the rules of its file
    at: int
    written: str
    effect: str  # empty for a rule that takes an earlier one back
    glob: str  # from the directory that the file governs
    literal: str  # text that every match holds

    def matches(self, path: str) -> bool:
        if self.literal not in path:
            return False
        below = path if self.file.endswith("CODEOWNERS") else paths.below(path, paths.parent(self.file))
        # A rule for a directory reaches all that is in it, except for attributes and `dir/*`.
        is_shallow = self.file.endswith(".gitattributes") or (
            self.file.endswith("CODEOWNERS") and self.written.endswith("/*")
        )
        candidates = [] if self.written.endswith("/") else [below]
        candidates += [] if is_shallow else filter(None, paths.ancestors(below))
        return any(map(glob_regex(self.glob).fullmatch, candidates))


class _Rules:
    """The rules of one tree."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.in_file = cache(self._read)

    def _read(self, file: str) -> list[Rule]:
        rules: list[Rule] = []
        for found in _RULE.finditer(self._snapshot.text(file)):
            written = paths.decode(found[1])
            pattern = re.sub(r"\\(.)", r"\1", written.lstrip("!").replace("[[:space:]]", " ")).rstrip("/")
            glob = pattern.lstrip("/") if "/" in pattern else "**/" + pattern
            literal = max(re.split(r"\[.*\]|[*?/]", pattern), key=len)
            effect = " ".join(paths.decode(found[2]).split())
            if file.endswith(".gitignore"):
                effect = "" if written.startswith("!") else "ignored"
            rules.append(Rule(file, len(rules), found.start(), written, effect, glob, literal))
        return rules

    def applying(self, kind: str, path: str) -> list[Rule]:
        """Of ignore and owner rules the last one wins; attributes add up."""
        if kind == "CODEOWNERS":
            files = [file for file in _OWNER_FILES if file in self._snapshot][:1]
        else:
            above = [paths.child(directory, kind) for directory in paths.ancestors(path)]
            files = [file for file in reversed(above) if file in self._snapshot]
        rules = [rule for file in files for rule in self.in_file(file) if rule.matches(path)]
        return [rule for rule in (rules if kind == ".gitattributes" else rules[-1:]) if rule.effect]


def report_changed_rules(draft: Draft, travellers: Iterable[str]) -> None:
    """`travellers` are the untracked files that move with their directory."""
    move = draft.move
    before, after = _Rules(move.old), _Rules(draft.result())
    changes: dict[tuple[Rule, str], list[str]] = {}
    for old, new in _samples(move.files | {path: move.mapping(path) for path in travellers}).items():
        for kind in _KINDS:
            was, now = before.applying(kind, old), after.applying(kind, new)
            if lost := _first_without_equal(was, now):
                changes.setdefault((lost, "no longer applies to"), []).append(new)
            elif gained := _first_without_equal(now, was):
                # Findings are placed in the text before the edits.
                for rule in before.in_file(move.origin(gained.file))[gained.number :][:1]:
                    changes.setdefault((rule, "now applies to"), []).append(new)
    for (rule, change), files in changes.items():
        message = f"the rule {rule.written} {change} {listing(files, 3)}; adjust it if that is not meant"
        draft.report(rule.file, rule.at, "note", Code.RULE_REACH, message)


def _first_without_equal(rules: list[Rule], others: list[Rule]) -> Rule | None:
    effects = {other.effect for other in others}
    return next((rule for rule in rules if rule.effect not in effects), None)


def _samples(moves: dict[str, str]) -> dict[str, str]:
    """In a large move, one file of each kind in each directory stands for the rest."""
    if len(moves) <= _MOST_FILES_ONE_BY_ONE:
        return moves
    kinds = {(paths.parent(old), paths.parent(new), paths.suffix(old)): old for old, new in moves.items()}
    return {old: moves[old] for old in kinds.values()}
