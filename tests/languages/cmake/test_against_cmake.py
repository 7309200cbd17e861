"""The static evaluator and its signatures, judged by CMake itself."""

import subprocess
from functools import cache

import pytest

from relocate.languages.cmake.evaluation.evaluator import evaluate
from relocate.languages.cmake.evaluation.signatures import PROPERTY_ROLES, SIGNATURES
from relocate.languages.cmake.read import search_paths
from relocate.verify.cmake import CMakeBuild
from relocate.verify.scratch import export
from tests.support.snapshots import MemorySnapshot

SOURCES = ["main.c", "src/a.c", "src/b.c", "src/net/c.c", "src/net/d.c", "sub/s.c", "sub/deep/t.c"]

PROJECTS = {
    "path commands": """
        get_filename_component(NET src/x/../net ABSOLUTE)
        get_filename_component(SRC ${NET} DIRECTORY)
        get_filename_component(STEM x/a.tar.gz NAME_WE)
        cmake_path(APPEND NET d.c OUTPUT_VARIABLE D)
        cmake_path(REPLACE_FILENAME D c.c OUTPUT_VARIABLE C)
        cmake_path(GET D PARENT_PATH UP)
        set(B src/b.h)
        cmake_path(REPLACE_EXTENSION B c)
        file(RELATIVE_PATH S ${SRC} ${CMAKE_SOURCE_DIR}/sub/s.c)
        add_library(x ${SRC}/${STEM}.c ${B} ${C} ${D} src/${S})
        target_include_directories(x PRIVATE ${UP})
    """,
    "lists and strings": """
        set(L A.h b.h gone.h "net/c.h")
        list(REMOVE_ITEM L gone.h)
        list(TRANSFORM L TOLOWER AT 0)
        list(TRANSFORM L REPLACE "^(.*)\\\\.h$" "src/\\\\1.c")
        list(POP_BACK L LAST)
        list(GET L -1 B)
        string(REPLACE " " ";" MORE "main.c sub/s.c")
        list(FILTER MORE EXCLUDE REGEX "^sub")
        string(SUBSTRING "--sub/deep/t.c" 2 -1 T)
        string(JOIN / D src net d.c)
        add_library(x ${L} ${MORE})
        add_library(y ${LAST} ${B} ${T} ${D})
    """,
    "functions, macros and scopes": """
        function(library name)
          cmake_parse_arguments(PARSE_ARGV 1 ARG "NESTED" "DIR" "SOURCES")
          if(ARG_NESTED)
            set(ARG_DIR ${ARG_DIR}/net)
          endif()
          foreach(source IN LISTS ARG_SOURCES)
            if(source STREQUAL "skip.c")
              continue()
            endif()
            list(APPEND all ${ARG_DIR}/${source})
          endforeach()
          add_library(${name} ${all})
          set(LAST ${all} PARENT_SCOPE)
        endfunction()
        macro(remember)
          set(KEPT ${ARGN})
        endmacro()
        library(x DIR src SOURCES a.c skip.c b.c)
        library(y NESTED DIR src SOURCES c.c)
        remember(main.c ${LAST})
        block()
          set(KEPT src/a.c)
        endblock()
        add_library(z ${KEPT} ${all})
    """,
    "globs": """
        file(GLOB FLAT src/*.c)
        file(GLOB_RECURSE DEEP RELATIVE ${CMAKE_SOURCE_DIR} sub/[st].c)
        aux_source_directory(src/net AUX)
        file(GLOB WILD */*/?.c)
        add_library(x ${FLAT})
        add_library(y ${DEEP} ${AUX})
        add_library(z ${WILD})
    """,
    "inherited search paths": """
        add_library(base INTERFACE)
        target_include_directories(base INTERFACE $<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/src>
          $<INSTALL_INTERFACE:sub>)
        target_sources(base INTERFACE src/b.c)
        add_library(p::base ALIAS base)
        add_library(mid src/a.c)
        target_include_directories(mid PRIVATE src/net PUBLIC sub/deep)
        target_link_libraries(mid PRIVATE p::base)
        add_library(top main.c)
        target_link_libraries(top PUBLIC mid)
        add_library(sets src/net/c.c)
        target_sources(sets PUBLIC FILE_SET HEADERS BASE_DIRS src/net)
        add_subdirectory(sub)
        include_directories(${CMAKE_BINARY_DIR})
    """,
}
SUBDIRECTORY = """
    set(CMAKE_INCLUDE_CURRENT_DIR ON)
    add_library(inner s.c)
    target_link_libraries(inner sets)
    target_sources(top PRIVATE deep/t.c)
"""


@pytest.mark.parametrize("name", PROJECTS)
def test_evaluation_agrees_with_the_file_api(name, tmp_path):
    files = dict.fromkeys(SOURCES, b"")
    files["CMakeLists.txt"] = f"cmake_minimum_required(VERSION 3.25)\nproject(p C){PROJECTS[name]}".encode()
    if "add_subdirectory" in PROJECTS[name]:
        files["sub/CMakeLists.txt"] = SUBDIRECTORY.encode()
    snapshot = MemorySnapshot(files)
    real = CMakeBuild(tmp_path.resolve() / "source")
    export(snapshot, real.source, {})
    real.configure("", [])

    units = {name: unit for name, unit in search_paths.units(evaluate(snapshot)).items() if unit.sources}

    compiled = {name: target for name, target in real.targets.items() if target.sources}
    assert {name: unit.sources for name, unit in units.items()} == {
        name: target.sources for name, target in compiled.items()
    }
    for name, target in compiled.items():
        assert {root.path for root in units[name].search_path} == target.include_directories, name


@cache
def cmake_help(*arguments):
    return subprocess.run(["cmake", *arguments], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_keyword_is_in_the_commands_documentation(name):
    signature = SIGNATURES[name]
    command, *subcommand = name.split()
    documentation = cmake_help("--help-command", command)
    keywords = [*subcommand, *signature.flags, *signature.one, *signature.many]
    if "<HASH>" in documentation:
        documentation += cmake_help("--help-command", "string")  # which lists the hashes
    assert documentation
    assert [keyword for keyword in keywords if keyword not in documentation] == []


def test_every_property_is_one_of_cmakes_or_qts():
    assert set(PROPERTY_ROLES) - set(cmake_help("--help-property-list").split()) == {"QT_RESOURCE_ALIAS"}
