"""The planner on seeded random trees. `tests/fuzz.py` goes on from here with any bytes."""

from random import Random

import pytest

from relocate.core.options import Options
from relocate.core.snapshot import Overlay
from relocate.languages.text.formats import FORMATS, format_of
from relocate.plan.planner import plan
from tests.support.random_trees import HOLDERS, check_plan, random_move


def test_the_trees_hold_every_format():
    assert {format_of(name, b"") for name in HOLDERS} >= set(FORMATS.values())


@pytest.mark.parametrize("first_seed", [0, pytest.param(40, marks=pytest.mark.exhaustive)])
def test_any_move_is_planned(first_seed):
    edits = 0
    for seed in range(first_seed, first_seed + 40):
        tree, mapping = random_move(Random(seed))
        result = check_plan(tree, mapping)
        by_hand = plan(tree, Overlay(tree, mapping.renames(tree)), mapping, Options())
        assert by_hand.renames == result.renames
        edits += len(result.edits)
    assert edits > 40, "the trees no longer hold references"
