"""The shipped hooks, driven by the real pre-commit."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from pre_commit.clientlib import load_manifest

from tests.support.repos import PROJECT_ROOT, Files, Repo

pytestmark = pytest.mark.usefixtures("preloaded")

MANIFEST = PROJECT_ROOT / ".pre-commit-hooks.yaml"
FILES = {"main.c": '#include "net/a.h"\nint x;\n', "net/a.h": "int a;\n", "notes.txt": "notes\n"}
STALE_LINE = '+#include "wire/a.h"'

Hooked = Callable[[str], Repo]


@pytest.fixture(autouse=True)
def _own_cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))


@pytest.fixture
def hooked(make_repo: Callable[[Files], Repo]) -> Hooked:
    """A repository with one hook as it is shipped, except that it runs the relocate on PATH."""

    def make(name: str) -> Repo:
        (shipped,) = (hook for hook in load_manifest(str(MANIFEST)) if hook["id"] == name)
        config = {"repos": [{"repo": "local", "hooks": [shipped | {"language": "system"}]}]}
        repo = make_repo({**FILES, ".pre-commit-config.yaml": json.dumps(config)})
        repo.run("pre-commit", "install", "-t", "pre-commit", "-t", "pre-merge-commit")
        return repo

    return make


def refused(repo: Repo, *command: str) -> str:
    head = repo.git("rev-parse", "HEAD")
    done = repo.run(*command, status=1)
    assert repo.git("rev-parse", "HEAD") == head
    return (done.stdout + done.stderr).decode()


def test_commit_is_stopped_until_the_move_is_fixed(hooked: Hooked) -> None:
    repo = hooked("relocate-check")
    repo.git("mv", "net", "wire")
    said = refused(repo, "git", "commit", "-m", "move")
    assert STALE_LINE in said
    assert "relocate fix" in said
    repo.relocate("fix")
    assert b"1 file moved" in repo.run("git", "commit", "-m", "move").stderr


def test_commit_all_takes_in_an_unstaged_repair(hooked: Hooked) -> None:
    repo = hooked("relocate-check")
    repo.git("mv", "net", "wire")
    assert STALE_LINE in refused(repo, "git", "commit", "-am", "move")
    repo.write({"main.c": '#include "wire/a.h"\n'})
    assert STALE_LINE in refused(repo, "git", "commit", "-m", "move")
    repo.git("commit", "-am", "move")
    assert repo.git("status", "--porcelain") == ""


def test_partial_commit_is_judged_by_what_it_holds(hooked: Hooked) -> None:
    repo = hooked("relocate-check")
    repo.git("mv", "net", "wire")
    repo.write({"notes.txt": "more\n"})
    repo.git("commit", "-m", "notes", "notes.txt")
    repo.relocate("fix")
    assert STALE_LINE in refused(repo, "git", "commit", "-m", "move", "net", "wire")
    repo.git("commit", "-m", "move", "net", "wire", "main.c")
    assert repo.git("status", "--porcelain") == ""


def test_clean_merge_is_stopped(hooked: Hooked) -> None:
    repo = hooked("relocate-check")
    repo.git("switch", "-c", "topic")
    repo.write({"new.c": '#include "net/a.h"\n'})
    repo.commit("new")
    repo.git("switch", "main")
    repo.relocate("move", "net", "wire", "--commit")
    assert STALE_LINE in refused(repo, "git", "merge", "topic")


def test_range_of_commits(hooked: Hooked) -> None:
    repo = hooked("relocate-check")
    repo.git("mv", "net", "wire")
    repo.git("commit", "--no-verify", "-m", "move")
    assert STALE_LINE in refused(repo, "pre-commit", "run", "--from-ref", "base", "--to-ref", "HEAD")


@pytest.mark.parametrize("which", [(), ("-a",), ("net", "wire")], ids=["staged", "all", "partial"])
def test_fix_hook_repairs_the_work_tree_for_review(hooked: Hooked, which: tuple[str, ...]) -> None:
    repo = hooked("relocate-fix")
    repo.git("mv", "net", "wire")
    assert "git add -- main.c" in refused(repo, "git", "commit", "-m", "move", *which)
    assert repo.git("diff", "--name-only") == "main.c"
    repo.git("commit", "-am", "move")
    assert repo.git("show", "HEAD:main.c") == '#include "wire/a.h"\nint x;'


def test_fix_hook_keeps_unstaged_work_next_to_its_edit(hooked: Hooked) -> None:
    repo = hooked("relocate-fix")
    repo.git("mv", "net", "wire")
    repo.write({"main.c": '#include "net/a.h"\nint unfinished;\n'})
    refused(repo, "git", "commit", "-m", "move")
    assert "int unfinished;" in repo.read("main.c")
    repo.relocate("fix")
    repo.git("commit", "-m", "move")
    assert repo.read("main.c") == '#include "wire/a.h"\nint unfinished;\n'
    assert repo.git("show", "HEAD:main.c") == '#include "wire/a.h"\nint x;'


@pytest.mark.exhaustive
def test_try_repo_installs_the_hook_and_shows_the_patch(
    make_repo: Callable[[Files], Repo], tmp_path: Path
) -> None:
    """This builds an environment, so it needs a package index."""
    names = ["pyproject.toml", "README.md", MANIFEST.name, *PROJECT_ROOT.glob("LICENSE*")]
    sources = [*(PROJECT_ROOT / name for name in names), *PROJECT_ROOT.glob("relocate/**/*.py")]
    project = Repo.create(
        tmp_path / "project",
        {path.relative_to(PROJECT_ROOT).as_posix(): path.read_bytes() for path in sources},
    )
    repo = make_repo(FILES)
    repo.git("mv", "net", "wire")
    others = [entry for entry in os.get_exec_path() if not os.path.exists(f"{entry}/relocate")]
    command = (sys.executable, "-m", "pre_commit", "try-repo", project.root, "relocate-check")
    assert STALE_LINE in repo.run(*command, status=1, PATH=os.pathsep.join(others)).stdout.decode()


def test_commit_without_a_move_does_not_load_the_planner(make_repo: Callable[[Files], Repo]) -> None:
    repo = make_repo(FILES)
    repo.write({"main.c": "int y;\n"})
    repo.git("add", "main.c")
    imports = repo.run(sys.executable, "-X", "importtime", "-m", "relocate", "check").stderr
    assert b"relocate.commands.baselines" in imports
    assert b"relocate.plan.planner" not in imports
    assert b"relocate.git.snapshots" not in imports


def test_commit_with_a_move_is_compared_once_and_without_typer(make_repo: Callable[[Files], Repo]) -> None:
    repo = make_repo(FILES)
    repo.git("mv", "net", "wire")
    trace = repo.root.parent / "trace"
    command = (sys.executable, "-X", "importtime", "-m", "relocate", "check")
    done = repo.run(*command, status=1, GIT_TRACE=str(trace))
    assert STALE_LINE in done.stdout.decode() and b"typer" not in done.stderr
    assert trace.read_text().count("git diff-index") == 1


def documented(page: str, language: str, holding: str) -> str:
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (PROJECT_ROOT / page).read_text(encoding="utf-8"))
    (block,) = (block for block in blocks if holding in block)
    return block


def test_the_hook_in_the_readme(make_repo: Callable[[Files], Repo]) -> None:
    repo = make_repo({**FILES, ".pre-commit-config.yaml": documented("README.md", "yaml", "relocate-check")})
    repo.run("pre-commit", "install")
    repo.git("mv", "net", "wire")
    assert STALE_LINE in refused(repo, "git", "commit", "-m", "move")


def test_the_documented_ci_step_on_a_pull_request(make_repo: Callable[[Files], Repo]) -> None:
    step = documented("docs/hooks.md", "yaml", "--github").rpartition("run: ")[2]
    repo = make_repo(FILES)
    repo.git("switch", "-c", "topic")
    repo.write({"new.c": '#include "net/a.h"\n'})
    repo.commit("new")
    repo.git("switch", "main")
    repo.relocate("move", "net", "wire", "--commit")
    repo.shell("git update-ref refs/remotes/origin/main main; git switch --detach; git merge topic")
    annotations = repo.run("sh", "-c", step, status=1, GITHUB_BASE_REF="main").stdout
    assert annotations.startswith(b"::error file=new.c,line=1,")


def test_the_documented_preview_stops_only_an_error(make_repo: Callable[[Files], Repo]) -> None:
    config = documented("docs/hooks.md", "yaml", "planned-move")
    repo = make_repo({**FILES, ".pre-commit-config.yaml": config, "planned-move.txt": "net -> wire\n"})
    repo.run("pre-commit", "install")
    repo.shell("git switch -c topic; echo more >> notes.txt")
    assert STALE_LINE.encode() in repo.run("git", "commit", "-am", "notes").stderr
    repo.shell("git switch main; git merge --no-ff --no-commit topic; git commit -m merge")
    repo.shell("echo 'ignore = [\"main.c\"]' > .relocate.toml; git add .relocate.toml")
    assert "main.c:1:11: error" in refused(repo, "git", "commit", "-m", "protect")
    repo.git("reset", "--hard")
    repo.relocate("move", "--commit", "--map", "planned-move.txt")
