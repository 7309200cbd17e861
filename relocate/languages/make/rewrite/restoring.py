"""The ways to give a rule a source that has left its wildcard, its prefix, its pattern rule or VPATH."""

import re
from collections.abc import Iterator
from itertools import product

from relocate.core import paths
from relocate.core.draft import Draft
from relocate.core.references import Place
from relocate.core.text import newline_at
from relocate.languages.make.expressions import Call, Template, Variable
from relocate.languages.make.read.expansion import Origin
from relocate.languages.make.read.model import Search
from relocate.languages.make.rewrite import writing
from relocate.languages.make.syntax import Rule
from relocate.traced import tracing
from relocate.traced.model import Use
from relocate.traced.rewrite.prediction import WordPrediction
from relocate.traced.rewrite.trials import Repair, TextEdit, insertion
from relocate.traced.statements import Argument
from relocate.traced.values import EMPTY, Substitution, Word

_CONDITIONAL = re.compile(r"(?m)^ *(?:if|else|endif)")


class Restorer:
    def __init__(
        self, prediction: WordPrediction, draft: Draft, lost: list[Use], search: Search, names: list[str]
    ) -> None:
        """`names` are the new paths of the `lost`, or a pattern for them. They are in one directory."""
        self._prediction, self._draft, self._move = prediction, draft, prediction.move
        self._lost, self._use, self._search, self._names = lost, lost[0], search, names
        self._listed = self._use.listed or self._use.word
        self._home = paths.parent(names[0])
        self._sites = [
            site
            for site in tracing.substitutions(self._listed)
            if isinstance(site.scope, Origin) and not site.scope.is_repeated and writing.stands_alone(site)
        ]

    def repairs(self) -> Iterator[Repair]:
        """Each way to list the file, with each way to let make find it."""
        finders: list[Repair] = [(), *self._finders()]
        renamed = list(self._renamed())
        for listing, finder in product([renamed, *self._listings()], finders):
            yield (*listing, *finder)

    def _like(self, word: Word, path: str) -> str:
        return writing.like(self._prediction, word, self._use.base, path)

    def _entry(self) -> Place | None:
        """The word of a list that names the file, if no pattern does."""
        last = tracing.last_literal(self._listed)
        stem = paths.stem(paths.name(self._use.path))
        return None if self._use.is_matched or last is None or stem not in last.text else last.argument.at

    def _renamed(self) -> Iterator[TextEdit]:
        """Only the file's own name changes in its entry."""
        entry = self._entry()
        old, new = (paths.stem(paths.name(each)) for each in (self._use.path, self._names[0]))
        if entry and old != new:
            written = paths.decode(self._draft.source(entry.path)[entry.start : entry.end])
            head, _, tail = written.rpartition(old)
            yield TextEdit(entry, head + new + tail)

    def _listings(self) -> Iterator[Repair]:
        last = tracing.last_literal(self._listed)
        removal = [writing.removal(last.argument)] if last and self._entry() else []
        at_origin = self._at_origin()
        yield at_origin
        for site in self._sites:
            if wrapping := self._wrapping(site):
                yield (*at_origin, *wrapping)
        for site in self._sites:
            for words in self._words_at(site):
                yield (*removal, writing.after(site.argument, *words))

    def _at_origin(self) -> Repair:
        """The list of sources names the file, whatever is made of that list later."""
        use, entry = self._use, self._entry()
        if entry and self._draft.source(entry.path).endswith(
            paths.encode(paths.name(use.path)), 0, entry.end
        ):
            return [TextEdit(entry, self._like(self._listed, self._names[0]))]
        first = next((site for site in self._sites if site.text.endswith(paths.name(use.path))), None)
        if not use.is_matched or first is None:
            return ()
        words = [self._like(first.word, name) for name in self._names]
        return [
            writing.after(first.argument, *(f"$(wildcard {word})" if "*" in word else word for word in words))
        ]

    def _wrapping(self, site: Substitution) -> Repair:
        """A second `patsubst` around one whose pattern the file no longer fits."""
        piece, path = site.scope.piece, site.argument.command.path
        sides: tuple[Template, ...] = ()
        if isinstance(piece, Call) and piece.function == "patsubst":
            sides = tuple(piece.arguments[:2])
        elif isinstance(piece, Variable) and piece.replacement:
            sides = piece.replacement
        if not sides or b"/" not in sides[0].argument.raw:
            return ()
        pattern = self._like(self._listed, paths.child(self._home, "%" + paths.suffix(self._names[0])))
        replacement = self._draft.edited(*sides[1].argument.at).strip()
        return [
            insertion(path, site.start, f"$(patsubst {pattern},{replacement},"),
            insertion(path, site.end, ")"),
        ]

    def _words_at(self, site: Substitution) -> Iterator[list[str]]:
        """What a list of sources or objects would hold for the files, with their directory or not."""
        use, text = self._use, site.text
        spelled = paths.stem(paths.relative(use.path, self._prediction.path(use.base) or ""))
        ending = text[text.rfind(paths.name(spelled)) + len(paths.name(spelled)) :]
        if paths.name(spelled) not in paths.name(text) or not ending:
            return
        images = [self._move.file(each.path) for each in self._lost]
        names = [path if ending == paths.suffix(use.path) else paths.stem(path) + ending for path in images]
        start = writing.start_of(site.word, len(text) - len(spelled + ending))
        if text.endswith(spelled + ending) and start is not None and start.strip("./"):
            yield [start + paths.relative(name, self._prediction.path(use.base) or "") for name in names]
        start = writing.start_of(site.word, text.rfind("/") + 1)
        is_flat = not text.endswith(spelled + ending) or "/" not in spelled
        if ending != paths.suffix(use.path) and start and is_flat:
            yield [start + paths.name(name) for name in names]
        yield [self._like(site.word, name) for name in names]

    def _finders(self) -> Iterator[Repair]:
        rule, pattern, directory = self._search
        if directory and (last := tracing.last_literal(directory)):
            outermost = [site.argument for site in tracing.substitutions(directory)][-1:]
            for argument in (last.argument, *outermost):
                yield [writing.after(argument, self._like(directory, self._home))]
        literals = tracing.literals(pattern or EMPTY)
        mark = next((each for each in literals if each.text == "%"), None)
        if rule and pattern and mark and mark.argument.command.path == rule.at.path:
            yield self._second_rule(rule, pattern, mark.argument)

    def _second_rule(self, rule: Rule, pattern: Word, written: Argument) -> Repair:
        """A copy of a pattern rule, for the new directory. A static one hands the objects over to it."""
        (path, start, end), draft = rule.at, self._draft
        wanted = self._like(pattern, paths.child(self._source_root(), "%" + paths.suffix(self._names[0])))
        targets, edits = rule.targets.argument, []
        head = draft.edited(path, start, targets.end)
        if rule.pattern:
            head = " ".join(
                writing.start_of(word, len(word.text)) or "" for each in self._lost if (word := each.listed)
            )
            edits = [
                insertion(path, targets.start, f"$(filter-out {head},"),
                insertion(path, targets.end, ")"),
            ]
        before, after = draft.edited(path, targets.end, written.start), draft.edited(path, written.end, end)
        copy = head + before + wanted + after
        gap = paths.decode(newline_at(draft.source(path), end)) * 2
        return () if _CONDITIONAL.search(copy) else [*edits, insertion(path, end, gap + copy)]

    def _source_root(self) -> str:
        """The directory from which the object's stem spells the file."""
        head, _, tail = (self._search.pattern.text if self._search.pattern else "").partition("%")
        stem = paths.parent(self._use.word.text[len(head) : len(self._use.word.text) - len(tail)])
        root = paths.without_tail(self._home, stem) if stem else None
        return self._home if root is None else root
