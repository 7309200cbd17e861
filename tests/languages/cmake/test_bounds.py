"""CMake code that would run for ever, or that no build reaches, is left quickly and never in silence."""

import pytest

from relocate.core import limits
from relocate.core.focus import Focus
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.plan import Plan
from relocate.core.reading import Project
from relocate.core.snapshot import Overlay
from relocate.languages.cmake.evaluation.evaluator import evaluate
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.plan import planner
from tests.support.snapshots import MemorySnapshot

pytestmark = pytest.mark.quick

NESTED_LOOPS = "foreach(i RANGE 9999)\nforeach(j RANGE 9999)\nset(x ${i}${j})\nendforeach()\nendforeach()\n"


def plan(files: dict[str, str], old: str, new: str) -> Plan:
    tree = MemorySnapshot({path: text.encode() for path, text in files.items()})
    return planner.plan(tree, tree, Mapping({old: new}), Options())


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "CMAKE_STATEMENT_WORK", 100)
    monkeypatch.setattr(limits, "CMAKE_UNREACHED_FILES", 1)


def test_a_statement_that_runs_too_long_is_a_gap_and_the_rest_is_read() -> None:
    files = {"CMakeLists.txt": NESTED_LOOPS + "add_library(t old/a.c)\n", "old/a.c": "", "old/b.c": ""}
    result = plan(files, "old", "new")
    assert result.contents["CMakeLists.txt"].endswith(b"add_library(t new/a.c)\n")
    assert {finding.code for finding in result.errors} == {"limit"}
    assert all("old/b.c" in finding.message for finding in result.errors)


def test_a_loop_is_not_charged_with_the_directories_that_it_adds() -> None:
    files = {
        "CMakeLists.txt": "foreach(d a b)\nadd_subdirectory(${d})\nendforeach()\n",
        "b/x.c": "",
        "b/y.c": "",
    }
    files |= {f"{name}/CMakeLists.txt": "set(x 1)\n" * 200 + f"add_library({name} x.c)\n" for name in "ab"}
    assert plan(files, "b/y.c", "b/z.c").findings == []
    assert plan(files, "b/x.c", "b/z.c").contents["b/CMakeLists.txt"].endswith(b"add_library(b z.c)\n")


def test_of_many_unreached_files_only_those_are_run_that_may_matter() -> None:
    files = {
        "CMakeLists.txt": "project(p C)\n",
        "endless.cmake": NESTED_LOOPS,
        "names.cmake": "add_library(t old/a.c)\n",
        "example/CMakeLists.txt": "project(e C)\ninclude_directories(..)\nadd_library(e e.c)\n",
        "example/e.c": "#include <old/a.h>\n",
    }
    result = plan(files | dict.fromkeys(["old/a.c", "old/a.h", "old/unlisted.c"], ""), "old", "new")
    assert result.findings == []
    assert result.contents == {
        "names.cmake": b"add_library(t new/a.c)\n",
        "example/e.c": b"#include <new/a.h>\n",
    }


@pytest.mark.parametrize(
    ("files", "is_run"),
    [
        ({"CMakeLists.txt": "# See README.md\nfile(GLOB all ${somewhere}/* *.c)\n"}, False),
        ({"CMakeLists.txt": "install(FILES ${name}.md DESTINATION doc)\n"}, True),
        ({"CMakeLists.txt": "set(name README)\n"}, True),
        ({"CMakeLists.txt": "file(GLOB some R*)\n"}, True),
        ({"CMakeLists.txt": "", "a.c": '#embed "README.md"\n'}, True),
        ({"CMakeLists.txt": "", "files.txt": "README.md\n"}, True),
    ],
)
def test_a_document_that_no_code_can_tell_needs_no_evaluation(files: dict[str, str], is_run: bool) -> None:
    tree = MemorySnapshot({path: text.encode() for path, text in (files | {"README.md": ""}).items()})
    focus = Focus(files=["README.md", "OVERVIEW.md"], find_holders=lambda: set(files), is_narrow=True)
    assert bool(evaluate(tree, focus).files_read) == is_run


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [("other.h", "inc/other.h", True), ("probed.h", "b.h", False), ("other.h", "other.c", False)],
)
def test_an_evaluation_is_kept_if_the_tree_gives_the_same_answers(old: str, new: str, is_kept: bool) -> None:
    code = (
        b"file(GLOB all *.c)\nforeach(i 1)\nif(EXISTS ${CMAKE_SOURCE_DIR}/probed.h)\nendif()\nendforeach()\n"
    )
    tree = MemorySnapshot({"CMakeLists.txt": code, "probed.h": b"", "other.h": b""})
    project = Project(tree)
    before = project.reading(CMakeReading).evaluation
    after = project.on(Overlay(tree, {old: new})).reading(CMakeReading).evaluation
    assert (after.uses is before.uses) == is_kept
