"""The rules of a move, and their written form."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from relocate.core import limits, paths
from relocate.core.errors import RelocateError
from relocate.core.snapshot import Snapshot, under
from relocate.core.text import is_utf8, to_text
from relocate.core.wildcard_rule import WildcardRule

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_SIDE = re.compile(rf"\s*+(?:({_QUOTED})\s*+|((?:(?!->|\s#(?:\s|$)).)*+))")
# A byte order mark, a zero-width space, and the end-of-file mark of DOS.
_PADDING = "\ufeff\u200b\x1a"
# In a name without quotes: another kind of comment, list punctuation, another kind of quote, the invisible.
_STRAY = re.compile(r"""\s#|\s//|[,;]$|^["'`>\u2018\u201c]|[\x00-\x1f\u200b\ufeff]""")
_NEEDS_QUOTES = re.compile(r'^[\s#"]|\s$|->|\s#|[\\\x00-\x1f\x7f\x85\u2028\u2029\u200b\ufeff\ud800-\udfff]')


@dataclass(frozen=True)
class Mapping:
    """Rules that apply at once. The longest match wins, so `a -> a` holds a path back.

    Paths follow `rules` alone. A wildcard rule takes effect when `expanded` adds its matches to them.
    """

    rules: dict[str, str]
    # For rules that were read from a map: the `file:line` of each.
    places: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    wildcards: tuple[WildcardRule, ...] = ()
    # The left sides in `rules` that nobody wrote, such as the matches of a wildcard.
    implied: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    def rule_for(self, path: str) -> str | None:
        while path and path not in self.rules:
            path = paths.parent(path)
        return path or None

    def __call__(self, path: str) -> str:
        rule = self.rule_for(path)
        return path if rule is None else paths.child(self.rules[rule], paths.below(path, rule))

    def reversed(self) -> "Mapping":
        return Mapping({new: old for old, new in self.rules.items()})

    def moves(self) -> list[tuple[str, str]]:
        return [(old, new) for old, new in self.rules.items() if old != new]

    def renames(self, snapshot: Snapshot) -> dict[str, str]:
        """The new path of every file in `snapshot` that moves."""
        files = (path for old in self.rules for path in ([old] if old in snapshot else snapshot.under(old)))
        return {path: new for path in files if (new := self(path)) != path}

    def written(self) -> dict[str, str]:
        """The rules as a map has them: with wildcards in place of their matches."""
        literal = {old: new for old, new in self.rules.items() if old not in self.implied}
        return {rule.old: rule.new for rule in self.wildcards} | literal

    def written_moves(self) -> list[tuple[str, str]]:
        return [(old, new) for old, new in self.written().items() if old.rstrip("/") != new]

    def lines(self) -> Iterator[str]:
        return (f"{quoted(old)} -> {quoted(new or '.')}" for old, new in self.written().items())

    def with_rules(self, rules: dict[str, str]) -> "Mapping":
        """Adds written rules, which replace any for the same paths."""
        return replace(self, rules=self.rules | rules, implied=self.implied - rules.keys())

    def with_implied(self, rules: dict[str, str]) -> "Mapping":
        """Adds rules that nobody wrote, for the paths that have none."""
        implied = self.implied | (rules.keys() - self.rules.keys())
        return replace(self, rules=rules | self.rules, implied=implied)

    def expanded(self, sorted_files: list[str]) -> "Mapping":
        """Adds a rule for each path among these files that a wildcard moves."""
        best = (matches[0] for matches in _best_matches(self, sorted_files).values())
        return self.with_implied({match.old: match.new for match in best if _is_plain(match.new)})


class _WildcardMatch(NamedTuple):
    rule: WildcardRule
    old: str
    new: str


