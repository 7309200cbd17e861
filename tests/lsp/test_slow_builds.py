"""In a slow build, a plain rename is answered first and audited afterwards."""

from collections.abc import Callable
from itertools import pairwise

import pytest

from relocate.commands.editing.offers import Offer
from relocate.commands.editing.outstanding import PlacedFinding
from relocate.commands.editing.session import Session
from relocate.core.mapping import Mapping
from relocate.git.repository import Repository
from tests.support.editor import SLOW_LOOP, editor_in, until
from tests.support.repos import Files, Repo

SLOW = "project(p C)\n" + SLOW_LOOP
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


@pytest.mark.asyncio
@pytest.mark.parametrize("tells", [True, False])
async def test_two_renames_that_are_asked_about_first(
    make_repo: Callable[[Files], Repo], tells: bool
) -> None:
    repo = make_repo(FILES | {"CMakeLists.txt": FILES["CMakeLists.txt"] + UNKNOWN_USE})
    renames = [{"src/a.c": "src/b.c"}, {"src/m.h": "src/n.h"}]
    async with editor_in(repo.root) as editor:
        for rename in renames:
            editor.apply(await editor.ask(rename))
        for rename in renames:
            await editor.rename(rename, asks=False, tells=tells)
        await until(lambda: editor.diagnostics == ["CMakeLists.txt:6 Error computed-path"])
        assert len(editor.messages) == 1


def _rename(session: Session, repo: Repo, old: str, new: str, saves: bool = True) -> Offer:
    offer = session.before_rename(Mapping({old: new}), {})
    session.expect(offer)
    if saves:
        repo.write({change.path: change.new.decode() for change in offer.changes.values()})
    (repo.root / old).rename(repo.root / new)
    session.prepare({})
    return offer


def _session(repo: Repo, checkpoint: Callable[[], None] = lambda: None) -> Session:
    return Session(Repository(repo.root), can_create=True, checkpoint=checkpoint)


def _named(findings: list[PlacedFinding]) -> list[str]:
    return [f"{each.finding.path} {each.finding.code}" for each in findings]


def _reviewed(session: Session) -> list[str]:
    session.prepare({})
    session.review_findings()
    return _named(session.findings)


def test_a_rename_that_holds_needs_nothing_more(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(FILES))
    assert _rename(session, repo, "src/m.h", "src/n.h").foreseen_from
    assert session.audit({}).changes == {}
    assert session.audit({}) is None
    assert _reviewed(session) == []
    assert not session.is_waiting


def test_each_of_several_renames_gets_its_own_audit(make_repo: Callable[[Files], Repo]) -> None:
    """`check` would take the first for meant, so a review of both would not do."""
    build = 'set(all src/a.c src/m.c)\nlist(FILTER all EXCLUDE REGEX "_test")\nadd_library(l ${all})\n'
    session = _session(repo := make_repo(FILES | {"CMakeLists.txt": SLOW + build}))
    _rename(session, repo, "src/a.c", "src/a_test.c")
    _rename(session, repo, "src/m.h", "src/n.h")
    assert _named(session.audit({}).findings) == ["CMakeLists.txt cmake-path"]
    assert _named(session.audit({}).findings) == []


def test_an_error_goes_if_the_rename_is_taken_back(make_repo: Callable[[Files], Repo]) -> None:
    files = {"CMakeLists.txt": FILES["CMakeLists.txt"] + "include(x.cmake)\n", "x.cmake": UNKNOWN_USE}
    session = _session(repo := make_repo(FILES | files))
    _rename(session, repo, "src/a.c", "src/b.c")
    _rename(session, repo, "src/b.c", "src/a.c")
    assert _named(session.audit({}).findings) == ["x.cmake computed-path"]
    session.audit({})
    assert _reviewed(session) == []


def test_no_correction_names_what_has_moved_since(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(CHOOSING_FILES))
    _rename(session, repo, "src/a.c", "src/b.c")
    _rename(session, repo, "api", "inc")
    correction = session.audit({})
    assert (correction.changes, _named(correction.findings)) == ({}, ["src/b.c stale"])


def test_a_rename_is_seen_though_its_old_path_has_a_new_file(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(FILES))
    session.expect(session.before_rename(Mapping({"src/a.c": "src/b.c"}), {}))
    repo.shell("mv src/a.c src/b.c && touch src/a.c")
    session.prepare({})
    assert session.audit({}) is not None


def test_only_a_few_trees_wait_for_their_audits(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(FILES))
    names = ["src/m.h", *(f"src/m{number}.h" for number in range(5))]
    offers = [_rename(session, repo, old, new) for old, new in pairwise(names)]
    assert [bool(offer.foreseen_from) for offer in offers] == [True, True, True, False, False]
    assert [(offer.changes, offer.findings) for offer in iter(lambda: session.audit({}), None)] == [
        ({}, [])
    ] * 3
    assert _reviewed(session) == []


@pytest.mark.parametrize(("stop", "is_tried_again"), [(KeyboardInterrupt, True), (OSError, False)])
def test_an_audit_that_stops(
    make_repo: Callable[[Files], Repo], stop: type[BaseException], is_tried_again: bool
) -> None:
    stops = []

    def checkpoint() -> None:
        if stops:
            raise stops.pop()

    session = _session(repo := make_repo(FILES), checkpoint)
    _rename(session, repo, "src/m.h", "src/n.h")
    stops.append(stop)
    with pytest.raises(stop):
        session.audit({})
    assert (session.audit({}) is not None) == is_tried_again
    assert _reviewed(session) == []


def test_the_audit_is_of_the_tree_that_was_asked_about(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(FILES | {"NEWS.md": ""}))
    _rename(session, repo, "src/m.h", "src/n.h")
    repo.write({"src/a.c": "// Once src/m.h.\n", "NEWS.md": "src/m.h is now src/n.h.\n"})
    (repo.root / "src/n.h").rename(repo.root / "src/o.h")
    correction = session.audit({})
    assert (correction.changes, correction.findings) == ({}, [])


@pytest.mark.parametrize("saves", [True, False], ids=["typed in", "never shown"])
def test_a_file_whose_text_is_in_doubt_is_not_corrected(
    make_repo: Callable[[Files], Repo], saves: bool
) -> None:
    session = _session(repo := make_repo(CHOOSING_FILES | {"src/a.c": '// See src/a.c.\n#include "x.h"\n'}))
    _rename(session, repo, "src/a.c", "src/b.c", saves)
    if saves:
        repo.write({"src/b.c": repo.read("src/b.c") + "int typed;\n"})
    correction = session.audit({})
    assert (correction.changes, _named(correction.findings)) == ({}, ["src/b.c stale"])
    assert [each.finding.line for each in session.findings] == [1]
    assert _reviewed(session) == ["src/b.c stale"]
    assert [each.finding.line for each in session.findings] == [2]


def test_a_declined_correction_outlasts_the_next_rename(make_repo: Callable[[Files], Repo]) -> None:
    session = _session(repo := make_repo(CHOOSING_FILES | {"o.h": ""}))
    _rename(session, repo, "src/a.c", "src/b.c")
    session.settle(session.audit({}), is_applied=False)
    _rename(session, repo, "o.h", "p.h")
    session.audit({})
    assert _reviewed(session) == ["src/b.c stale"]
