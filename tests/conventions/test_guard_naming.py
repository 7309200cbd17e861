"""The name that a moved header's guard gets, given its neighbours."""

from itertools import product

import pytest

from relocate.conventions.guard_naming import GuardNamer
from relocate.conventions.guard_spelling import find_guard
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from tests.support.snapshots import MemorySnapshot


def new_guard(move, guard, others=""):
    """`others` lists headers as `path=GUARD`, or as `old>new=GUARD` if they move too."""
    headers = [entry.split("=") for entry in [f"{move}={guard}", *others.split()]]
    files = {
        paths.partition(">")[0]: f"#ifndef {name}\n#define {name}\n#endif\n".encode()
        for paths, name in headers
    }
    rules = dict(paths.split(">") for paths, _ in headers if ">" in paths)
    tree, old = MemorySnapshot(files), move.partition(">")[0]
    found = find_guard(files[old], old)
    return GuardNamer(Move(tree, tree, Mapping(rules))).new_name(found[0], old) if found else guard


@pytest.mark.parametrize(
    ("move", "guard", "others"),
    [
        # It spells no directory.
        ("zoo.h>include/zoo.h", "ZOO_H", ""),
        ("lib/zoo_map.h>lib/record/zoo_map.h", "__ZOO_MAP_H", ""),
        ("lib/map.h>core/map.h", "MAP_H", "core/a.h=CORE_A_H core/b.h=CORE_B_H"),
        # The directories that it spells still end the path.
        ("zoo/a.h>include/zoo/a.h", "ZOO_A_H_", "tests/t.h=TESTS_T_H_"),
        ("zoo/net/a.h>third_party/zoo/net/a.h", "ZOO_NET_A_H", ""),
        ("zoo/zoo/a.h>zoo/a.h", "ZOO_A_H", ""),
        ("mock/a.h>test/mock/a.h", "MOCK_A_H", "test/b.h=ZOO_B_H test/c.h=ZOO_C_H"),
        # Its directory is the project's name.
        ("zoo/a.h>src/a.h", "ZOO_A_H", ""),
        ("include/zoo/a.h>src/a.h", "ZOO_A_H", ""),
        ("include/zoo/a.h>include/zoo/net/a.h", "ZOO_A_H", "include/zoo/disk/b.h=ZOO_B_H"),
        ("test/zoo/util/a.h>test/util/a.h", "ZOO_UTIL_A_H", "test/lib/b.h=ZOO_LIB_B_H"),
        ("test/net/a.h>test/zoo/net/a.h", "zoo_test_net_a_h", ""),
        # It spells the new path already.
        ("map.h>zoo_map.h", "HEADER_ZOO_MAP_H", ""),
        ("mix_defs.h>mix/defs.h", "MIX_DEFS_H", ""),
        ("net/a.h>io/net/a.h", "IO_NET_A_H", "io/net/b.h=NET_B_H"),
        # The files lose the project's prefix, and the guards keep it.
        ("z_a.h>a.h", "Z_A_H", "z_b.h>b.h=Z_B_H z_c.h>c.h=Z_C_H"),
    ],
)
def test_a_guard_stays(move, guard, others):
    assert new_guard(move, guard, others) == guard


