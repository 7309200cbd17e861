"""Repeats moves that real projects made by hand, and compares the result with what they committed.

Each path spelling that upstream changed because of the move counts once, as

  same       we wrote what upstream wrote,
  respelled  we changed it to something else, or
  missed     we left it.

`extra` counts spellings that we changed and upstream left. Upstream is not always right, so read the rows
of -v before calling one a fault.
"""

import os
import re
import sys
from collections import Counter
from pathlib import Path

from relocate.core.mapping import Mapping
from tests.support.repos import Repo
from tests.trials import corpus
from tests.trials.corpus import UpstreamMove
from tests.trials.running import Run, directory, find_clone, measured, parser_for, scratch_clone
from tests.trials.spellings import KINDS, OUTCOMES, Comparer, Row

_SED = 'grep -rlIZF --exclude-dir=.git -e "$1" . | xargs -0r sed -i "s#$1#$2#g"'


class NotReplayed(Exception):
    pass


def blobs(repo: Repo, tree: str) -> dict[str, str]:
    rows = (row.partition("\t") for row in repo.git("ls-tree", "-rz", tree).split("\0") if row)
    return {path: header.split()[2] for header, _, path in rows if " blob " in header}


def check_out(repo: Repo, commit: str) -> None:
    """Commit and check out a tree, less any blob that the clone lacks."""
    if repo.run("git", "read-tree", commit, status=None).returncode:
        raise NotReplayed(f"the clone lacks {commit}")
    files = blobs(repo, commit)
    asked = "".join(f"{blob}\n" for blob in files.values()).encode()
    answers = repo.run("git", "cat-file", "--batch-check", stdin=asked).stdout.splitlines()
    absent = [path for path, answer in zip(files, answers, strict=True) if answer.endswith(b"missing")]
    repo.run("git", "update-index", "--force-remove", "-z", "--stdin", stdin=os.fsencode("\0".join(absent)))
    repo.git("checkout-index", "--all", "--index")
    repo.git("symbolic-ref", "HEAD", "refs/heads/replayed")
    repo.git("commit", "--quiet", "--all", "--message=before")


def with_relocate(repo: Repo, mapping: Mapping) -> Run:
    rules = repo.root.parent / "moves.txt"
    rules.write_text("".join(f"{line}\n" for line in mapping.lines()), encoding="utf-8")
    run = measured(repo, "relocate", "move", "--map", rules)
    if run.status not in (0, 1):
        raise NotReplayed(f"exit {run.status}: {run.said.strip()[-300:]}")
    return run


def with_sed(repo: Repo, mapping: Mapping) -> Run:
    """The baseline: move the files, then replace each old path wherever it is spelled in full."""
    for path in blobs(repo, "HEAD"):
        if mapping(path) != path:
            os.renames(repo.root / path, repo.root / mapping(path))
    runs = [measured(repo, "sh", "-c", _SED, "sh", old, new) for old, new in mapping.moves()]
    repo.git("add", "--all", "--force")
    return runs[-1]._replace(seconds=sum(run.seconds for run in runs))


def compared(repo: Repo, mapping: Mapping, upstream: str) -> list[Row]:
    before, theirs, ours = (blobs(repo, tree) for tree in ("HEAD", upstream, repo.git("write-tree")))
    comparer = Comparer({path: mapping(path) for path in before if mapping(path) != path})
    rows: list[Row] = []
    for path, blob in before.items():
        place = mapping(path)
        if place not in ours:
            raise NotReplayed(f"{place} is not staged")
        if place in theirs and len({blob, theirs[place], ours[place]}) > 1:
            versions = (
                repo.run("git", "cat-file", "blob", one) for one in (blob, theirs[place], ours[place])
            )
            rows += comparer.rows(path, *(version.stdout.decode("latin-1") for version in versions))
    return rows


def replay(move: UpstreamMove, clones: Path, by_sed: bool) -> tuple[Run, list[Row]]:
    clone, mapping = find_clone(clones, move.repo), Mapping(dict(move.moves))
    if clone is None:
        raise NotReplayed(f"{clones} has no clone of {move.repo}")
    with scratch_clone(clone) as repo:
        check_out(repo, move.parent)
        run = (with_sed if by_sed else with_relocate)(repo, mapping)
        return run, compared(repo, mapping, move.commit)


def main(words: list[str] | None = None) -> int:
    parser = parser_for("replay", __doc__)
    parser.add_argument("clones", type=directory, help="holds each project's clone, as NAME or OWNER/NAME")
    parser.add_argument("--corpus", type=Path, default=corpus.DEFAULT, help="as `make mine` prints it")
    parser.add_argument("-k", default="", metavar="REGEX", help="only the moves whose id matches")
    parser.add_argument("-v", action="store_true", help="list every row that is not `same`")
    parser.add_argument("--sed", action="store_true", help="score git mv and sed instead")
    arguments = parser.parse_args(words)
    totals, failures = Counter[tuple[str, str]](), 0
    for move in corpus.read_corpus(arguments.corpus):
        if not re.search(arguments.k, move.id):
            continue
        try:
            run, rows = replay(move, arguments.clones, arguments.sed)
        except NotReplayed as failure:
            print(f"{move.id:32} FAILED: {failure}", flush=True)
            failures += 1
            continue
        totals.update((row.kind, row.outcome) for row in rows)
        counts = Counter(row.outcome for row in rows)
        cells = (f"{outcome} {counts[outcome]:<4}" for outcome in OUTCOMES)
        print(f"{move.id:32} exit {run.status} {run.seconds:5.2f} s", *cells, flush=True)
        for row in rows:
            if arguments.v and row.outcome != "same":
                print(f"    {row.outcome} {row.kind} {row.detail}")
    summary = (f"{kind} " + "/".join(str(totals[kind, outcome]) for outcome in OUTCOMES) for kind in KINDS)
    print(f"{'/'.join(OUTCOMES)}: {', '.join(summary)}; {failures} failed")
    return int(bool(failures) or not totals)


if __name__ == "__main__":
    sys.exit(main())
