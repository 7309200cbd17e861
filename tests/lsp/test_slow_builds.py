"""In a slow build, a plain rename is answered first and audited afterwards."""

from collections.abc import Callable

import pytest

from relocate.commands.editing.session import Session
from relocate.core import limits
from relocate.core.mapping import Mapping
from relocate.git.repository import Repository
from tests.support.editor import editor_in, until
from tests.support.repos import Files, Repo

SLOW = f"project(p C)\nforeach(i RANGE {limits.CMAKE_SLOW_WORK})\nmessage(${{i}})\nendforeach()\n"
UNKNOWN_USE = "frobnicate(${SOMEWHERE}a.c)\n"
# No word remembers that the name has chosen the search root.
CHOOSING = """foreach(source src/a.c)
  add_executable(app ${source})
  string(FIND ${source} "/a" at)
  if(at EQUAL 3)
    target_include_directories(app PRIVATE api)
  endif()
endforeach()
"""
FILES = {
    "CMakeLists.txt": SLOW + "add_executable(app src/a.c src/m.c)\n",
    "src/a.c": "",
    "src/m.c": '#include "m.h"\n',
    "src/m.h": "",
}
CHOOSING_FILES = {"CMakeLists.txt": SLOW + CHOOSING, "src/a.c": '#include "x.h"\n', "api/x.h": ""}


@pytest.mark.asyncio
@pytest.mark.parametrize("tells", [True, False])
async def test_an_error_follows_the_answer(make_repo: Callable[[Files], Repo], tells: bool) -> None:
    repo = make_repo(FILES | {"CMakeLists.txt": FILES["CMakeLists.txt"] + UNKNOWN_USE})
    async with editor_in(repo.root) as editor:
        await editor.rename({"src/a.c": "src/b.c"}, tells=tells)
        assert "app src/b.c" in editor.text("CMakeLists.txt")
        assert not editor.messages

        await until(lambda: editor.diagnostics)
        assert editor.diagnostics == ["CMakeLists.txt:6 Error computed-path"]
        assert [message[:48] for message in editor.messages] == [
            "relocate: the rename leaves 1 error. CMakeLists."
        ]
        editor.type("CMakeLists.txt", editor.text("CMakeLists.txt").replace("${SOMEWHERE}a.c", "src/b.c"))
        await until(lambda: not editor.diagnostics)


@pytest.mark.asyncio
async def test_what_was_not_foreseen_is_offered_afterwards(make_repo: Callable[[Files], Repo]) -> None:
    repo = make_repo(CHOOSING_FILES)
    repo.shell("git clone -q . ../moved && cd ../moved && relocate move src/a.c src/b.c")
    moved = Repo(repo.root.parent / "moved")
    async with editor_in(repo.root) as editor:
        await editor.rename({"src/a.c": "src/b.c"})
        assert editor.text("src/b.c") != moved.read("src/b.c")
        await until(lambda: editor.text("src/b.c") == moved.read("src/b.c"))
        editor.save_all()
    assert repo.tree() == moved.tree()


@pytest.mark.asyncio
async def test_a_correction_that_is_declined_becomes_diagnostics(make_repo: Callable[[Files], Repo]) -> None:
    repo = make_repo(CHOOSING_FILES)
    async with editor_in(repo.root) as editor:
        editor.accepts_edits = False
        await editor.rename({"src/a.c": "src/b.c"})
        await until(lambda: editor.diagnostics == ["src/b.c:1 Error stale"])


def _rename(session: Session, repo: Repo, old: str, new: str) -> None:
    """As an editor that saves at once."""
    offer = session.before_rename(Mapping({old: new}), {})
    assert offer.foreseen_from
    session.expect(offer)
    repo.write({change.path: change.new.decode() for change in offer.changes.values()})
    (repo.root / old).rename(repo.root / new)
    session.prepare({})


def _session(repo: Repo) -> Session:
    return Session(Repository(repo.root), can_create=True, checkpoint=lambda: None)


def _reviewed(session: Session) -> list[str]:
    session.prepare({})
    session.review_findings()
    return [f"{each.finding.path} {each.finding.code}" for each in session.findings]


def test_a_rename_that_holds_needs_nothing_more(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(FILES))
    _rename(session, repo, "src/m.h", "src/n.h")
    assert session.audit({}).changes == {}
    assert _reviewed(session) == []
    assert not session.is_waiting


def test_a_second_rename_does_not_lose_the_audit_of_the_first(make_repo: Callable[[Files], Repo]) -> None:
    repo = make_repo(FILES | {"CMakeLists.txt": FILES["CMakeLists.txt"] + UNKNOWN_USE})
    session = _session(repo)
    _rename(session, repo, "src/a.c", "src/b.c")
    _rename(session, repo, "src/m.h", "src/n.h")
    session.audit({})
    assert _reviewed(session) == ["CMakeLists.txt computed-path"]


def test_a_file_that_moves_on_behind_the_editors_back(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(FILES))
    _rename(session, repo, "src/a.c", "src/b.c")
    (repo.root / "src/b.c").rename(repo.root / "src/c.c")
    assert session.audit({}) is None
    assert _reviewed(session) == []
    assert not session.is_waiting


def test_text_that_was_typed_since_is_not_corrected(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(CHOOSING_FILES | {"src/a.c": '// See src/a.c.\n#include "x.h"\n'}))
    _rename(session, repo, "src/a.c", "src/b.c")
    repo.write({"src/b.c": repo.read("src/b.c") + "int typed;\n"})
    assert session.audit({}).changes == {}
    assert _reviewed(session) == ["src/b.c stale"]
