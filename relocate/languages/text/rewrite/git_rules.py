"""Reports the files that leave or enter the reach of an ignore, attribute or owner rule."""

from collections.abc import Iterable

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.errors import listing
from relocate.languages.text.read.git_rules import KINDS, GitRule, GitRules

_MOST_FILES_ONE_BY_ONE = 200


def report_changed_rules(draft: Draft, travellers: Iterable[str]) -> None:
    """`travellers` are the untracked files that move with their directory."""
    move = draft.move
    before, after = GitRules(move.old), GitRules(draft.result())
    changes: dict[tuple[GitRule, str], list[str]] = {}
    for old, new in _samples(move.files | {path: move.mapping(path) for path in travellers}).items():
        for kind in KINDS:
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


def _first_without_equal(rules: list[GitRule], others: list[GitRule]) -> GitRule | None:
    effects = {other.effect for other in others}
    return next((rule for rule in rules if rule.effect not in effects), None)


def _samples(moves: dict[str, str]) -> dict[str, str]:
    """In a large move, one file of each kind in each directory stands for the rest."""
    if len(moves) <= _MOST_FILES_ONE_BY_ONE:
        return moves
    kinds = {(paths.parent(old), paths.parent(new), paths.suffix(old)): old for old, new in moves.items()}
    return {old: moves[old] for old in kinds.values()}
