"""The edits that are chosen without a second reading of the build are those of the whole plan."""

import pytest

from relocate.core import limits
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.languages.cmake.read import reading
from relocate.plan import planner
from tests.support.in_memory import moves_in_memory
from tests.support.snapshots import MemorySnapshot

pytestmark = pytest.mark.quick

SOURCES = {
    "src/a.c": '#include "a.h"\n',
    "src/b.c": "",
    "include/a.h": "",
    "include/b.h": "",
    "lib/x.txt": "",
}
LISTED = "add_library(a src/a.c src/b.c)\ninclude_directories(include)\n"
GLOBBED = "file(GLOB all src/*.c)\nlist(FILTER all EXCLUDE REGEX /b)\nadd_library(a ${all})\n"
INSTALLED = LISTED + 'install(DIRECTORY include/ DESTINATION include PATTERN "*_private.h" EXCLUDE)\n'


@pytest.fixture(autouse=True)
def _every_build_is_slow(monkeypatch):
    monkeypatch.setattr(limits, "CMAKE_SLOW_WORK", 0)


def prepared(build):
    files = {path: text.encode() for path, text in (SOURCES | {"CMakeLists.txt": build}).items()}
    project = planner.project_of(MemorySnapshot(files), Options())
    planner.prepare(project)
    return project


@pytest.mark.parametrize("step", [5, pytest.param(1, marks=pytest.mark.exhaustive)])
def test_a_case_that_is_foreseen_gets_the_edits_of_the_whole_plan(step):
    count = 0
    for move in (move for move in moves_in_memory()[::step] if "CMakeLists.txt" in move.tree):
        if foreseen := planner.foresee(
            planner.project_of(move.tree, move.options), move.mapping, move.options
        ):
            assert foreseen.contents == move.plan().contents, move.case.name
            count += 1
    assert count > 100 / step, "hardly a case is foreseen any more"


@pytest.mark.parametrize(
    ("build", "old", "new"),
    [
        (LISTED, "src/a.c", "src/c.c"),
        (LISTED, "src/b.c", "lib/b.c"),
        (LISTED, "include/a.h", "include/c.h"),
        (GLOBBED, "src/a.c", "src/c.c"),
        (
            "file(GLOB h . include/*.h)\nfile(GLOB c . src/*.c)\nadd_library(a ${c})\n",
            "include/b.h",
            "include/c.h",
        ),
        (INSTALLED, "include/a.h", "include/c.h"),
        ("set(n a)\nadd_library(${n} src/${n}.c)\nlink_libraries(a)\n", "src/a.c", "src/c.c"),
    ],
)
def test_a_plain_rename_evaluates_nothing(build, old, new, monkeypatch):
    project, mapping = prepared(build), Mapping({old: new})
    whole = planner.plan(project.tree, project.tree, mapping, Options())
    monkeypatch.delattr(reading, "evaluate")
    assert planner.foresee(project, mapping, Options()).contents == whole.contents


@pytest.mark.parametrize(
    ("build", "old", "new"),
    [
        pytest.param(LISTED, "include", "api", id="a search root moves"),
        pytest.param(LISTED, "CMakeLists.txt", "lib/CMakeLists.txt", id="a list file moves"),
        pytest.param(LISTED, "include/a.h", "lib/include/a.h", id="the build gains a root"),
        pytest.param(GLOBBED, "src/a.c", "lib/a.c", id="a source leaves a glob"),
        pytest.param(GLOBBED, "lib/x.txt", "src/x.c", id="a source enters a glob"),
        pytest.param(GLOBBED, "src/b.c", "src/c.c", id="a source gets past a filter"),
        pytest.param(INSTALLED, "include/a.h", "include/a_private.h", id="a header is installed no more"),
        pytest.param(INSTALLED, "include/a.h", "include/sub/a.h", id="a header is installed elsewhere"),
        pytest.param(
            "install(FILES include/a.h RENAME a.h DESTINATION include)\n",
            *("include/a.h", "include/c.h"),
            id="a rule gives the installed name",
        ),
        pytest.param(
            LISTED + "foreach(n c)\nif(EXISTS ${CMAKE_SOURCE_DIR}/src/${n}.c)\nendif()\nendforeach()\n",
            *("src/a.c", "src/c.c"),
            id="the new path was looked for",
        ),
        pytest.param("configure_file(include/a.h made.h)\n", "include/a.h", "include/c.h", id="a template"),
        pytest.param(
            "add_library(a src/a.c) # relocate: ignore\n",
            *("src/a.c", "src/c.c"),
            id="a path cannot be edited",
        ),
    ],
)
def test_a_move_that_changes_the_build_is_not_foreseen(build, old, new):
    assert planner.foresee(prepared(build), Mapping({old: new}), Options()) is None


def test_a_quick_build_is_read_again(monkeypatch):
    monkeypatch.setattr(limits, "CMAKE_SLOW_WORK", 100)
    assert planner.foresee(prepared(LISTED), Mapping({"src/a.c": "src/c.c"}), Options()) is None
