"""For each case that is one plain move, the server's edits and the rename give the tree that `move` gives."""

import json
from itertools import groupby
from pathlib import Path

import pytest
from lsprotocol import types

from relocate.commands import settings
from relocate.commands.editing.offers import written_afterwards
from relocate.core.text import is_utf8
from tests.support.cases import Side
from tests.support.editor import Editor, editor_in, until
from tests.support.in_memory import MoveInMemory, applied, contents, moves_in_memory
from tests.support.repos import Repo, read_tree

# An editor has no way to say `--target` or `--include-dir`.
_MOVES = [move for move in moves_in_memory() if not move.options.target and not move.options.new_roots]
_TOPICS = {topic: list(moves) for topic, moves in groupby(_MOVES, lambda move: move.case.name.split("/")[0])}
# These have every kind of edit, new file and encoding.
_USUAL = ("move", "safety", "forwarding", "python", "odd-names")


@pytest.mark.asyncio
@pytest.mark.parametrize(
    "topic",
    [pytest.param(topic, marks=[pytest.mark.exhaustive] * (topic not in _USUAL)) for topic in _TOPICS],
)
async def test_cases(topic: str, tmp_path: Path) -> None:
    async with editor_in(tmp_path) as editor:
        for number, move in enumerate(_TOPICS[topic]):
            editor.root = tmp_path / str(number)
            await _check(editor, move)
            folder = types.WorkspaceFolder(editor.root.as_uri(), "")
            closing = types.DidChangeWorkspaceFoldersParams(types.WorkspaceFoldersChangeEvent([], [folder]))
            editor.client.workspace_did_change_workspace_folders(closing)


async def _check(editor: Editor, move: MoveInMemory) -> None:
    repo, plan = _repository(editor.root, move), move.plan()
    await editor.rename(move.mapping.rules)
    later = {repo.root / path: text for path, text in written_afterwards(plan).items()}
    await until(
        lambda: all(path in editor.buffers if text else path.exists() for path, text in later.items())
    )
    editor.save_all()
    after = applied(plan, move.tree)
    wanted = {path: data.decode("latin-1") for path, data in contents(after).items()}
    found = {path: text.removeprefix("[exec]\n") for path, text in read_tree(repo.root).items()}
    for path in sorted({*wanted, *found} - {settings.FILE}):
        if path in after.links:
            assert found[path].startswith("[symlink]")
            is_same = found[path] == f"[symlink] {wanted[path]}"
        else:
            is_same = found.get(path) == wanted.get(path)
        if not is_same:
            # What no editor can do is a diagnostic instead.
            is_impossible = path in after.links or not is_utf8(
                after.text(path).decode(errors="surrogateescape")
            )
            assert is_impossible, (move.case.name, path, found.get(path), wanted.get(path), editor.messages)
            await until(lambda path=path: editor.client.diagnostics.get((repo.root / path).as_uri()))


def _repository(root: Path, move: MoveInMemory) -> Repo:
    """The flags of the case become settings."""
    for file in move.case.files:
        file.write(root, Side.BEFORE)
    repo, options = Repo(root), move.options
    repo.shell("git init -q && git add -Af")
    keys = {"guards": options.guards, "mentions": options.mentions, "forward": options.forward}
    keys["namespace"] = options.namespaces
    stored = repo.read(settings.FILE) if settings.FILE in move.tree else ""
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if f"{key} =" not in stored]
    repo.write({settings.FILE: "".join(lines) + stored, ".git/info/exclude": settings.FILE})
    return repo
