"""The cases that are one plain move, planned in memory. tests/test_cases.py runs them for real."""

import pytest

from tests.support.cases import Side
from tests.support.in_memory import applied, contents, moves_in_memory, tree_of


@pytest.mark.parametrize("move", moves_in_memory(), ids=lambda move: move.case.name)
def test_case(move):
    (command,) = move.case.commands

    plan = move.plan()

    assert int(bool(plan.errors)) in command.statuses, "\n".join(map(str, plan.findings))
    if "exact" in move.case.judges:
        assert contents(applied(plan, move.tree)) == contents(tree_of(move.case, Side.AFTER))
    if command.finds is not None:
        found = [f"{found.path}:{found.line} {found.severity} {found.code}" for found in plan.findings]
        assert sorted(found) == sorted(command.finds), "\n".join(map(str, plan.findings))
