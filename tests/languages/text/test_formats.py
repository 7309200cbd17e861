"""The table of formats. What each format does is in tests/cases/mentions-*.cases."""

import re

import pytest

from relocate.languages.text.formats import FORMATS, TEXT, format_of, is_history


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("src/Makefile.am", "make"),
        ("jni/Android.mk", "make"),
        ("src/files.am", "make fragment"),
        ("BUILD.bazel", "bazel package"),
        ("BUILD.gn", "gn"),
        ("third_party/zlib.BUILD", "bazel overlay"),
        ("docs/Doxyfile.in", "doxygen"),
        ("docs/doxygen.py", "program"),
        ("docs/doxygen.md", "markdown"),
        (".clang-format", "clang tools"),
        (".clang-format-ignore", "gitignore"),
        (".dockerignore", "dockerignore"),
        ("CMakePresets.json", "cmake presets"),
        ("vcpkg.json", "json"),
    ],
)
def test_the_most_specific_row_wins(path: str, name: str) -> None:
    assert format_of(path, b"") is FORMATS[name]


def test_a_file_with_no_extension_goes_by_its_interpreter() -> None:
    assert format_of("run", b"#!/bin/sh\n") is FORMATS["shell"]
    assert format_of("run", b"#!/usr/bin/env python3\n") is FORMATS["program"]
    assert format_of("debian/rules", b"#!/usr/bin/make -f\n") is FORMATS["make fragment"]
    assert format_of("run", b"Run it.\n") is TEXT


@pytest.mark.parametrize("name", FORMATS)
def test_a_row_reads_assignments(name: str) -> None:
    row = FORMATS[name]
    assert re.compile(row.assignment).groups in (0, 2)


@pytest.mark.parametrize(
    "path", ["ChangeLog", "NEWS", "docs/release-notes.md", "changelog.d/1.md", "a.patch"]
)
def test_history(path: str) -> None:
    assert is_history(path)


@pytest.mark.parametrize("path", ["tools/changelog.py", "history/Makefile", "docs/exchanges.md"])
def test_not_history(path: str) -> None:
    assert not is_history(path)