def _best_matches(mapping: Mapping, sorted_files: list[str]) -> dict[str, list[_WildcardMatch]]:
    """For each file that wildcards decide, the matches of the rules that spell most of its path."""
    literal = Mapping({old: new for old, new in mapping.rules.items() if old not in mapping.implied})
    best: dict[str, list[_WildcardMatch]] = {}
    for rule in sorted(mapping.wildcards, key=lambda rule: rule.precedence, reverse=True):
        for file, old, new in rule.matches(sorted_files):
            named = literal.rule_for(file)
            if named and (len(named), len(named)) >= rule.precedence:
                continue
            matches = best.setdefault(file, [])
            if not matches or matches[0].rule.precedence == rule.precedence:
                matches.append(_WildcardMatch(rule, old, new))
    return best


def _is_plain(path: str) -> bool:
    return {"", ".", ".."}.isdisjoint(path.split("/"))


def with_wildcards(parsed: Mapping, sorted_files: list[str]) -> Mapping:
    """Reads `*` as a wildcard, except in a rule whose left side is one of these files or holds one."""
    rules, places, wildcards = {}, {}, []
    for left, new in parsed.rules.items():
        old, where = left.rstrip("/"), parsed.places.get(left, "trailer")
        if "*" in old and not _exists(old, sorted_files):
            wildcards.append(WildcardRule(left, new.rstrip("/"), where))
        else:
            rules[old], places[old] = new.rstrip("/"), where
    if len(wildcards) > limits.MAP_WILDCARD_RULES:
        message = f"{wildcards[-1].where}: over {limits.MAP_WILDCARD_RULES} rules have wildcards"
        raise RelocateError(message, "Use fewer and wider ones, or name the files.")
    return Mapping(rules, places, tuple(wildcards)).expanded(sorted_files)


def _exists(path: str, sorted_files: list[str]) -> bool:
    at = bisect_left(sorted_files, path)
    return sorted_files[at : at + 1] == [path] or bool(under(sorted_files, path))


def check_wildcards(mapping: Mapping, sorted_files: list[str]) -> None:
    """Refuses a wildcard rule that matches nothing, makes no path, or ties with one that disagrees."""
    best = _best_matches(mapping, sorted_files)
    used = {matches[0].rule for matches in best.values()}
    for rule in mapping.wildcards:
        if rule not in used and not any(rule.matches(sorted_files)):
            remedy = "Patterns start at the repository root. * stays in one directory, and **/ goes down."
            raise RelocateError(f"{rule.where}: {rule.old} matches no tracked path", remedy)
    for file, (first, *rivals) in best.items():
        remedy = f"Give it a rule of its own: {file} -> ..."
        if not _is_plain(first.new):
            raise RelocateError(f"{first.rule.where}: {first.old} would become {first.new!r}", remedy)
        place = first.new + file.removeprefix(first.old)
        for rival in rivals:
            if rival.new + file.removeprefix(rival.old) != place:
                message = f"{rival.rule.where}: {file} already goes to {place}, by {first.rule.where}"
                raise RelocateError(message, remedy)


class _MapLine(NamedTuple):
    old: str
    new: str
    # As it stands in the line, with any quotes.
    new_as_written: str
    where: str


def quoted(path: str) -> str:
    """A path as a map writes it."""
    return json.dumps(path) if _NEEDS_QUOTES.search(path) else path


def parse_map(data: bytes, source: str, is_file: Callable[[str], bool] = lambda path: False) -> Mapping:
    mapping = checked_rules(map_text(data, source), source, is_file)
    if not mapping.rules:
        raise RelocateError(f"{source} holds no rule", "Write one `old -> new` a line.")
    return mapping


def map_text(data: bytes, source: str) -> list[str]:
    """The lines of a map file, however its author's editor saved it."""
    if len(data) > limits.MAP_BYTES:
        raise RelocateError(f"{source} is over {limits.MAP_BYTES >> 20} MiB", "Name directories, not files.")
    text = to_text(data)
    if text is None:
        raise RelocateError(f"{source} is not a text file", "Save it as UTF-8, one `old -> new` a line.")
    return list(map(_trimmed, re.split(r"\r\n|\r|\n", paths.decode(text))))


