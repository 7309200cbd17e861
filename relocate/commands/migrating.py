"""`relocate migrate`."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from relocate.commands import arguments, libraries, moving
from relocate.commands.proposal import Proposal
from relocate.commands.settings import Settings
from relocate.core import paths
from relocate.core.errors import RelocateError, listing
from relocate.git.applying import destinations
from relocate.git.clones import Clone
from relocate.git.message import Message
from relocate.git.repository import Repository
from relocate.git.snapshots import CommitSnapshot, IndexSnapshot, untracked_files
from relocate.migration.consumer import copies, planning
from relocate.migration.consumer.copies import Copy
from relocate.migration.library import name_changes
from relocate.migration.library.versions import Versions
from relocate.migration.name_changes import NameChanges
from relocate.migration.name_maps import parse_name_map


@dataclass
class LibraryUpdate:
    """What is known of a library's changes: from a clone, or only from a map."""

    changes: NameChanges
    subject: str
    clone: tuple[Clone, Versions] | None = None
    map_file: str | None = None


@dataclass
class Migration:
    """What `migrate` will do."""

    proposal: Proposal
    # The directories of the library's copies that still have the old layout.
    outdated: list[str] = field(default_factory=list)


def from_clone(directory: str, revisions: str) -> LibraryUpdate:
    clone = libraries.open_clone(directory)
    old, new = libraries.commits_of_range(clone, directory, revisions)
    name = os.path.basename(os.path.realpath(directory).removesuffix(".git").rstrip("/"))
    versions = libraries.read_versions(clone, name, old, new)
    version = clone.line("describe", "--tags", "--always", new)
    return LibraryUpdate(name_changes(versions), f"Migrate to {name} {version}", (clone, versions))


def from_map(repository: Repository, map_file: str) -> LibraryUpdate:
    changes = parse_name_map(*arguments.map_contents(repository, map_file))
    return LibraryUpdate(changes, "Migrate to a library's new names", map_file=map_file)


def propose(
    repository: Repository, update: LibraryUpdate, chosen: Settings, message: str | None
) -> Migration:
    """Plan without writing anything. Whatever the real run would refuse is refused here."""
    with ThreadPoolExecutor(1) as pool:
        untracked = pool.submit(untracked_files, repository)
        index = IndexSnapshot(repository)
    if index.unmerged:
        raise RelocateError(f"{listing(index.unmerged)} has conflicts", "Resolve them first.")
    options = moving.options_of(repository, replace(chosen, namespace=[], forward=False, format=False))
    if update.map_file and (own_map := arguments.repository_path(repository, update.map_file)):
        options = replace(options, leave=frozenset({own_map}))
    found = _copies(index, *update.clone) if update.clone else None
    known = None if found is None else [copy for copy, _ in found]
    proposal = Proposal(index, planning.plan(index, update.changes, known, options), {})
    proposal.write(lambda tree: planning.plan(tree, update.changes, known, options), index, untracked)
    proposal.stage()
    destinations.require_no_links_above(repository, {write.source for write in proposal.change.writes})
    subject, _, body = ((message or "").strip() or update.subject).partition("\n")
    proposal.message = Message(subject, body.strip())
    moving.require_no_other_work(proposal, chosen, "the migration")
    return Migration(
        proposal, [paths.display(copy.directory) for copy, is_outdated in found or () if is_outdated]
    )


def _copies(index: IndexSnapshot, clone: Clone, versions: Versions) -> list[tuple[Copy, bool]]:
    """Each copy of the library, and whether it has files that the new version has elsewhere."""
    if os.path.samefile(clone.git_dir, index.repository.git_dir):
        remedy = "Run this in a project that uses the library, or add --print-map."
        raise RelocateError("the clone is this repository itself", remedy)
    left = [path for path in versions.renames if path not in versions.after]
    found = []
    for path in sorted(index.submodules):
        if commit := clone.commit_id(index.entry(path).oid):
            tree = CommitSnapshot(clone, commit)
            found.append((copies.submodule_copy(versions, path), any(file in tree for file in left)))
    for copy in copies.vendored_copies(index, versions):
        found.append(
            (copy, any(copy.place(file) in copy.files for file in left if paths.is_within(file, copy.part)))
        )
    return found
