"""What installed CMake files, such as a package's configuration, name from their own directory."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import filetypes, paths
from relocate.core.codes import Code
from relocate.core.references import Fault, Place
from relocate.languages.cmake.model import Evaluation
from relocate.languages.cmake.read.installation import Placing

_FROM_OWN_DIRECTORY = re.compile(rb"""\$\{CMAKE_CURRENT_LIST_DIR\}/([\w./+-]+)(?=[\s")])""")


class InstalledPath(NamedTuple):
    at: Place
    # The installed file that holds it, and the one that it names, if any.
    holder: str
    file: str | None


def installed_paths(
    evaluation: Evaluation, installed: dict[str, dict[str, Placing]]
) -> Iterator[InstalledPath]:
    files = {name: path for path, names in installed.items() for name in names}
    for name, holder in files.items():
        if not filetypes.is_cmake(name):
            continue
        output = evaluation.outputs.get(holder)
        source = (output and output.template) or holder
        for found in _FROM_OWN_DIRECTORY.finditer(evaluation.snapshot.text(source)):
            named = paths.join(paths.parent(name), paths.decode(found[1]))
            yield InstalledPath(Place(source, *found.span(1)), holder, files.get(named))


def faults(evaluation: Evaluation, installed: dict[str, dict[str, Placing]]) -> Iterator[Fault]:
    for at, _, file in installed_paths(evaluation, installed):
        if file is None:
            message = "once this file is installed, this would name nothing; change it or the install by hand"
            yield Fault(at, Code.CMAKE_PATH, message)
