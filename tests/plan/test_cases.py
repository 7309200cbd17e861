"""The cases that are one plain move, planned in memory. tests/test_cases.py runs them for real."""

import pytest

from tests.support.in_memory import check_plan, moves_in_memory

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("move", moves_in_memory(), ids=lambda move: move.case.name)
def test_case(move):
    check_plan(move.case, move.plan(), move.tree)
