"""The calls that a narrow reading leaves out, whether they have been run or only replayed."""

from collections import Counter
from functools import cache

from relocate.core import paths
from relocate.core.focus import Focus, TooNarrow
from relocate.languages.cmake.evaluation.remembering.encoding import has_remembered_part
from relocate.languages.cmake.focusing import UnreachedFiles, is_in_focus
from relocate.languages.cmake.model import Evaluation, SummarisedCall

_LONGEST_PATH = 1000


def left_out(evaluation: Evaluation, focus: Focus) -> list[SummarisedCall]:
    if not focus.is_narrow or not evaluation.summarised:
        return []
    calls = evaluation.summarised
    if any(call.is_replayed for call in calls):
        _require_origins(evaluation, focus)
    # A library in such a directory is found by its bare name, which any call may give.
    if not set(map(paths.parent, focus.files)).isdisjoint(evaluation.linker_directories):
        raise TooNarrow
    return [call for call in calls if call.is_replayed or not is_in_focus(call.footprint, focus)]


def _require_origins(evaluation: Evaluation, focus: Focus) -> None:
    """A path that is made from the result of a replayed call cannot be traced to all of its literals."""
    replayed = {use for call in evaluation.summarised if call.is_replayed for use in call.uses}
    uses = [use for use in evaluation.uses if use not in replayed]
    is_named = cache(focus.is_named_in)
    words = [use.whole for use in uses if is_named(use.path) or focus.covers([use.path])]
    assigned = (word for word, _, _ in evaluation.assigned if len(word.text) <= _LONGEST_PATH)
    words += [word for word in assigned if is_named(word.text)]
    if any(map(has_remembered_part, set(words))):
        raise TooNarrow


def identities(evaluation: Evaluation, calls: list[SummarisedCall]) -> frozenset[object]:
    """The calls may use any target or test by its name, so those must stay the same too."""
    if not calls:
        return frozenset(["everything"] * evaluation.is_skipped)
    defined = (key for key, words in evaluation.names.items() if any(words.values()))
    return frozenset([*Counter(call.footprint.identity for call in calls).items(), *defined])


def serves(evaluation: Evaluation, focus: Focus) -> bool:
    """Has an evaluation that was made for another focus all that this one needs?"""
    if evaluation.is_skipped:
        return False
    unreached = UnreachedFiles(focus)
    return not any(call.is_replayed for call in evaluation.summarised) and not any(
        unreached.may_matter(evaluation.snapshot, path) for path in evaluation.passed_over
    )
