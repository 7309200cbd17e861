"""Answers an editor's renames, and reads its projects while it is idle."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from relocate.commands.editing.changes import TextChange
from relocate.commands.editing.offers import Offer
from relocate.commands.editing.session import Session
from relocate.core.errors import RelocateError, counted
from relocate.core.mapping import Mapping
from relocate.git.repository import Repository
from relocate.lsp.messages import Dialect, printable
from relocate.lsp.worker import Worker
from relocate.lsp.workspace import Checkout, Location, checkout_at, locate, mappings

_EVERY_FILE = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")]
)
# How long the user must pause before anything is read again, and how often an awaited change is looked for.
_PAUSE_SECONDS, _POLL_SECONDS = 0.5, 3


class Server(LanguageServer):
    """Only the worker touches a session."""

    def __init__(self) -> None:
        # Whole texts, since pygls would count a form feed as the end of a line.
        super().__init__("relocate", version("git-relocate"), types.TextDocumentSyncKind.Full)
        self.worker = Worker()
        self._sessions: dict[Path, Session] = {}
        # The checkouts that are kept ready, and the addresses in each that have diagnostics.
        self._followed: dict[Path, Location] = {}
        self._published: dict[Path, dict[str, list[types.Diagnostic]]] = {}
        self._answering: list[tuple[types.RenameFilesParams, asyncio.Task[object]]] = []
        self._background: asyncio.Task[None] | None = None
        self._audit_interruption = threading.Event()

    @property
    def _dialect(self) -> Dialect:
        return Dialect(self.client_capabilities, self.workspace.position_codec)

    def _session(self, root: Path) -> Session:
        if root not in self._sessions:
            self._sessions[root] = Session(Repository(root), self._dialect.can_create, self.worker.checkpoint)
        return self._sessions[root]

    def _drop_session(self, root: Path) -> None:
        self._sessions.pop(root, None)

    def _checkout(self, location: Location) -> Checkout:
        self._followed[location.root] = location
        return checkout_at(location, self.workspace.text_documents.values())

    def start(self) -> None:
        if self._dialect.can_watch:
            watchers = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            self.client_register_capability(types.RegistrationParams([registration]))
        self.follow_folders()

    def follow_folders(self, removed: types.WorkspaceFoldersChangeEvent | None = None) -> None:
        folders = [folder.uri for folder in self.workspace.folders.values()]
        if not folders and not removed and self.workspace.root_uri:
            folders = [self.workspace.root_uri]
        wanted = {location.root: location for location in filter(None, map(locate, folders))}
        for location in filter(None, (locate(folder.uri) for folder in (removed.removed if removed else ()))):
            if location.root in self._followed.keys() - wanted.keys():
                del self._followed[location.root]
                self._publish(location.root, {})
                self.worker.run(partial(self._drop_session, location.root))
        self._followed |= wanted
        self.catch_up_after(0)

    async def will_rename(self, params: types.RenameFilesParams) -> types.WorkspaceEdit:
        offers: list[tuple[Checkout, Offer]] = []
        task = asyncio.current_task()
        assert task
        self._answering.append((params, task))
        self._audit_interruption.set()
        self._audit_interruption = threading.Event()
        try:
            with self._foreground():
                for checkout, mapping in self._renames(params):
                    plan = partial(self._before_rename, checkout, mapping)
                    offers.append((checkout, await self.worker.run(plan, is_interruptible=True)))
        finally:
            self._answering.remove((params, task))
        for checkout, offer in offers:
            self._show_errors(offer)
            if session := self._sessions.get(checkout.root):
                self.worker.run(partial(session.expect, offer))
        return self._dialect.workspace_edit([pair for each in offers for pair in _changes(*each)])

    def _before_rename(self, checkout: Checkout, mapping: Mapping) -> Offer:
        return self._session(checkout.root).before_rename(mapping, checkout.texts)

    async def did_rename(self, params: types.RenameFilesParams) -> None:
        for asked, task in self._answering:
            if any(file in asked.files for file in params.files):
                task.cancel()  # the editor gave up waiting, so it gets the repair instead
        with self._foreground():
            for checkout, mapping in self._renames(params):
                if offer := await self.worker.run(partial(self._after_rename, checkout, mapping)):
                    await self._propose(checkout, offer)

    def _after_rename(self, checkout: Checkout, mapping: Mapping) -> Offer | None:
        return self._session(checkout.root).after_rename(mapping, checkout.texts)

    def _renames(self, params: types.RenameFilesParams) -> list[tuple[Checkout, Mapping]]:
        return [(self._checkout(location), mapping) for location, mapping in mappings(params.files)]

    async def _audit(self, location: Location) -> None:
        """Audit each rename whose edits were only foreseen. Only another rename interrupts this."""
        interruption = self._audit_interruption
        while (session := self._sessions.get(location.root)) and not interruption.is_set():
            checkout = self._checkout(location)
            try:
                offer = await self.worker.run_until(interruption, partial(session.audit, checkout.texts))
                if not offer:
                    return
                await self._propose(checkout, offer, is_overtaken=interruption.is_set())
            except Exception as failure:
                self._tell(types.MessageType.Error, f"the rename was not checked: {_explanation(failure)}")

    async def _propose(self, checkout: Checkout, offer: Offer, is_overtaken: bool = False) -> None:
        self._show_errors(offer)
        is_applied = not is_overtaken and await self._apply(checkout, offer)
        # Its folder may have been closed while the editor answered.
        if session := self._sessions.get(checkout.root):
            await self.worker.run(partial(session.settle, offer, is_applied))

    async def _apply(self, checkout: Checkout, offer: Offer) -> bool:
        if not offer.changes or not self._dialect.can_apply:
            return not offer.changes
        location = Location(checkout.root, "", checkout.spelled_root)
        checkout = checkout_at(location, self.workspace.text_documents.values())
        if any(checkout.texts.get(path, change.old) != change.old for path, change in offer.changes.items()):
            return False  # the user has typed there meanwhile
        edit = self._dialect.workspace_edit(_changes(checkout, offer))
        with suppress(JsonRpcException):
            answer = await self.workspace_apply_edit_async(
                types.ApplyWorkspaceEditParams(edit, "Follow the rename")
            )
            return answer.applied
        return False

    def did_close(self, uri: str) -> None:
        if (location := locate(uri)) and (session := self._sessions.get(location.root)):
            self.worker.run(partial(session.forget, location.path))
        self.catch_up_after(_PAUSE_SECONDS)

    @contextmanager
    def _foreground(self) -> Iterator[None]:
        """Background work gives way, and a failure becomes a message."""
        if self._background:
            self._background.cancel()
        try:
            yield
        except Exception as failure:
            self._tell(types.MessageType.Error, f"references were not updated: {_explanation(failure)}")
        finally:
            self.catch_up_after(_PAUSE_SECONDS)

    def catch_up_after(self, seconds: float) -> None:
        if self._background:
            self._background.cancel()
        self._background = asyncio.ensure_future(self._catch_up(seconds))

    async def _catch_up(self, seconds: float) -> None:
        while True:
            for location in list(self._followed.values()):
                await self._show_findings(location)
            self.worker.collect_garbage()
            await asyncio.sleep(seconds)
            waiting = [await self._refresh(location) for location in list(self._followed.values())]
            self.worker.collect_garbage()
            if not any(waiting):
                return
            seconds = _POLL_SECONDS

    async def _refresh(self, location: Location) -> bool:
        """Returns whether to look again. What fails here is shown when a rename meets it."""
        checkout, run = self._checkout(location), self.worker.run
        try:
            session = await run(partial(self._session, location.root))
            # A rename that comes meanwhile needs this very reading, so it waits and does not interrupt.
            await run(partial(session.prepare, checkout.texts))
            await asyncio.shield(self._audit(location))
            await run(session.review_findings, is_interruptible=True)
        except Exception as failure:
            message = printable(f"{location.root}: {_explanation(failure)}")
            self.window_log_message(types.LogMessageParams(types.MessageType.Warning, message))
            await asyncio.shield(self._audit(location))  # it tells of a rename that is left unchecked
            return False
        await self._show_findings(location)
        return await run(lambda: session.is_waiting)

    async def _show_findings(self, location: Location) -> None:
        if session := self._sessions.get(location.root):
            findings = await self.worker.run(lambda: session.findings)
            shown = self._dialect.diagnostics(self._checkout(location), findings) if findings else {}
            self._publish(location.root, shown)

    def _publish(self, root: Path, shown: dict[str, list[types.Diagnostic]]) -> None:
        earlier, self._published[root] = self._published.get(root, {}), shown
        for uri in sorted(earlier.keys() | shown.keys()):
            if earlier.get(uri) != shown.get(uri):
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, shown.get(uri, []))
                )

    def _show_errors(self, offer: Offer) -> None:
        if errors := [each.finding for each in offer.findings if each.finding.severity == "error"]:
            first = f"{errors[0].path}:{errors[0].line}: {errors[0].message}"
            self._tell(types.MessageType.Error, f"the rename leaves {counted(len(errors), 'error')}. {first}")

    def _tell(self, kind: types.MessageType, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(kind, printable(f"relocate: {message}")))


def _changes(checkout: Checkout, offer: Offer) -> list[tuple[Checkout, TextChange]]:
    return [(checkout, change) for _, change in sorted(offer.changes.items())]


def _explanation(failure: Exception) -> str:
    if isinstance(failure, RelocateError):
        return f"{failure.message}. {failure.remedy}"
    if isinstance(failure, OSError):
        return str(failure)
    logging.getLogger(__name__).error("a bug in relocate", exc_info=failure)
    return f"this is a bug in relocate: {failure!r}. Please report it, with the server's log."


def _register(server: Server) -> None:
    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        server.start()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        server.follow_folders(params.event)

    @server.feature(types.WORKSPACE_WILL_RENAME_FILES, _EVERY_FILE)
    async def will_rename(params: types.RenameFilesParams) -> types.WorkspaceEdit:
        return await server.will_rename(params)

    @server.feature(types.WORKSPACE_DID_RENAME_FILES, _EVERY_FILE)
    async def did_rename(params: types.RenameFilesParams) -> None:
        await server.did_rename(params)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.did_close(params.text_document.uri)

    for method in (
        types.TEXT_DOCUMENT_DID_OPEN,
        types.TEXT_DOCUMENT_DID_CHANGE,
        types.TEXT_DOCUMENT_DID_SAVE,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    ):
        server.feature(method)(lambda params: server.catch_up_after(_PAUSE_SECONDS))


def serve() -> None:
    """On standard input and output, until the editor says to exit or goes away."""
    logging.getLogger("pygls").setLevel(logging.ERROR)
    server = Server()
    _register(server)
    try:
        server.start_io()
    finally:
        server.worker.close()
