"""A library's map, and what a map does to a project, with no repository."""

from dataclasses import replace
from pathlib import Path

import pytest

from relocate.commands import settings
from relocate.core.errors import RelocateError
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.migration.consumer import planning
from relocate.migration.library import name_changes
from relocate.migration.library.versions import Versions
from relocate.migration.name_changes import NameChanges, Withdrawal
from relocate.migration.name_maps import map_lines, parse_name_map
from tests.support.cases import Side, read_cases
from tests.support.in_memory import MAP, check_plan, migrations_in_memory, tree_of

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "case", read_cases(Path(__file__).with_name("libraries.cases")), ids=lambda case: case.name
)
def test_the_map_of_a_library(case):
    before, after = (tree_of(case, side) for side in Side)
    renames = {
        old: new for old, new in (file.names for file in case.files) if old != new and "-" not in (old, new)
    }

    changes = name_changes(Versions("library", before, after, renames, Options()))

    assert list(map_lines(changes)) == before.read("MAP").decode().splitlines()
    assert parse_name_map(before.read("MAP"), "MAP") == changes


@pytest.mark.parametrize("case", migrations_in_memory(), ids=lambda case: case.name)
def test_a_map_is_applied(case):
    tree = tree_of(case, Side.BEFORE)
    options = settings.parse_settings(tree.read(settings.FILE) if settings.FILE in tree else None).options()

    plan = planning.plan(
        tree, parse_name_map(tree.read(MAP), MAP), None, replace(options, leave=frozenset([MAP]))
    )

    check_plan(case, plan, tree)


def test_awkward_header_names_survive_the_map():
    rules = {"module x.h": "deleted y.h", "target": "a b.h", "#a.h": "caf\u00e9.h"}
    changes = NameChanges(Mapping(rules), {"target x": Withdrawal.PRIVATE, "a -> b.h": Withdrawal.DELETED})
    assert parse_name_map("\n".join(map_lines(changes)).encode(), "map") == changes


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("namespace a::b", "cannot read"),
        ("namespace a b -> c", "is not a namespace"),
        ("symbol a::B -> c::D", "keeps its name"),
        ("module a/b -> c", "is not a module"),
        ("target a -> @b//c:d", "only one side"),
        ("target x -> z", "already goes to y"),
        ("deleted target x", "already goes to y"),
        ("deleted a.h -> b.h", "has no new name"),
        ("a.h -> <b.h>", "no include can spell"),
        ("a.h -> b.h,", "stray"),
        ("a.h b.h", "cannot read"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(line, said):
    with pytest.raises(RelocateError, match=f"map:2: .*{said}") as refusal:
        parse_name_map(f"target x -> y # a comment\n{line}\n".encode(), "map")
    assert refusal.value.remedy
