"""Running git. GitPython's index and commit objects are never used: they fail on many real repositories."""

import copy
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from relocate.core import paths, signals
from relocate.core.errors import RelocateError
from relocate.git import children

try:
    import git
except ImportError:
    raise RelocateError("git was not found", "Install git and put it on PATH.") from None

OLDEST_GIT = (2, 30)
# What git prints is read as UTF-8.
_SETTINGS = ("-c", "i18n.logOutputEncoding=UTF-8")
_NAMES_ARE_UTF8 = sys.getfilesystemencoding() == "utf-8"


class GitResult(NamedTuple):
    """A git command's exit status, standard output and standard error."""

    status: int
    output: bytes
    errors: str


def nul_joined(items: Iterable[str]) -> bytes:
    return b"".join(paths.encode(item) + b"\0" for item in items)


def nul_split(output: bytes) -> list[str]:
    return paths.decode(output).split("\0")[:-1]


def one_a_line(objects: Iterable[str]) -> bytes:
    """Object ids, as git's `--stdin` wants them."""
    return "".join(f"{name}\n" for name in objects).encode()


def configured(*settings: str) -> tuple[str, ...]:
    """The arguments that give one git command these `name=value` settings."""
    return tuple(word for setting in settings for word in ("-c", setting))


def _command_name(arguments: tuple[str, ...]) -> str:
    return next(word for word in arguments if not word.startswith("-") and "=" not in word)


def _require_exited(arguments: tuple[str, ...], status: int) -> None:
    """Fail if git was killed, so that its status does not pass for the answer "no"."""
    if status < 0:
        raise RelocateError(
            f"git {_command_name(arguments)} was killed by signal {-status}", "Run this again."
        )


@contextmanager
def _stopped_on_failure() -> Iterator[list["subprocess.Popen[bytes]"]]:
    """Yields a list for the processes of the block. None of them outlives an exception."""
    started: list[subprocess.Popen[bytes]] = []
    try:
        signals.raise_if_received()
        yield started
    except BaseException:
        children.stop_all()
        for process in started:
            process.terminate()
            process.wait()
        raise


