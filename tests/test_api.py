"""The names in `relocate.__all__`."""

from collections.abc import Callable
from pathlib import Path

import pytest

import relocate
from tests.support.repos import Files, Repo

pytestmark = pytest.mark.usefixtures("preloaded")


@pytest.fixture
def repo(make_repo: Callable[[Files], Repo]) -> Repo:
    return make_repo({"main.c": '#include "old/a.h"\n', "old/a.h": "int a;\n", "lib/b.h": "int b;\n"})


def test_the_public_names() -> None:
    assert relocate.__all__ == ["Edit", "Finding", "MovePlan", "RelocateError", "Rename", "plan_move"]
    assert [getattr(relocate, name).__name__ for name in relocate.__all__] == relocate.__all__
    assert not hasattr(relocate, "Proposal")


def test_plan_inspect_and_apply(repo: Repo) -> None:
    plan = relocate.plan_move("old", Path("new"), cwd=repo.root)
    assert plan.renames == (relocate.Rename("old/a.h", "new/a.h"),)
    assert [(edit.path, edit.line, edit.kind) for edit in plan.edits] == [("main.c", 1, "include")]
    assert plan.findings == ()
    assert plan.patch() == repo.relocate("move", "-n", "old", "new").stdout
    assert repo.git("status", "--porcelain") == ""

    plan.apply()
    assert repo.git("show", ":main.c") == '#include "new/a.h"'
    repo.relocate("undo")
    assert repo.git("status", "--porcelain") == ""


def test_arguments_are_those_of_the_command(repo: Repo) -> None:
    into = relocate.plan_move(["a.h"], "../lib", cwd=repo.root / "old")
    merged = relocate.plan_move("old", "lib", cwd=repo.root, exact=True)
    assert into.renames == merged.renames == (relocate.Rename("old/a.h", "lib/a.h"),)


def test_a_refusal_carries_its_remedy(repo: Repo) -> None:
    with pytest.raises(relocate.RelocateError) as refusal:
        relocate.plan_move("olf", "new", cwd=repo.root)
    assert (refusal.value.message, refusal.value.remedy) == ("olf does not exist", "Did you mean old?")


@pytest.mark.parametrize(
    "meanwhile",
    ["echo 'int x;' >> main.c", "touch old/c.h && git add old/c.h", "mkdir new && touch new/a.h"],
)
def test_a_plan_that_has_gone_stale_changes_nothing(repo: Repo, meanwhile: str) -> None:
    plan = relocate.plan_move("old", "new", cwd=repo.root)
    repo.shell(meanwhile)
    before = repo.tree(), repo.git("ls-files", "--stage")
    with pytest.raises(relocate.RelocateError):
        plan.apply()
    assert (repo.tree(), repo.git("ls-files", "--stage")) == before


def test_one_pattern_needs_no_list(repo: Repo) -> None:
    plan = relocate.plan_move(["old", "lib"], "src/", cwd=repo.root, exclude="b.h")
    assert plan.renames == (relocate.Rename("old/a.h", "src/old/a.h"),)


def test_cwd_must_be_a_directory(repo: Repo) -> None:
    with pytest.raises(relocate.RelocateError, match="not a directory"):
        relocate.plan_move("old", "new", cwd=repo.root / "main.c")


def test_several_rules_at_once(repo: Repo) -> None:
    relocate.plan_move({"old/a.h": "lib/b.h", Path("lib/b.h"): Path("old/a.h")}, cwd=repo.root).apply()
    assert (repo.read("main.c"), repo.read("lib/b.h")) == ('#include "lib/b.h"\n', "int a;\n")


@pytest.mark.parametrize("arguments", [("old",), ({"old": "new"}, "new"), ({},)])
def test_it_must_be_clear_what_goes_where(repo: Repo, arguments: tuple) -> None:
    with pytest.raises(relocate.RelocateError):
        relocate.plan_move(*arguments, cwd=repo.root)


def test_planning_with_unsaved_text(repo: Repo) -> None:
    repo.write({"untracked.c": '#include "old/a.h"\n'})
    plan = relocate.plan_move("old", "new", cwd=repo.root, unsaved={"main.c": '\n#include "old/a.h"\n'})
    assert [(edit.path, edit.line) for edit in plan.edits] == [("main.c", 2), ("untracked.c", 1)]
    with pytest.raises(relocate.RelocateError, match="unsaved"):
        plan.apply()

    repo.write({"main.c": '\n#include "old/a.h"\n'})
    repo.run("git", "apply", stdin=plan.patch())
    assert (repo.read("main.c"), repo.read("new/a.h")) == ('\n#include "new/a.h"\n', "int a;\n")
