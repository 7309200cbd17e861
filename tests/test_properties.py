"""What must hold of any input. The examples are seeded, so every run tries the same ones."""

import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relocate
from relocate.core.mapping import Mapping
from relocate.core.patterns import needles
from relocate.git.message import Message, RecordedMove, recorded_moves
from tests.support import lexing
from tests.support.repos import Files, Repo

pytestmark = pytest.mark.usefixtures("preloaded")

DIRECTORIES = ["lib", "lib/net", "lib/net/tls", "app", "app/net"]
# None of them exists, or shares a parent's name with a directory that does.
NEW_NAMES = ["moved", "lib2/wire", "deep/er/still", "with space", "naïve"]


def bytes_from(pieces: list[bytes]) -> st.SearchStrategy[bytes]:
    return st.lists(st.sampled_from(pieces) | st.binary(max_size=3), max_size=40).map(b"".join)


@settings(max_examples=500)
@given(bytes_from(lexing.CMAKE_PIECES))
def test_the_cmake_lexer_loses_no_byte(text: bytes) -> None:
    lexing.check_cmake(text)


@settings(max_examples=500)
@given(bytes_from(lexing.CPP_PIECES))
def test_the_cpp_lexer_loses_no_byte(text: bytes) -> None:
    lexing.check_cpp(text)


@settings(max_examples=200)
@given(st.binary(min_size=2, max_size=2), bytes_from(lexing.TEXT_PIECES))
def test_any_text_in_any_format_is_planned(choice: bytes, text: bytes) -> None:
    lexing.check_text(choice + text)


names = st.lists(
    st.sampled_from(
        ["a", " ", "->", "#", '"', "\\", "\n", "\r", "é", "\udce9", "then", "\ufeff", "\u200b", ","]
    ),
    min_size=1,
    max_size=4,
).map("".join)


@given(st.dictionaries(names, names, min_size=1, max_size=3))
def test_trailers_give_back_any_rules(rules: dict[str, str]) -> None:
    message = Message("Move", trailers=RecordedMove(Mapping(rules)).trailers())
    (recorded,) = recorded_moves(message.encoded().decode())
    assert recorded.mapping.rules == rules


@given(st.lists(names, max_size=2))
def test_trailers_give_back_any_include_directories(roots: list[str]) -> None:
    record = RecordedMove(Mapping({"a": "b"}), new_roots=tuple(roots))
    (recorded,) = recorded_moves(Message("Move", trailers=record.trailers()).encoded().decode())
    assert (recorded.mapping.rules, recorded.new_roots) == ({"a": "b"}, record.new_roots)


@st.composite
def sources(draw: st.DrawFn, path: str, headers: list[str]) -> bytes:
    """Includes from the root, with either delimiter, and includes that climb to it."""
    up = "../" * path.count("/")
    lines = []
    for header in draw(st.lists(st.sampled_from(headers), max_size=3)):
        forms = [f"<{header}>"]
        if header.split("/")[0] != path.split("/")[0]:
            forms += [f'"{header}"', f'"{up}{header}"']
        lines += [f"#include {draw(st.sampled_from(forms))}", *draw(st.lists(st.just("int x;"), max_size=9))]
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    text = newline.join([f"// {posixpath.basename(path)}", *lines]) + draw(st.sampled_from([newline, ""]))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@st.composite
def projects(draw: st.DrawFn) -> Files:
    headers = [f"{directory}/h{number}.h" for number, directory in enumerate(DIRECTORIES)]
    compiled = [f"{directory}/c{number}.c" for number, directory in enumerate(DIRECTORIES)]
    listed = " ".join(f'"{draw(st.sampled_from(["", "${CMAKE_SOURCE_DIR}/"]))}{path}"' for path in compiled)
    build = f"project(p C)\ninclude_directories(.)\nadd_executable(main {listed})\n"
    return {path: draw(sources(path, headers)) for path in headers + compiled} | {"CMakeLists.txt": build}


@contextmanager
def scratch_repo(files: Files) -> Iterator[Repo]:
    with tempfile.TemporaryDirectory() as scratch:
        yield Repo.create(Path(scratch), files)


@settings(max_examples=25)
@given(
    projects(), st.sampled_from([*DIRECTORIES, "lib/h0.h"]), st.sampled_from([*NEW_NAMES, "lib/net/inner"])
)
def test_the_preview_is_what_gets_staged(files: Files, old: str, new: str) -> None:
    with scratch_repo(files) as repo:
        plan = relocate.plan_move(old, new, cwd=repo.root)
        repo.run("git", "apply", "--cached", stdin=plan.patch())
        previewed = repo.git("write-tree")
        repo.git("read-tree", "HEAD")
        plan.apply()
        assert repo.git("write-tree") == previewed
        assert repo.git("diff") == ""


@settings(max_examples=25)
@given(projects(), st.sampled_from(DIRECTORIES), st.sampled_from(NEW_NAMES))
def test_moving_back_restores_the_tree(files: Files, old: str, new: str) -> None:
    with scratch_repo(files) as repo:
        before = repo.tree()
        for source, destination in ((old, new), (new, old)):
            plan = relocate.plan_move(source, destination, cwd=repo.root)
            assert [finding for finding in plan.findings if finding.severity == "error"] == []
            plan.apply()
        assert repo.tree() == before
        assert repo.git("status", "--porcelain") == ""


search_texts = st.text("abAB_/$ ", min_size=1, max_size=7)


@settings(max_examples=300)
@given(st.lists(search_texts, min_size=1, max_size=40), st.lists(search_texts, max_size=4), search_texts)
def test_needles_miss_no_word_or_fragment(words: list[str], fragments: list[str], around: str) -> None:
    finder = re.compile(b"|".join(needles(words, fragments)), re.IGNORECASE)
    assert all(finder.search(f"{around}{word}.{around}".encode()) for word in words)
    assert all(finder.search(f"{around}{fragment}{around}".encode()) for fragment in fragments)
    assert not finder.search(b"xyz")


@pytest.mark.usefixtures("preloaded")
@settings(max_examples=12)
@given(
    projects(),
    st.sampled_from([*DIRECTORIES, "lib/h0.h"]),
    st.sampled_from([*NEW_NAMES, "include/lib", "src"]),
)
def test_git_mv_and_fix_end_where_move_does(files: Files, old: str, new: str) -> None:
    """tests/plan/test_moves_by_hand.py does the same in memory, for every case."""
    new = f"{new}/h0.h" if old in files else new
    with scratch_repo(files) as repo:
        relocate.plan_move(old, new, cwd=repo.root).apply()
        moved = repo.git("write-tree")
        repo.git("reset", "--hard")
        (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
        repo.git("mv", old, new)
        repo.run("relocate", "fix")
        assert repo.git("write-tree") == moved
        repo.run("relocate", "check")
