"""Running git. GitPython's index and commit objects are never used: they fail on many real repositories."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from relocate.core import paths
from relocate.core.errors import RelocateError

try:
    import git
except ImportError:
    raise RelocateError("git was not found", "Install git and put it on PATH.") from None

_BUSY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Result(NamedTuple):
    status: int
    output: bytes
    errors: str


def nul_joined(items: Iterable[str]) -> bytes:
    return b"".join(paths.encode(item) + b"\0" for item in items)


def nul_split(output: bytes) -> list[str]:
    return paths.decode(output).split("\0")[:-1]


class Repository:
    def __init__(self, directory: str | os.PathLike[str] = ".") -> None:
        try:
            self.working_directory = Path(directory).resolve(strict=True)
        except OSError:
            raise RelocateError(
                f"the directory {directory} does not exist", "Change to one that does."
            ) from None
        self._environment: dict[str, str] = {}
        self._git = git.Git(self.working_directory)
        asked = ("--show-toplevel", "--absolute-git-dir", "--git-path", "index", "--show-object-format")
        found = self.attempt("rev-parse", *asked)
        if found.status:
            cause = found.errors.removeprefix("fatal: ").strip()
            message = "this is not a git work tree" + ("" if cause.startswith("not a git") else f": {cause}")
            raise RelocateError(message, "Run relocate inside a git checkout.")
        root, git_dir, index, self.hash_name = paths.decode(found.output).splitlines()
        self.root, self.git_dir = Path(root), Path(git_dir)
        self.index_file = Path(os.path.abspath(self.working_directory / index))
        self.state_dir = self.git_dir / "relocate"
        # Commands run at the root, where a relative path in these would mean something else.
        meant = {"GIT_INDEX_FILE": self.index_file, "GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.root}
        self._environment = {name: str(path) for name, path in meant.items() if name in os.environ}
        self._git = git.Git(self.root)

    def attempt(
        self, *arguments: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None
    ) -> Result:
        with ExitStack() as stack:
            # A real file: git has applied half of its input from a pipe whose writer died.
            stream = stack.enter_context(tempfile.TemporaryFile()) if stdin is not None else None
            if stream:
                stream.write(stdin or b"")
                stream.seek(0)
            return Result(
                *self._execute(
                    arguments,
                    env,
                    istream=stream,
                    with_extended_output=True,
                    with_exceptions=False,
                    stdout_as_string=False,
                    strip_newline_in_stdout=False,
                )
            )

    def _execute(self, arguments: tuple[str, ...], env: Mapping[str, str] | None, **how: Any) -> Any:
        execute: Any = self._git.execute
        return execute(["git", *arguments], env={**self._environment, **(env or {})}, **how)

    def run(self, *arguments: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> bytes:
        result = self.attempt(*arguments, stdin=stdin, env=env)
        if result.status:
            raise RelocateError(
                f"git {arguments[0]} failed: {result.errors}", "Correct that, and run this again."
            )
        return result.output

    def line(self, *arguments: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> str:
        return paths.decode(self.run(*arguments, stdin=stdin, env=env)).strip()

    def as_user(self, *arguments: str, env: Mapping[str, str] | None = None) -> Result:
        """For commands that run hooks, which expect the user's locale and not GitPython's."""
        locale = {name: os.environ.get(name, "") for name in ("LC_ALL", "LANGUAGE")}
        return self.attempt(*arguments, env={**locale, **(env or {})})

    def start(self, *arguments: str, **how: Any) -> Any:
        return self._execute(arguments, None, as_process=True, **how)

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
        return f"{self.root}/{path}"

    def operation_in_progress(self) -> str | None:
        return next((name for marker, name in _BUSY.items() if (self.git_dir / marker).exists()), None)

    def require_idle(self) -> None:
        if operation := self.operation_in_progress():
            remedy = (
                f"Finish it, or run `git {operation} --abort`. To repair references now, use `relocate fix`."
            )
            raise RelocateError(f"a {operation} is in progress", remedy)

    def require_recovered(self) -> None:
        if (self.state_dir / "running").exists():
            raise RelocateError(
                "an earlier move was interrupted, or is still running",
                "Run `relocate undo` to put everything back as it was before it.",
            )

    def merging(self) -> list[str]:
        """The commits being merged in. Before the pre-merge-commit hook, only the environment names them."""
        marker = self.git_dir / "MERGE_HEAD"
        if marker.exists():
            return marker.read_text().split()
        named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
        return [commit for name in named if (commit := self.commit_id(name))]
