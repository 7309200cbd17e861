"""CMake code that would run for ever, or that no build reaches, is left quickly and never in silence."""

import pytest

from relocate.core import limits
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.plan import Plan
from relocate.plan import planner
from tests.support.snapshots import MemorySnapshot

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
