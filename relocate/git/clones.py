"""Opens other repositories, to read their commits: a library's clone, or a submodule's."""

import os
from pathlib import Path

from relocate.core import paths
from relocate.git.repository import Repository, nul_split

# In a hook these are set, and name the repository that is being committed to.
_LOCATIONS = {"GIT_INDEX_FILE": "index", "GIT_OBJECT_DIRECTORY": "objects"}


class Clone(Repository):
    """A repository that may be bare. Its work tree, if it has one, is never looked at."""

    def __init__(self, git_dir: Path) -> None:
        self._run_in(git_dir, {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(git_dir)})
        self._environment |= {
            name: str(git_dir / file) for name, file in _LOCATIONS.items() if name in os.environ
        }
        self.root = self.working_directory = self.git_dir = git_dir


def clone_at(directory: Path) -> Clone | None:
    """The clone whose top directory this is, or whose git directory."""
    if not directory.is_dir():
        return None
    directory = directory.resolve()
    for candidate in (directory / ".git", directory):
        found = Clone(directory).attempt("rev-parse", "--resolve-git-dir", str(candidate))
        if not found.status:
            return Clone(Path(os.fsdecode(found.output).removesuffix("\n")))
    return None


def clone_of_submodule(repository: Repository, path: str) -> Clone | None:
    """Git keeps a submodule's clone even while it is not checked out."""
    if clone := clone_at(Path(repository.path(path))):
        return clone
    listing = repository.attempt(
        "config", "--blob=:.gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$"
    )
    for key, _, value in (row.partition("\n") for row in nul_split(listing.output)):
        if paths.join("", value) == path:
            name = key.removeprefix("submodule.").removesuffix(".path")
            return clone_at(repository.root / repository.line("rev-parse", "--git-path", f"modules/{name}"))
    return None
