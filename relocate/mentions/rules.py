"""Files that leave or enter the reach of an ignore, attribute or owner rule."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.errors import listing
from relocate.core.patterns import glob_regex
from relocate.core.snapshot import Snapshot

_OWNER_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_RULE = re.compile(rb"^[ \t]*((?:\\.|[^\s#\[])(?:\\.|\S)*)[ \t]*([^\r\n]*)", re.MULTILINE)


class Rule(NamedTuple):
    file: str
    at: int
    pattern: str
    effect: str
    matches: Callable[[str], object]


class _Rules:
    """The rules of one tree."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.in_file = cache(self._read)

    def _read(self, file: str) -> list[Rule]:
        base = "" if paths.name(file) == "CODEOWNERS" else paths.parent(file)
        rules = []
        for found in _RULE.finditer(self._snapshot.text(file)):
            written = paths.decode(found[1])
            pattern = re.sub(r"\\(.)", r"\1", written.lstrip("!").replace("[[:space:]]", " "))
            anchored = pattern.strip("/") if "/" in pattern.rstrip("/") else "**/" + pattern.rstrip("/")
            source = re.escape(paths.child(base, "x")[:-1]) + glob_regex(anchored).pattern
            below = "" if file.endswith(".gitattributes") else "/.*" if pattern.endswith("/") else "(?:/.*)?"
            effect = (
                ("" if written.startswith("!") else "ignored")
                if file.endswith(".gitignore")
                else paths.decode(found[2])
            )
            rules.append(
                Rule(
                    file,
                    found.start(),
                    written,
                    " ".join(effect.split()),
                    re.compile(source + below).fullmatch,
                )
            )
        return rules

    def applying(self, name: str, path: str) -> list[Rule]:
        """Of ignore and owner rules the last one wins; attributes add up."""
        files = [paths.child(above, name) for above in paths.ancestors(path)][::-1]
        if name == "CODEOWNERS":
            files = [file for file in _OWNER_FILES if file in self._snapshot][:1]
        rules = [
            rule
            for file in files
            if file in self._snapshot
            for rule in self.in_file(file)
            if rule.matches(path)
        ]
        return [rule for rule in (rules if name == ".gitattributes" else rules[-1:]) if rule.effect]


def report_changed_rules(draft: Draft, travellers: Iterable[str]) -> None:
    """`travellers` are the untracked files that move with their directory."""
    move = draft.move
    before, after = _Rules(move.old), _Rules(draft.result())
    moves = _samples(move.files | {path: move.mapping(path) for path in travellers})
    origins = {new: old for old, new in move.files.items()}
    changes: dict[tuple[str, int, str], list[str]] = {}
    for name in (".gitignore", ".gitattributes", "CODEOWNERS"):
        for old, new in moves.items():
            was, now = before.applying(name, old), after.applying(name, new)
            for rules, others, verb in ((was, now, "no longer applies to"), (now, was, "now applies to")):
                changed = [rule for rule in rules if all(rule.effect != other.effect for other in others)]
                for rule in changed[:1]:
                    file = rule.file if rules is was else origins.get(rule.file, rule.file)
                    at = (
                        rule.at
                        if rules is was
                        else before.in_file(file)[after.in_file(rule.file).index(rule)].at
                    )
                    changes.setdefault((file, at, f"{rule.pattern} {verb}"), []).append(new)
                if changed:
                    break
    for (file, at, change), files in changes.items():
        draft.report(
            file,
            at,
            "note",
            "rule-reach",
            f"the rule {change} {listing(files, 3)}; adjust it if that is not meant",
        )


def _samples(moves: dict[str, str]) -> dict[str, str]:
    """In a large move, one file of each kind in each directory stands for the rest."""
    if len(moves) <= 200:
        return moves
    kinds = {(paths.parent(old), paths.parent(new), paths.suffix(old)): old for old, new in moves.items()}
    return {old: moves[old] for old in kinds.values()}
