"""Puts the branches, the index and the files back when a rebase, cherry-pick or merge is cut short."""

import os
import shlex
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from relocate.core import paths, signals
from relocate.core.errors import RelocateError, UnfinishedError, listing
from relocate.git.applying import locks
from relocate.git.entries import staged_changes
from relocate.git.repository import Repository, nul_joined, nul_split


@contextmanager
def undone_on_failure(
    repository: Repository, command: str, files: set[str], branches: Sequence[str] = ()
) -> Iterator[Path]:
    """Yield a scratch directory. Git may write `files`, and move `branches` besides the current one."""
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = _Checkpoint(repository, files, branches, Path(scratch))
        try:
            yield Path(scratch)
        except BaseException:
            signals.hold()
            checkpoint.restore(command)
            raise


class _Checkpoint:
    """A clean checkout, as it was before git began.

    `--abort` cannot serve: it fails before git has saved its state and after it has finished, it leaves
    the files of a half-made checkout, and it overwrites edits that git was told to overlook.
    """

    def __init__(
        self, repository: Repository, files: set[str], branches: Sequence[str], scratch: Path
    ) -> None:
        self._repository = repository
        self._head = repository.require_commit("HEAD")
        self._branch = self._current_branch()
        self._tips = {name: repository.require_commit(name) for name in [*branches, self._branch] if name}
        self._stamps = {path: self._stamp(path) for path in files}
        self._status = self._read_status()
        self._index = Path(shutil.copy2(repository.index_file, scratch))

    def restore(self, command: str) -> None:
        """Put back the refs, the index and the files, or raise UnfinishedError."""
        try:
            locks.require_index_unlocked(self._repository)
            self._forget_operation()
            self._restore_refs()
            self._restore_files()
            if changed := self._read_status() ^ self._status:
                raise RelocateError(f"{listing(sorted(row[len('XY ') :] for row in changed))} changed")
        except Exception as failure:
            cause = failure.message if isinstance(failure, RelocateError) else str(failure)
            branch = self._branch.removeprefix("refs/heads/")
            target = f"-B {shlex.quote(branch)}" if branch else "--detach"
            raise UnfinishedError(
                f"git {command} was stopped, and not everything could be put back: {cause}",
                f"See `git status`. To go back, run `git {command} --quit; git checkout -f {target} "
                f"{self._head[:12]}`.",
            ) from None

    def _current_branch(self) -> str:
        """The branch's full name, or nothing if HEAD is detached."""
        return paths.decode(self._repository.attempt("symbolic-ref", "--quiet", "HEAD").output).strip()

    def _stamp(self, path: str) -> tuple[int, ...] | None:
        """A value that changes when git writes the file. It is empty for a directory."""
        try:
            found = os.lstat(self._repository.path(path))
        except OSError:
            return None
        return () if stat.S_ISDIR(found.st_mode) else (found.st_ino, found.st_ctime_ns, found.st_size)

    def _read_status(self) -> set[str]:
        status = (
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules",
        )
        return set(nul_split(self._repository.run("--no-optional-locks", *status)))

    def _forget_operation(self) -> None:
        repository = self._repository
        if repository.operation_in_progress() == "rebase":
            repository.run("rebase", "--quit")
        repository.run("cherry-pick", "--quit")  # this forgets a merge too
        if repository.commit_id("REBASE_HEAD"):
            repository.run("update-ref", "-d", "REBASE_HEAD")

    def _restore_refs(self) -> None:
        repository, reason = self._repository, ("-m", "relocate: interrupted")
        for branch, tip in self._tips.items():
            if repository.commit_id(branch) != tip:
                repository.run("update-ref", *reason, branch, tip)
        if (self._current_branch(), repository.commit_id("HEAD")) == (self._branch, self._head):
            return
        if self._branch:
            repository.run("symbolic-ref", *reason, "HEAD", self._branch)
        else:
            repository.run("update-ref", *reason, "--no-deref", "HEAD", self._head)

    def _restore_files(self) -> None:
        repository = self._repository
        rewritten = {path for path, stamp in self._stamps.items() if self._stamp(path) != stamp}
        # Git may have made a directory, and been stopped before it made the file.
        new = {path for path, stamp in self._stamps.items() if stamp is None}
        # Following a rename of its own finding, git may have written to other paths too.
        for path, (old, _) in staged_changes(repository, self._head).items():
            if path not in self._stamps:
                rewritten.add(path)
                if old is None:
                    new.add(path)
        with locks.replacing_index(repository, self._index) as restored:
            tracked = set(nul_split(restored.run("ls-files", "-z")))
            untracked = rewritten - new - tracked
            # Where a directory was, git may have put a file.
            replaced_directories = {path for path in untracked if self._stamps.get(path) == ()}
            for path in sorted(new | replaced_directories, reverse=True):
                self._delete(path)
            checkout = ("checkout-index", "--force", "--index", "-z", "--stdin")
            restored.run(*checkout, stdin=nul_joined(sorted(rewritten & tracked)))
        if lost := sorted(untracked - replaced_directories):
            raise RelocateError(f"git has overwritten the ignored {listing(lost)}")

    def _delete(self, path: str) -> None:
        """Delete a file that git made, and the directories that this leaves empty."""
        if self._stamp(path):
            os.unlink(self._repository.path(path))
        for directory in filter(None, (path, *paths.ancestors(path))):
            with suppress(OSError):
                os.rmdir(self._repository.path(directory))