def _trimmed(line: str) -> str:
    return line.strip().strip(_PADDING).strip()


def checked_rules(
    lines: Iterable[str], source: str, is_file: Callable[[str], bool] = lambda path: False
) -> Mapping:
    """Parse rules that a person wrote."""
    rules = list(_rules(lines, source))
    for rule in rules:
        _require_plain_meaning(rule, is_file)
    return _mapping(rules)


def _require_plain_meaning(rule: _MapLine, is_file: Callable[[str], bool]) -> None:
    """Any name is a valid destination, so a slip of the pen there would go unnoticed."""
    old, new, written, where = rule
    is_quoted = re.fullmatch(_QUOTED, written) is not None
    if is_quoted and re.search(r"[\x00-\x1f]", new):
        raise RelocateError(
            f"{where}: a backslash in {written} was read as an escape", "Use forward slashes."
        )
    if not is_quoted and (stray := _STRAY.search(written)):
        remedy = "Start a comment with ` # `. If it is part of the name, put the name in double quotes."
        raise RelocateError(f"{where}: {written!r} has a stray {stray[0]!r}", remedy)
    if not is_utf8(written) and is_utf8(old):
        raise RelocateError(f"{where}: {written!a} is not UTF-8", "Save the map as UTF-8.")
    if written.rstrip('"').endswith(("/", "\\")) and is_file(old):
        remedy = f"A rule gives the whole new name: {old} -> {paths.child(new, paths.name(old))}"
        raise RelocateError(f"{where}: the file {old} cannot become the directory {written}", remedy)


def parse_rules(lines: Iterable[str], source: str) -> Mapping:
    return _mapping(_rules(lines, source))


def _mapping(parsed: Iterable[_MapLine]) -> Mapping:
    rules: dict[str, str] = {}
    places: dict[str, str] = {}
    for old, new, _, where in parsed:
        places.setdefault(old, where)
        if rules.setdefault(old, new) != new:
            raise RelocateError(f"{where}: {old} already goes to {rules[old]}", "Keep one rule for it.")
    return Mapping(rules, places)


def _rules(lines: Iterable[str], source: str) -> Iterator[_MapLine]:
    count = 0
    for number, line in enumerate(map(_trimmed, lines), 1):
        if not line or line.startswith("#"):
            continue
        count += 1
        if count > limits.MAP_RULES:
            raise RelocateError(f"{source} has over {limits.MAP_RULES} rules", "Name directories, not files.")
        yield _parse_rule(line, f"{source}:{number}")


def _parse_rule(line: str, where: str) -> _MapLine:
    left = _SIDE.match(line)
    right = _SIDE.match(line, left.end() + 2) if left and line.startswith("->", left.end()) else None
    if not left or not right or line[right.end() :].lstrip()[:1] not in ("", "#"):
        raise RelocateError(f"{where}: cannot read {line[:80]!r}", "Write each rule as `old -> new`.")
    old, new = _parse_path(left, where), _parse_path(right, where)
    if not old:
        raise RelocateError(f"{where}: the repository root cannot move", "Name what is inside it.")
    if "*" in old and left[0].rstrip().rstrip('"').endswith(("/", "\\")):
        old += "/"  # as a wildcard, it matches only directories
    return _MapLine(old, new, right[0].strip(), where)


def _parse_path(side: re.Match[str], where: str) -> str:
    try:
        spelling: str = json.loads(side[1]) if side[1] else side[2].strip().replace("\\", "/")
        paths.encode(spelling)
    except ValueError:
        raise RelocateError(f"{where}: bad escape in {side[1]}", "Use forward slashes.") from None
    if not spelling:
        raise RelocateError(f"{where}: a path is missing", "Write each rule as `old -> new`.")
    path = paths.join("", spelling)
    if re.match(r"/|[A-Za-z]:/", spelling) or paths.is_outside(path):
        message = f"{where}: {spelling} is outside the repository"
        raise RelocateError(message, "Write paths relative to the repository root.")
    return path
