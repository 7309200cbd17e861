"""The roots of file sets and source groups, which must hold all their files."""

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.languages.cmake.model import Container, Evaluation, Use
from relocate.languages.cmake.read.installation import base_directory, file_sets
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.goals import CMakeGoal
from relocate.languages.cmake.rewrite.prediction import Prediction


def widen_containers(
    evaluation: Evaluation, prediction: Prediction, draft: Draft, goals: list[CMakeGoal]
) -> None:
    """Keep every file of a `source_group(TREE)` or a file set under one of its roots."""
    goal_of = {goal.use: goal for goal in goals}
    for group in evaluation.containers:
        if group.command.name == "source_group" and group.roots and group.roots[0] in goal_of:
            _widen_tree(prediction, group, goal_of[group.roots[0]])
    for file_set in file_sets(evaluation):
        if all(root in goal_of for root in file_set.roots):
            _rebase(prediction, draft, file_set, goal_of)


def _widen_tree(prediction: Prediction, group: Container, goal: CMakeGoal) -> None:
    root, move = goal.wanted, prediction.move
    if root is None:
        return
    moved = [move.file(use.path) for use in group.files if use.path in move.old]
    if depths := [paths.shared_depth(root, path) for path in moved if not paths.is_within(path, root)]:
        goal.wanted, goal.also_right = "/".join(root.split("/")[: min(depths)]), frozenset()


def _rebase(prediction: Prediction, draft: Draft, file_set: Container, goal_of: dict[Use, CMakeGoal]) -> None:
    """Give a set the base directories from which its files are spelled, and so installed."""
    move, source = prediction.move, prediction.source(file_set.directory)
    goals = {root.path: goal_of[root] for root in file_set.roots}
    bases = {path: goal.wanted or path for path, goal in goals.items()} or {file_set.directory.source: source}
    needed: dict[str, set[str]] = {}
    for path in (use.path for use in file_set.files if use.path in move.old):
        if (base := base_directory(file_set, path)) in bases:
            home = _new_base(move.file(path), paths.below(path, base), list(bases.values()))
            needed.setdefault(base, set()).add(home)
    # Base directories may not nest, so one gives way only to a directory that takes all its files.
    for base, homes in needed.items():
        if len(homes) == 1 and not homes <= set(bases.values()):
            (bases[base],) = homes
            if base in goals:
                goals[base].wanted, goals[base].also_right = bases[base], frozenset()
    wanted = set(bases.values()).union(*needed.values())
    extra = sorted(home for home in wanted - set(bases.values()) if wanted.isdisjoint(paths.ancestors(home)))
    reason = "the files of this set are spelled from there"
    if file_set.roots:
        last = file_set.roots[-1]
        for home in extra:
            writing.insert_argument(draft, last.argument, writing.like(prediction, last, home), reason)
    elif (places := [*bases.values(), *extra]) != [source]:
        names = " ".join(writing.new_argument(paths.relative(place, source)) for place in places)
        for keyword in [argument for argument in file_set.command.arguments if argument.raw == b"FILES"][:1]:
            writing.insert_argument(draft, keyword, f"BASE_DIRS {names}", reason, before=True)


def _new_base(file: str, old_name: str, bases: list[str]) -> str:
    """The nearest base that there is, or `include` or the like, or else one that keeps the file's name."""
    for above in paths.ancestors(file):
        is_gained = filetypes.is_conventional_root(above) and paths.name(above) not in old_name.split("/")
        if above in bases or (is_gained and filetypes.is_header(file)):
            return above
    kept = paths.without_tail(file, old_name)
    return paths.parent(file) if kept is None else kept