@pytest.mark.parametrize(
    ("move", "guard", "others", "expected"),
    [
        # With no neighbours, no include directory and no repeat of the prefix gets in.
        ("net/a.h>include/wire/a.h", "NET_A_H", "", "WIRE_A_H"),
        ("net/a.h>src/zoo/wire/a.h", "ZOO_NET_A_H", "", "ZOO_WIRE_A_H"),
        ("src/net/a.h>include/zoo/a.h", "ZOO_NET_A_H", "", "ZOO_A_H"),
        ("include/zoo/a.h>src/net/a.h", "ZOO_A_H", "", "ZOO_NET_A_H"),
        ("include/zoo/net/a.h>attic/wire/a.h", "ZOO_NET_A_H", "", "ZOO_WIRE_A_H"),
        ("src/net/a.h>include/net/a.h", "ZOO_SRC_NET_A_H", "", "ZOO_INCLUDE_NET_A_H"),
        # Neighbours in the new directory, below it, or in one that the file enters on its way.
        ("src/net/a.h>lib/io/a.h", "ZOO_NET_A_H", "lib/io/b.h=ZOO_LIB_IO_B_H", "ZOO_LIB_IO_A_H"),
        ("src/net/a.h>src/io/a.h", "ZOO_NET_A_H", "src/io/b.h=ZOO_B_H", "ZOO_A_H"),
        ("core/a.h>api/a.h", "ZOO_CORE_A_H", "api/x/b.h=ZOO_PUBLIC_X_B_H", "ZOO_PUBLIC_A_H"),
        ("net/a.h>io/net/a.h", "ZOO_NET_A_H", "io/disk/b.h=ZOO_IO_DISK_B_H", "ZOO_IO_NET_A_H"),
        ("net/a.h>app/a.h", "ZOO_NET_A_H", "app/b.h=KEEPER_B_H app/c.h=KEEPER_C_H", "KEEPER_A_H"),
        # Neighbours that set no pattern: a lone stranger, no agreement, no prefix, or only moved ones.
        ("net/a.h>io/a.h", "ZOO_NET_A_H", "io/json.h=OTHER_JSON_H", "ZOO_IO_A_H"),
        ("net/a.h>io/a.h", "ZOO_NET_A_H", "io/b.h=ZOO_X_B_H io/c.h=ZOO_Y_C_H", "ZOO_IO_A_H"),
        ("net/a.h>io/a.h", "ZOO_NET_A_H", "io/b.h=B_H io/c.h=C_H", "ZOO_IO_A_H"),
        (
            "net/a.h>io/a.h",
            "ZOO_NET_A_H",
            "net/b.h>io/b.h=ZOO_NET_B_H net/c.h>io/c.h=ZOO_NET_C_H",
            "ZOO_IO_A_H",
        ),
        # A prefix that is also in the file's name is written once.
        ("map.h>zoo_tree.h", "ZOO_MAP_H", "", "ZOO_TREE_H"),
        ("zoo_map.h>zoo_tree.h", "ZOO_ZOO_MAP_H", "", "ZOO_ZOO_TREE_H"),
        ("zoo_map.h>tree.h", "ZOO_MAP_H", "b.h=ZOO_B_H c.h=ZOO_C_H", "ZOO_TREE_H"),
        ("ring_map.h>map.h", "RING_MAP_H", "b.h=B_H c.h=C_H", "MAP_H"),
        ("z_a.h>y_a.h", "Z_A_H", "z_b.h>y_b.h=Z_B_H z_c.h>y_c.h=Z_C_H", "Y_A_H"),
    ],
)
def test_a_guard_follows(move, guard, others, expected):
    assert new_guard(move, guard, others) == expected


@pytest.mark.parametrize("guard", ["MAP_H", "ZOO_MAP_H", "NET_MAP_H", "ZOO_NET_MAP_H_", "__zoo_net_map_h__"])
def test_a_renamed_guard_is_not_renamed_again(guard):
    """`fix` meets guards that `move`, or a person, has renamed already."""
    olds = ["net/map.h", "include/zoo/map.h", "include/zoo/net/map.h", "src/net/map.h"]
    homes = ["", "net/", "src/", "io/net/", "net/tcp/", "src/io/", "include/zoo/", "include/zoo/io/net/"]
    names = ["map.h", "map.hpp", "map_impl.h", "ring_map.h", "ring_map_impl.hpp", "zoo_map.h"]
    for old, home, name in product(olds, homes, names):
        once = new_guard(f"{old}>{home}{name}", guard)
        assert new_guard(f"{old}>{home}{name}", once) == once, (old, home + name)
