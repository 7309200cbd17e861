"""Carries real commits across a move, with git and with relocate, by rebase and by merge.

It takes the newest commits of a clone that touch OLD. Each becomes a branch of one commit, and
`relocate move OLD NEW` on its parent becomes upstream. The right result is the same move made after the
commit. Each attempt ends as

  right     that tree, with exit status 0,
  conflict  a stop for a person,
  told      no conflict, but another exit status, or
  WRONG     another tree, with exit status 0.
"""

import shlex
import sys
from collections import Counter
from functools import cache

from tests.support.repos import Repo
from tests.trials.running import directory, measured, parser_for, scratch_clone

OUTCOMES = ("right", "conflict", "told", "WRONG")
COMMANDS = ("git rebase", "relocate rebase", "git merge", "relocate merge")


@cache
def moved(repo: Repo, commit: str, old: str, new: str) -> str | None:
    """A commit that makes the move on top of this one. None if the move is refused there."""
    repo.git("checkout", "--quiet", "--force", "--detach", commit)
    run = measured(repo, "relocate", "move", old, new, "--commit", "--allow-errors")
    return None if run.status else repo.git("rev-parse", "HEAD")


def cross(repo: Repo, command: str, commit: str, upstream: str, wanted: str) -> tuple[str, float]:
    """The outcome, and the CPU time that the command took."""
    repo.git("checkout", "--quiet", "--force", "-B", "topic", commit)
    run = measured(repo, *shlex.split(command), upstream)
    if not run.status:
        return "WRONG" if repo.git("diff", "--name-only", wanted, "HEAD") else "right", run.seconds
    outcome = "conflict" if repo.git("ls-files", "--unmerged") else "told"
    repo.run("git", command.split()[-1], "--abort", status=None)
    return outcome, run.seconds


def main(words: list[str] | None = None) -> int:
    parser = parser_for("crossing", __doc__)
    parser.add_argument("clone", type=directory)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("-n", type=int, default=10, help="how many commits")
    parser.add_argument("--rev", default="HEAD", help="look back from here")
    parser.add_argument("--against", metavar="PROGRAM", help="rebase with this other relocate too")
    arguments = parser.parse_args(words)
    commands = [*COMMANDS, *([f"{shlex.quote(arguments.against)} rebase"] if arguments.against else [])]
    tallies = {command: Counter[str]() for command in commands}
    seconds = dict.fromkeys(commands, 0.0)
    with scratch_clone(arguments.clone) as repo:
        newest = ("rev-list", "--min-parents=1", "--max-parents=1", f"-{arguments.n}", arguments.rev)
        for commit in repo.git(*newest, "--", arguments.old).split():
            upstream, wanted = (
                moved(repo, at, arguments.old, arguments.new) for at in (f"{commit}^", commit)
            )
            if not (upstream and wanted):
                continue
            row = []
            for command in commands:
                outcome, taken = cross(repo, command, commit, upstream, wanted)
                tallies[command][outcome] += 1
                seconds[command] += taken
                row.append(f"{outcome:8} {taken:5.2f} s")
            print(commit[:10], *row, sep="  ", flush=True)
    for command, tally in tallies.items():
        counts = ", ".join(f"{tally[outcome]} {outcome}" for outcome in OUTCOMES)
        print(f"{command}: {counts}, in {seconds[command]:.1f} s of CPU")
    ours = tallies["relocate rebase"] + tallies["relocate merge"]
    return int(not ours or ours["right"] < ours.total())


if __name__ == "__main__":
    sys.exit(main())
