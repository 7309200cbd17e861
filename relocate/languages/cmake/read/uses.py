"""Every use of a path in an evaluation, with the values that name a path though no command consumes them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.patterns import has_wildcard, split_glob
from relocate.core.text import Span
from relocate.languages.cmake import globbing
from relocate.languages.cmake.embedded_paths import embedded_paths, guess_root
from relocate.languages.cmake.generator_expressions import GeneratorExpressions
from relocate.languages.cmake.model import NEEDS_ITS_FILE, Directory, Evaluation, Role, SummarisedCall, Use
from relocate.languages.cmake.read.idle_probes import idle_uses
from relocate.traced import tracing, values
from relocate.traced.statements import Argument
from relocate.traced.values import UNKNOWN, Anchor, Literal, Word

# For each argument, the spans of it that went into some word.
LiteralSpans = dict[Argument, set[Span]]


def literal_spans(words: Iterable[Word]) -> LiteralSpans:
    spans: LiteralSpans = {}
    for word in dict.fromkeys(words):
        for literal in tracing.literals(word):
            spans.setdefault(literal.argument, set()).add((literal.start, literal.end))
    return spans


class Uses:
    def __init__(self, evaluation: Evaluation, left_out: Sequence[SummarisedCall] = ()) -> None:
        self._evaluation, self._tree = evaluation, evaluation.snapshot
        self.recursive = {use for glob in evaluation.globs if glob.recursive for use in glob.patterns}
        self._unwanted = {note for call in left_out for note in (*call.uses, *call.assigned)}
        wanted = (use for use in reversed(evaluation.uses) if use not in self._unwanted)
        distinct = {(use.argument, use.role, use.path, use.word): use for use in wanted}
        self.consumed = [self._located(use) for use in reversed(distinct.values())]
        # The unconsumed values that only the end of a path links to their file.
        self.guessed: set[Use] = set()
        self.unconsumed = list(self._find_unconsumed())
        # What these name makes no difference to the build.
        self.idle = idle_uses(self.consumed, self.unconsumed)

    def _located(self, use: Use) -> Use:
        """A source that the build generates is in the build directory."""
        built = self._evaluation.source_path(use) if use.role is Role.SOURCE else use.path
        if built == use.path:
            return use
        whole = values.rooted(use.word, use.directory.binary_word)
        return Use(use.role, use.word, whole, built, use.argument, use.directory, use.call, use.speculative)

    def is_pattern(self, use: Use) -> bool:
        unknown_or_wild = UNKNOWN in use.path or has_wildcard(use.path)
        return use in self.recursive or (unknown_or_wild and not self._tree.exists(use.path))

    def is_real(self, path: str) -> bool:
        """Is there a file at this path when the project builds, though git does not track it?"""
        if path in self._evaluation.outputs:
            return True
        if paths.in_build_tree(path):
            return False
        return paths.is_outside(path) or self._tree.in_submodule(path) or self._tree.has_untracked(path)

    def is_resolved(self, use: Use) -> bool:
        """Does it name something? A pattern does if its directory is there."""
        if self._tree.exists(self._tree.known_as(use.path)) or use.path in self._evaluation.outputs:
            return True
        if self.is_pattern(use):
            return self._tree.exists(split_glob(globbing.as_pattern(use.path))[0])
        return use.role in NEEDS_ITS_FILE and self.is_real(use.path)

    @cached_property
    def understood(self) -> LiteralSpans:
        """The text that went into a path that a command consumes, or into something that is no path."""
        evaluation = self._evaluation
        words = [use.word for use in self.consumed if self.is_resolved(use)]
        words += [remover for _, remover in evaluation.same_text if not values.is_absolute(remover.text)]
        return literal_spans(words + evaluation.not_paths)

    def _find_unconsumed(self) -> Iterator[Use]:
        """A value that nothing consumes is a reference if it names a tracked path."""
        for word, node, directory in self._evaluation.assigned:
            if (word, node, directory) in self._unwanted:
                continue
            own = [part for part in word.parts if isinstance(part, Literal) and part.argument is node]
            if own and all((part.start, part.end) in self.understood.get(node, ()) for part in own):
                continue
            if any(tracing.literals(word)):
                uses = self._paths_in(word, node, directory)
                yield from (use for use in uses if self._ends_in_fresh_literal(use.word))

    def _ends_in_fresh_literal(self, word: Word) -> bool:
        last = next(reversed(list(tracing.literals(word))), None)
        if last is None:
            return False
        return not any(
            start < last.end and last.start < end for start, end in self.understood.get(last.argument, ())
        )

    def _paths_in(self, word: Word, node: Argument, directory: Directory) -> Iterator[Use]:
        first = next(tracing.literals(word))
        written_in = values.anchored(first.argument.command.path, holder=True)
        for fragment in GeneratorExpressions().split(word):
            if fragment.for_install or fragment.names_target or fragment.is_opaque:
                continue
            for base in (directory.source_word, written_in, directory.project.source_word):
                if pieces := embedded_paths(fragment.word, Role.LOOSE, base, self._tree):
                    break
            else:
                yield from self._by_suffix(fragment.word, node, directory)
            for piece, flag in pieces:
                whole = values.rooted(piece, base)
                if whole.text.startswith(UNKNOWN):
                    whole = guess_root(whole, self._evaluation, directory) or whole
                role = Role.SEARCH if flag and flag.is_root else Role.LOOSE
                if (path := values.to_path(whole.text)) is not None:
                    yield Use(role, piece, whole, path, node, directory, node.command)

    def _by_suffix(self, word: Word, node: Argument, directory: Directory) -> Iterator[Use]:
        """A source name whose prefix is added in a way that could not be followed."""
        if not filetypes.is_compiled(word.text) or values.is_absolute(word.text):
            return
        fits = [
            (path, root)
            for path in self._tree.named(paths.name(word.text))
            if (root := paths.without_tail(path, word.text)) is not None
            and paths.is_within(path, directory.source)
        ]
        if len(fits) == 1:
            path, root = fits[0]
            base = Word(values.absolute(root), (Anchor(values.absolute(root), root),))
            use = Use(Role.LOOSE, word, values.rooted(word, base), path, node, directory, node.command)
            self.guessed.add(use)
            yield use
