"""Real git repositories in scratch directories."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

PROJECT_ROOT = Path(__file__).parents[2]
# Only so that a hang fails one test instead of the whole run.
_PATIENCE_SECONDS = 600

Files = Mapping[str, str | bytes]


def git_version() -> tuple[int, ...]:
    said = subprocess.run(["git", "version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, said.split()[2].split(".")[:2]))


@dataclass(frozen=True)
class Repo:
    root: Path

    @staticmethod
    def create(root: Path, files: Files) -> "Repo":
        """A repository with these files committed on `main` and tagged `base`."""
        root.mkdir(parents=True, exist_ok=True)
        repo = Repo(root)
        repo.write(files)
        repo.commit_as_base()
        return repo

    def commit_as_base(self) -> None:
        self.git("init", "-q", "-b", "main")
        self.commit("base")
        self.git("tag", "base")

    def commit(self, message: str) -> None:
        self.git("add", "--all", "--force")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def write(self, files: Files) -> None:
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name: str) -> str:
        return (self.root / name).read_bytes().decode()

    def run(
        self, *command: str | Path, status: int | None = 0, stdin: bytes = b"", **environment: str
    ) -> subprocess.CompletedProcess[bytes]:
        """Run a command at the root. It must exit with `status`, unless that is None."""
        done = subprocess.run(
            command,
            cwd=self.root,
            input=stdin,
            env=os.environ | environment,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert status in (None, done.returncode), f"{command} exited with {done.returncode}:\n{said}"
        return done

    def git(self, *arguments: str) -> str:
        return os.fsdecode(self.run("git", *arguments).stdout).strip()

    def shell(self, script: str) -> str:
        return os.fsdecode(self.run("bash", "-ec", script).stdout).strip()

    def relocate(self, *arguments: str, status: int | None = 0) -> subprocess.CompletedProcess[bytes]:
        return self.run("relocate", *arguments, status=status)

    def hook(self, name: str, script: str) -> None:
        path = self.root / self.git("rev-parse", "--git-path", f"hooks/{name}")
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def tree(self) -> dict[str, str]:
        return read_tree(self.root)


def read_tree(root: Path) -> dict[str, str]:
    """Everything in a work tree but `.git`, in a form that pytest can diff. Latin-1 keeps every byte."""
    tree = {}
    pending = list(root.iterdir())
    while pending:
        path = pending.pop()
        name = path.relative_to(root).as_posix()
        if path.name == ".git":
            continue
        if path.is_symlink():
            tree[name] = f"[symlink] {os.readlink(path)}"
        elif path.is_file():
            mode = "[exec]\n" if path.stat().st_mode & 0o100 else ""
            tree[name] = mode + path.read_bytes().decode("latin-1")
        elif children := list(path.iterdir()):
            pending += children
        else:
            tree[name] = "[empty directory]"
    return tree
