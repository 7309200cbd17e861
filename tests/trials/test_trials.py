"""Each trial runs on a small project, and its judge tells a good mover from a bad one."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import pytest

from tests.support.repos import Files, Repo
from tests.trials import corpus, crossing, mine, replay, scale, shuffle, shuffle_python
from tests.trials.axes import AXES

PROJECT = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_executable(app main.c)\n",
    "main.c": '#include "net/a.h"\nint main(void) { return 0; }\n',
    **{f"net/{name}.h": f"int {name};\n" for name in "abc"},
}
BARE_MOVE = """sh -c 'mkdir -p "$(dirname "$1")" && git mv "$0" "$1"'"""

MakeRepo = Callable[[Files], Repo]
Output = pytest.CaptureFixture[str]


@pytest.fixture(autouse=True)
def _own_environment() -> Iterator[None]:
    with mock.patch.dict(os.environ):
        yield


def test_crossing(make_repo: MakeRepo, capsys: Output) -> None:
    repo = make_repo(PROJECT)
    repo.write({"net/a.h": "long a;\n", "new.c": '#include "net/a.h"\n'})
    repo.commit("Add a user")
    assert crossing.main([str(repo.root), "net", "wire"]) == 0
    said = capsys.readouterr().out
    assert "git merge: 0 right, 0 conflict, 0 told, 1 WRONG" in said and "relocate rebase: 1 right" in said


def test_a_mined_move_is_replayed(make_repo: MakeRepo, tmp_path: Path, capsys: Output) -> None:
    repo = make_repo(PROJECT | {"README": "See net/b.h\n"})
    repo.shell("git mv net wire && sed -i 's,net/,wire/,' main.c && git commit -qam Move")
    mine.main([str(tmp_path), "owner/repo"])
    mined = capsys.readouterr().out
    assert json.loads(mined)[0]["moves"] == [["net", "wire"]]
    (tmp_path / "corpus").write_text(mined)
    for baseline in ([], ["--sed"]):
        assert replay.main([str(tmp_path), "--corpus", str(tmp_path / "corpus"), *baseline]) == 0
        assert "include 1/0/0/0, cmake 0/0/0/0, guard 0/0/0/0, other 0/0/0/1" in capsys.readouterr().out


def test_a_missing_clone_fails_the_replay(tmp_path: Path, capsys: Output) -> None:
    assert replay.main([str(tmp_path)]) == 1
    assert capsys.readouterr().out.count("has no clone of") == len(corpus.read_corpus(corpus.DEFAULT))


@pytest.mark.parametrize("build", [[], ["--build", "cc main.c"]], ids=["cmake", "command"])
def test_shuffle(make_repo: MakeRepo, capsys: Output, build: list[str]) -> None:
    arguments = [str(make_repo(PROJECT).root), "-n", "1", "--seed", "1", *build]
    assert shuffle.main(arguments) == 0
    assert shuffle.main([*arguments, "--mover", BARE_MOVE]) == 1
    assert "0 hold, 0 alarms, 0 told, 1 silent" in capsys.readouterr().out


def test_shuffle_python(make_repo: MakeRepo, capsys: Output) -> None:
    test = "import pkg.net\n\ndef test():\n    assert pkg.net.PORT\n"
    repo = make_repo({"pkg/__init__.py": "", "pkg/net.py": "PORT = 1\n", "test_net.py": test})
    assert shuffle_python.main([str(repo.root), "pkg", "-n", "1", "--mover", BARE_MOVE]) == 1
    assert "SILENT" in capsys.readouterr().out


def test_scale(capsys: Output) -> None:
    assert all(axis.workload(2) != axis.workload(3) for axis in AXES.values())
    assert scale.main(["pick:2"]) == 0
    assert "exit 0" in capsys.readouterr().out
