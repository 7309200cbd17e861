"""Pairing deleted files with added ones."""

import pytest

from relocate.git.rename_detection import Inferred, Side, as_mapping, infer
from tests.support.snapshots import MemorySnapshot

LONG = "".join(f"int function_{number}(void);\n" for number in range(30))
OTHER = "".join(f"#define CONSTANT_{number} {number}\n" for number in range(30))
Files = dict[str, str]


def guarded(name: str) -> str:
    return f"#ifndef {name}\n#define {name}\nint f();\n#endif /* {name} */\n"


def inferred(deleted: Files, added: Files) -> Inferred:
    def side(files: Files) -> Side:
        return Side(files, lambda path: files[path].encode())

    return infer(side(deleted), side(added))


# Each deleted file became the added one in the same position.
PAIRED: dict[str, tuple[Files, Files]] = {
    "identical": ({"a.h": LONG}, {"x/b.hpp": LONG}),
    "edited": ({"a.h": LONG}, {"b.hpp": LONG + "int more;\n"}),
    "other line endings": ({"a.h": LONG}, {"b.h": LONG.replace("\n", "\r\n")}),
    "empty, by name": ({"n/a.h": "", "n/b.h": ""}, {"w/a.h": "", "w/b.h": ""}),
    "twins, by directory": ({"n/x/a.h": LONG, "n/y/a.h": LONG}, {"w/x/a.h": LONG, "w/y/a.h": LONG}),
    "twins, by neighbours": (
        {"p/u.h": "", "q/u.h": "", "p/a.c": LONG, "q/b.c": OTHER},
        {"s/u.h": "", "r/u.h": "", "s/a.c": LONG, "r/b.c": OTHER},
    ),
    "tiny and edited, by name": ({"n/a.h": '#include "n/b.h"\n'}, {"w/a.h": '#include "w/b.h"\n'}),
    "rewritten, by neighbours": ({"n/a.h": LONG, "n/b.h": "int b;\n"}, {"w/a.h": LONG, "w/b.h": OTHER}),
    "rewritten, by its source": ({"a.c": LONG, "a.h": "int b;\n"}, {"z.c": LONG, "z.h": OTHER}),
    "a new name and guard": ({"old.h": guarded("P_OLD_H")}, {"new.h": guarded("P_NEW_H")}),
    "thousands of twins": (
        {f"n/{number}/__init__.py": "" for number in range(1000)},
        {f"w/{number}/__init__.py": "" for number in range(1000)},
    ),
}
UNPAIRED: dict[str, tuple[Files, Files, Files]] = {
    "unrelated": ({"a.h": LONG}, {"b.h": OTHER}, {}),
    "one name": ({"n/a.h": LONG}, {"w/a.h": OTHER}, {"n/a.h": "w/a.h"}),
    "two copies": ({"a.h": LONG}, {"b.h": LONG, "c.h": LONG}, {"a.h": "b.h c.h"}),
    "two edited copies": ({"a.h": LONG}, {"b.h": LONG + "b\n", "c.h": LONG + "c\n"}, {"a.h": "b.h c.h"}),
    "tiny and alike": ({"a.h": "int a;\n"}, {"b.h": "int b;\n"}, {"a.h": "b.h"}),
    "empty and far apart": ({"n/a.h": ""}, {"w/.keep": ""}, {"n/a.h": "w/.keep"}),
}


@pytest.mark.parametrize("name", PAIRED)
def test_pairs(name: str) -> None:
    deleted, added = PAIRED[name]
    assert inferred(deleted, added) == (dict(zip(deleted, added, strict=True)), {})


@pytest.mark.parametrize("name", UNPAIRED)
def test_does_not_guess(name: str) -> None:
    deleted, added, unclear = UNPAIRED[name]
    assert inferred(deleted, added) == ({}, {old: places.split() for old, places in unclear.items()})


@pytest.mark.parametrize(
    ("pairs", "staying", "rules"),
    [
        ({"n/a": "w/a", "n/s/b": "w/s/b"}, [], {"n": "w"}),
        ({"n/a": "w/a"}, ["n/b"], {"n/a": "w/a"}),
        ({"n/a": "x/a", "n/b": "y/b"}, [], {"n/a": "x/a", "n/b": "y/b"}),
        ({"n/a": "w/a", "n/b": "w/c"}, [], {"n": "w", "n/b": "w/c"}),
    ],
)
def test_only_a_directory_that_went_whole_gets_a_rule(pairs: Files, staying: list[str], rules: Files) -> None:
    before, after = (
        MemorySnapshot(dict.fromkeys([*side, *staying], b"")) for side in (pairs, pairs.values())
    )
    assert as_mapping(pairs, before, after).rules == rules


LICENCE = "".join(f"// Clause {number} of a licence that is longer than the code.\n" for number in range(8))


def test_thousands_of_renamed_and_edited_files():
    """No name or directory gives them away, and most of each is the same as in all the others."""

    def text(number, edit):
        return LICENCE + "".join(f"int f_{number}_{line}();\n" for line in range(4)) + edit

    deleted = {f"old/a{number}.h": text(number, "int old;\n") for number in range(5000)}
    added = {f"new/b{number * 7 % 5000}.h": text(number, "int edited;\n") for number in range(5000)}
    assert inferred(deleted, added) == (dict(zip(deleted, added, strict=True)), {})


def test_files_with_only_common_lines_are_in_doubt_and_not_deleted():
    deleted = {f"old/a{number}.h": f"{LICENCE}int a{number};\n" for number in range(600)}
    added = {f"new/b{number}.h": f"{LICENCE}int b{number};\n" for number in range(600)}
    pairs, unclear = inferred(deleted, added)
    assert (pairs, unclear.keys()) == ({}, deleted.keys())
