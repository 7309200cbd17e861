"""Make's `%` patterns, on words that keep their origins."""

from relocate.core.text import Span
from relocate.traced import tracing, values
from relocate.traced.values import Word


def _without_dot(text: str) -> int:
    """Make takes `./a.o` for `a.o`."""
    return 2 * text.startswith("./")


def stem_span(text: str, pattern: str) -> Span | None:
    """The part of a text for which `%` stands."""
    head, mark, tail = pattern.partition("%")
    if not mark:
        return (0, 0) if text == pattern else None
    fits = text.startswith(head) and text.endswith(tail) and len(text) >= len(head) + len(tail)
    return (len(head), len(text) - len(tail)) if fits else None


def target_stem_span(text: str, pattern: str) -> Span | None:
    skipped = _without_dot(text)
    span = stem_span(text[skipped:], pattern[_without_dot(pattern) :])
    return (span[0] + skipped, span[1] + skipped) if span and span[0] < span[1] else None


def directory_span(text: str) -> Span:
    return 0, text.rfind("/") + 1


def name_span(text: str) -> Span:
    return text.rfind("/") + 1, len(text)


def filled(pattern: Word, stem: Word) -> Word:
    """The pattern with a stem in place of its `%`."""
    at = pattern.text.find("%")
    if at < 0:
        return pattern
    return values.concat(tracing.cut(pattern, 0, at), stem, tracing.cut(pattern, at + 1, len(pattern.text)))


def substituted(word: Word, pattern: Word, replacement: Word) -> Word:
    """As `patsubst` gives it."""
    if stem_span(word.text, pattern.text) is None:
        return word
    return filled(replacement, values.excerpt(stem_span, word, pattern))


def prerequisite(target: Word, pattern: Word, source: Word, is_static: bool) -> Word | None:
    """What a rule makes a target from. An implicit rule with no slash sets the target's directory aside."""
    is_plain = pattern.text.startswith("%") and source.text.startswith("%")
    if is_static or is_plain or "/" in pattern.text:
        fits = target_stem_span(target.text, pattern.text)
        return filled(source, values.excerpt(target_stem_span, target, pattern)) if fits else None
    if not target_stem_span(target.text.rpartition("/")[2], pattern.text):
        return None
    stem = values.excerpt(target_stem_span, values.excerpt(name_span, target), pattern)
    return values.concat(values.excerpt(directory_span, target), filled(source, stem))
