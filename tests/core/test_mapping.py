"""Which files the wildcards of a map move, and which maps are refused."""

import pytest

from relocate.core import limits
from relocate.core.errors import RelocateError
from relocate.core.mapping import check_wildcards, parse_map, parse_rules, with_wildcards


def expand(text, files):
    mapping = with_wildcards(parse_map(text.encode(), "map"), sorted(files))
    check_wildcards(mapping, sorted(files))
    return mapping


@pytest.mark.parametrize(
    ("text", "places"),
    [
        (
            "src/*.h -> inc/*.h",
            {"src/a.h": "inc/a.h", "src/.h": "inc/.h", "src/x/a.h": None, "src/a.hh": None},
        ),
        ("src/**/*.h -> **/*.hpp", {"src/a.h": "a.hpp", "src/x/y/b.h": "x/y/b.hpp", "srcs/a.h": None}),
        ("**/old_*.c -> **/*.c", {"old_a.c": "a.c", "x/old_b.c": "x/b.c", "x/bold_b.c": None}),
        ("src/** -> lib/**", {"src/a": "lib/a", "src/x/y/b": "lib/x/y/b", "src2/a": None}),
        ("src/* -> lib/*", {"src/a": "lib/a", "src/x/b": "lib/x/b"}),
        ("src/*/ -> lib/*/", {"src/a": None, "src/x/b": "lib/x/b"}),
        ("src\\*\\ -> lib\\*", {"src/a": None, "src/x/b": "lib/x/b"}),
        ("**/test -> **/tests", {"a/test/b/test/c": "a/tests/b/test/c", "a/tester/c": None}),
        ("*.* -> *_v2.*", {"a.pb.h": "a_v2.pb.h"}),
        ("*_*.h -> */*.h", {"net_tcp_port.h": "net/tcp_port.h"}),
        ("*/**/a.h -> **/*/a.h", {"x/y/z/a.h": "y/z/x/a.h"}),
        ("**/a/**/b -> **/**/c", {"a/b": "c", "x/a/y/a/b": "x/y/a/c"}),
        ('[a]?+/*.h -> "(b)/*.h"', {"[a]?+/\\1\n.h": "(b)/\\1\n.h", "ab/c.h": None}),
        ("*.h -> *.hpp\n*.hpp -> *.h", {"a.h": "a.hpp", "a.hpp": "a.h"}),
        # The rule that spells more wins, in whichever order they stand.
        ("src -> lib\nsrc/*.h -> inc/*.h", {"src/a.h": "inc/a.h", "src/a.c": "lib/a.c"}),
        ("s/**/*.h -> i/**/*.h\ns/v -> s/v", {"s/a.h": "i/a.h", "s/v/b.h": None}),
        ("*.h -> i/*.h\n*_p.h -> *_p.h\nb.h -> c.h", {"a.h": "i/a.h", "a_p.h": None, "b.h": "c.h"}),
        ("s/* -> t/*\ns/x/*.h -> i/*.h", {"s/x/a.h": "i/a.h", "s/x/a.c": "t/x/a.c"}),
        # A tracked path on the left has no wildcards.
        ("a*.h -> b.h", {"a*.h": "b.h", "ab.h": None}),
        ("a*/ -> b*/", {"a*/x": "b*/x", "ab/x": None}),
        ("a.h -> *.h", {"a.h": "*.h"}),
    ],
)
def test_where_files_go(text, places):
    mapping = expand(text, places)
    from_trailers = with_wildcards(parse_rules(mapping.lines(), "trailer"), sorted(places))
    expected = {file: place or file for file, place in places.items()}
    assert {file: mapping(file) for file in places} == expected
    assert {file: from_trailers(file) for file in places} == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "src/*.h -> inc/",
            "map:1: each * needs a counterpart, but there are 1 on the left and 0 on the right",
        ),
        ("src/**/*.h -> inc/*.h", "map:1: each ** needs a counterpart"),
        ("src/*.h -> */*.h", "1 on the left and 2 on the right"),
        ("src/**.h -> inc/**.h", "map:1: the ** in src/**.h is not a whole component"),
        ("# none\n*.h -> *.hpp", "map:2: *.h matches no tracked path"),
        ("src/a_b*.h -> inc/*/a.h", "map:1: src/a_b.h would become 'inc//a.h'"),
        ("src/x*.h -> */x.h", "map:1: src/x...h would become '../x.h'"),
        ("src/*a*.h -> a/**.h", "not a whole component"),
        ("src/*a*.h -> a/*-*.h\nsrc/*b*.h -> b/*-*.h", "map:2: src/a_b.h already goes to a/-_b.h, by map:1"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_line(text, said):
    with pytest.raises(RelocateError) as refusal:
        expand(text, ["src/a_b.h", "src/x...h"])
    assert said in refusal.value.message


def test_too_many_wildcard_rules_are_refused():
    text = "".join(f"d{number}/* -> e{number}/*\n" for number in range(limits.MAP_WILDCARD_RULES + 1))
    with pytest.raises(RelocateError, match="rules have wildcards"):
        expand(text, ["a"])


def test_many_wildcards_do_not_backtrack():
    """Plain regular expressions would not finish this."""
    side = "**/a/" * 20 + "*a" * 20 + "*b"
    with pytest.raises(RelocateError, match="matches no tracked path"):
        expand(f"{side} -> x/{side}", ["a/" * 80 + "a" * 200 + "bc"])
