"""The build as it will be after a plain move, without evaluating it again.

It is the old build with its files renamed. That is wrong only if the code chooses by a file's name in a way
that no word remembers, so a plan that rests on it must be checked by a real reading afterwards.
"""

from dataclasses import replace

from relocate.core import filetypes, paths
from relocate.core.build import BuildModel, Installed
from relocate.core.job import Unforeseeable
from relocate.core.move import Move
from relocate.languages.cmake import globbing
from relocate.languages.cmake.model import Evaluation, Glob, Role
from relocate.languages.cmake.read.installation import takes_from_directory
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cmake.rewrite.globs import is_consumer
from relocate.languages.cmake.rewrite.prediction import Prediction


def foreseen_build(old: CMakeReading, prediction: Prediction) -> BuildModel:
    """Raises Unforeseeable unless the move, with the edits so far, only gives some files other paths."""
    move, build = prediction.move, old.build
    if (
        any(map(old.owns, (*move.files, *move.origins)))
        or _changes_directories_or_outputs(old, prediction)
        or _changes_a_file_test(old.evaluation, move)
        or _changes_globs(old, move)
        or _changes_installation(old, move)
    ):
        raise Unforeseeable
    units = {
        key: replace(
            unit,
            sources=set(map(move.file, unit.sources)),
            passed_on=frozenset(map(move.file, unit.passed_on)),
        )
        for key, unit in build.units.items()
        if any(map(unit.has, move.files))
    }
    return replace(build, units=build.units | units, installed=_installed(build.installed, move))


def _changes_directories_or_outputs(old: CMakeReading, prediction: Prediction) -> bool:
    """Does a search root, a subdirectory, a pattern or a generated source become another?"""
    evaluation, moved = old.evaluation, prediction.move.files
    for use in prediction.changing(old.indexes.uses):
        is_place = use.role in (Role.SEARCH, Role.SUBDIRECTORY, Role.GLOB, Role.CONTENTS)
        is_code = use.path in evaluation.outputs and filetypes.is_c_family(use.path)
        if (is_place or is_code) and prediction.path(use.whole) != use.path:
            return True
    scanned = (
        path for target in evaluation.targets.values() for pair in target.scanned.items() for path in pair
    )
    templates = (output.template for output in evaluation.outputs.values())
    return any(path in moved for path in (*scanned, *templates))


def _changes_a_file_test(evaluation: Evaluation, move: Move) -> bool:
    """Has the code looked for a path that only now exists, or for a directory that goes?"""
    fresh = {*move.origins, *move.changed_directories}
    return any(not fresh.isdisjoint(question[1:]) for question in evaluation.answers)


def _changes_globs(old: CMakeReading, move: Move) -> bool:
    """Does a file leave or enter a glob? One that is filtered out may get through under its new name."""
    taken = {use.path for use in old.uses.consumed if is_consumer(use)}
    for glob in old.evaluation.globs:
        if any(globbing.pattern_for(glob, path) for path in move.changed_directories):
            return True
        for path, new in move.files.items():
            if (path in glob.matches) != bool(globbing.pattern_for(glob, new)):
                return True
        if (glob.matches.keys() & move.files.keys()) - taken and _feeds_a_command(old, glob):
            return True
    return False


def _feeds_a_command(old: CMakeReading, glob: Glob) -> bool:
    """Is any of its files consumed, as some glob found it?"""
    index, files = old.indexes.uses, glob.matches.keys() & old.tree.modes.keys()
    found = (anchor for anchor in index.anchors if not anchor.holder and anchor.path in files)
    return any(map(is_consumer, index.holding(found)))


def _changes_installation(old: CMakeReading, move: Move) -> bool:
    """An installed file may only take another name in its directory."""
    for path, new in move.files.items():
        is_in_place = (paths.parent(path), paths.suffix(path)) == (paths.parent(new), paths.suffix(new))
        if path in old.installed and not is_in_place:
            return True
        for rule in old.evaluation.installed:
            if takes_from_directory(rule, path) != takes_from_directory(rule, new):
                return True
            if rule.rename and rule.use.path == path:
                return True
    return False


def _installed(installed: Installed, move: Move) -> Installed:
    renamed = {
        new: {
            paths.child(paths.parent(name), paths.name(new)): rule for name, rule in installed[path].items()
        }
        for path, new in move.files.items()
        if path in installed
    }
    return {path: names for path, names in installed.items() if path not in move.files} | renamed
