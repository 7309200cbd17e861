"""Changes and findings, in the terms that one client has asked for."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from relocate.commands.editing.changes import TextChange
from relocate.commands.editing.outstanding import PlacedFinding
from relocate.core import paths
from relocate.lsp.workspace import Checkout

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "note": types.DiagnosticSeverity.Information}


class _Ranges:
    """Turns spans of bytes into ranges. As in the protocol, only LF, CR and CRLF end a line."""

    def __init__(self, text: bytes, codec: PositionCodec, is_open: bool) -> None:
        self._text, self._codec = text, codec
        ended = (line for line in text.splitlines(keepends=True) if line.endswith((b"\n", b"\r")))
        self._starts = [0, *accumulate(map(len, ended))]
        # An editor takes the byte order mark off a file as it opens it.
        self._hidden = "" if is_open else "\ufeff"

    def of(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(start), self._position(end))

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        before = paths.decode(self._text[self._starts[line] : offset])
        return types.Position(
            line, self._codec.client_num_units(before if line else before.removeprefix(self._hidden))
        )


def printable(text: str) -> str:
    """JSON cannot carry the bytes of a name that are no UTF-8."""
    return paths.encode(text).decode(errors="replace")


class Dialect:
    def __init__(self, capabilities: types.ClientCapabilities, codec: PositionCodec) -> None:
        self._codec = codec
        workspace = capabilities.workspace or types.WorkspaceClientCapabilities()
        edits = workspace.workspace_edit or types.WorkspaceEditClientCapabilities()
        self.can_create = types.ResourceOperationKind.Create in (edits.resource_operations or ())
        self._takes_document_changes = bool(edits.document_changes) or self.can_create
        self.can_apply = bool(workspace.apply_edit)
        watching = workspace.did_change_watched_files
        self.can_watch = bool(watching and watching.dynamic_registration)

    def workspace_edit(self, changes: Sequence[tuple[Checkout, TextChange]]) -> types.WorkspaceEdit:
        if changes and self._takes_document_changes:
            return types.WorkspaceEdit(
                document_changes=[step for pair in changes for step in self._steps(*pair)]
            )
        edits = {
            checkout.uri(change.path): self._text_edits(checkout, change) for checkout, change in changes
        }
        return types.WorkspaceEdit(changes=edits)

    def _steps(
        self, checkout: Checkout, change: TextChange
    ) -> Iterator[types.CreateFile | types.TextDocumentEdit]:
        uri, buffer = checkout.uri(change.path), checkout.buffers.get(change.path)
        if change.creates:
            yield types.CreateFile(uri, options=types.CreateFileOptions(ignore_if_exists=True))
        if edits := self._text_edits(checkout, change):
            version = buffer.version if buffer else None
            yield types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, version), edits)

    def _text_edits(self, checkout: Checkout, change: TextChange) -> list[types.TextEdit]:
        ranges = _Ranges(change.old, self._codec, change.path in checkout.buffers)
        return [types.TextEdit(ranges.of(start, end), new) for start, end, new in change.replacements]

    def diagnostics(
        self, checkout: Checkout, findings: Iterable[PlacedFinding]
    ) -> dict[str, list[types.Diagnostic]]:
        """By the address of their file."""
        found: dict[str, list[types.Diagnostic]] = {}
        ranges: dict[bytes, _Ranges] = {}
        for finding, text, start, end in findings:
            if text not in ranges:
                ranges[text] = _Ranges(text, self._codec, finding.path in checkout.buffers)
            diagnostic = types.Diagnostic(
                ranges[text].of(start, end),
                printable(finding.message),
                _SEVERITIES[finding.severity],
                code=str(finding.code),
                source="relocate",
            )
            found.setdefault(checkout.uri(finding.path), []).append(diagnostic)
        return found
