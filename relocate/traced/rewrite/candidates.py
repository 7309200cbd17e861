"""The ways in which a word could be respelled to name another path."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from relocate.core import paths
from relocate.traced import tracing, values
from relocate.traced.index import Site, site_key
from relocate.traced.rewrite.prediction import Replacement, WordPrediction
from relocate.traced.values import Derived, Excerpt, Literal, Substitution, Word


class Position(NamedTuple):
    """A site within a word: the text before it as it was, and the text around it as it will be."""

    site: Site
    old_head: str
    head: str
    tail: str
    next_literal: Literal | None
    # The two ends of a literal that are cut off before it reaches the word.
    hidden: tuple[str, str] = ("", "")

    @property
    def text(self) -> str:
        return self.site.text[len(self.hidden[0]) : len(self.site.text) - len(self.hidden[1])]

    def showing(self, text: str) -> Replacement:
        """The edit after which the word has this text here."""
        return Replacement(self.site, self.hidden[0] + text + self.hidden[1])


class Candidate(NamedTuple):
    replacements: list[Replacement]
    position: Position
    adds_climb: bool = False
    is_last_resort: bool = False


def positions(
    prediction: WordPrediction, word: Word, old_head: str = "", head: str = "", tail: str = ""
) -> Iterator[Position]:
    texts = [prediction.part_text(part) for part in word.parts]
    for index, part in enumerate(word.parts):
        rest = "".join(texts[index + 1 :]) + tail
        if isinstance(part, Substitution):
            yield from positions(prediction, part.word, old_head, head, rest)
        elif isinstance(part, Derived) and part.operation is values.normalize and not head:
            yield from positions(prediction, part.inputs[0], old_head, head, rest)
        elif isinstance(part, Excerpt):
            yield from _in_excerpt(prediction, part, old_head, head, rest)
        if isinstance(part, Literal | Substitution):
            following = word.parts[index + 1] if index + 1 < len(texts) else None
            adjacent = following if isinstance(following, Literal) and following.start == part.end else None
            yield Position(part, old_head, head, rest, adjacent)
        old_head, head = old_head + part.text, head + texts[index]


def _in_excerpt(
    prediction: WordPrediction, excerpt: Excerpt, old_head: str, head: str, tail: str
) -> Iterator[Position]:
    """The sites that show in the piece that is kept. An edited literal shows only as text."""
    old_span = excerpt.locate(*[word.text for word in excerpt.inputs])
    span = excerpt.locate(*map(prediction.text, excerpt.inputs))
    if old_span is None or span is None:
        return
    for inner in positions(prediction, excerpt.inputs[0]):
        is_literal = isinstance(inner.site, Literal)
        text = inner.text if is_literal else prediction.part_text(inner.site)
        start, end = span[0] - len(inner.head), span[1] - len(inner.head)
        low, high = max(start, 0), min(end, len(text))
        is_edited = site_key(inner.site) in prediction.replacements
        if low >= high or is_edited or not (is_literal or high - low == len(text)):
            continue
        yield Position(
            inner.site,
            old_head + inner.old_head[old_span[0] :],
            head + inner.head[span[0] :],
            inner.tail[: end - high] + tail,
            inner.next_literal,
            (inner.hidden[0] + text[:low], text[high:] + inner.hidden[1]),
        )


def spell(prediction: WordPrediction, head: str, text: str, tail: str, wanted: str) -> str | None:
    """What `text` must become for head + text + tail to name `wanted`, in the style it has."""
    leads_with_slash = text.startswith("/") and not head.endswith("/")
    # `head` ends in a directory, and perhaps the start of a name that `text` completes.
    directory, _, started = (head + "/" if leads_with_slash else head).rpartition("/")
    spelling = None if paths.climbs(tail) else _spelling_from(prediction, directory, wanted)
    if spelling is None:
        return None
    ending = re.sub(r"/(\.?/)+", "/", tail).rstrip("/")
    for whole in _styled(spelling, text, keeps_last_slash=not ending):
        if leads_with_slash and (whole or text.endswith("/")):
            whole = "/" + whole.lstrip("/")
        middle = _between(whole, started, ending)
        if middle or (middle == "" and leads_with_slash):
            return middle
    return None


def _spelling_from(prediction: WordPrediction, directory: str, wanted: str) -> str | None:
    """None if the directory is not known well enough, or the way climbs out of one that is gone."""
    base = values.to_path(directory)
    if base is None or paths.in_build_tree(base) != paths.in_build_tree(wanted):  # the two can be anywhere
        return None
    spelling = paths.relative(wanted, base)
    is_gone = not (
        paths.in_build_tree(base) or paths.is_outside(base) or prediction.move.new.is_directory(base)
    )
    return None if values.UNKNOWN in spelling or (is_gone and paths.climbs(spelling)) else spelling


def _styled(spelling: str, text: str, keeps_last_slash: bool) -> list[str]:
    """The spelling with the `./` and last slash of `text`. Without a `./`, one is the second choice."""
    end = "/" if keeps_last_slash and text.endswith("/") else ""
    dotted = ("./" + spelling if spelling else ".") + end
    is_dotted = text.lstrip("/").startswith("./") and not paths.climbs(spelling)
    return [dotted] if is_dotted else [spelling + end, dotted]


def _between(text: str, start: str, end: str) -> str | None:
    fits = text.startswith(start) and text.endswith(end) and len(text) >= len(start) + len(end)
    return text[len(start) : len(text) - len(end)] if fits else None


def for_path(prediction: WordPrediction, word: Word, old: str, wanted: str) -> Iterator[Candidate]:
    for position in positions(prediction, word):
        site, head, tail, following = position.site, position.head, position.tail, position.next_literal
        if isinstance(site, Literal):
            text = spell(prediction, head, position.text, tail, wanted)
            if text is not None:
                adds_climb = paths.climbs(text) and not paths.climbs(site.text)
                yield Candidate([position.showing(text)], position, adds_climb)
            continue
        if not values.is_absolute(site.text) and (text := spell(prediction, head, site.text, tail, wanted)):
            yield Candidate([Replacement(site, text, variable="")], position, is_last_resort=True)
        if following and following.text.startswith("/"):
            yield from _without_variable(prediction, position, site, following, wanted)
        elif tail[:1] in ("", "/"):
            text = spell(prediction, head + prediction.part_text(site), "/.", tail, wanted)
            if text:
                yield Candidate([Replacement(site, text)], position, paths.climbs(text))
    yield from _component_by_component(prediction, word, old, wanted)
    yield from _by_analogy(word, old, wanted)


def _component_by_component(
    prediction: WordPrediction, word: Word, old: str, wanted: str
) -> Iterator[Candidate]:
    """Where each directory is written apart and the depth stays, each literal takes its own new names."""
    old_names, new_names = old.split("/"), wanted.split("/")
    if len(old_names) != len(new_names) or word.text != values.absolute(old):
        return
    replacements: list[Replacement] = []
    last = None
    for position in positions(prediction, word):
        site = position.site
        if isinstance(site, Literal) and not any(position.hidden):
            first = position.old_head.count("/") - values.absolute("x").count("/")
            names = enumerate(site.text.split("/"), first)
            text = "/".join(
                new_names[at] if at >= 0 and name == old_names[at] else name for at, name in names
            )
            if text != site.text:
                replacements, last = [*replacements, Replacement(site, text)], position
    if last and len(replacements) > 1:
        yield Candidate(replacements, last)


def _without_variable(
    prediction: WordPrediction, position: Position, site: Substitution, following: Literal, wanted: str
) -> Iterator[Candidate]:
    """The file left the directory that a variable names, so spell it without that variable."""
    if next(tracing.literals(site.word), None) is None:
        return
    whole = prediction.part_text(following)
    tail, cut_off = position.tail[len(whole) :], ""
    if not position.tail.startswith(whole):  # as when `.c` gives way to `.o`
        tail, cut_off = paths.suffix(position.tail), paths.suffix(whole)
    variables = prediction.directory_variables if not position.head else ("",)
    for variable in variables:
        head = position.head + prediction.variable_text(variable, site.scope)
        text = spell(prediction, head, following.text if variable else following.text[1:], tail, wanted)
        if text is not None and not paths.climbs(text):
            yield Candidate(
                [Replacement(site, variable=variable), Replacement(following, text + cut_off)], position
            )
            return


def in_place_of_climb(
    prediction: WordPrediction, places: list[Position], literal: Literal, directory: str
) -> list[Replacement]:
    """Spell a directory without the variable that it has left. CMake compares paths as text, `..` and all."""
    for position in places:
        if position.next_literal is literal and isinstance(position.site, Substitution):
            alone = position._replace(tail=literal.text)
            for candidate in _without_variable(prediction, alone, position.site, literal, directory):
                return candidate.replacements
    return []


def changed_run(old: str, new: str) -> tuple[str, str]:
    """The components in which two paths differ, with one more if either side would be empty."""
    before, after = old.split("/"), new.split("/")
    while len(before) > 1 and len(after) > 1 and before[0] == after[0]:
        before, after = before[1:], after[1:]
    while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
        before, after = before[:-1], after[:-1]
    return "/".join(before), "/".join(after)


def _by_analogy(word: Word, old: str, wanted: str) -> Iterator[Candidate]:
    """Inside a string operation nothing can be solved for, but the same change can be tried."""
    if not any(isinstance(part, Derived) for part in tracing.leaves(word)):
        return
    before, after = changed_run(old, wanted)
    for literal in tracing.literals(word):
        for was, becomes in dict.fromkeys([(before, after), (paths.stem(before), paths.stem(after))]):
            if was in literal.text:
                position = Position(literal, "", "", "", None)
                yield Candidate([Replacement(literal, literal.text.replace(was, becomes, 1))], position)


def for_text(prediction: WordPrediction, word: Word, wanted: str) -> Iterator[Replacement]:
    for position in positions(prediction, word):
        if isinstance(position.site, Literal) and (text := _between(wanted, position.head, position.tail)):
            yield position.showing(text)
