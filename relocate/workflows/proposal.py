"""A plan fitted to one repository: what it stages, what it writes, and the patch that shows it."""

import re
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from relocate.core import filetypes
from relocate.core.plan import Finding, Plan
from relocate.core.snapshot import REGULAR, Overlay, Snapshot
from relocate.core.text import to_text
from relocate.git import records
from relocate.git.change import Change, Write
from relocate.git.entries import UNMERGED, Entry, blob_id, stored_form
from relocate.git.message import Message
from relocate.git.patch import FileChange, file_patch
from relocate.git.snapshots import IndexSnapshot, read_disk

_MOST_UNTRACKED = 2000
_LARGEST_UNTRACKED = 1024 * 1024


@dataclass
class Proposal:
    index: IndexSnapshot
    plan: Plan
    # Renames that the index has not had yet.
    renames: dict[str, str]
    message: Message = field(default_factory=lambda: Message("Repair references to moved files"))
    change: Change = field(default_factory=Change)
    # Touched files with unstaged edits, which stay unstaged.
    dirty: list[str] = field(default_factory=list)
    travellers: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.origins = {new: old for old, new in self.renames.items()}

    def origin(self, path: str) -> str | None:
        """Where the index has the file that ends up at `path`. None for a new file."""
        return self.origins.get(path) or (path if path in self.index and path not in self.renames else None)

    def stored(self, path: str, data: bytes) -> bytes:
        """The blob for a file's new contents."""
        return (
            stored_form(self.index.repository, path, data)
            if self.origin(path) in self.index.converted
            else data
        )

    def entry(self, path: str, data: bytes | None) -> Entry:
        """The index entry at a new path, with these contents or else its old ones."""
        origin = self.origin(path)
        entry = self.index.entry(origin) if origin else Entry(REGULAR, "")
        return (
            entry
            if data is None
            else entry._replace(oid=blob_id(self.index.repository, self.stored(path, data)))
        )

    def patch(self) -> bytes:
        index, contents = self.index, self.plan.final_contents
        changes = []
        for path in sorted({*self.origins, *contents}, key=lambda path: (self.origin(path) is None, path)):
            origin = self.origin(path)
            change = FileChange(origin, path, index.modes[origin] if origin else REGULAR)
            if path in contents:
                change = change._replace(
                    before=index.stored(origin) if origin else None, after=self.stored(path, contents[path])
                )
            changes.append(file_patch(index.repository, change))
        return b"".join(changes)

    def apply(self) -> None:
        records.apply_and_record(self.index.repository, self.change, self.index, self.message)

    def stage(self) -> None:
        """Work out the index entries."""
        index, contents = self.index, self.plan.final_contents
        entries: dict[str, Entry | None] = dict.fromkeys(self.renames)
        entries |= {path: self.entry(path, contents.get(path)) for path in (*self.origins, *contents)}
        for path, new in entries.items():
            old = index.entry(path) if path in index else None
            if old != new and not (old and old.flags == UNMERGED):
                self.change.entries[path] = (old, new)
        self.change.blobs = [
            self.stored(path, data)
            for path, data in (*self.plan.contents.items(), *self.plan.forwarding.items())
        ]

    def write(
        self, replan: Callable[[Snapshot], Plan], current: Snapshot, untracked: "Future[list[str]]"
    ) -> None:
        """Work out the work-tree files. `current` is the snapshot that was planned on.

        A file that differs from its blob in more than line endings gets a second plan of its
        own, made on the work tree. That plan also finds stale references in untracked files.
        """
        plan, repository = self.plan, self.index.repository
        sources = {new: old for old, new in plan.pending.items()}
        on_disk: dict[str, bytes] = {}
        for path, data in plan.final_contents.items():
            source = sources.get(path, path)
            if self.origin(path) is None:
                self.change.writes.append(Write(path, path, None, data))
            elif (found := read_disk(repository.path(source))) is not None:
                edited = _in_same_form(current.read(source), data, found)
                if edited is None:
                    on_disk[source] = found
                else:
                    self.change.writes.append(Write(source, path, found, edited))
        needles = re.compile(plan.needles, re.IGNORECASE)
        on_disk |= self._relevant_unstaged(current, needles, {write.source for write in self.change.writes})
        strays = self._relevant_untracked(current, needles, untracked.result())
        if on_disk or strays:
            second = replan(Overlay(current, contents=on_disk | strays))
            for source, found in on_disk.items():
                path = plan.pending.get(source, source)
                if path in second.final_contents:
                    self.change.writes.append(Write(source, path, found, second.final_contents[path]))
            self._take_findings(second, on_disk, strays)
        touched = {
            *plan.pending,
            *(self.origin(write.path) for write in self.change.writes),
            *map(self.origin, plan.contents),
        }
        self.dirty = sorted(path for path in touched if path and not self.index.is_clean(path))

    def _relevant_unstaged(
        self, current: Snapshot, needles: re.Pattern[bytes], done: set[str]
    ) -> dict[str, bytes]:
        """Unstaged work may hold references that the index does not."""
        index, found = self.index, {}
        for path in sorted(index.doubtful):
            place = path if path in current else self.renames[path]
            data = (
                None if place in done or index.is_oversize(path) else read_disk(index.repository.path(place))
            )
            is_relevant = data is not None and (path in self.renames or needles.search(to_text(data) or b""))
            if (
                data is not None
                and is_relevant
                and data.replace(b"\r\n", b"\n") != current.read(place).replace(b"\r\n", b"\n")
            ):
                found[place] = data
        return found

    def _relevant_untracked(
        self, current: Snapshot, needles: re.Pattern[bytes], untracked: list[str]
    ) -> dict[str, bytes]:
        found = {}
        for path in untracked[:_MOST_UNTRACKED]:
            if path in current or current.is_directory(path) or self.index.is_oversize(path):
                continue
            data = read_disk(self.index.repository.path(path)) or b""
            travels = self.plan.mapping(path) != path and (
                filetypes.is_c_family(path) or filetypes.is_cmake(path)
            )
            if len(data) < _LARGEST_UNTRACKED and (travels or needles.search(to_text(data) or b"")):
                found[path] = data
        return found

    def _take_findings(self, second: Plan, on_disk: dict[str, bytes], strays: dict[str, bytes]) -> None:
        plan = self.plan
        untracked = {second.pending.get(path, path) for path in strays}
        unstaged = {plan.pending.get(path, path) for path in on_disk}
        known = {(finding.path, finding.code, finding.message) for finding in plan.findings}
        for edit in second.edits:
            if edit.path in untracked and edit.kind not in ("guard", "format", "forward"):
                message = (
                    f"this untracked file is not edited; change {edit.old or 'it'} to {edit.new.strip()}"
                )
                plan.findings.append(Finding(edit.path, edit.line, edit.column, "note", "untracked", message))
        for finding in second.errors:
            if (
                finding.path in untracked | unstaged
                and (finding.path, finding.code, finding.message) not in known
            ):
                plan.findings.append(
                    replace(finding, severity="note") if finding.path in untracked else finding
                )
        plan.findings.sort()


def _in_same_form(planned_on: bytes, edited: bytes, on_disk: bytes) -> bytes | None:
    if on_disk == planned_on:
        return edited
    return edited.replace(b"\n", b"\r\n") if on_disk == planned_on.replace(b"\n", b"\r\n") else None
