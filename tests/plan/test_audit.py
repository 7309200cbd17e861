"""The audit, against rewriters that are made to decide wrongly. It must report every such decision."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest

from relocate.core.draft import Draft
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.languages.cmake.rewrite.rewriter import CMakeRewriter
from relocate.languages.cpp.rewrite.rewriter import CppRewriter
from relocate.languages.links.rewrite import LinkRewriter
from relocate.languages.python.rewrite.rewriter import ManifestRewriter, PythonRewriter
from relocate.plan import planner
from relocate.traced.rewrite.trials import Trials
from tests.support.snapshots import MemorySnapshot

pytestmark = pytest.mark.quick

SOURCES = {
    "main.c": '#include "net/a.h"\n#include <net/b.h>\n',
    "net/a.h": '#include "../log.h"\n',
    "net/b.h": "int b;\n",
    "net/a.c": "int a;\n",
    "net/deep/c.c": "int c;\n",
    "net/table.txt": "1\n",
    "log.h": "int log;\n",
    "other/a.h": "int other;\n",
    "other/a.c": "int other;\n",
    "other/table.txt": "2\n",
}
MOVE = Mapping({"net": "io/wire", "zoo/net": "zoo/io/wire"})
PROJECT = "project(p C)\ninclude_directories(.)\nadd_executable(app main.c)\n"


def cmake(code, **more):
    return {"CMakeLists.txt": PROJECT + code, **more}


def python(code, **more):
    inits = {f"{package}/__init__.py": "" for package in ("zoo", "zoo/net", "zoo/other")}
    modules = {"zoo/net/a.py": "from .. import log\nA = 1\n", "zoo/other/a.py": "A = 2\n", "zoo/log.py": ""}
    return {"run.py": code, **inits, **modules, **more}


# The files besides the sources, the file and text of the edit that goes wrong, and another path that exists.
DECISIONS = {
    "include, with no build": ({}, "main.c", "net/a.h", "other/a.h"),
    "include, with a build": (cmake(""), "main.c", "net/a.h", "other/a.h"),
    "angled include": (cmake(""), "main.c", "net/b.h", "log.h"),
    "include from a moved file": ({}, "net/a.h", "../log.h", "b.h"),
    "include in a macro": ({"m.c": '#define NAME "net/b.h"\n#include NAME\n'}, "m.c", "net/b.h", "log.h"),
    "source": (cmake("add_library(x net/a.c)"), "CMakeLists.txt", "net/a.c", "other/a.c"),
    "directory in a variable": (
        cmake("set(D net)\nadd_library(x ${D}/a.c)"),
        "CMakeLists.txt",
        "net",
        "other",
    ),
    "source in a loop": (
        cmake("foreach(s net/a)\nadd_library(x ${s}.c)\nendforeach()"),
        "CMakeLists.txt",
        "net/a",
        "other/a",
    ),
    "search root": (cmake("include_directories(net)"), "CMakeLists.txt", "net", "other"),
    "subdirectory": (
        cmake("add_subdirectory(net)", **{"net/CMakeLists.txt": "", "other/CMakeLists.txt": ""}),
        "CMakeLists.txt",
        "net",
        "other",
    ),
    "template": (
        cmake("configure_file(net/table.txt t)"),
        "CMakeLists.txt",
        "net/table.txt",
        "other/table.txt",
    ),
    "word of a command": (
        cmake("add_test(t cat ${CMAKE_SOURCE_DIR}/net/table.txt)"),
        "CMakeLists.txt",
        "/net/table.txt",
        "/other/table.txt",
    ),
    "unused value": (
        cmake("set(CPACK_X net/table.txt)"),
        "CMakeLists.txt",
        "net/table.txt",
        "other/table.txt",
    ),
    "path with an unknown part": (cmake("add_library(x net/${CPU}/c.c)"), "CMakeLists.txt", "net/", "other/"),
    "make's source": ({"Makefile": "app: net/a.o\n"}, "Makefile", "net/a.o", "other/a.o"),
    "make's directory": ({"Makefile": "D = net\napp: $(D)/a.c\n"}, "Makefile", "net", "other"),
    "automake's source": (
        {"Makefile.am": "bin_PROGRAMS = p\np_SOURCES = net/a.c\n"},
        "Makefile.am",
        "net/a.c",
        "other/a.c",
    ),
    "meson's source": ({"meson.build": "library('x', 'net/a.c')\n"}, "meson.build", "net/a.c", "other/a.c"),
    "meson's search root": ({"meson.build": "include_directories('net')\n"}, "meson.build", "net", "other"),
    "bazel's source": (
        {"BUILD": 'cc_library(name = "x", srcs = ["net/a.c"])\n'},
        "BUILD",
        "net/a.c",
        "other/a.c",
    ),
    "symbolic link": ({"link": "net/a.h"}, "link", "net/a.h", "other/a.h"),
    "Python import": (python("from zoo.net import a"), "run.py", "zoo.net", "zoo.other"),
    "Python import of a module": (python("import zoo.net.a as a"), "run.py", "zoo.net.a", "zoo.other.a"),
    "use of an imported module": (python("import zoo\nzoo.net.a.A"), "run.py", "zoo.net", "zoo.other"),
    "relative import": (python(""), "zoo/net/a.py", "..", "."),
    "module in a string": (python("patch('zoo.net.a.A')"), "run.py", "zoo.net", "zoo.other"),
    "package with data": (
        python(
            "",
            **{
                "setup.py": "setup(packages=find_packages(), package_data={'zoo.net': ['*.txt']})",
                "zoo/net/t.txt": "",
            },
        ),
        "setup.py",
        "zoo.net",
        "zoo.other",
    ),
    "Cython extern": ({"m.pyx": 'cdef extern from "net/a.h": pass'}, "m.pyx", "net/a.h", "other/a.h"),
}


def tree_with(files):
    return MemorySnapshot(
        {path: text.encode() for path, text in (SOURCES | files).items()}, files.keys() & {"link"}
    )


@contextmanager
def going_wrong(path, old, new):
    """The edit of `old` in `path` writes `new`, or with None only claims to be made. Yields those struck."""
    struck, replace = [], Draft.replace

    def wrong(draft, file, start, end, text, *rest):
        if (file, draft.source(file)[start:end]) != (path, old.encode()):
            return replace(draft, file, start, end, text, *rest)
        struck.append(text)
        return new is None or replace(draft, file, start, end, new, *rest)

    # A build's later repairs would make up for the wrong edit.
    with patch.object(Draft, "replace", wrong), patch.object(Trials, "make_first", return_value=False):
        yield struck


@pytest.mark.parametrize("fault", ["skip the edit", "write another path", "write garbage"])
@pytest.mark.parametrize("name", DECISIONS)
def test_a_wrong_edit_is_reported(name, fault):
    files, path, old, other = DECISIONS[name]
    tree = tree_with(files)
    assert planner.plan(tree, tree, MOVE, Options()).findings == []

    new = {"skip the edit": None, "write another path": other, "write garbage": "zz9/plural"}[fault]
    with going_wrong(path, old, new) as struck:
        plan = planner.plan(tree, tree, MOVE, Options())

    assert struck
    assert MOVE(path) in {found.path for found in plan.errors}


@pytest.mark.parametrize(
    ("rewriter", "files", "broken"),
    [
        (CppRewriter, {}, {"main.c", "io/wire/a.h"}),
        (CMakeRewriter, cmake("add_library(x net/a.c)"), {"CMakeLists.txt"}),
        (CMakeRewriter, cmake("file(GLOB S net/*.c)\nadd_library(x ${S})"), {"CMakeLists.txt"}),
        (PythonRewriter, python("import zoo.net"), {"run.py", "zoo/io/wire/a.py"}),
        (ManifestRewriter, {"MANIFEST.in": "graft net"}, {"MANIFEST.in"}),
        (LinkRewriter, {"link": "net/a.h"}, {"link"}),
    ],
)
def test_a_rewriter_that_does_nothing_is_reported(rewriter, files, broken):
    tree = tree_with(files)

    with patch.object(rewriter, "rewrite"):
        plan = planner.plan(tree, tree, MOVE, Options())

    assert {found.path for found in plan.errors} == broken


def test_a_needless_edit_of_another_include_is_reported():
    tree = tree_with({"far.c": '#include "log.h"\n'})

    def meddle(rewriter):
        rewriter.draft.replace("far.c", 10, 15, "other/a.h", "include", "")

    with patch.object(LinkRewriter, "rewrite", meddle):
        plan = planner.plan(tree, tree, MOVE, Options())

    assert [found.path for found in plan.errors] == ["far.c"]


def test_a_renamed_test_that_keeps_its_old_name_elsewhere_is_reported():
    loop = (
        "foreach(d net)\nadd_test(NAME t_${d} COMMAND cat ${CMAKE_SOURCE_DIR}/${d}/table.txt)\nendforeach()\n"
    )
    tree = tree_with(cmake(loop + "set_tests_properties(t_net PROPERTIES TIMEOUT 1)"))
    mapping = Mapping({"net": "wire"})

    with going_wrong("CMakeLists.txt", "t_net", None) as struck:
        plan = planner.plan(tree, tree, mapping, Options())

    assert struck == ["t_wire"]
    assert [(found.line, found.code) for found in plan.errors] == [(7, "target-changed")]
