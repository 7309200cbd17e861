"""The roots of file sets and source groups, which must hold all their files."""

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cmake.lexer import Command
from relocate.languages.cmake.model import Directory, Evaluation, Use
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.goals import Goal
from relocate.languages.cmake.rewrite.prediction import Prediction


def widen_containers(evaluation: Evaluation, prediction: Prediction, draft: Draft, goals: list[Goal]) -> None:
    """Keep every file of a `source_group(TREE)` or a file set under one of its roots."""
    goal_of = {goal.use: goal for goal in goals}
    for command, directory, roots, files in evaluation.containers:
        known = [goal_of[root] for root in roots if root in goal_of]
        places = (
            [goal.wanted for goal in known if goal.wanted is not None]
            if roots
            else [prediction.source(directory)]
        )
        moved = [prediction.move.file(use.path) for use in files if use.path in prediction.move.old]
        strays = [path for path in moved if not any(paths.is_within(path, place) for place in places)]
        if not strays or not places:
            continue
        if command.name == "source_group":
            depth = min(paths.shared_depth(places[0], path) for path in strays)
            known[0].wanted, known[0].also_right = "/".join(places[0].split("/")[:depth]), frozenset()
        else:
            _add_base_directories(prediction, draft, command, directory, roots, strays)


def _add_base_directories(
    prediction: Prediction,
    draft: Draft,
    command: Command,
    directory: Directory,
    roots: list[Use],
    strays: list[str],
) -> None:
    homes = {paths.parent(path) for path in strays}
    homes = {home for home in homes if homes.isdisjoint(paths.ancestors(home))}
    keyword = next((argument for argument in command.arguments if argument.raw == b"FILES"), None)
    for home in sorted(homes):
        reason = f"the file set now has files in {paths.display(home)}"
        if roots:
            writing.insert_argument(
                draft, roots[-1].argument, writing.like(prediction, roots[-1], home), reason
            )
        elif keyword:
            extra = writing.new_argument(paths.relative(home, prediction.source(directory)))
            writing.insert_argument(draft, keyword, f"BASE_DIRS . {extra}", reason, before=True)
