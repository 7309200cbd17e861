"""Prints a corpus for `make replay`: commits of the given clones that are mostly a move of C or C++ files.

Nobody reads these commits, so some of their rows are other work that was done in the same commit.
"""

import random
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tests.support.environment import isolate
from tests.support.repos import Repo
from tests.trials.corpus import UpstreamMove, corpus_text
from tests.trials.running import directory, find_clone, parser_for

_SOURCE = re.compile(r"\.(c|cc|cpp|cxx|cu|h|hh|hpp|hxx|inl)$")
_FEWEST_SOURCES, _MOST_RENAMES, _MOST_ADDED_OR_DELETED = 3, 300, 2


def as_rules(renames: dict[str, str], files: list[str]) -> list[list[str]]:
    """A directory whose files all went to one place is one rule."""
    rules = {}
    for old, new in renames.items():
        was, now = PurePosixPath(old), PurePosixPath(new)
        while was.name == now.name and was.parent.name and now.parent.name:
            inside = (path for path in files if path.startswith(f"{was.parent}/"))
            if any(
                renames.get(path) != f"{now.parent}{path.removeprefix(str(was.parent))}" for path in inside
            ):
                break
            was, now = was.parent, now.parent
        rules[str(was)] = str(now)
    return sorted(map(list, rules.items()))


def moves_in(clone: Repo, name: str, year: int) -> Iterator[UpstreamMove]:
    renaming = ("--min-parents=1", "--max-parents=1", "-M100%", "--diff-filter=R", f"--since={year}-01-01")
    for commit, parent in map(str.split, clone.git("log", *renaming, "--format=%H %P", "-s").splitlines()):
        changes = clone.git("diff", "-M70%", "--name-status", parent, commit).splitlines()
        rows = [row.split("\t") for row in changes]
        renames = {row[1]: row[2] for row in rows if row[0].startswith("R")}
        is_a_move = sum(map(bool, map(_SOURCE.search, renames))) >= _FEWEST_SOURCES
        is_plain = sum(row[0] in ("A", "D") for row in rows) <= _MOST_ADDED_OR_DELETED
        if is_a_move and is_plain and len(renames) <= _MOST_RENAMES:
            files = clone.git("ls-tree", "-r", "--name-only", parent).splitlines()
            label = f"{name.rpartition('/')[2].lower()}-{commit[:7]}"
            yield UpstreamMove(label, name, parent, commit, as_rules(renames, files))


def main(words: list[str] | None = None) -> None:
    parser = parser_for("mine", __doc__)
    parser.add_argument("clones", type=directory, help="holds each project's clone, as NAME or OWNER/NAME")
    parser.add_argument("names", nargs="+", metavar="OWNER/NAME")
    parser.add_argument("--each", type=int, default=6, help="at most this many from a project")
    parser.add_argument("--since", type=int, default=2017, metavar="YEAR")
    arguments = parser.parse_args(words)
    isolate()
    corpus = []
    for name in arguments.names:
        clone = find_clone(arguments.clones, name) or parser.error(
            f"{arguments.clones} has no clone of {name}"
        )
        found = list(moves_in(Repo(clone), name, arguments.since))
        corpus += random.Random(0).sample(found, min(arguments.each, len(found)))
    print(corpus_text(corpus))


if __name__ == "__main__":
    main()
