"""Commands that look for files and packages, or try the compiler."""

from relocate.core.references import Expects
from relocate.languages.cmake import values
from relocate.languages.cmake.evaluation.commands.handler import Handler, by_signature, fields_of
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.recording import record
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Role


def _find(state: State, name: str, args: list[Arg]) -> None:
    """Unless it is told to look in this tree, it finds some other package's file."""
    fields = fields_of(name, args)
    items = record(state, [field for field in fields if field.role is not Role.NAME])
    names = [word for field in fields if field.role is Role.NAME for word in field.arg.words]
    if any(item.use and state.snapshot.is_directory(item.use.path) for item in items):
        state.found.loose_names |= dict.fromkeys(names, Expects.FILE)
        state.assign(args[0], values.UNKNOWN_VALUE)
    else:
        state.found.not_paths += names


def note_package(state: State, name: str, args: list[Arg]) -> None:
    """Variables that start with a package's name hold places outside this tree."""
    state.found.packages.update(word.text.lower() for word in args[0].words)
    by_signature(state, name, args)


def check(state: State, _: str, args: list[Arg]) -> None:
    """A configure check tries the system's headers, unless it is given a directory of this tree."""
    given = [
        *values.words(state.variable("CMAKE_REQUIRED_INCLUDES") or ()),
        *(word for arg in args for word in arg.words),
    ]
    if not any(values.ROOT in word.text for word in given):
        state.found.not_paths += [word for arg in args for word in arg.words]


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(["find_file", "find_library", "find_path", "find_program"], _find),
    **dict.fromkeys(
        ["externalproject_add", "fetchcontent_declare", "pkg_check_modules", "pkg_search_module"],
        note_package,
    ),
}
