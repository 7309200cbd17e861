"""Entering and leaving list files: the variables that CMake supplies, and where modules are found."""

from relocate.core import paths
from relocate.languages.cmake.evaluation.commands import autogen
from relocate.languages.cmake.evaluation.commands.finding import note_package, package_file
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.flag_variables import LANGUAGES, take_flag_variables
from relocate.languages.cmake.evaluation.recording import record_path
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Directory, Role, SearchEntry
from relocate.traced import tracing, values
from relocate.traced.values import Value, Word


def directory_variables(directory: Directory) -> dict[str, Value]:
    prefixes = ["CMAKE_CURRENT"] if directory.parent else ["CMAKE_CURRENT", "CMAKE", "PROJECT"]
    variables = {f"{prefix}_SOURCE_DIR": values.single(directory.source_word) for prefix in prefixes}
    variables |= {f"{prefix}_BINARY_DIR": values.single(directory.binary_word) for prefix in prefixes}
    if not directory.parent:
        variables["CMAKE_HOME_DIRECTORY"] = variables["CMAKE_SOURCE_DIR"]
    return variables


def list_variables(path: str) -> dict[str, Value]:
    return {
        "CMAKE_CURRENT_LIST_DIR": values.single(values.anchored(path, holder=True)),
        # For a function that nothing calls. A call supplies its own.
        "CMAKE_CURRENT_FUNCTION_LIST_DIR": values.single(values.anchored(path, holder=True)),
        "CMAKE_CURRENT_LIST_FILE": values.single(values.anchored(path)),
    }


def finish_directory(state: State) -> None:
    """Take the search paths that variables give, as they stand at the end of the directory."""
    directory = state.directory
    if state.is_on("CMAKE_INCLUDE_CURRENT_DIR"):
        directory.search = [
            SearchEntry(path, frozenset()) for path in (directory.binary, directory.source)
        ] + [*directory.search]
    directory.exports_itself = state.is_on("CMAKE_INCLUDE_CURRENT_DIR_IN_INTERFACE")
    for language in LANGUAGES:
        for word in values.words(state.variable(f"CMAKE_{language}_STANDARD_INCLUDE_DIRECTORIES") or ()):
            last = tracing.last_literal(word)
            use = record_path(state, word, Role.SEARCH, last.argument) if last else None
            if (path := use.path if use else values.to_path(word.text)) is not None:
                directory.final_search.append(SearchEntry(path, frozenset()))
    take_flag_variables(state)


def find_modules(state: State, command: str, args: list[Arg]) -> list[str]:
    """The tracked or written files that an `include()` or `find_package()` reads."""
    package = package_file(state, args) if command == "find_package" else None
    if command == "find_package" and package is None:
        note_package(state, command, args)
    if args[0].text == "KDECMakeSettings":
        autogen.switch_on(state)
    found = []
    for word in args[0].words:
        if command == "find_package":
            module = _in_module_path(state, values.fixed(f"Find{word.text}.cmake")) or package
        elif not values.is_absolute(word.text):
            module = _in_module_path(state, values.concat(word, values.fixed(".cmake")))
        else:
            module = None
        is_file = command != "find_package" and ("/" in word.text or "." in word.text)
        if use := (module or is_file) and record_path(state, module or word, Role.FILE, args[0].node):
            found.append(state.snapshot.known_as(use.path))
    return [path for path in found if path in state.snapshot or path in state.written]


def _in_module_path(state: State, file_name: Word) -> Word | None:
    for directory in values.words(state.variable("CMAKE_MODULE_PATH") or ()):
        whole = values.concat(values.rooted(directory, state.directory.source_word), values.SLASH, file_name)
        path = values.to_path(whole.text)
        if (
            path is not None
            and not paths.is_outside(path)
            and state.snapshot.known_as(path) in state.snapshot
        ):
            return whole
    return None
