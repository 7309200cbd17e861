"""Finds the ignore, attribute and owner rules that apply to a file."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from relocate.core import paths
from relocate.core.patterns import glob_regex, has_wildcard
from relocate.core.snapshot import Snapshot

KINDS = (".gitignore", ".gitattributes", "CODEOWNERS")
_OWNER_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_RULE = re.compile(rb"^[ \t]*((?:\\.|[^\s#\[])(?:\\.|\S)*)[ \t]*([^\r\n]*)", re.MULTILINE)


class GitRule(NamedTuple):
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


class GitRules:
    """The rules of one tree."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.in_file = cache(self._read)
        self._by_name = cache(self._index)

    def _read(self, file: str) -> list[GitRule]:
        rules: list[GitRule] = []
        for found in _RULE.finditer(self._snapshot.text(file)):
            written = paths.decode(found[1])
            pattern = re.sub(r"\\(.)", r"\1", written.lstrip("!").replace("[[:space:]]", " ")).rstrip("/")
            glob = pattern.lstrip("/") if "/" in pattern else "**/" + pattern
            literal = max(re.split(r"\[.*\]|[*?/]", pattern), key=len)
            effect = " ".join(paths.decode(found[2]).split())
            if file.endswith(".gitignore"):
                effect = "" if written.startswith("!") else "ignored"
            rules.append(GitRule(file, len(rules), found.start(), written, effect, glob, literal))
        return rules

    def _index(self, file: str) -> dict[str, list[GitRule]]:
        """Lists each rule under the rarest name that it spells in full, or else under the empty name."""
        spelled = {
            rule: [name for name in rule.glob.split("/") if not has_wildcard(name)]
            for rule in self.in_file(file)
        }
        uses = Counter(name for names in spelled.values() for name in names)
        index: dict[str, list[GitRule]] = {}
        for rule, names in spelled.items():
            index.setdefault(min(names, key=uses.__getitem__, default=""), []).append(rule)
        return index

    def _matching(self, file: str, path: str) -> list[GitRule]:
        index = self._by_name(file)
        return sorted(
            rule for name in {"", *path.split("/")} for rule in index.get(name, ()) if rule.matches(path)
        )

    def applying(self, kind: str, path: str) -> list[GitRule]:
        """Of ignore and owner rules the last one wins; attributes add up."""
        if kind == "CODEOWNERS":
            files = [file for file in _OWNER_FILES if file in self._snapshot][:1]
        else:
            above = [paths.child(directory, kind) for directory in paths.ancestors(path)]
            files = [file for file in reversed(above) if file in self._snapshot]
        rules = [rule for file in files for rule in self._matching(file, path)]
        return [rule for rule in (rules if kind == ".gitattributes" else rules[-1:]) if rule.effect]
