"""Runs every case in tests/cases. Choose some with `pytest -k 'move/ and decoys'`."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.building import Builder
from tests.support.cases import Case, Command, Side, all_cases
from tests.support.in_memory import moves_in_memory
from tests.support.repos import Repo, read_tree

_FINDING = re.compile(r"^(.+?:\d+):\d+: (error|note): .* \[([\w-]+)\]$", re.MULTILINE)
_ONE_IN = 8
_NEEDS_ITS_OWN_PROCESS = re.compile(
    r"\b(?:LC_[A-Z]+|LANG|PYTHON\w+|TMPDIR|PATH)=|\b(?:ulimit|kill|timeout)\b|&-"
)


@pytest.fixture(scope="session")
def builder(tmp_path_factory: pytest.TempPathFactory) -> Builder:
    return Builder(tmp_path_factory.mktemp("compilers"))


def _in_tiers(cases: list[Case]) -> Iterator[object]:
    """Of the cases that tests/plan/test_cases.py judges by their bytes, only some are always run for real."""
    judged = [move.case.name for move in moves_in_memory(cases) if "exact" in move.case.judges]
    repeats = set(judged) - set(judged[::_ONE_IN])
    for case in cases:
        yield pytest.param(case, id=case.name, marks=[pytest.mark.exhaustive] * (case.name in repeats))


@pytest.mark.parametrize("case", list(_in_tiers(all_cases())))
def test_case(case: Case, tmp_path: Path, request: pytest.FixtureRequest) -> None:
    if missing := [program for program in case.needs if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")
    if not any(_NEEDS_ITS_OWN_PROCESS.search(command.line) for command in case.commands):
        request.getfixturevalue("preloaded")
    repo = _repository_before(case, tmp_path / "repo")
    for command in case.commands:
        _run(repo, command)
    if "exact" in case.judges:
        assert repo.tree() == _tree_after(case, tmp_path / "expected")
    if "build" in case.judges:
        _check_moved(repo, case)
        request.getfixturevalue("builder").build(repo, tmp_path / "judged-build", case.cmake_flags)
        repo.run(tmp_path / "judged-build/app")
    if case.judges & {"exact", "build"} and "dirty" not in case.judges:
        status = repo.run("git", "status", "--porcelain").stdout.splitlines()
        assert [line for line in status if line[1:2] != b" "] == [], "left unstaged"


def _repository_before(case: Case, root: Path) -> Repo:
    root.mkdir()
    untracked = [file for file in case.files if "untracked" in file.traits]
    for file in case.files:
        if file not in untracked:
            file.write(root, Side.BEFORE)
    repo = Repo(root)
    repo.commit_as_base()
    for file in untracked:
        file.write(root, Side.BEFORE)
    return repo


def _tree_after(case: Case, root: Path) -> dict[str, str]:
    root.mkdir()
    for file in case.files:
        file.write(root, Side.AFTER)
    return read_tree(root)


def _run(repo: Repo, command: Command) -> None:
    done = repo.run("bash", "-c", f"exec 2>&1\n{command.line}", status=None)
    output = done.stdout.decode(errors="replace").replace("\r\n", "\n")
    transcript = f"$ {command.line}\n{output}"
    assert "Traceback (most recent call last)" not in output, transcript
    assert done.returncode in command.statuses, transcript
    for pattern in command.says:
        assert re.search(pattern, output, re.IGNORECASE), transcript
    if command.finds is not None:
        # A case's files are so small that git takes most edited ones for new.
        is_listed = any(line.endswith(" history") for line in command.finds)
        found = [" ".join(each) for each in _FINDING.findall(output) if is_listed or each[2] != "history"]
        assert sorted(found) == sorted(command.finds), transcript


def _check_moved(repo: Repo, case: Case) -> None:
    """A tree in which nothing moved would build too."""
    for file in case.files:
        old, new = file.name(Side.BEFORE), file.name(Side.AFTER)
        if old and new and old != new:
            assert (repo.root / new).exists(), f"{old} is not at {new}"
