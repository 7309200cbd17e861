"""Programs that are run by their place in the build tree, in place of their target's name."""

from relocate.core import paths
from relocate.languages.cmake.model import Evaluation, Output, Role
from relocate.traced import values


def find_built_programs(found: Evaluation) -> None:
    """Each counts as an output of its target's directory, and so goes where that directory goes."""
    named = {use.path for use in found.uses if use.role is Role.LOOSE and paths.in_build_tree(use.path)}
    for target in found.targets.values():
        directory = target.directory
        for name in (
            (target.name, target.name + paths.UNKNOWN, target.name + ".exe") if target.compiles else ()
        ):
            if (path := paths.child(directory.binary, name)) in named:
                word = values.concat(directory.binary_word, values.fixed("/" + name))
                found.outputs.setdefault(path, Output(word, directory))
