"""The words of an evaluation by what goes into them. They know no move, so one set serves many."""

from relocate.languages.cmake.model import Evaluation
from relocate.languages.cmake.read.uses import Uses
from relocate.traced.index import WordIndex


class Indexes:
    def __init__(self, evaluation: Evaluation, uses: Uses) -> None:
        named = [use for use in uses.consumed if use not in evaluation.searched]
        self.uses = WordIndex([*named, *uses.unconsumed], lambda use: use.whole)
        self.patterns = set(filter(uses.is_pattern, self.uses.items))
        self.outputs = WordIndex(evaluation.outputs, lambda path: evaluation.outputs[path].word)
        # Of the targets and tests that the tree defines.
        self.defined_names = {key: words for key, words in evaluation.names.items() if any(words.values())}
        names = ((key, word) for key, words in self.defined_names.items() for word in words)
        self.names = WordIndex(names, lambda entry: entry[1])
