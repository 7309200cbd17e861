"""Reads two versions of a library from its clone."""

from pathlib import Path

from relocate.commands import settings
from relocate.core.errors import RelocateError
from relocate.core.options import Options
from relocate.git.clones import Clone, clone_at
from relocate.git.net_moves import net_renames
from relocate.git.snapshots import CommitSnapshot
from relocate.migration.library.versions import Versions


def open_clone(directory: str) -> Clone:
    clone = clone_at(Path(directory)) if directory else None
    if clone is None:
        remedy = "Clone the library, and name the top directory of that clone."
        raise RelocateError(f"{directory or repr(directory)} is not a git clone", remedy)
    return clone


def commits_of_range(clone: Clone, directory: str, revisions: str) -> tuple[str, str]:
    old, dots, new = revisions.partition("..")
    if not dots or not old or new.startswith("."):
        remedy = "Write OLD..NEW: the version that this project uses now, and the one that it is to use."
        raise RelocateError(f"{revisions!r} is not a range of two versions", remedy)
    commits = []
    for revision in (old, new or "HEAD"):
        commit = clone.commit_id(revision)
        if commit is None:
            raise RelocateError(
                f"{revision} is not a commit in {directory}", "Fetch it there, with `git fetch --tags`."
            )
        commits.append(commit)
    return commits[0], commits[1]


def read_versions(clone: Clone, name: str, old: str, new: str) -> Versions:
    before = CommitSnapshot(clone, old)
    after = CommitSnapshot(clone, new, before.reader)
    return Versions(name, before, after, net_renames(before, after), _options(after))


def _options(library: CommitSnapshot) -> Options:
    """Its users cannot correct a library's settings, which may also be for a later relocate."""
    try:
        return settings.parse_settings(
            library.read(settings.FILE) if settings.FILE in library else None
        ).options()
    except RelocateError:
        return Options()
