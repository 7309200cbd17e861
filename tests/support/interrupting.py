"""A repository for each writing command, and what a signal may leave of it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.repos import Repo

_FILES = {
    "main.c": '#include "old/a.h"\n',
    "notes.txt": "notes\n",
    **{f"old/{name}.h": f'#include "old/z.h"\nint {name};\n' for name in "abcdefgh"},
    "old/z.h": "int z;\n",
}
_OTHER_WORK = "echo staged >> notes.txt && git add notes.txt && echo unstaged >> notes.txt"
_LIBRARY = """
    echo '#include <zoo/a.h>' | tee u.c v.c && git add u.c v.c && git commit -qm users u.c v.c
    echo 'zoo/a.h -> zoo/b.h' > .git/map
""".strip()
_BRANCHES = """
    git config rebase.updateRefs true
    git checkout -qb lower && echo '#include "old/a.h"' > old/n.h && git add -A && git commit -qm one
    git checkout -qb topic && echo '#include "old/n.h"' >> main.c && git commit -qam two
    git checkout -q main && relocate move old new --commit
    git update-index --assume-unchanged notes.txt && echo overlooked >> notes.txt
"""


class Writer(NamedTuple):
    arguments: str
    setup: str


WRITERS = {
    "move": Writer("move old new", _OTHER_WORK),
    "commit": Writer("move old new --commit", _OTHER_WORK),
    "split": Writer("move old new --commit --split --forward", _OTHER_WORK),
    "fix": Writer("fix", f"{_OTHER_WORK} && mv old new"),
    "migrate": Writer("migrate --map .git/map --commit", f"{_OTHER_WORK} && {_LIBRARY}"),
    "undo": Writer("undo", f"{_OTHER_WORK} && relocate move old new"),
    "rebase": Writer("rebase main", f"{_BRANCHES} git checkout -q topic"),
    "cherry-pick": Writer("cherry-pick base..topic", _BRANCHES),
    "merge": Writer("merge main", f"{_BRANCHES} git checkout -q topic"),
}


def prepared(root: Path, writer: Writer) -> Repo:
    repo = Repo.create(root, _FILES)
    repo.shell(writer.setup)
    repo.write({"untracked.txt": "the only copy\n"})
    return repo


def state(repo: Repo) -> dict[str, object]:
    """All that a user could see. A commit is told by its tree and subject: its id depends on the time."""
    git_dir = repo.root / ".git"
    return {
        "files": repo.tree(),
        "index": repo.git("ls-files", "--stage", "-v"),
        "history": sorted(repo.git("log", "--all", "--format=%T %s %D").splitlines()),
        "status": repo.git("--no-optional-locks", "status"),
        "locks": sorted(path.name for path in git_dir.rglob("*.lock")),
        "records": sorted(
            path.name for pattern in ("running", "undo/*") for path in git_dir.glob(f"relocate/{pattern}")
        ),
    }


def running_in_group(group: int) -> list[list[str]]:
    """The command lines of the live processes in a process group."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getpgid(process.pid) == group and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process.cmdline())
    return found
