"""From what the user typed to the rules of a move."""

import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from relocate.core import limits, paths
from relocate.core.draft import gitignore_matcher
from relocate.core.errors import RelocateError
from relocate.core.mapping import Mapping, check_wildcards, parse_map, with_wildcards
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git.applying.change import directories_above
from relocate.git.applying.destinations import untracked_within
from relocate.git.repository import Repository


def repository_path(repository: Repository, argument: str) -> str | None:
    """Turn an argument into a path from the repository's root. None if it is outside."""
    whole = os.path.abspath(repository.working_directory / argument)
    for candidate in (Path(whole), Path(whole).parent.resolve() / Path(whole).name):
        if candidate.is_relative_to(repository.root):
            return paths.join("", candidate.relative_to(repository.root).as_posix())
    return None


def _inside(repository: Repository, argument: str) -> str:
    if not argument or "\0" in argument:
        raise RelocateError(f"{argument!r} names no path", "Check the variables in the command line.")
    path = repository_path(repository, argument)
    if path is None:
        raise RelocateError(f"{argument} is outside the repository", f"Name a path under {repository.root}.")
    return path


def from_arguments(
    repository: Repository, index: Snapshot, sources: Sequence[str], destination: str, exact: bool
) -> Mapping:
    target = _inside(repository, destination)
    olds = [_inside(repository, source) for source in sources]
    for old, source in zip(olds, sources, strict=True):
        require_tracked(repository, index, old, source)
    place = repository.path(target)
    is_directory = target not in index and (index.is_directory(target) or os.path.isdir(place))
    # On a file system that ignores case, a directory seems to exist under its own new name.
    is_directory = is_directory and not any(
        old.casefold() == target.casefold() and not index.exists(target) for old in olds
    )
    if exact and len(olds) > 1:
        raise RelocateError("-T takes one source", "Drop -T, or write the moves in a --map file.")
    is_slashed = destination.endswith(("/", os.sep))
    if exact and is_slashed and olds[0] in index:
        raise RelocateError(
            f"the file {sources[0]} cannot become the directory {destination}", "Drop -T to move it inside."
        )
    into = not exact and (is_directory or (is_slashed and (len(olds) > 1 or olds[0] in index)))
    if len(olds) > 1 and not into:
        remedy = f"To create it and move them inside, write {destination}/."
        raise RelocateError(
            f"with several sources the destination must be a directory, and {destination} is not", remedy
        )
    rules = {}
    for old in olds:
        new = paths.child(target, paths.name(old)) if into else target
        if old in (new, target):
            raise RelocateError(f"cannot move {old} onto itself", "Name a different destination.")
        rules[old] = new
    return Mapping(rules)


def from_rules(repository: Repository, index: Snapshot, typed: dict[str, str]) -> Mapping:
    rules: dict[str, str] = {}
    for source, destination in typed.items():
        old, new = _inside(repository, source), _inside(repository, destination)
        require_tracked(repository, index, old, source)
        if rules.setdefault(old, new) != new:
            raise RelocateError(f"{source} already goes to {rules[old]}", "Keep one rule for it.")
    return Mapping(rules)


def new_roots(
    repository: Repository, index: Snapshot, renames: dict[str, str], typed: Sequence[str]
) -> list[str]:
    """The directories of `--include-dir`, each of which must hold something after the move."""
    roots = {_inside(repository, argument): argument for argument in typed}
    after = Overlay(index, renames) if roots else index
    for root, argument in roots.items():
        if not after.is_directory(root):
            remedy = "Name it as it will be after the move."
            raise RelocateError(f"--include-dir {argument} would be no directory of tracked files", remedy)
    return list(roots)


def from_map(repository: Repository, index: Snapshot, name: str) -> Mapping:
    mapping = with_wildcards(read_map(repository, name), index.sorted_paths)
    check_wildcards(mapping, index.sorted_paths)
    for old, place in mapping.places.items():
        try:
            require_tracked(repository, index, old, old)
        except RelocateError as error:
            raise RelocateError(f"{place}: {error.message}", error.remedy) from None
    return mapping


def read_map(repository: Repository, name: str) -> Mapping:
    data, source = map_contents(repository, name)
    return parse_map(data, source, is_file=lambda path: os.path.isfile(repository.path(path)))


