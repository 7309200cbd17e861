"""Arguments and commands that keep subdirectories and find modules within CMake's reach."""

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cmake.model import Evaluation
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.goals import CMakeGoal
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced import values


def give_build_directories(evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
    """CMake demands a build directory for a subdirectory that is no longer below its parent."""
    for directory in evaluation.directories:
        use, parent = directory.added_by, directory.parent
        if not use or not parent or directory.explicit_binary or use.command.name != "add_subdirectory":
            continue
        holder, source = prediction.mirrored_in(directory), prediction.source(directory)
        if holder is parent or prediction.path(use.whole) != source:
            continue
        if sum(other.argument is use.argument for other in evaluation.uses) > 1:
            # The call serves other directories too, so the same expression must name each build directory.
            text = paths.decode(use.argument.raw).replace("_SOURCE_DIR}", "_BINARY_DIR}")
            if values.is_absolute(use.word.text) and "_BINARY_DIR}" not in text:
                continue
        elif holder is None:
            text = writing.new_argument(paths.name(source))
        else:
            variable = "${PROJECT_BINARY_DIR}" if holder is parent.project else "${CMAKE_BINARY_DIR}"
            text = writing.new_argument(paths.below(source, prediction.source(holder)), variable)
        reason = f"{source} is outside this directory, so it needs a build directory"
        draft.replace(use.command.path, use.argument.end, use.argument.end, " " + text, "cmake", reason)


def add_module_paths(prediction: Prediction, draft: Draft, unmet: list[CMakeGoal]) -> None:
    """A find module, or a package's file, cannot be named by path, so add its new directory."""
    for goal in unmet:
        use, command = goal.use, goal.use.command
        if command.name == "find_package" and goal.wanted and paths.name(goal.wanted) == paths.name(use.path):
            variable, rest = writing.from_directory(prediction, use.directory, paths.parent(goal.wanted))
            places = "CMAKE_MODULE_PATH" if paths.name(use.path).startswith("Find") else "CMAKE_PREFIX_PATH"
            text = f"list(APPEND {places} {writing.new_argument(rest, variable)})"
            writing.insert_commands_before(draft, command, [text], paths.fate(use.path, goal.wanted))
