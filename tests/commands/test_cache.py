"""Replaying calls, in one run or from the cache, changes nothing but the time."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import pytest

from relocate.commands.cache import Cache
from relocate.core import limits
from relocate.core.focus import Focus
from relocate.core.mapping import Mapping
from relocate.core.memory import Memory
from relocate.core.options import Options
from relocate.core.reading import Project
from relocate.core.snapshot import Overlay, Snapshot
from relocate.languages.cmake.evaluation import evaluator
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.plan import planner
from tests.support import wrapped_builds
from tests.support.repos import Files, Repo, read_tree
from tests.support.snapshots import MemorySnapshot

SEEDS = range(10)


@pytest.fixture(autouse=True)
def cache_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/relocate"


@pytest.fixture(autouse=True)
def _some_calls_are_large(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "CMAKE_LARGE_CALL", 60)


def read(files: dict[str, bytes], memory: Memory, is_narrow: bool) -> CMakeReading:
    return CMakeReading(Project(MemorySnapshot(files), focus=Focus(is_narrow=is_narrow), memory=memory))


def replayed(reading: CMakeReading) -> int:
    return sum(call.is_replayed for call in reading.evaluation.summarised)


def test_after_random_edits_the_build_is_that_of_a_full_evaluation() -> None:
    count = 0
    for random in map(Random, SEEDS):
        files, memory = wrapped_builds.project(random), Memory()
        read(files, memory, is_narrow=True)
        for _ in range(4):
            files = wrapped_builds.edited(random, files)
            again = read(files, memory, is_narrow=True)
            assert again.build == read(files, Memory(), is_narrow=False).build
            count += replayed(again)
    assert count > 10 * len(SEEDS), "calls are no longer replayed"


def outcome(before: Snapshot, current: Snapshot, mapping: Mapping, memory: Memory) -> tuple:
    plan = planner.plan(before, current, mapping, Options(memory=memory))
    return plan.contents, plan.findings


@pytest.mark.parametrize(
    "seed", [*SEEDS[:3], *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in SEEDS[3:])]
)
def test_the_plan_is_the_same_with_the_cache_and_without(seed: int, monkeypatch: pytest.MonkeyPatch) -> None:
    random = Random(seed)
    files = wrapped_builds.project(random)
    for _ in range(3):
        tree, mapping = MemorySnapshot(files), wrapped_builds.move(random, files)
        current = random.choice([tree, Overlay(tree, mapping.renames(tree))])
        with monkeypatch.context() as patch:
            patch.setattr(limits, "CMAKE_CALLS_BEFORE_REMEMBERING", 10**9)
            in_full = outcome(tree, current, mapping, Memory())
        assert outcome(tree, current, mapping, Memory()) == in_full, mapping.rules
        assert outcome(tree, current, mapping, Cache()) == in_full, mapping.rules
        files = wrapped_builds.edited(random, files)


@pytest.mark.parametrize(
    "use",
    [
        'file(WRITE ${CMAKE_BINARY_DIR}/unity.c "#include \\"${last}\\"")',
        "add_custom_target(count COMMAND wc ${last})",
        'set(flags "-include ${last}")',
        "set(beside ${last}.in)",
        "install(FILES ${last} DESTINATION src)",
    ],
)
def test_a_path_that_a_replayed_call_made_is_not_taken_for_lost(use: str) -> None:
    code = "function(note name)\nset(last ${CMAKE_SOURCE_DIR}/${name}.c CACHE INTERNAL doc)\nendfunction()\n"
    code += "".join(f"note(part{number})\n" for number in range(9)) + f"{use}\nadd_library(a old.c)\n"
    sources = dict.fromkeys(["old.c", "part8.c.in", *(f"part{number}.c" for number in range(9))], b"\n")
    tree = MemorySnapshot(sources | {"CMakeLists.txt": code.encode()})
    contents, findings = outcome(tree, tree, Mapping({"old.c": "new.c"}), Memory())
    assert contents == {"CMakeLists.txt": code.replace("old.c", "new.c").encode()}
    assert not findings


def test_an_edit_to_one_list_file_loses_only_its_own_calls() -> None:
    calls = "".join(f"library(@{number})\n" for number in range(20))
    top = "function(library name)\nadd_library(${name} ${name}.c)\nendfunction()\nsubdirs(a b)\n"
    texts = {f"{name}/CMakeLists.txt": calls.replace("@", name) for name in "ab"} | {"CMakeLists.txt": top}
    files = {path: text.encode() for path, text in texts.items()}
    read(files, cache := Cache(), is_narrow=True)
    cache.save()
    assert replayed(read(files, Cache(), is_narrow=True)) == 40 - limits.CMAKE_CALLS_BEFORE_REMEMBERING
    files["a/CMakeLists.txt"] = b"link_libraries(m)\n" + files["a/CMakeLists.txt"]
    assert replayed(read(files, Cache(), is_narrow=True)) == 20


def test_the_calls_inside_a_large_one_are_replayed() -> None:
    code = """function(library name)\nadd_library(${name} ${name}.c)\nendfunction()
        function(all)\nforeach(number RANGE 99)\nlibrary(a${number})\nendforeach()\nendfunction()
        all()"""
    files, memory = {"CMakeLists.txt": code.encode()}, Memory()
    first, again = read(files, memory, is_narrow=True), read(files, memory, is_narrow=True)
    assert replayed(again) > 50
    assert again.build == first.build


@pytest.mark.parametrize(
    "code",
    [
        "add_library(a a.c)",
        "install(FILES README.md DESTINATION doc)",
        "set(name README)\ninstall(FILES ${name}.md DESTINATION doc)",
        "file(GLOB all *)\ninstall(FILES ${all} DESTINATION doc)",
        "file(GLOB some READ*)\ninstall(FILES ${some} DESTINATION doc)",
        "install(DIRECTORY . DESTINATION doc)",
        "install(DIRECTORY ${PROJECT_SOURCE_DIR}/ DESTINATION doc)",
        "set(here ./)\ninstall(DIRECTORY ${here} DESTINATION doc)",
    ],
)
def test_a_build_that_is_not_run_for_a_document_would_have_said_nothing(
    code: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    tree = MemorySnapshot({"CMakeLists.txt": code.encode(), "a.c": b"\n", "README.md": b"\n"})
    mapping = Mapping({"README.md": "GUIDE.md"})
    quick = outcome(tree, tree, mapping, Memory())
    monkeypatch.setattr(evaluator, "is_out_of_reach", lambda tree, focus: False)
    assert quick == outcome(tree, tree, mapping, Memory())


def test_the_audit_sees_a_name_in_a_build_that_was_wrongly_not_run(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(evaluator, "is_out_of_reach", lambda tree, focus: True)
    tree = MemorySnapshot({"CMakeLists.txt": b"install(FILES README.md DESTINATION doc)", "README.md": b"\n"})
    edited = {"CMakeLists.txt": b"install(FILES GUIDE.md DESTINATION doc)"}
    assert outcome(tree, tree, Mapping({"README.md": "GUIDE.md"}), Memory())[0] == edited


def test_the_oldest_files_make_room(cache_directory: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "CACHE_BYTES", 3 * 4096)
    for number in range(10):
        (cache := Cache()).remember(str(number), "key", number)
        cache.save()
    assert len(list(cache_directory.iterdir())) == 3


@pytest.fixture
def repo(make_repo: Callable[[Files], Repo], preloaded: None) -> Repo:
    return make_repo(wrapped_builds.project(Random(0)))


MOVE = ("move", "-n", "shared/common.c", "shared/base.c")


@pytest.mark.parametrize(
    "damage",
    ["truncate -s 40 $file", "echo x > $file", "rm $file; mkdir $file", "rm -rf $cache; touch $cache"],
)
def test_a_damaged_cache_is_not_used(repo: Repo, cache_directory: Path, damage: str) -> None:
    first = repo.relocate(*MOVE)
    assert list(cache_directory.iterdir())
    repo.shell(f"cache={cache_directory}; for file in $cache/*; do {damage}; done")
    again = repo.relocate(*MOVE)
    assert (again.stdout, again.stderr) == (first.stdout, first.stderr)


def test_runs_at_once_share_it(repo: Repo) -> None:
    command = "relocate " + " ".join(MOVE)
    repo.shell(f"{command} > ../1 & one=$!; {command} > ../2; wait $one; {command} > ../3")
    assert repo.read("../1") == repo.read("../2") == repo.read("../3") != ""


def test_no_cache(repo: Repo, cache_directory: Path) -> None:
    before = read_tree(repo.root.parent)
    repo.relocate(*MOVE, "--no-cache")
    assert read_tree(repo.root.parent) == before
    repo.git("mv", *MOVE[2:])
    repo.relocate("check", "--no-cache", status=1)
    repo.relocate("fix", "--no-cache")
    assert not cache_directory.exists()
    repo.git("rm", "-q", "README.md")
    repo.relocate("check")
    assert cache_directory.exists()
