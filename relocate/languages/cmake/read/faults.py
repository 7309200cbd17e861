"""What makes CMake stop, though every path in the code exists."""

from collections import Counter
from collections.abc import Iterator

from relocate.core import paths
from relocate.core.codes import Code
from relocate.core.references import Fault, Place
from relocate.languages.cmake.model import Evaluation
from relocate.languages.cmake.read.installation import file_sets
from relocate.traced import tracing


def in_subdirectories(evaluation: Evaluation) -> Iterator[Fault]:
    """A subdirectory is added once, and has a build directory."""
    added = [
        (directory, directory.added_by, directory.parent)
        for directory in evaluation.directories
        if directory.added_by and directory.parent and not directory.added_by.speculative
    ]
    counts = Counter(directory.list_file for directory, _, _ in added)
    for directory, use, parent in added:
        shown = paths.display(directory.source)
        if not directory.explicit_binary and not paths.is_within(directory.source, parent.source):
            message = f"{shown} is outside this directory, and needs a build directory as a second argument"
            yield Fault(use.argument.at, Code.SUBDIRECTORY, message)
        elif counts[directory.list_file] > 1:
            yield Fault(
                use.argument.at, Code.SUBDIRECTORY, f"{shown} would be added twice; remove one of them"
            )


def in_containers(evaluation: Evaluation) -> Iterator[Fault]:
    """Each file of a source group's tree, or of a file set, lies under exactly one of its roots."""
    groups = [found for found in evaluation.containers if found.command.name == "source_group"]
    for command, directory, roots, files in groups + file_sets(evaluation):
        places = [root.path for root in roots] or [directory.source]
        tracked = (use.path for use in files if use.path in evaluation.snapshot)
        strays = [path for path in tracked if not any(paths.is_within(path, place) for place in places)]
        if strays:
            message = f"{strays[0]} is outside the directories of this command; add one that holds it"
            yield Fault(command.at, Code.CMAKE_PATH, message)
        elif nested := [place for place in places if not set(places).isdisjoint(paths.ancestors(place))]:
            message = f"{nested[0]} is inside another base directory of this file set; make a second set"
            yield Fault(command.at, Code.CMAKE_PATH, message)


def in_names(evaluation: Evaluation) -> Iterator[Fault]:
    """A target or test that is used is defined. Those of other packages are not, but were not before."""
    for (_, kind, name), words in evaluation.names.items():
        if not any(words.values()) and "/" not in name and "." not in name:
            for literal in filter(None, map(tracing.last_literal, words)):
                at = Place(literal.argument.command.path, literal.start, literal.end)
                yield Fault(
                    at, Code.TARGET_CHANGED, f"there would be no {kind} called {name}; change this by hand"
                )


def in_destinations(evaluation: Evaluation) -> Iterator[Fault]:
    """A destination that is computed from a file's path must not climb when that path does."""
    for rule in evaluation.installed:
        if paths.climbs(rule.destination.word.text):
            message = f"{rule.use.path} would be installed outside this directory; change this by hand"
            yield Fault(rule.destination.argument.at, Code.CMAKE_PATH, message)


def in_removals(evaluation: Evaluation) -> Iterator[Fault]:
    """`list(REMOVE_ITEM)` compares text, so another spelling of the same file stays in the list."""
    for argument, path in evaluation.near_misses:
        message = f"this no longer removes {path}, which the list spells another way; spell the two alike"
        yield Fault(argument.at, Code.CMAKE_PATH, message)
