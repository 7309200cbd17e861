"""Works out which files the commands of a `MANIFEST.in` take into an sdist."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from relocate.core import paths, patterns
from relocate.core.codes import Code
from relocate.core.references import Meaning, Place, Reference, Referent
from relocate.core.snapshot import Snapshot
from relocate.languages.python import files

_COMMAND = re.compile(
    rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*((?:recursive-|global-)?(?:in|ex)clude|graft|prune)\b"
    rb"((?:\\\r?\n|[^#\r\n])*)"
)
_WORD = re.compile(rb"(?:[^\s\\]|\\(?!\r?\n))+")


class Rule(NamedTuple):
    """One pattern of a command."""

    takes: bool
    glob: str
    # The word that spells a path, and where. A global pattern has none.
    word: str
    at: Place


class Manifest:
    def __init__(self, tree: Snapshot, path: str) -> None:
        self.tree, self.path, self.directory = tree, path, paths.parent(path)
        self.rules = [rule for found in _COMMAND.finditer(tree.text(path)) for rule in self._rules(found)]

    def _rules(self, found: re.Match[bytes]) -> Iterator[Rule]:
        command = paths.decode(found[1])
        takes = command == "graft" or command.endswith("include")
        words = [
            (paths.decode(word[0]), Place(self.path, *word.span()))
            for word in _WORD.finditer(found.string, *found.span(2))
        ]
        for word, at in words[command.startswith("recursive") :]:
            if command.startswith("global"):
                yield Rule(takes, f"**/{word}", "", at)
            elif command.startswith("recursive"):
                yield Rule(takes, paths.child(paths.join("", words[0][0]), f"**/{word}"), *words[0])
            else:
                yield Rule(
                    takes, paths.child(paths.join("", word), "**" * (command in ("graft", "prune"))), word, at
                )

    def deciding_rule(self, path: str) -> Rule | None:
        """The last that matches."""
        if not paths.is_within(path, self.directory):
            return None
        name = paths.below(path, self.directory)
        return next(
            (rule for rule in reversed(self.rules) if patterns.glob_regex(rule.glob).fullmatch(name)), None
        )

    def takes(self, path: str) -> bool:
        rule = self.deciding_rule(path)
        return rule.takes if rule else self._is_taken_anyway(path)

    def _is_taken_anyway(self, path: str) -> bool:
        is_in_package = path.endswith(".py") and files.init_of(self.tree, paths.parent(path)) is not None
        return is_in_package and paths.is_within(path, self.directory) and not files.is_test(path)

    def references(self, wanted: Iterable[str]) -> Iterator[Reference]:
        """Any command may take a file in afterwards, so all are used at one place."""
        whole = Place(self.path, 0, 0)
        for path in sorted(path for path in wanted if path in self.tree and self.takes(path)):
            rule = self.deciding_rule(path)
            reference = Reference(whole, path, Referent.FILE, (), Code.PACKAGING, whole, is_optional=True)
            if rule is None:
                yield reference._replace(may_mean=frozenset([path]))
            else:
                meanings, is_optional = (Meaning(frozenset([path])),), patterns.has_wildcard(rule.glob)
                yield reference._replace(at=rule.at, meanings=meanings, is_optional=is_optional)
