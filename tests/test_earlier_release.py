"""What release 0.1.0 left in a repository is still read. That release wrote the fixtures; never edit them.

history.fast-export  settings and a map at `base`; the move of that map at `mapped`; and then, on `main`,
                     `move net wire --namespace auto --forward --commit --split`
staged.json          the files at `base` after `move net wire --namespace auto`
killed.json          the files at `base` after `move net wire` was killed half way
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.repos import Repo

pytestmark = pytest.mark.usefixtures("preloaded")

FIXTURES = Path(__file__).parent / "fixtures/release-0.1.0"
OLD_USER = '#include "net/port.h"\n#include "util/log.h"\nint again() { return net::dial(); }\n'
NEW_USER = '#include "wire/port.h"\n#include "base/log.hpp"\nint again() { return wire::dial(); }\n'


@pytest.fixture
def repo(tmp_path: Path) -> Repo:
    repo = Repo(tmp_path)
    repo.git("init", "-q")
    repo.run("git", "fast-import", "--quiet", stdin=(FIXTURES / "history.fast-export").read_bytes())
    repo.git("switch", "-qc", "topic", "base")
    return repo


def put_files(repo: Repo, fixture: str) -> None:
    for directory in ("net", "util"):
        shutil.rmtree(repo.root / directory)
    for name in ("CMakeLists.txt", "main.cc"):
        (repo.root / name).unlink()
    repo.write(json.loads((FIXTURES / fixture).read_text()))


def test_a_staged_move_is_undone(repo: Repo) -> None:
    before = repo.tree()
    put_files(repo, "staged.json")
    repo.git("add", "--all")
    assert b"Move net to wire" in repo.relocate("undo").stderr
    assert repo.tree() == before and repo.git("status", "--porcelain") == ""


def test_a_killed_move_is_rolled_back(repo: Repo) -> None:
    before = repo.tree()
    put_files(repo, "killed.json")
    assert b"interrupted" in repo.relocate("check", status=2).stderr
    repo.relocate("undo")
    assert repo.tree() == before and repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["rebase", "merge"])
def test_committed_moves_are_crossed_by_their_trailers(repo: Repo, command: str) -> None:
    """Only the trailer tells where a new header goes."""
    repo.write({"again.cc": OLD_USER, "util/time.h": "long now();\n"})
    repo.commit("topic")
    repo.relocate(command, "main")
    assert repo.git("diff", "--name-only", "main").split() == ["again.cc", "base/time.h"]
    assert repo.read("again.cc") == NEW_USER


def test_a_commit_is_picked_back_across_them(repo: Repo) -> None:
    repo.git("switch", "-q", "main")
    repo.write({"again.cc": NEW_USER})
    repo.commit("fix")
    repo.git("switch", "-q", "topic")
    repo.relocate("cherry-pick", "main")
    assert repo.read("again.cc") == OLD_USER


def test_the_settings_and_the_map_make_the_same_commit(repo: Repo) -> None:
    repo.relocate("move", "--map", "moves.map", "--commit", "--no-guards")
    assert repo.git("log", "-1", "--format=%T %B") == repo.git("log", "-1", "--format=%T %B", "mapped")
