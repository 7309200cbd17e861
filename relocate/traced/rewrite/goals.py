"""What each use of a path must name after the move."""

from collections import Counter

from relocate.core import filetypes, paths
from relocate.core.move import Move
from relocate.core.patterns import glob_regex, split_glob
from relocate.traced import tracing
from relocate.traced.model import Role, Use, as_glob, matching
from relocate.traced.rewrite.prediction import WordPrediction
from relocate.traced.rewrite.solver import Goal


def goal_of(use: Use, prediction: WordPrediction) -> Goal[Use]:
    """What the author has corrected stays as it is."""
    if use.is_matched:
        return Goal(use, None)
    move, now = prediction.move, prediction.path(use.whole)
    goal = _goal(use, move, now)
    if now is None or goal.accepts(now):
        return goal
    if use.role is Role.PATTERN:
        means = matching(move.new, now)
    else:
        means = [now] if move.new.exists(now) or not move.old.exists(use.path) else []
    written = {literal.argument for literal in tracing.literals(use.word)}
    if any(move.is_settled(each.command.path, each.raw, [use.path], means) for each in written):
        return Goal(use, now, firm=False)
    return goal


def _goal(use: Use, move: Move, now: str | None) -> Goal[Use]:
    path = use.path
    if use.role is Role.PATTERN:
        return _pattern_goal(use, move, now)
    if use.role is Role.SEARCH_ROOT:
        return Goal(use, move.search_root(path), move.root_images(path), firm=move.old.exists(path))
    if use.role is Role.DIRECTORY:
        images = move.images(path) if path in move.touched_directories else ()
        return Goal(use, move.directory(path), frozenset(images))
    if use.role is Role.OUTPUT and use.source:
        return Goal(use, _named_after(move, use, use.source))
    if use.role is Role.FILE and path not in move.old:
        return Goal(use, None)
    return Goal(use, move.path(path), firm=path in move.old)


def _named_after(move: Move, use: Use, source: str) -> str | None:
    """An output takes the new name of its source, and goes along if it was beside it."""
    new, stem = move.file(source), paths.stem(paths.name(source))
    name = paths.name(use.path)
    at = max(name.rfind(stem, 0, len(name.partition(".")[0])), name.find(stem))
    name = name if at < 0 else name[:at] + paths.stem(paths.name(new)) + name[at + len(stem) :]
    if use.is_where_it_is_made:
        return paths.child(WordPrediction(move).path(use.base) or "", name)
    if paths.parent(use.path) == paths.parent(source):
        return paths.child(paths.parent(new), name)
    return paths.child(paths.parent(move.path(use.path) or use.path), name)


def _pattern_goal(use: Use, move: Move, now: str | None) -> Goal[Use]:
    """A pattern follows its matches, unless it would pick up other files there."""
    directory = split_glob(as_glob(use.path))[0]
    tail = paths.below(use.path, directory)
    moved = {match: new for match in use.matches if (new := move.path(match)) is not None}
    if now is not None and any(map(glob_regex(as_glob(now)).fullmatch, moved.values())):
        return Goal(use, now)
    votes = Counter(paths.without_tail(new, paths.below(old, directory)) for old, new in moved.items())
    for image in [image for image, _ in votes.most_common() if image is not None]:
        if not _is_wider(use, move, paths.child(image, tail)):
            return Goal(use, paths.child(image, tail))
    if suffix := _new_suffix(moved, tail):
        return Goal(use, paths.child(move.directory(directory) or directory, paths.stem(tail) + suffix))
    whole = paths.child(directory if (home := move.directory(directory)) is None else home, tail)
    return Goal(use, use.path if _is_wider(use, move, whole) else whole, firm=False)


def _new_suffix(moved: dict[str, str], tail: str) -> str | None:
    """The extension that all the matches take in place of the pattern's."""
    suffixes = set(map(paths.suffix, moved.values()))
    is_changed = len(suffixes) == 1 and paths.suffix(tail) and paths.suffix(tail) not in suffixes
    return suffixes.pop() if is_changed and all(map(filetypes.is_c_family, moved.values())) else None


def _is_wider(use: Use, move: Move, pattern: str) -> bool:
    """A pattern rule takes in only the files that it is asked for."""
    if "%" in use.path:
        return False
    had = {move.path(path) for path in matching(move.old, use.path)}
    return any(path not in had and path not in move.added for path in matching(move.new, pattern))
