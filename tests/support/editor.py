"""A small editor on top of pytest-lsp's client: it holds buffers, applies edits, and renames files."""

import asyncio
import codecs
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import LanguageClient, make_test_lsp_client

from relocate.core import limits

# CMake code that is enough to make any build a slow one.
SLOW_LOOP = f"foreach(i RANGE {limits.CMAKE_SLOW_WORK})\nmessage(${{i}})\nendforeach()\n"
# Only so that a hang fails one test instead of the whole run.
_PATIENCE_SECONDS = 120
_CODE_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def _encoding_of(data: bytes) -> str:
    return next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8")


def _path(uri: str) -> Path:
    return Path(to_fs_path(uri) or "")


@dataclass
class Editor:
    """Paths are relative to `root`. An edited file stays unsaved, and the server is not shown it."""

    client: LanguageClient
    root: Path
    encoding: str
    accepts_edits: bool = True
    buffers: dict[Path, str] = field(default_factory=dict)
    _versions: dict[Path, int] = field(default_factory=dict)

    def text(self, name: str | Path) -> str:
        path = self.root / name
        if path in self.buffers:
            return self.buffers[path]
        data = path.read_bytes()
        return data.decode(_encoding_of(data), "surrogateescape")

    def type(self, name: str | Path, text: str) -> None:
        """Open the file if need be, and give it this text."""
        path = self.root / name
        self.buffers[path] = text
        self._versions[path] = version = self._versions.get(path, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(path.as_uri(), "c", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(version, path.as_uri())
            whole = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [whole]))

    def discard(self, name: str) -> None:
        """Close a buffer without saving it."""
        path = self.root / name
        del self.buffers[path], self._versions[path]
        closed = types.TextDocumentIdentifier(path.as_uri())
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(closed))

    def save_all(self) -> None:
        for path, text in self.buffers.items():
            encoding = _encoding_of(path.read_bytes() if path.exists() else b"")
            path.write_bytes(text.encode(encoding, "surrogateescape"))
        self.buffers = {path: text for path, text in self.buffers.items() if path in self._versions}

    def files(self, renames: Mapping[str, str]) -> types.RenameFilesParams:
        uris = (((self.root / old).as_uri(), (self.root / new).as_uri()) for old, new in renames.items())
        return types.RenameFilesParams([types.FileRename(*pair) for pair in uris])

    async def ask(self, renames: Mapping[str, str]) -> types.WorkspaceEdit:
        edit = await self.client.workspace_will_rename_files_async(self.files(renames))
        assert edit is not None
        return edit

    async def rename(self, renames: Mapping[str, str], asks: bool = True, tells: bool = True) -> None:
        if asks:
            self.apply(await self.ask(renames))
        self._move(renames)
        if tells:
            self.client.workspace_did_rename_files(self.files(renames))

    def _move(self, renames: Mapping[str, str]) -> None:
        """All at once, so that two files can swap, and a directory can move into itself."""
        moves = {}
        for old, new in sorted(renames.items()):
            source = self.root / old
            inside = source.rglob("*") if source.is_dir() and not source.is_symlink() else [source]
            files = (file for file in inside if file.is_symlink() or file.is_file())
            moves |= {file: self.root / new / file.relative_to(source) for file in files}
        parked = {file: self.root / f".parked{number}" for number, file in enumerate(moves)}
        for old, new in (*parked.items(), *((parked[file], moves[file]) for file in moves)):
            new.parent.mkdir(parents=True, exist_ok=True)
            old.rename(new)
            for directory in old.parents:
                if any(directory.iterdir()):
                    break
                directory.rmdir()
        self.buffers = {moves.get(path, path): text for path, text in self.buffers.items()}
        reopened = [path for path in moves if self._versions.pop(path, None)]
        for path in reopened:
            document = types.TextDocumentIdentifier(path.as_uri())
            self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))
        for path in reopened:
            self.type(moves[path], self.buffers[moves[path]])

    def apply(self, edit: types.WorkspaceEdit) -> None:
        for uri, edits in (edit.changes or {}).items():
            self._edit(_path(uri), edits)
        for step in edit.document_changes or ():
            if isinstance(step, types.CreateFile):
                _path(step.uri).parent.mkdir(parents=True, exist_ok=True)
                _path(step.uri).touch()
            else:
                path = _path(step.text_document.uri)
                assert step.text_document.version == self._versions.get(path)
                self._edit(path, step.edits)

    def _edit(self, path: Path, edits: list[types.TextEdit]) -> None:
        text = self.text(path)
        starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
        codec, width = _CODE_UNITS[self.encoding]

        def offset(position: types.Position) -> int:
            start = starts[position.line]
            units = text[start : start + position.character].encode(codec, "replace")
            return start + len(units[: position.character * width].decode(codec))

        spans = [(offset(edit.range.start), offset(edit.range.end), edit.new_text) for edit in edits]
        for start, end, new in reversed(spans):
            text = text[:start] + new + text[end:]
        self.buffers[path] = text
        if path in self._versions:
            self.type(path, text)

    @property
    def diagnostics(self) -> list[str]:
        """Each as "path:line severity code"."""
        return sorted(
            f"{_path(uri).relative_to(self.root)}:{at.range.start.line + 1} {at.severity.name} {at.code}"
            for uri, found in self.client.diagnostics.items()
            for at in found
        )

    @property
    def messages(self) -> list[str]:
        return [message.message for message in self.client.messages]


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(_PATIENCE_SECONDS):
        while not condition():
            await asyncio.sleep(0.02)


def _capabilities(encoding: str, can_create: bool) -> types.ClientCapabilities:
    edits = types.WorkspaceEditClientCapabilities(
        document_changes=True, resource_operations=[types.ResourceOperationKind.Create]
    )
    return types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        workspace=types.WorkspaceClientCapabilities(
            apply_edit=True,
            workspace_edit=edits if can_create else None,
            workspace_folders=True,
            file_operations=types.FileOperationClientCapabilities(will_rename=True, did_rename=True),
        ),
    )


@asynccontextmanager
async def editor_in(
    root: Path, *folders: Path, encoding: str = "utf-16", can_create: bool = True, program: str = "relocate"
) -> AsyncIterator[Editor]:
    """With `relocate lsp` running. The workspace is `root`, unless other folders are given."""
    client = make_test_lsp_client()
    editor = Editor(client, root, encoding)

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply_edit(params: types.ApplyWorkspaceEditParams) -> types.ApplyWorkspaceEditResult:
        if editor.accepts_edits:
            editor.apply(params.edit)
        return types.ApplyWorkspaceEditResult(editor.accepts_edits)

    await client.start_io(program, "lsp")
    try:
        workspace = [types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders or [root]]
        params = types.InitializeParams(_capabilities(encoding, can_create), workspace_folders=workspace)
        await client.initialize_session(params)
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()
