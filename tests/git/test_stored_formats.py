"""What relocate stores must stay readable by later releases. These are format 1, written out in full."""

import hashlib
import json
import os
from collections.abc import Callable

import pytest

import relocate
from relocate.core.mapping import Mapping
from relocate.git.applying import undo_records
from relocate.git.message import Message, RecordedMove, recorded_moves
from tests.support.repos import Files, Repo

pytestmark = pytest.mark.usefixtures("preloaded")

BEFORE, AFTER = '#include "old/a.h"\n', '#include "new/a.h"\n'
AFTER_DIGEST = hashlib.sha256(AFTER.encode()).hexdigest()
STATE = ".git/relocate"


def entry(content: str) -> list[object]:
    return [0o100644, hashlib.sha1(f"blob {len(content)}\0{content}".encode()).hexdigest(), ""]


ENTRIES = {
    "old/a.h": [entry("int a;\n"), None],
    "new/a.h": [None, entry("int a;\n")],
    "main.c": [entry(BEFORE), entry(AFTER)],
}
JOURNAL = {
    "format": 1,
    "purpose": "move",
    "steps": [
        ["rename", "main.c", f"{STATE}/hold/old-0", "", ""],
        ["rename", "old", "new", "", ""],
        ["rename", f"{STATE}/hold/new-0", "main.c", AFTER_DIGEST, f"{STATE}/hold/old-0"],
        ["rename", f"{STATE}/running/record", f"{STATE}/undo/1", "", ""],
    ],
    "entries": ENTRIES,
}
RECORD = {
    "format": 1,
    "message": {"subject": "Move old to new", "body": "", "trailers": ["old -> new"]},
    "renames": [["old", "new"]],
    "writes": [["main.c", "main.c", len(BEFORE), AFTER_DIGEST]],
    "entries": ENTRIES,
    "directory_modes": {},
}
TRAILERS = """Make 2 moves

- First
- Second

Relocate: old -> new
Relocate: "odd -> name" -> "caf\\udce9"
Relocate: namespace a::old=a::new
Relocate: no-guards
Relocate: then
Relocate: a.h -> b.h
Relocate: no-mentions
Relocate: format
"""


@pytest.fixture
def repo(make_repo: Callable[[Files], Repo]) -> Repo:
    return make_repo({"main.c": BEFORE, "old/a.h": "int a;\n"})


def record_for(repo: Repo) -> dict[str, object]:
    return RECORD | {"head": repo.git("rev-parse", "HEAD")}


def test_a_journal_is_rolled_back(repo: Repo) -> None:
    repo.shell("mv old new")
    running = {f"{STATE}/running/journal.json": json.dumps(JOURNAL), f"{STATE}/running/progress": "..."}
    repo.write({"main.c": AFTER, f"{STATE}/hold/old-0": BEFORE, **running})
    repo.relocate("undo")
    assert repo.git("status", "--porcelain") == ""


def test_an_undo_record_is_written_and_read(repo: Repo) -> None:
    repo.relocate("move", "old", "new")
    assert json.loads(repo.read(f"{STATE}/undo/1/record.json")) == record_for(repo)
    assert repo.read(f"{STATE}/undo/1/originals") == BEFORE
    repo.relocate("undo")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("record.json", '{"format": 2}', b"newer relocate"),
        ("record.json", '{"format": 1}', b"damaged"),
        ("record.json", '{"form', b"damaged"),
        ("originals", "#incl", b"damaged"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_refused(repo: Repo, name: str, content: str, said: bytes) -> None:
    relocate.plan_move("old", "new", cwd=repo.root).apply()
    repo.write({f"{STATE}/undo/1/{name}": content})
    assert said in repo.relocate("undo", status=2).stderr
    assert repo.read("main.c") == AFTER


def test_records_are_pruned_by_number_and_by_age(repo: Repo) -> None:
    earlier = json.dumps(RECORD | {"head": None})
    repo.write({f"{STATE}/undo/{number}/record.json": earlier for number in range(1, 26)})
    os.utime(repo.root / STATE / "undo/7", (0, 0))
    repo.relocate("move", "old", "new")
    assert undo_records.MOST_RECORDS == 20
    assert sorted(map(int, os.listdir(repo.root / STATE / "undo"))) == list(range(8, 27))


def test_trailers() -> None:
    first = RecordedMove(Mapping({"old": "new", "odd -> name": "caf\udce9"}), False, True, ["a::old=a::new"])
    second = RecordedMove(Mapping({"a.h": "b.h"}), True, False, [], True)
    messages = [Message("First", "", first.trailers()), Message("Second", "", second.trailers())]
    assert Message.combined(messages).encoded().decode() == TRAILERS
    assert recorded_moves(TRAILERS) == [first, second]
    assert recorded_moves(TRAILERS + "Relocate: a-word-from-a-later-release\n") == [first, second]
    assert recorded_moves("Edits\n\nRelocate: continued\nRelocate: old -> new\n") == []
    assert recorded_moves("Relocate the parser\n") == []