def map_contents(repository: Repository, name: str) -> tuple[bytes, str]:
    """A map's bytes, and what to call it in a message."""
    if name == "-" and sys.stdin is None:
        raise RelocateError("standard input is closed", "Pipe the map in, or name its file.")
    try:
        with sys.stdin.buffer if name == "-" else (repository.working_directory / name).open("rb") as file:
            data = file.read(limits.MAP_BYTES + 1)
    except OSError as error:
        raise RelocateError(f"cannot read the map {name}: {error.strerror}", "Check its path.") from None
    return data, "standard input" if name == "-" else name


def require_tracked(repository: Repository, index: Snapshot, path: str, typed: str) -> None:
    if not path:
        raise RelocateError("the repository root cannot move", "Name what is inside it.")
    if index.exists(path):
        return
    if index.in_submodule(path):
        raise RelocateError(f"{typed} is inside a submodule", "Run relocate in that submodule.")
    if os.path.lexists(repository.path(path)):
        raise RelocateError(
            f"git does not track {typed}", "Add it first with `git add`, or move it with plain `mv`."
        )
    if not repository.attempt("cat-file", "-e", f"HEAD:{path}").status:
        raise RelocateError(
            f"{typed} has been moved or deleted since the last commit",
            "If you moved it by hand, `relocate fix` repairs the references.",
        )
    if "*" in typed or "?" in typed:
        raise RelocateError(
            f"{typed} does not exist, and the only wildcards are * and ** in a --map",
            "Let the shell expand it, or write a rule such as `src/**/*.h -> include/**/*.h`.",
        )
    nearest = _nearest(index, path, paths.join("", paths.with_slashes(typed)))
    if nearest is None:
        raise RelocateError(f"{typed} does not exist", "`git ls-files` lists what can move.")
    start = repository.root if typed == path else repository.working_directory
    shown = os.path.relpath(repository.path(nearest), start)
    raise RelocateError(f"{typed} does not exist", f"Did you mean {shown}?")


def _nearest(index: Snapshot, path: str, typed: str) -> str | None:
    """A tracked path that ends with what was typed, or else the one that is spelled most like it."""
    known = sorted([*directories_above(index.modes), *index.modes], key=lambda known: (len(known), known))
    tail = "/" + typed.lower().lstrip("./")
    if partial := [candidate for candidate in known if ("/" + candidate.lower()).endswith(tail)]:
        return partial[0]
    names = get_close_matches(paths.name(path), {paths.name(candidate) for candidate in known}, 5)
    similar = [candidate for candidate in known if paths.name(candidate) in names]
    similar = [candidate for candidate in similar if paths.name(candidate) == names[0]] + similar
    return next(iter(get_close_matches(path, similar[:2000], 1) or similar), None)


def with_exclusions(
    repository: Repository, index: Snapshot, mapping: Mapping, patterns: Sequence[str]
) -> tuple[Mapping, Mapping]:
    """The rules with excluded files held back: for tracked files, and for everything on disk."""
    if not patterns:
        return mapping, mapping
    try:
        is_excluded = gitignore_matcher(patterns)
    except (ValueError, re.error) as error:
        raise RelocateError(f"bad --exclude pattern: {error}", "Write it as in .gitignore.") from None
    tracked: dict[str, str] = {}
    untracked: dict[str, str] = {}
    for old, _ in mapping.moves():
        start = _exclusion_root(index, mapping, old)
        files = index.under(old) or [old]
        tracked |= {path: path for path in files if is_excluded(paths.below(path, start))}
        for path in untracked_within(repository, index, old):
            if is_excluded(paths.below(path, start) + "/" * os.path.isdir(repository.path(path))):
                untracked[path] = path
    if not tracked and not untracked:
        raise RelocateError(
            f"--exclude {' '.join(patterns)} matches nothing",
            "Patterns are relative to the source, as in .gitignore.",
        )
    return mapping.with_rules(tracked), mapping.with_rules(tracked | untracked)


def _exclusion_root(index: Snapshot, mapping: Mapping, old: str) -> str:
    """The directory that --exclude patterns start from: for a wildcard's match, where the wildcard does."""
    if old in mapping.implied:
        return max((paths.parent(rule.prefix) for rule in mapping.wildcards if rule.covers(old)), key=len)
    return paths.parent(old) if old in index else old
