"""Finds what became of a library's CMake targets."""

from difflib import SequenceMatcher

from relocate.core.reading import Project
from relocate.languages.cmake.model import Target
from relocate.languages.cmake.read import exports
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.migration.library.versions import Versions


def changed_targets(versions: Versions) -> dict[str, str | None]:
    was, now = (project.reading(CMakeReading).evaluation for project in (versions.old, versions.new))
    old, new = exports.public_names(was), exports.public_names(now)
    later = {target.name: names for target, names in new.items()}
    earlier = {target.name for target in old}
    successors = versions.successors(
        {target.name: _files(versions.old, target) for target in old if target.name not in later},
        {target.name: _files(versions.new, target) for target in new if target.name not in earlier},
    )
    in_use = {name for names in later.values() for name in names} | {one.name for one in now.targets.values()}
    changes: dict[str, str | None] = {}
    for target, names in old.items():
        choices = later.get(successors.get(target.name, target.name), [])
        for name in (name for name in names if name not in in_use):
            if choices:
                changes[name] = _most_like(name, choices)
            elif not now.bounds_reached:  # or the target may only have gone unseen
                changes[name] = None
    return dict(sorted(changes.items()))


def _files(project: Project, target: Target) -> set[str]:
    """What tells a library from others. One of headers alone may list none, and then its roots must do."""
    unit = project.build.units[target.key]
    roots = (entry.path for entry in target.search if entry.path is not None)
    return unit.sources | unit.passed_on or {file for root in roots for file in project.tree.under(root)}


def _most_like(name: str, choices: list[str]) -> str:
    """A name with a namespace works for an installed package too, so it stays one."""
    return max(
        choices,
        key=lambda other: (("::" in other) == ("::" in name), SequenceMatcher(None, name, other).ratio()),
    )
