"""What each command computes, judged by `cmake -P`. The evaluator must know it, and not only allow for it."""

import subprocess

import pytest

from relocate.languages.cmake.evaluation.evaluator import evaluate
from tests.support.snapshots import MemorySnapshot

# Each sets R, from the list L and the string S.
COMMANDS = [
    "list(LENGTH L R)",
    "list(FIND L a R)",
    "list(FIND L z R)",
    "list(SUBLIST L 1 2 R)",
    "list(SUBLIST L 1 -1 R)",
    "list(JOIN L - R)",
    "list(REMOVE_AT L 0 -1)\nset(R ${L})",
    "list(INSERT L 1 x)\nset(R ${L})",
    "list(PREPEND L x)\nset(R ${L})",
    "list(REVERSE L)\nset(R ${L})",
    "list(SORT L)\nset(R ${L})",
    "set(R ${L} ${L})\nlist(REMOVE_DUPLICATES R)",
    'string(REGEX MATCH "[a-z]+_" R ${S})',
    'string(REGEX MATCH "(t.o)_(.*)" all ${S})\nset(R ${CMAKE_MATCH_2})',
    "string(LENGTH ${S} R)",
    "string(FIND ${S} _ R REVERSE)",
    "string(CONCAT R ${S} _ x)",
    "string(MAKE_C_IDENTIFIER a.b R)",
    "string(GENEX_STRIP ${S} R)",
    'string(REPLACE ";" "+" R "${L}")',
    'separate_arguments(R UNIX_COMMAND "x y")',
    'math(EXPR R "2 * 3")',
    "set(R x)\nunset(R)\nlist(APPEND R y)",
    "set(name L)\nset(R ${${name}})",
    "foreach(x y IN ZIP_LISTS L L)\nlist(APPEND R ${x}${y})\nendforeach()",
    "foreach(x RANGE 1 5 2)\nlist(APPEND R n${x})\nendforeach()",
    "foreach(x IN ITEMS p q)\nlist(APPEND R ${x})\nbreak()\nendforeach()",
    'set(n 0)\nwhile(n LESS 3)\nmath(EXPR n "${n} + 1")\nendwhile()\nset(R ${n})',
    "block(PROPAGATE R)\nset(R x)\nendblock()",
    "cmake_language(CALL set R x)",
]
CONDITIONS = [
    'S MATCHES "^one_(t.o)" AND CMAKE_MATCH_1 STREQUAL "two"',
    'S MATCHES "^two"',
    '"a" IN_LIST L',
    '"z" IN_LIST L',
    "DEFINED S",
    "NOT L OR S",
    "1 OR 0 AND 0",
    "1 OR (0 AND 0)",
    "NOT (S AND OFF)",
    "x-NOTFOUND",
    "2 GREATER_EQUAL 10",
    "IS_ABSOLUTE /usr",
]
COMMANDS += [f"if({condition})\nset(R yes)\nelse()\nset(R no)\nendif()" for condition in CONDITIONS]


def script(code: str, report: str) -> str:
    body = f'set(L c a b)\nset(S one_two_three)\nset(R "")\n{code}\n{report}'
    return f"cmake_policy(VERSION 3.25)\nfunction(run)\n{body}\nendfunction()\nrun()\n"


@pytest.mark.parametrize("code", COMMANDS)
def test_the_value_is_the_one_that_cmake_computes(code, tmp_path):
    (tmp_path / "script.cmake").write_text(script(code, 'message("${R}")'))
    real = subprocess.run(
        ["cmake", "-P", tmp_path / "script.cmake"], capture_output=True, text=True, check=True
    )

    tree = MemorySnapshot({"CMakeLists.txt": script(code, "add_library(x ${R})").encode()})
    sources = evaluate(tree).targets["x"].sources

    assert [use.word.text for use in sources] == real.stderr.strip().split(";")
