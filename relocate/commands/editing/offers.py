"""What the editor is asked to do for one rename."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from relocate.commands.editing.changes import TextChange, edits_as_findings, obstacle, text_change
from relocate.commands.editing.outstanding import PlacedFinding, offset_of, placed
from relocate.commands.editing.planning import origins_of
from relocate.core.codes import Code
from relocate.core.mapping import Mapping
from relocate.core.plan import Finding, Plan
from relocate.core.reading import Project
from relocate.core.snapshot import Snapshot
from relocate.git.work_tree import DiskFile, Stamp


@dataclass
class Offer:
    """Its keys are the paths that files have after the rename."""

    # Empty for changes that go with no rename.
    plan: Plan = field(default_factory=lambda: Plan(Mapping({}), [], [], []))
    changes: dict[str, TextChange] = field(default_factory=dict)
    findings: list[PlacedFinding] = field(default_factory=list)
    # What the files that are edited or have findings held before.
    originals: dict[str, bytes] = field(default_factory=dict)
    # Of the files on disk that are edited or move.
    stamps: dict[str, Stamp] = field(default_factory=dict)
    # For a plan that is only foreseen: the tree that it was made on, to audit it once the rename is made.
    foreseen_from: Project | None = None
    made_at: float = field(default_factory=time.monotonic)

    def is_on_disk(self, files: dict[str, DiskFile]) -> bool:
        """Has the rename been made? In a swap, or if an old path has a new file, only the stamps tell."""
        renames = self.plan.pending
        if vacated := renames.keys() - renames.values():
            inodes = {stamp.inode for stamp in self.stamps.values()}
            has_left = all(path not in files or files[path].stamp.inode not in inodes for path in vacated)
            return has_left and any(path in files and path not in renames for path in renames.values())
        return all(path in files and files[path].stamp == self.stamps.get(path) for path in renames.values())


def offer_of(
    plan: Plan, tree: Snapshot, files: dict[str, DiskFile], is_made: bool, can_create: bool
) -> Offer:
    """`tree` was planned on. The changes are addressed to its paths, unless the rename `is_made`."""
    offer, findings = Offer(plan), list(plan.findings)
    origins = origins_of(plan, tree)
    backwards, later = plan.mapping.reversed(), written_afterwards(plan)

    def address(path: str) -> str:
        # A file that is created inside a directory which has yet to be renamed goes along with it.
        return path if is_made else origins.get(path) or backwards(path)

    for path, contents in (plan.final_contents if is_made else plan.contents).items():
        if can_create and not is_made and path in later and path not in origins:
            continue
        change = text_change(tree, origins.get(path), address(path), contents)
        if cause := obstacle(tree, origins.get(path), change, can_create):
            findings += edits_as_findings(plan, path, cause)
        else:
            offer.changes[path] = change
    offer.findings = [
        _after_changes(finding, tree.text(origins.get(finding.path, "")), offer) for finding in findings
    ]
    for path in {*plan.final_contents, *(finding.path for finding in findings)}:
        if (origin := origins.get(path)) and not tree.is_oversize(origin):
            offer.originals[path] = tree.read(origin)
    offer.stamps = {path: files[address(path)].stamp for path in origins if address(path) in files}
    return offer


def _after_changes(finding: Finding, text: bytes, offer: Offer) -> PlacedFinding:
    offset = offset_of(finding, text)
    if change := offer.changes.get(finding.path):
        return placed(finding, change.new, change.offsets.forward(offset))
    return placed(finding, text, offset)


def written_afterwards(plan: Plan) -> dict[str, bytes]:
    """What forwards, and each file that is made where a renamed one still stands."""
    vacated = plan.pending.keys() - plan.pending.values()
    return {path: plan.contents[path] for path in vacated & plan.contents.keys()} | plan.forwarding


def forwarding_offer(plan: Plan, tree: Snapshot, files: dict[str, DiskFile]) -> Offer:
    """A forwarding header takes an old path, so it is written after the rename, which `tree` has had."""
    offer = Offer()
    for path, contents in written_afterwards(plan).items():
        if path in plan.pending and path not in files:
            offer.changes[path] = text_change(tree, None, path, contents)
        elif (
            path in files
            and path not in plan.pending
            and tree.read(path) == plan.contents.get(path, tree.read(path))
        ):
            offer.changes[path] = text_change(tree, path, path, contents)
            offer.stamps[path] = files[path].stamp
    return offer


def correcting_offer(
    foreseen: Offer,
    audited: Offer,
    tree: Snapshot,
    files: dict[str, DiskFile],
    is_safe: Callable[[str], bool],
) -> Offer:
    """From the text that `foreseen` gave to that of `audited`. Where that is not safe, an error."""
    offer = Offer(findings=list(audited.findings))
    for path in sorted(foreseen.changes.keys() | audited.changes.keys()):
        given, wanted = foreseen.changes.get(path), audited.changes.get(path)
        old = given.new if given else audited.changes[path].old
        new = wanted.new if wanted else foreseen.changes[path].old
        if wanted and wanted.creates and not given and path not in tree and is_safe(path):
            offer.changes[path] = wanted
        elif old == new and (given or path in tree):
            continue
        elif path in files and tree.text(path) == old and is_safe(path):
            offer.changes[path], offer.stamps[path] = TextChange(path, old, new), files[path].stamp
        else:
            message = "the rename may need more edits here; stage it, and run `relocate fix`"
            offer.findings.append(
                placed(Finding(path, 1, 1, "error", Code.STALE, message), tree.text(path), 0)
            )
    return offer
