"""A plan fitted to one repository: what it stages, what it writes, and the patch that shows it."""

import re
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from relocate.core import filetypes, limits
from relocate.core.codes import Code
from relocate.core.plan import Finding, Plan
from relocate.core.snapshot import REGULAR, Overlay, Snapshot
from relocate.core.text import is_lfs_pointer, to_text
from relocate.git.applying import recording
from relocate.git.applying.change import Change, Write
from relocate.git.entries import UNMERGED, Entry
from relocate.git.message import Message
from relocate.git.objects import blob_id
from relocate.git.patch import FileChange, file_patch
from relocate.git.snapshots import IndexSnapshot


@dataclass
class Proposal:
    """A plan, and the change to the work tree and index that carries it out."""

    index: IndexSnapshot
    plan: Plan
    # Renames that the index has not had yet.
    renames: dict[str, str]
    message: Message = field(default_factory=lambda: Message("Repair references to moved files"))
    change: Change = field(default_factory=Change)
    # Touched files with unstaged edits, which stay unstaged.
    dirty: list[str] = field(default_factory=list)
    travellers: list[str] = field(default_factory=list)
    # What `--verify` and `--verify-with` have shown, a sentence each.
    proofs: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.origins = {new: old for old, new in self.renames.items()}

    def origin(self, path: str) -> str | None:
        """Where the index has the file that ends up at `path`. None for a new file."""
        return self.origins.get(path) or (path if path in self.index and path not in self.renames else None)

    def stored(self, path: str, data: bytes) -> bytes:
        """The blob for a file's new contents."""
        origin = self.origin(path)
        # Under its old name: the attributes that git can see are still those from before the move.
        return self.index.to_blob(origin, data) if origin else data

    def entry(self, path: str, data: bytes | None) -> Entry:
        """The index entry at a new path, with these contents or else its old ones."""
        origin = self.origin(path)
        entry = self.index.entry(origin) if origin else Entry(REGULAR, "")
        if data is None:
            return entry
        return entry._replace(oid=blob_id(self.index.repository, self.stored(path, data)))

    def patch(self) -> bytes:
        index, contents = self.index, self.plan.final_contents
        changes = []
        for path in sorted({*self.origins, *contents}, key=lambda path: (self.origin(path) is None, path)):
            origin = self.origin(path)
            change = FileChange(origin, path, index.modes[origin] if origin else REGULAR)
            if path in contents:
                change = change._replace(
                    before=index.blob(origin) if origin else None, after=self.stored(path, contents[path])
                )
            changes.append(file_patch(index.repository, change))
        return b"".join(changes)

    def apply(self) -> None:
        recording.apply_and_record(self.index.repository, self.change, self.index, self.message)

    def stage(self) -> None:
        """Work out the index entries."""
        index, contents = self.index, self.plan.final_contents
        entries: dict[str, Entry | None] = dict.fromkeys(self.renames)
        entries |= {path: self.entry(path, contents.get(path)) for path in (*self.origins, *contents)}
        for path, new in entries.items():
            old = index.entry(path) if path in index else None
            if old != new and not (old and old.flags == UNMERGED):
                self.change.entries[path] = (old, new)
        # Both versions of a file that changes again for its forwarding headers, which get their own commit.
        versions = (*self.plan.contents.items(), *self.plan.forwarding.items())
        self.change.blobs = [self.stored(path, data) for path, data in versions]

    def write(
        self, replan: Callable[[Snapshot], Plan], current: Snapshot, untracked: "Future[list[str]]"
    ) -> None:
        """Work out the work-tree files. `current` is the snapshot that was planned on.

        A file that differs from its blob in more than line endings gets a second plan of its
        own, made on the work tree. That plan also finds stale references in untracked files.
        """
        plan = self.plan
        needles = re.compile(plan.needles, re.IGNORECASE)
        sources = {new: old for old, new in plan.pending.items()}
        self.index.require_readable(sources.get(path, path) for path in plan.final_contents)
        differing = self._write_as_planned(current)
        differing |= self._relevant_unstaged(current, needles)
        strays = self._relevant_untracked(current, needles, untracked.result())
        if differing or strays:
            decoded = {source: self._decoded(source, found) for source, found in differing.items()}
            second = replan(Overlay(current, contents=decoded | strays))
            contents = second.final_contents
            for source, found in differing.items():
                path = plan.pending.get(source, source)
                if path in contents:
                    self._rewrite(source, path, found, contents[path])
            self._take_findings(second, differing, strays)
            self._take_edits(second, differing.keys() & set(self.index.unmerged))
        edited = (*plan.final_contents, *(write.path for write in self.change.writes))
        touched = {*plan.pending, *map(self.origin, edited)}
        self.dirty = sorted(path for path in touched if path and not self.index.is_clean(path))

    def _indexed_as(self, source: str) -> str:
        """The index's name for a file on disk, which after a plain `mv` is still the old one."""
        return source if source in self.index else self.origins.get(source, source)

    def _decoded(self, source: str, on_disk: bytes) -> bytes:
        return self.index.conversions.decoded(self._indexed_as(source), on_disk)

    def _rewrite(self, source: str, path: str, on_disk: bytes, edited: bytes) -> None:
        encoded = self.index.conversions.encoded(self._indexed_as(source), edited, on_disk)
        self.change.writes.append(Write(source, path, on_disk, encoded))

    def _write_as_planned(self, current: Snapshot) -> dict[str, bytes]:
        """Add a write for each edited file, and return those that are not on disk as planned on."""
        sources = {new: old for old, new in self.plan.pending.items()}
        differing = {}
        for path, data in self.plan.final_contents.items():
            source = sources.get(path, path)
            if self.origin(path) is None:
                self.change.writes.append(Write(path, path, None, data))
            elif (found := self.index.on_disk(source)) is not None:
                edited = _in_same_form(current.read(source), data, self._decoded(source, found))
                if edited is None:
                    differing[source] = found
                else:
                    self._rewrite(source, path, found, edited)
        return differing

    def _relevant_unstaged(self, current: Snapshot, needles: re.Pattern[bytes]) -> dict[str, bytes]:
        """Read the files with unstaged work that may hold references which the index does not."""
        index, found = self.index, {}
        done = {write.source for write in self.change.writes}
        for path in sorted(index.doubtful):
            place = path if path in current else self.renames[path]
            data = None if place in done or index.is_oversize(place) else index.on_disk(place)
            if data is None:
                continue
            text = self._decoded(place, data)
            if path in self.renames or needles.search(to_text(text) or b""):
                planned_on = current.read(place)
                if _with_lf(text) != _with_lf(planned_on) and not is_lfs_pointer(planned_on):
                    found[place] = data
        return found

    def _relevant_untracked(
        self, current: Snapshot, needles: re.Pattern[bytes], untracked: list[str]
    ) -> dict[str, bytes]:
        found = {}
        # If there are too many to read, sources matter most.
        for path in sorted(untracked, key=filetypes.is_code, reverse=True)[: limits.UNTRACKED_FILES]:
            if current.exists(path) or self.index.is_oversize(path):
                continue
            data = self.index.on_disk(path) or b""
            travels = self.plan.mapping(path) != path and filetypes.is_code(path)
            if len(data) <= limits.UNTRACKED_BYTES and (travels or needles.search(to_text(data) or b"")):
                found[path] = data
        return found

    def _take_edits(self, second: Plan, conflicted: set[str]) -> None:
        """A file with conflicts is edited only on disk, where it has the lines of both sides."""
        plan = self.plan
        if conflicted:
            edits = [edit for edit in plan.edits if edit.path not in conflicted]
            edits += [edit for edit in second.edits if edit.path in conflicted]
            plan.edits = sorted(edits, key=lambda edit: edit.path)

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
                plan.findings.append(
                    Finding(edit.path, edit.line, edit.column, "note", Code.UNTRACKED, message)
                )
        for finding in second.errors:
            if (finding.path, finding.code, finding.message) in known:
                continue
            if finding.path in untracked:
                plan.findings.append(replace(finding, severity="note"))
            elif finding.path in unstaged:
                plan.findings.append(finding)
        plan.findings.sort()


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def _in_same_form(planned_on: bytes, edited: bytes, on_disk: bytes) -> bytes | None:
    """The edited blob as git would check it out, if only line endings set the two forms apart."""
    if on_disk == planned_on:
        return edited
    return edited.replace(b"\n", b"\r\n") if on_disk == planned_on.replace(b"\n", b"\r\n") else None
