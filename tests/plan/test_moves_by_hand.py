"""A move made with `git mv` and repaired ends where `move` does, and then needs nothing more."""

import pytest

from relocate.core.plan import BLOCKING_KINDS
from relocate.core.snapshot import Overlay
from relocate.plan import planner
from tests.support.in_memory import applied, contents, moves_in_memory

pytestmark = pytest.mark.quick


def can_be_made_by_hand(move):
    """`fix` has none of these options, and sees a move only if the old paths are gone."""
    renames = move.mapping.renames(move.tree)
    has_options = (
        move.options.target or move.options.new_roots or move.options.forward or move.options.namespaces
    )
    return not has_options and renames.keys().isdisjoint(renames.values())


def errors(plan):
    return {(found.path, found.line, found.code) for found in plan.errors}


def assert_fix_ends_where_move_does(tree, mapping, options):
    moved = planner.plan(tree, tree, mapping, options)
    if any(found.code == "enters-glob" and "kept out" in found.message for found in moved.findings):
        return  # someone who puts a source under a glob by hand means it to join that target
    by_hand = Overlay(tree, mapping.renames(tree))

    fixed = planner.plan(tree, by_hand, mapping, options)

    assert contents(applied(fixed, by_hand)) == contents(applied(moved, tree))
    assert errors(fixed) == errors(moved)
    if not moved.errors:
        checked = planner.plan(tree, applied(fixed, by_hand), mapping, options)
        assert checked.errors == []
        assert [edit for edit in checked.edits if edit.kind in BLOCKING_KINDS] == []


@pytest.mark.parametrize(
    "move", list(filter(can_be_made_by_hand, moves_in_memory())), ids=lambda move: move.case.name
)
def test_each_case(move):
    assert_fix_ends_where_move_does(move.tree, move.mapping, move.options)
