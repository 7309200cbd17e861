"""Maps and settings as people save them: the same result, or a message with the line and the cause."""

import pytest

from relocate.commands.settings import Settings, parse_settings
from relocate.core.errors import RelocateError
from relocate.core.mapping import parse_map

MAP = "# plan\nsrc/net -> lib/wire\nmy file.h -> lib/é.h\n"
SETTINGS = 'ignore = ["vendor/net/"]\ninclude-dirs = ["third/inc"]\nguards = false\n'

SAVED_AS = {
    "clean": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-eol": lambda text: text.rstrip().encode(),
    "dos-end": lambda text: text.encode() + b"\x1a",
    "stray-space": lambda text: text.replace("\n", " \t\n\n  ").encode(),
    "comments": lambda text: text.replace("\n", "  # why\n").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_however_it_was_saved(form: str) -> None:
    assert parse_map(SAVED_AS[form](MAP), "map").rules == {"src/net": "lib/wire", "my file.h": "lib/é.h"}
    assert parse_settings(SAVED_AS[form](SETTINGS)) == Settings(["vendor/net/"], ["third/inc"], guards=False)


@pytest.mark.parametrize(
    "line", [r".\src\net\ -> lib\wire", "src/net/->./lib//wire/", '"src/net"\t->\t"lib/wire"']
)
def test_spellings_of_a_rule(line: str) -> None:
    assert parse_map(line.encode(), "map").rules == {"src/net": "lib/wire"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.h b.h", "cannot read"),
        ("a.h -> b.h -> c.h", "cannot read"),
        ("a.h ->", "missing"),
        ("a.h -> ../b.h", "outside"),
        (r"a.h -> C:\b.h", "outside"),
        ("first -> other", "already goes to"),
        (r'a.h -> "lib\new.h"', "backslash"),
        (r'a.h -> "lib\wire.h"', "bad escape"),
        (r'a.h -> "\ud800"', "bad escape"),
        ("a.h -> b.h #why", "stray"),
        ("a.h -> b.h // why", "stray"),
        ("a.h -> b.h,", "stray"),
        ("a.h -> 'b.h'", "stray"),
        ('a.h -> "b.h', "stray"),
        ("a.h -> lib/", "a.h -> lib/a.h"),
    ],
)
def test_a_doubtful_rule_is_refused(line: str, cause: str) -> None:
    with pytest.raises(RelocateError) as refusal:
        parse_map(f"first -> second\n{line}\n".encode(), "map", is_file=lambda path: path == "a.h")
    assert str(refusal.value).startswith("map:2: ") and cause in str(refusal.value)


def test_a_legacy_encoding_is_refused_only_where_it_would_change_a_name() -> None:
    assert parse_map(b"# caf\xe9\ncaf\xe9/a -> caf\xe9/b", "map").rules == {"caf\udce9/a": "caf\udce9/b"}
    assert parse_settings(b"# caf\xe9\n") == Settings()
    with pytest.raises(RelocateError, match=r"map:1: .* not UTF-8"):
        parse_map(b"old -> caf\xe9", "map")
    with pytest.raises(RelocateError, match=r"toml:1: .* not UTF-8"):
        parse_settings(b'ignore = ["caf\xe9"]')


def test_windows_paths_in_settings() -> None:
    settings = parse_settings(rb"""
        ignore = ['.\vendor\net']
        include-dirs = 'third\inc\'
    """)
    assert (settings.ignore, settings.include_dirs) == (["/vendor/net"], ["third/inc"])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("include_dirs = []", r":2: unknown key.*\n.*include-dirs"),
        ("banana = 1", r":2: unknown key.*\n.*nearest first.*include-dirs"),
        ('[generated]\n".idl" = [".h"]\ncommit = true', r":4: commit is inside.*\n.*above"),
        ('[generated]\nignore = ["vendor/"]', ":3: ignore is inside"),
        ('ignore = ["!"]', ":2: bad ignore pattern"),
        ('guards = "no"', ":2: .*true or false"),
        ("ignore = 3", ":2: .*list of strings"),
        ("generated = []", ":2: .*suffix"),
        (r'ignore = ["src\net"]', ":2: .*backslash"),
        (r'compile-commands = "out\build.json"', ":2: .*backslash"),
        ("guards = False", "line 2"),
        ("guards =\xa0false", r"line 2.*\n.*\\xa0"),
        ("ignore = [", "closed"),
    ],
)
def test_bad_settings_are_refused(line: str, said: str) -> None:
    with pytest.raises(RelocateError, match=said):
        parse_settings(f"# settings\n{line}\n".encode())
