"""What `rebase`, `cherry-pick` and `merge` share: the checks before them, and their result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from relocate.commands.baselines import Baseline, CheckScope
from relocate.commands.moving import require_ready
from relocate.core.codes import Code
from relocate.core.errors import RelocateError, listing
from relocate.core.plan import Finding
from relocate.git import sequencer
from relocate.git.entries import difference
from relocate.git.repository import GitResult, Repository, nul_split

Progress = Callable[[str], None]


@dataclass
class Outcome:
    """What one of the commands did, or would do."""

    moves: list[tuple[str, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    is_up_to_date: bool = False
    conflicts: list[str] = field(default_factory=list)
    # Why git stopped, or would.
    stopped: str = ""
    patch: bytes = b""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def note_stop(self, repository: Repository, result: GitResult) -> None:
        """Record why git stopped, if it did."""
        if result.status:
            self.stopped = result.errors or "Git stopped."
            unmerged = repository.attempt("diff", "--name-only", "-z", "--diff-filter=U")
            self.conflicts = nul_split(unmerged.output)

    def audit(self, repository: Repository, side: str, other: str, tree: str) -> None:
        """Report what was right in `side` and is wrong in `tree`, for the moves that `other` made."""
        from relocate.commands import check_and_fix  # it loads the planner

        changes = difference(repository, "diff-tree", side, tree)
        verdict = check_and_fix.check(repository, CheckScope([Baseline(side, changes, [other])], tree))
        stale = verdict.plan.errors
        for edit in verdict.blocking:
            action = f"change {edit.old} to {edit.new}" if edit.old else f"add {edit.new.strip()}"
            stale.append(
                Finding(edit.path, edit.line, edit.column, "error", Code.STALE, f"{edit.reason}: {action}")
            )
        touched = difference(repository, "diff-tree", other, tree)
        known = {(finding.path, finding.line) for finding in self.errors}
        self.findings += [
            finding
            for finding in stale
            if finding.path in touched and (finding.path, finding.line) not in known
        ]


def require_clean(repository: Repository) -> str:
    """Refuse uncommitted changes and operations in progress, and return the id of HEAD."""
    require_ready(repository)
    head = repository.commit_id("HEAD")
    if head is None:
        raise RelocateError("this branch has no commit yet", "Make one first.")
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
    if rows := nul_split(repository.run("--no-optional-locks", *status)):
        files = listing([row[len("XY ") :] for row in rows])
        raise RelocateError(f"there are uncommitted changes in {files}", "Commit or stash them first.")
    return head


def require_room(repository: Repository, onto: str, commits: Sequence[str] = ()) -> None:
    """Refuse if an untracked file is in the way, which git would find only half way through."""
    untracked = set(nul_split(repository.run("ls-files", "--others", "--exclude-standard", "-z")))
    if not untracked:
        return
    arriving = sequencer.written_paths(repository, onto, commits, "--diff-filter=A")
    if in_the_way := sorted(untracked.intersection(arriving)):
        raise RelocateError(
            f"the untracked {listing(in_the_way)} would be overwritten", "Move it aside first."
        )


def merge_bases(repository: Repository, *commits: str) -> list[str]:
    """The best common ancestors, newest first. Refuses a clone that is too shallow to tell."""
    found = repository.attempt("merge-base", "--all", "--octopus", *commits)
    if found.status and repository.line("rev-parse", "--is-shallow-repository") == "true":
        raise too_shallow(f"the history between {' and '.join(commit[:12] for commit in commits)}")
    return found.output.decode().split()


def too_shallow(lacking: str) -> RelocateError:
    return RelocateError(f"this shallow clone lacks {lacking}", "Fetch it with `git fetch --unshallow`.")