class Repository:
    """A work tree, and the git commands that run in it."""

    def __init__(self, directory: str | os.PathLike[str] = ".") -> None:
        try:
            self.working_directory = Path(directory).resolve(strict=True)
        except OSError:
            raise RelocateError(
                f"the directory {directory} does not exist", "Change to one that does."
            ) from None
        self._run_in(self.working_directory, {})
        self._require_recent_git()
        asked = ("--show-toplevel", "--absolute-git-dir", "--git-path", "index", "--show-object-format")
        found = self.attempt("rev-parse", *asked)
        if found.status:
            cause = found.errors.removeprefix("fatal: ").strip()
            message = "this is not a git work tree" + ("" if cause.startswith("not a git") else f": {cause}")
            raise RelocateError(message, "Run relocate inside a git checkout.")
        root, git_dir, index, self.hash_name = os.fsdecode(found.output).splitlines()
        self.root, self.git_dir = Path(root), Path(git_dir)
        self.index_file = Path(os.path.abspath(self.working_directory / index))
        self.state_dir = self.git_dir / "relocate"
        # Commands run at the root, where a relative path in these would mean something else.
        meant = {"GIT_INDEX_FILE": self.index_file, "GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root}
        self._run_in(self.root, {name: str(path) for name, path in meant.items() if name in os.environ})

    def _run_in(self, directory: Path, environment: dict[str, str]) -> None:
        self._git, self._environment = git.Git(directory), environment

    def _require_recent_git(self) -> None:
        if self.git_version < OLDEST_GIT:
            found, needed = (".".join(map(str, version)) for version in (self.git_version, OLDEST_GIT))
            raise RelocateError(f"git {found} is too old", f"Install git {needed} or newer.")

    @cached_property
    def git_version(self) -> tuple[int, ...]:
        return self._git.version_info[:2]

    def with_index(self, index_file: Path) -> "Repository":
        """The same repository, with another file for its index."""
        other = copy.copy(self)
        other.index_file = index_file
        other._environment = self._environment | {"GIT_INDEX_FILE": str(index_file)}
        return other

    def start(self, *arguments: str, stdin: Any = None, env: Mapping[str, str] | None = None) -> Any:
        """Start git with pipes for its output. It is stopped when the result is dropped."""
        execute: Any = self._git.execute
        environment = {**self._environment, **(env or {})}
        return execute(["git", *_SETTINGS, *arguments], env=environment, istream=stdin, as_process=True)

    def attempt(
        self, *arguments: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None
    ) -> GitResult:
        """Run git, and return its status whether it failed or not."""
        with ExitStack() as stack:
            # A real file: git has applied half of its input from a pipe whose writer died.
            stream = stack.enter_context(tempfile.TemporaryFile()) if stdin is not None else None
            if stream:
                stream.write(stdin or b"")
                stream.seek(0)
            started = stack.enter_context(_stopped_on_failure())
            running = self.start(*arguments, stdin=stream, env=env)
            started.append(running.proc)
            output, errors = running.communicate()
            _require_exited(arguments, running.returncode)
        return GitResult(running.returncode, output, paths.decode(errors).removesuffix("\n"))

    def run(self, *arguments: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> bytes:
        """Run git, which must succeed, and return its output."""
        result = self.attempt(*arguments, stdin=stdin, env=env)
        if result.status:
            raise RelocateError(
                f"git {_command_name(arguments)} failed: {result.errors}", "Correct that, and run this again."
            )
        return result.output

    def line(self, *arguments: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> str:
        """Like `run`, for output that is short text."""
        return paths.decode(self.run(*arguments, stdin=stdin, env=env)).strip()

    def run_with_hooks(self, *arguments: str, env: Mapping[str, str] | None = None) -> GitResult:
        """Run a command that has hooks, which a signal may stop. All that it says is in `errors`.

        Not through GitPython: hooks expect the user's locale, and one that leaves a job in the
        background would keep a pipe open.
        """
        with tempfile.TemporaryFile() as output:
            with _stopped_on_failure() as started, signals.interruptible():
                process = subprocess.Popen(
                    ["git", *_SETTINGS, *arguments],
                    cwd=self.root,
                    env={**os.environ, **self._environment, **(env or {})},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                )
                started.append(process)
                _require_exited(arguments, process.wait())
            output.seek(0)
            return GitResult(process.returncode, b"", paths.decode(output.read()).strip())

    def is_enabled(self, setting: str) -> bool:
        return self.attempt("config", "--type=bool", setting).output.strip() == b"true"

    @contextmanager
    def scratch_objects(self) -> Iterator[None]:
        """Objects written inside this block go to a temporary directory, so that a dry run leaves none."""
        objects = os.path.join(self.root, self.line("rev-parse", "--git-path", "objects"))
        outer = self._environment
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "pack").mkdir()
            Path(scratch, "info").mkdir()
            Path(scratch, "info", "alternates").write_bytes(os.fsencode(objects) + b"\n")
            self._environment = outer | {"GIT_OBJECT_DIRECTORY": scratch}
            try:
                yield
            finally:
                self._environment = outer

    def commit_id(self, revision: str) -> str | None:
        found = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return None if found.status else found.output.decode().strip()

    def require_commit(self, revision: str) -> str:
        commit = self.commit_id(revision)
        if commit is None:
            raise RelocateError(
                f"{revision} is not a commit here", "Name a branch, tag or commit, and fetch it first."
            )
        return commit

    @cached_property
    def empty_tree(self) -> str:
        return self.line("hash-object", "-t", "tree", "--stdin", stdin=b"")

    def path(self, path: str) -> str:
        """A repository path on disk."""
        if not _NAMES_ARE_UTF8 and not path.isascii():  # only under the API: the command line sets the mode
            raise RelocateError(f"Python cannot name {path} in this locale", "Set PYTHONUTF8=1.")
        return f"{self.root}/{path}"

    def operation_in_progress(self) -> str | None:
        """The git command that has stopped part way, if any."""
        # Git has no plumbing that tells of these directories, and its own prompt script looks for them.
        if (self.git_dir / "rebase-apply" / "applying").exists():
            return "am"
        if (self.git_dir / "rebase-merge").exists() or (self.git_dir / "rebase-apply").exists():
            return "rebase"
        # With reftable, these refs are no files.
        heads = {"merge": "MERGE_HEAD", "cherry-pick": "CHERRY_PICK_HEAD", "revert": "REVERT_HEAD"}
        answers = self.line("cat-file", "--batch-check", stdin="\n".join(heads.values()).encode() + b"\n")
        for operation, answer in zip(heads, answers.splitlines(), strict=True):
            if not answer.endswith(" missing"):
                return operation
        # Between two commits of a series, only its list is left.
        todo = self.git_dir / "sequencer" / "todo"
        if todo.exists():
            return "revert" if todo.read_bytes().startswith(b"revert") else "cherry-pick"
        return None

    def require_idle(self) -> None:
        if operation := self.operation_in_progress():
            remedy = (
                f"Finish it, or run `git {operation} --abort`. To repair references now, use `relocate fix`."
            )
            raise RelocateError(f"{'an' if operation == 'am' else 'a'} {operation} is in progress", remedy)

    def require_recovered(self) -> None:
        if (self.state_dir / "running").exists():
            raise RelocateError(
                "an earlier move was interrupted, or is still running",
                "Run `relocate undo` to put everything back as it was before it.",
            )

    def merging(self) -> list[str]:
        """The commits being merged in. Before the pre-merge-commit hook, only the environment names them."""
        marker = self.git_dir / "MERGE_HEAD"  # a file with reftable too, as it may name several commits
        if marker.exists():
            return marker.read_text().split()
        named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
        return [commit for name in named if (commit := self.commit_id(name))]
