"""`relocate lsp`, as a client sees it."""

import asyncio
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from tests.support.editor import editor_in, until
from tests.support.repos import Files, Repo

pytestmark = pytest.mark.asyncio

BUILD = "project(p C)\nadd_executable(app main.c old/a.c)\n"
FILES = {"CMakeLists.txt": BUILD, "main.c": '#include "old/a.h"\n', "old/a.h": "int a;\n", "old/a.c": ""}
UNKNOWN_USE = "frobnicate(${SOMEWHERE}a.c)\n"


@pytest.fixture
def repo(make_repo: Callable[[Files], Repo]) -> Repo:
    return make_repo(FILES)


async def test_it_offers_only_renames_and_writes_nothing(repo: Repo) -> None:
    before = repo.tree(), (repo.root / ".git/index").read_bytes()
    async with editor_in(repo.root) as editor:
        edit = await editor.ask({"old": "new"})
    edited = [step.text_document.uri for step in edit.document_changes]
    assert edited == [(repo.root / name).as_uri() for name in ("CMakeLists.txt", "main.c")]
    assert (repo.tree(), (repo.root / ".git/index").read_bytes()) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_columns_are_in_the_clients_encoding(make_repo: Callable[[Files], Repo], encoding: str) -> None:
    text = '\ufeff/* é😀\f */ #include "ünë/a.h"\r\n\r\n/* 😀 */ #include "ünë/a.h"'
    repo = make_repo({"closed.c": text, "open.c": text, "ünë/a.h": ""})
    async with editor_in(repo.root, encoding=encoding, can_create=False) as editor:
        editor.type("open.c", editor.text("open.c"))
        await editor.rename({"ünë": "üñ😀"})
        editor.save_all()
    assert repo.read("closed.c") == repo.read("open.c") == text.replace("ünë", "üñ😀")


async def test_it_plans_on_what_the_user_sees(repo: Repo) -> None:
    repo.shell("git switch -qc side; echo 1 > x; git add x; git commit -qm x; git switch -q main")
    repo.shell("echo 2 > x; git add x; git commit -qm x; ! git merge side")
    include = '#include "old/a.h"\n'
    repo.write({"untracked.c": include, "old/a.c": '#include "../old/a.h"\n', "x": "See old/a.h.\n"})
    async with editor_in(repo.root) as editor:
        editor.type("main.c", "// typed\n" + include)
        editor.type("never_saved.c", include)
        await editor.rename({"old/a.h": "old/b.h"})
        editor.save_all()
    assert repo.read("main.c") == '// typed\n#include "old/b.h"\n'
    assert repo.read("untracked.c") == repo.read("never_saved.c") == '#include "old/b.h"\n'
    assert "b.h" in repo.read("old/a.c")
    assert repo.read("x") == "See old/b.h.\n"


async def test_a_buffer_that_is_closed_unsaved_is_forgotten(repo: Repo) -> None:
    async with editor_in(repo.root) as editor:
        editor.type("main.c", "int no_include;\n")
        editor.discard("main.c")
        await editor.rename({"old": "new"})
        editor.save_all()
    assert repo.read("main.c") == FILES["main.c"].replace("old/", "new/")


@pytest.mark.parametrize(("asks", "tells"), [(True, True), (True, False), (False, True)])
async def test_a_second_rename_before_anything_is_saved(repo: Repo, asks: bool, tells: bool) -> None:
    async with editor_in(repo.root) as editor:
        editor.type("main.c", FILES["main.c"])
        await editor.rename({"old": "new"}, asks, tells)
        await until(lambda: "new/a.h" in editor.text("main.c"))
        await editor.rename({"new/a.h": "api/b.h", "new/a.c": "new/b.c"}, asks, tells)
        await until(lambda: "api/b.h" in editor.text("main.c"))
        editor.save_all()
        assert editor.messages == []
    assert repo.read("CMakeLists.txt") == BUILD.replace("old/a.c", "new/b.c")


async def test_it_follows_the_disk_and_the_settings(repo: Repo) -> None:
    async with editor_in(repo.root) as editor:
        await editor.ask({"old": "new"})
        repo.write(
            {"CMakeLists.txt": BUILD + "add_library(b old/a.c)\n", ".relocate.toml": 'ignore = ["*.md"]'}
        )
        repo.write({"a.md": "See old/a.h.\n", "a.txt": "See old/a.h.\n"})
        await editor.rename({"old": "new"})
        editor.save_all()
    assert repo.read("CMakeLists.txt").count("new/a.c") == 2
    assert (repo.read("a.md"), repo.read("a.txt")) == ("See old/a.h.\n", "See new/a.h.\n")


