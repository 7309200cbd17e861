"""Regular expressions and name patterns that pick paths."""

import re

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.languages.cmake.model import Evaluation
from relocate.languages.cmake.read.name_patterns import picked
from relocate.languages.cmake.regexes import regex
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced import tracing
from relocate.traced.rewrite.candidates import changed_run
from relocate.traced.values import Literal, Word


def follow_filters(evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
    """Respell a regular expression that picks paths, if the same change restores its verdicts."""
    tested: dict[Word, list[Word]] = {}
    for pattern, words in evaluation.filters:
        tested.setdefault(pattern, []).extend(word for word in words if "/" in word.text or "." in word.text)
    for pattern, words in tested.items():
        before, after = regex(pattern.text), regex(prediction.text(pattern))
        if before is None or after is None:
            continue
        verdicts = {(word.text, prediction.text(word)): bool(before.search(word.text)) for word in words}
        lost = [texts for texts, matched in verdicts.items() if matched and not after.search(texts[1])]
        if not lost:
            continue
        for literal in tracing.literals(pattern):
            if _respell_pattern(draft, prediction, pattern, literal, lost[0], verdicts):
                break


def follow_name_patterns(evaluation: Evaluation, prediction: Prediction, draft: Draft) -> None:
    """A PATTERN takes the new name of what it picked. If it still picks something, it gains a twin."""
    for word, matches in picked(evaluation).items():
        node, depth = evaluation.name_patterns[word], word.text.count("/") + 1
        images = filter(None, map(prediction.move.path, matches))
        names = sorted({"/".join(image.split("/")[-depth:]) for image in images})
        literal = tracing.last_literal(word)
        if literal is None or literal.argument is not node or literal.text != word.text:
            continue
        present = {other.text for other, at in evaluation.name_patterns.items() if at.command is node.command}
        fresh = [name for name in names if name not in present and writing.can_write(name, node)]
        reason = f"what {word.text} picked has another name"
        if fresh and word.text not in names:
            argument = writing.new_argument(fresh.pop(), quoted=node.quoting == "quoted")
            draft.replace(*node.at, argument, "cmake", reason)
        arguments = node.command.arguments
        following = arguments[arguments.index(node) + 1 :][:1]
        exclusion = [argument for argument in following if argument.raw == b"EXCLUDE"]
        for name in fresh:
            twin = (
                f"PATTERN {writing.new_argument(name, quoted=node.quoting == 'quoted')}"
                + " EXCLUDE" * len(exclusion)
            )
            writing.insert_argument(draft, arguments[arguments.index(node) - 1], twin, reason, before=True)


def _respell_pattern(
    draft: Draft,
    prediction: Prediction,
    pattern: Word,
    literal: Literal,
    example: tuple[str, str],
    verdicts: dict[tuple[str, str], bool],
) -> bool:
    old, new = changed_run(*example)
    for was, becomes in ((old, new), (paths.stem(old), paths.stem(new))):
        at = re.search(rf"(?<![\w-]){re.escape(was)}(?![\w-])", literal.text)
        if at is None or not re.fullmatch(r"[\w./-]+", becomes):
            continue
        edited = literal.text[: at.start()] + becomes + literal.text[at.end() :]
        trial = regex(prediction.text(pattern).replace(literal.text, edited))
        if trial and all(bool(trial.search(text)) == matched for (_, text), matched in verdicts.items()):
            start, end = tracing.offset_in(literal, at.start()), tracing.offset_in(literal, at.end())
            return draft.replace(
                literal.argument.command.path, start, end, becomes, "cmake", f"{was} is now {becomes}"
            )
    return False
