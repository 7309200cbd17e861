"""No text in a build file crashes or stalls the planner, and no way of saving it changes the plan."""

import random
import re

import pytest

from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.plan import planner
from tests.support.in_memory import contents, moves_in_memory
from tests.support.snapshots import MemorySnapshot

pytestmark = pytest.mark.quick

TOPICS = ("make/", "automake/", "meson/", "bazel/")
MOVES = [move for move in moves_in_memory() if move.case.name.startswith(TOPICS)]
TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)

EXTREMES = {
    "nested variables": ("Makefile", "X = " + "$(" * 3000 + ")" * 3000 + "\napp: $(X)"),
    "nested conditionals": ("Makefile", "ifdef A\n" * 3000 + "X += a\n" + "endif\n" * 3000),
    "overrides": ("Makefile", "ifdef A\nX = a\nendif\n" * 2000 + "app: $(X)"),
    "doubling": ("Makefile", "X := a\n" + "X := $(X) $(X)\n" * 20 + "app: $(firstword $(X))"),
    "endless eval": ("Makefile", "define f\n$$(eval $$(call f))\nendef\n$(eval $(call f))"),
    "endless call": ("Makefile", "f = $(call f,$(1)a) $(call f,b$(1))\napp: $(call f,x)"),
    "includes itself": ("Makefile.am", "include Makefile.am"),
    "long sum": ("meson.build", "x = 'a'" + " + 'a'" * 3000),
    "nested lists": ("meson.build", "x = " + "[" * 3000 + "]" * 3000),
    "doubled lists": ("meson.build", "x = ['a']\n" + "x = [x, x]\n" * 60 + "files(x)"),
    "nested calls": ("BUILD", "x = " + "f(" * 190 + ")" * 190),
}


def damaged(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(rng.randint(1, 4) if tokens else 0):
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.randint(0, 2)] = rng.choices(tokens, k=rng.randint(1, 2))
    return b"".join(tokens)


def plan_damaged(move, rng):
    files = {path: damaged(text, rng) for path, text in contents(move.tree).items()}
    tree = MemorySnapshot(files)
    return planner.plan(tree, tree, move.mapping, move.options)


@pytest.mark.parametrize("move", MOVES, ids=lambda move: move.case.name)
def test_a_damaged_case_is_still_planned(move):
    plan = plan_damaged(move, random.Random(move.case.name))

    assert plan.pending == move.mapping.renames(move.tree)


@pytest.mark.parametrize(("path", "text"), EXTREMES.values(), ids=EXTREMES)
def test_the_rest_of_a_tree_follows_past_an_extreme_build_file(path, text):
    tree = MemorySnapshot({path: text.encode(), "a.h": b"", "main.c": b'#include "a.h"\n'})

    plan = planner.plan(tree, tree, Mapping({"a.h": "b.h"}), Options())

    assert plan.contents == {"main.c": b'#include "b.h"\n'}


SAVED = {
    "crlf": lambda text: text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "no last newline": lambda text: text.rstrip(b"\r\n"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("move", MOVES, ids=lambda move: move.case.name)
def test_the_way_a_file_is_saved_changes_nothing_else(move, save):
    tree = MemorySnapshot({path: save(text) for path, text in contents(move.tree).items()})
    usual = move.plan()

    plan = planner.plan(tree, tree, move.mapping, move.options)

    edited = usual.contents.keys() & set(map(move.mapping, tree.modes))
    assert {path: plan.contents[path] for path in edited} == {
        path: save(usual.contents[path]) for path in edited
    }
    assert plan.findings == usual.findings