async def test_an_error_is_shown_until_it_is_mended(repo: Repo) -> None:
    repo.write({"CMakeLists.txt": BUILD + UNKNOWN_USE})
    async with editor_in(repo.root) as editor:
        editor.type("CMakeLists.txt", BUILD + UNKNOWN_USE)
        await editor.rename({"old/a.c": "b.c"})
        await until(lambda: editor.diagnostics)
        assert editor.diagnostics == ["CMakeLists.txt:3 Error computed-path"]
        assert "1 error. CMakeLists.txt:3: " in editor.messages[0]

        editor.type("CMakeLists.txt", "\n" + editor.text("CMakeLists.txt"))
        await until(lambda: editor.diagnostics == ["CMakeLists.txt:4 Error computed-path"])
        editor.type("CMakeLists.txt", editor.text("CMakeLists.txt").replace("${SOMEWHERE}a.c", "b.c"))
        await until(lambda: not editor.diagnostics)


async def test_a_repair_that_is_declined_becomes_diagnostics(repo: Repo) -> None:
    async with editor_in(repo.root) as editor:
        editor.accepts_edits = False
        await editor.rename({"old/a.h": "b.h"}, asks=False)
        await until(lambda: editor.diagnostics == ["main.c:1 Error stale"])
        editor.type("main.c", '#include "b.h"\n')
        await until(lambda: not editor.diagnostics)


async def test_a_forwarding_header_is_created_after_the_rename(repo: Repo) -> None:
    repo.write({".relocate.toml": "forward = true\n"})
    async with editor_in(repo.root) as editor:
        await editor.rename({"old/a.h": "b.h"})
        await until(lambda: repo.root / "old/a.h" in editor.buffers)
        assert "b.h" in editor.text("old/a.h")


async def test_several_folders_and_one_outside_any_repository(tmp_path: Path) -> None:
    one, two = (Repo.create(tmp_path / name, FILES) for name in ("one", "two"))
    Repo(tmp_path / "plain").write(FILES)
    async with editor_in(tmp_path, one.root, two.root, tmp_path / "plain") as editor:
        outside = await editor.ask({"plain/old": "plain/new"})
        assert not outside.changes and not outside.document_changes
        await editor.rename({"one/old": "one/first", "two/old": "two/second"})
        editor.save_all()
        assert editor.messages == []
    assert (one.read("main.c"), two.read("main.c")) == ('#include "first/a.h"\n', '#include "second/a.h"\n')


async def test_a_failure_is_a_message_and_the_server_goes_on(repo: Repo) -> None:
    async with editor_in(repo.root) as editor:
        repo.write({".relocate.toml": "ignore = ["})
        assert not (await editor.ask({"old": "new"})).document_changes
        (repo.root / ".relocate.toml").unlink()
        assert not (await editor.ask({"old": "../elsewhere"})).document_changes
        assert (await editor.ask({"old": "new"})).document_changes
        assert ".relocate.toml is not valid TOML" in editor.messages[0]
        assert "old leaves its repository" in editor.messages[1]


async def test_a_cancelled_request_leaves_no_trace(repo: Repo) -> None:
    async with editor_in(repo.root) as editor:
        protocol = editor.client.protocol
        asked = protocol.send_request(
            types.WORKSPACE_WILL_RENAME_FILES, editor.files({"old": "x"}), msg_id="x"
        )
        protocol.notify(types.CANCEL_REQUEST, types.CancelParams("x"))
        with pytest.raises(JsonRpcRequestCancelled):
            await asyncio.wrap_future(asked)
        await editor.rename({"old": "new"})
        assert editor.text("main.c") == '#include "new/a.h"\n'


async def test_without_pygls_it_says_how_to_install_it(repo: Repo) -> None:
    script = "import sys; sys.modules['pygls'] = None; from relocate.cli.main import main; main()"
    assert b"git-relocate[lsp]" in repo.run(sys.executable, "-c", script, "lsp", status=2).stderr
