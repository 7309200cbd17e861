"""sample_repo/ builds and passes its own tests, before a move and after it."""

import shutil
from pathlib import Path

import pytest

from tests.support.repos import PROJECT_ROOT, Repo

pytestmark = pytest.mark.usefixtures("preloaded")

MOVE = ("move", "operators/detail", "operators/distributed")


@pytest.fixture
def sample(tmp_path: Path) -> Repo:
    shutil.copytree(PROJECT_ROOT / "sample_repo", tmp_path / "repo", ignore=shutil.ignore_patterns("build"))
    return Repo.create(tmp_path / "repo", {})


def build_and_test(repo: Repo) -> None:
    repo.run("cmake", "-S", ".", "-B", "../build", "-G", "Ninja", "-DTALLY_WITH_TRACE=ON")
    repo.run("cmake", "--build", "../build")
    assert b"100% tests passed" in repo.run("ctest", "--test-dir", "../build", "--no-tests=error").stdout


def test_before_the_move(sample: Repo) -> None:
    build_and_test(sample)


def test_the_demo_moves_commits_and_builds(tmp_path: Path) -> None:
    said = Repo(tmp_path).run("sh", PROJECT_ROOT / "tests/demo.sh", TMPDIR=str(tmp_path)).stdout
    assert b"100% tests passed" in said
    (moved,) = map(Repo, tmp_path.glob("relocate-demo.*"))
    assert moved.git("status", "--porcelain") == ""
    assert moved.run("git", "grep", "operators/detail", status=1).stdout == b""
    assert moved.git("diff", "HEAD~", "--", "operators/math") == ""


def test_after_a_move_with_every_option(sample: Repo) -> None:
    sample.relocate(*MOVE, "--namespace", "auto", "--forward", "--format", "--verify", "--commit")
    assert sample.git("status", "--porcelain") == ""
    assert "namespace tally::operators::distributed {" in sample.read("operators/distributed/ring.h")
    assert "operators/distributed/ring.h" in sample.read("operators/detail/ring.h")
    sources = sample.git("ls-files", "*.cc", "*.h", ":!operators/detail").split()
    sample.run("clang-format", "--dry-run", "--Werror", *sources)
    build_and_test(sample)
