"""Checks that a move overwrites nothing, and works out the renames that make it on disk."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from relocate.core import limits, paths
from relocate.core.errors import RelocateError
from relocate.core.mapping import Mapping
from relocate.core.snapshot import SYMLINK, Snapshot
from relocate.git.applying.change import directories_above
from relocate.git.applying.disk_steps import is_real_directory
from relocate.git.repository import Repository

_GIT_DIRECTORY = re.compile(r"(?i)(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])")
_LONGEST_NAME = 255


def _folded(path: str) -> str:
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def check_tracked(index: Snapshot, mapping: Mapping, renames: dict[str, str]) -> None:
    for _, new in mapping.moves():
        _check_name(new)
    arrivals: dict[str, str] = {}
    for old, new in renames.items():
        _check_depth(old)
        _check_depth(new)
        if arrivals.setdefault(new, old) != old:
            raise RelocateError(
                f"both {arrivals[new]} and {old} would become {new}", "Give one of them another name."
            )
        occupants = [new] if new in index else index.under(new)
        if not new or any(path not in renames for path in occupants):
            raise RelocateError(
                f"{paths.display(new)} already exists, so {old} cannot go there",
                "Choose another name, or remove it first.",
            )
    directories = directories_above(arrivals)
    for directory in sorted(directories):
        if directory in arrivals or (directory in index and directory not in renames):
            kind = "a symbolic link" if index.modes.get(directory) == SYMLINK else "a file or submodule"
            raise RelocateError(
                f"{directory} is {kind}, not a directory", "Choose a destination in a real directory."
            )
    _check_case(index, renames, arrivals, directories)


def _check_name(new: str) -> None:
    if _GIT_DIRECTORY.search(new):
        raise RelocateError(f"{new} is inside git's own directory", "Choose another destination.")
    if "\0" in new or any(len(paths.encode(part)) > _LONGEST_NAME for part in new.split("/")):
        raise RelocateError(f"{new[:80]!r} is not a valid file name", "Choose another destination.")


def _check_depth(path: str) -> None:
    if path.count("/") > limits.PATH_DEPTH:
        raise RelocateError(
            f"{path[:80]}... is more than {limits.PATH_DEPTH} directories deep",
            "Choose a shallower place, or move that file with `git mv` first.",
        )


def _check_case(
    index: Snapshot, renames: dict[str, str], arrivals: dict[str, str], directories: set[str]
) -> None:
    """Refuse names that differ only in case, which macOS and Windows cannot both check out."""
    fresh = [path for path in (*arrivals, *directories) if path and not index.exists(path)]
    siblings: dict[str, str] = {}
    for parent in {paths.parent(path) for path in fresh}:
        siblings.update((_folded(path), path) for path in _staying_children(index, parent, renames))
    for path in sorted(fresh):
        other = siblings.setdefault(_folded(path), path)
        if other != path and not _collided_before(path, other, arrivals):
            remedy = "They would be one file on macOS and Windows. Choose another name."
            raise RelocateError(f"{path} differs from {other} only in letter case", remedy)


def _staying_children(index: Snapshot, directory: str, leaving: dict[str, str]) -> Iterator[str]:
    """The files and directories that stay directly in a directory."""
    last = "\0"
    for path in index.under(directory):
        if not path.startswith(last) and path not in leaving:
            child = paths.child(directory, paths.below(path, directory).partition("/")[0])
            last = child + "/"
            yield child


def _collided_before(first: str, second: str, arrivals: dict[str, str]) -> bool:
    def origin(path: str) -> str | None:
        if path in arrivals:
            return arrivals[path]
        inside = next((new for new in arrivals if paths.is_within(new, path)), None)
        return path if inside is None else paths.without_tail(arrivals[inside], paths.below(inside, path))

    one, other = origin(first), origin(second)
    return one is not None and other is not None and one != other and _folded(one) == _folded(other)


def disk_renames(repository: Repository, index: Snapshot, mapping: Mapping) -> list[tuple[str, str]]:
    """List the renames on disk. A directory goes whole where it can, with its untracked files."""
    divided = {above for old in mapping.rules for above in paths.ancestors(old)}
    targets = Counter(new for _, new in mapping.moves())
    shared = {above for new in targets for above in paths.ancestors(new)}
    shared |= {new for new, count in targets.items() if count > 1}
    renames: list[tuple[str, str]] = []

    def add(old: str, new: str, merging: bool) -> None:
        _check_depth(old)
        source = repository.path(old)
        is_checkout = old in index or os.path.lexists(f"{source}/.git")
        merging = merging or new in shared
        piecemeal = old in divided or merging or os.path.lexists(repository.path(new))
        if piecemeal and not is_checkout and is_real_directory(source) and (names := os.listdir(source)):
            for name in sorted(names):
                if paths.child(old, name) not in mapping.rules:
                    add(paths.child(old, name), paths.child(new, name), merging)
        elif _exists(source):
            renames.append((old, new))

    for old, new in mapping.moves():
        add(old, new, not targets.keys().isdisjoint(paths.ancestors(new)))
    _check_disk(repository, renames)
    _check_worktrees(repository, {old for old, _ in renames})
    return renames


def _exists(place: str) -> bool:
    """Unlike `os.path.lexists`, this fails if it may not look."""
    try:
        os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def _check_worktrees(repository: Repository, leaving: set[str]) -> None:
    """Refuse to move a linked worktree: git would lose track of it, and in time prune it."""
    prefix = f"worktree {repository.root.as_posix()}/"
    for row in repository.line("worktree", "list", "--porcelain").split("\n"):
        path = row.removeprefix(prefix)
        if row.startswith(prefix) and not leaving.isdisjoint((path, *paths.ancestors(path))):
            remedy = "Take it out with `git worktree move`, or leave it behind with --exclude."
            raise RelocateError(f"{path} is a linked worktree", remedy)


def _check_disk(repository: Repository, renames: list[tuple[str, str]]) -> None:
    leaving = {old for old, _ in renames}
    folded = {_folded(old): old for old in leaving}

    def is_source(path: str) -> bool:
        """Is this a path that leaves, perhaps in another letter case that the file system ignores?"""
        twin = folded.get(_folded(path))
        if path in leaving or twin is None:
            return path in leaving
        return os.path.samestat(os.lstat(repository.path(path)), os.lstat(repository.path(twin)))

    def is_leaving(path: str) -> bool:
        if any(map(is_source, (path, *paths.ancestors(path)))):
            return True
        place = repository.path(path)
        names = os.listdir(place) if is_real_directory(place) else []
        return bool(names) and all(is_leaving(paths.child(path, name)) for name in names)

    taken: set[str] = set()
    for old, new in renames:
        if new in taken or (os.path.lexists(repository.path(new)) and not is_leaving(new)):
            remedy = "Git does not track it, so nothing could bring it back. Move it aside first."
            raise RelocateError(f"{new} is in the way of {old}", remedy)
        taken.add(new)
    for directory in sorted(directories_above(taken)):
        place = repository.path(directory)
        if os.path.lexists(place) and not is_real_directory(place) and not is_leaving(directory):
            raise RelocateError(
                f"{directory} is a file or a symbolic link, not a directory", "Choose another destination."
            )
    require_no_links_above(repository, leaving)


def require_no_links_above(repository: Repository, files: set[str]) -> None:
    for directory in sorted(directories_above(files)):
        if os.path.islink(repository.path(directory)):
            remedy = f"relocate never writes through a link. Restore it with `git checkout -- {directory}`."
            raise RelocateError(f"{directory} is a symbolic link in the work tree", remedy)


def untracked_within(repository: Repository, index: Snapshot, top: str) -> Iterator[str]:
    """Untracked and ignored files at or below a path. A directory with nothing tracked counts as one."""
    if top in index:
        return
    if not index.is_directory(top):
        yield top
    elif is_real_directory(repository.path(top)):
        for name in os.listdir(repository.path(top)):
            yield from untracked_within(repository, index, f"{top}/{name}")
