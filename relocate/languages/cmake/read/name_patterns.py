"""What each PATTERN of a copied or installed directory picks by its very name."""

from relocate.core import paths
from relocate.core.patterns import has_wildcard
from relocate.languages.cmake.model import Evaluation, Role
from relocate.traced.values import Word


def picked(evaluation: Evaluation) -> dict[Word, set[str]]:
    """For each pattern with no wildcard, the files and directories whose paths end in it."""
    patterns = {
        word: node.command for word, node in evaluation.name_patterns.items() if not has_wildcard(word.text)
    }
    commands = set(patterns.values())
    roots = [use for use in evaluation.uses if use.role is Role.CONTENTS and use.command in commands]
    return {
        word: {
            path
            for root in roots
            if root.command is command
            for file in evaluation.snapshot.under(root.path)
            if word.text in file
            for path in (file, *paths.ancestors(file))
            if path != root.path and paths.is_within(path, root.path) and paths.without_tail(path, word.text)
        }
        for word, command in patterns.items()
    }
