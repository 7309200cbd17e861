"""What each of make's functions gives, judged by make itself."""

import subprocess

import pytest

from relocate.languages.make.read.interpreter import Interpreter
from relocate.traced import values
from relocate.traced.model import Model
from tests.support.repos import Repo
from tests.support.snapshots import MemorySnapshot

FILES = dict.fromkeys(["src/a.c", "src/b.c", "src/deep/c.c", "src/d.h"], b"")
VARIABLES = """L = src/a.c lib/b.cc c.h
pair = $(1)-$(2)
choose = $(if $(1),yes,no)
"""
EXPRESSIONS = [
    "$(subst src/,obj/,$(L))",
    "$(subst c,x,$(L))",
    "$(subst :, ,a:b)",
    "$(patsubst %.c,%.o,$(L))",
    "$(L:.c=.o)",
    "$(L:src/%.c=obj/%.o)",
    "$(addprefix top/,$(L))",
    "$(addsuffix .bak,$(L))",
    "$(basename $(L))",
    "$(suffix $(L))",
    "$(dir $(L))",
    "$(notdir $(L))",
    "$(filter %.c %.h,$(L))",
    "$(filter-out %.h,$(L))",
    "$(word 2,$(L))",
    "$(firstword $(L)) $(lastword $(L))",
    "$(foreach each,x y,$(each)/$(each).c)",
    "$(call pair,a,b)",
    "$(call choose,1) $(call choose,)",
    "$(strip  a   b )",
    "$(wildcard src/*.c)",
    "$(shell ls src/*.c)",
    "$(shell find src -name '*.c' | sort)",
    "$(shell dirname src/deep/c.c)",
    "$(abspath src/../src/a.c)",
    "$(shell pwd)/src",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_the_words_are_those_of_make(expression, tmp_path):
    files = FILES | {"Makefile": f"{VARIABLES}R = {expression}\nall: ; @echo $(R)\n".encode()}
    Repo(tmp_path).write(files)
    real = subprocess.run(["make", "-s"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    make = Interpreter(Model(MemorySnapshot(files)), values.anchored(""))
    make.read("Makefile")

    words = [
        word.text.replace(values.ROOT, str(tmp_path.resolve())) for word in values.words(make.value_of("R"))
    ]
    assert words == real.split()
