"""Paths that stand for many files: globs, pattern rules, regular expressions, and paths with variables."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice, product

from relocate.core import paths
from relocate.core.patterns import glob_regex
from relocate.core.snapshot import Snapshot
from relocate.languages.text.read.parsing import WrittenPath
from relocate.languages.text.read.scanning import CHOICE, VARIABLE, all_matches

_OPEN_ENDED = re.compile(rf"{VARIABLE}|[*?%]|[{{(][^/]*[,|]|\[.*\]")
# A run of wildcards counts as one, so that matching stays quick.
_GLOB_MARK = re.compile(rf"((?:\*\*/)+|(?:{VARIABLE}|[*%])+|{CHOICE})")
_REGEX_MARK = re.compile(rf"((?:\.[*+]\??)+|\[\^/\][*+]|{CHOICE})")
_MOST_MARKS, _MOST_CHOICES = 6, 256
_GLOB = re.compile(r"(?<![\w./*%$-])[\w./-]*+\*[\w./*-]*+")
_PATTERN_RULE = rb":[ \t]*([\w./-]*%[\w.]*)"


def is_open_ended(part: str) -> bool:
    return _OPEN_ENDED.search(part) is not None


def is_specific(tail: str) -> bool:
    """`*.c` and `$(NAME).c` say something about their files. `$(NAME)` does not."""
    return re.search(r"[\w*]", re.sub(VARIABLE, "", tail)) is not None


@lru_cache(maxsize=1024)
def matcher(directory: str, tail: str, is_regex: bool = False) -> Callable[[str], bool]:
    """Tells the files that `tail` matches from a directory, and those in a directory that it matches."""
    pieces = (_REGEX_MARK if is_regex else _GLOB_MARK).split(tail)
    if len(pieces) // 2 > _MOST_MARKS:
        return lambda path: False
    choices = (_as_globs(piece) if index % 2 else [piece] for index, piece in enumerate(pieces))
    globs = ["".join(choice) for choice in islice(product(*choices), _MOST_CHOICES)]
    ending = "" if is_regex else r"(?:/|\Z)"
    pattern = re.compile("|".join(glob_regex(glob).pattern + ending for glob in globs))
    return lambda path: paths.is_within(path, directory) and bool(pattern.match(paths.below(path, directory)))


def matches_in(tree: Snapshot, directory: str, tail: str, is_regex: bool = False) -> Iterator[str]:
    """A pattern can start at the top of a large tree, so its longest literal is looked for first."""
    literals = (_REGEX_MARK if is_regex else _GLOB_MARK).split(tail)[::2]
    runs = [run for literal in literals if "[" not in literal for run in literal.split("?")]
    longest = max(runs, key=len, default="")
    return filter(
        matcher(directory, tail, is_regex), [path for path in tree.under(directory) if longest in path]
    )


def _as_globs(mark: str) -> list[str]:
    """The plain globs for one wildcard, choice or variable."""
    if mark.startswith("**/"):
        return ["**/"]
    if mark[0] in "{(" and re.search("[,|]", mark):
        return re.split("[,|]", mark[1:-1].removeprefix("?:"))
    if mark[0] == "[":
        return ["*" if "/" in mark else mark]
    return ["**" if "**" in mark or mark == "%" or mark[0] == "." else "*"]


def siblings(written: WrittenPath) -> set[str]:
    """The other patterns of the same list, or the other pattern rules."""
    mention = written.mention
    if "%" in written.spelling:
        return set(all_matches(_PATTERN_RULE, mention.source)) - {mention.text}
    before, after = mention.before, mention.after
    if written.form.is_free_form:
        before, after = mention.earlier.rpartition("[")[2], mention.later.partition("]")[0]
    return set(_GLOB.findall(f"{before} {after}"))


def sibling_matcher(written: WrittenPath, directory: str) -> Callable[[str], bool]:
    """Tells the files that a sibling of the pattern matches."""
    matchers = [matcher(directory, sibling) for sibling in siblings(written)]
    return lambda path: any(matches(path) for matches in matchers)
