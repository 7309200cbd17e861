"""What each use of a path must name after the move."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from relocate.core import filetypes, paths
from relocate.core.patterns import has_wildcard, split_glob
from relocate.languages.cmake import globbing, tracing, values
from relocate.languages.cmake.editing.prediction import Prediction
from relocate.languages.cmake.fragments import GeneratorExpressions
from relocate.languages.cmake.guessing import embedded_paths, guess_root
from relocate.languages.cmake.lexer import Argument
from relocate.languages.cmake.model import Directory, Evaluation, Role, Use
from relocate.languages.cmake.values import UNKNOWN, Anchor, Literal, Word

NEEDS_ITS_FILE = (Role.SOURCE, Role.FILE, Role.SUBDIRECTORY)


@dataclass(eq=False)
class Goal:
    use: Use
    wanted: str | None  # None: what it named was deleted or scattered
    also_right: frozenset[str] = frozenset()
    # A firm goal names something real. A soft one is met if that is easy, and never reported.
    firm: bool = True
    # Nothing consumes the value, so no evaluation can confirm it.
    unconsumed: bool = False

    def accepts(self, path: str | None) -> bool:
        return path is not None and (path == self.wanted or path in self.also_right)

    @property
    def place(self) -> tuple[str, int]:
        """The file and offset that a person would edit."""
        last = last_literal(self.use.word)
        return (
            (last.argument.command.path, last.start)
            if last
            else (self.use.command.path, self.use.argument.start)
        )


def last_literal(word: Word) -> Literal | None:
    """The literal that says most about the file's name."""
    found = list(tracing.literals(word))
    naming = [literal for literal in found if literal.text.strip("/") and not literal.text[1:].isalnum()]
    naming = [literal for literal in found if literal in naming or not literal.text.startswith((".", "/"))]
    return next(reversed(naming or found), None)


class Goals:
    def __init__(self, evaluation: Evaluation, prediction: Prediction) -> None:
        self._evaluation = evaluation
        self._prediction = prediction
        self._move = prediction.move
        self._recursive = {use for glob in evaluation.globs if glob.recursive for use in glob.patterns}
        self._roots: dict[str, tuple[str, frozenset[str]]] = {}
        self.in_sources: list[Goal] = []
        self.in_build_tree: list[Use] = []
        seen: set[tuple[Argument, Role, str, Word]] = set()
        for use in evaluation.uses:
            if (use.argument, use.role, use.path, use.word) not in seen:
                seen.add((use.argument, use.role, use.path, use.word))
                self._add(use)
        for use in list(self._unconsumed()):
            self._add(use, unconsumed=True)

    def _add(self, use: Use, unconsumed: bool = False) -> None:
        built = self._evaluation.source_path(use) if use.role is Role.SOURCE else use.path
        if built != use.path:
            whole = values.rooted(use.word, use.directory.binary_word)
            use = Use(use.role, use.word, whole, built, use.argument, use.directory, use.call)
        if paths.in_build_tree(use.path):
            self.in_build_tree.append(use)
            return
        goal = self._already_corrected(use) or self._goal(use)
        goal.unconsumed = unconsumed
        self.in_sources.append(goal)

    def _already_corrected(self, use: Use) -> Goal | None:
        move = self._move
        if not move.by_hand:
            return None
        now = self._prediction.path(use.whole)
        if now != use.path and now is not None and self._names_added_file(use, now):
            return Goal(use, now, firm=False)
        written = (literal.argument for literal in tracing.literals(use.word))
        if not any(move.is_new_text(argument.command.path, argument.raw) for argument in written):
            return None
        was, will_be = (split_glob(globbing.as_pattern(path or ""))[0] for path in (use.path, now))
        if not self._is_pattern(use):
            was, will_be = use.path, now or ""
        if move.old.exists(was) and not move.new.exists(will_be):
            return None
        return Goal(use, now, firm=False)

    def _names_added_file(self, use: Use, now: str) -> bool:
        """A file that was copied along, or whose old path holds a forwarding header, looks added."""
        if not self._is_pattern(use):
            return now in self._move.added
        return any(map(globbing.matcher(now, use in self._recursive).fullmatch, self._move.added))

    def _is_pattern(self, use: Use) -> bool:
        unknown_or_wild = UNKNOWN in use.path or has_wildcard(use.path)
        return use in self._recursive or (unknown_or_wild and not self._move.old.exists(use.path))

    def _goal(self, use: Use) -> Goal:
        move, path = self._move, use.path
        is_composed = not move.old.exists(path) and use.role is not Role.GLOB
        if is_composed and (tracing.found_file(use.word) or not tracing.is_traced(use.word)):
            return Goal(use, self._prediction.path(use.whole), firm=False)
        if self._is_pattern(use):
            return self._pattern_goal(use)
        if use.role is Role.SUBDIRECTORY and (list_file := paths.child(path, "CMakeLists.txt")) in move.old:
            moved = move.path(list_file)
            return Goal(use, None if moved is None else paths.parent(moved))
        if path in move.old:
            return Goal(use, move.path(path))
        if move.old.is_directory(path):
            if use.role is Role.SEARCH:
                return Goal(use, *self._search_root(path))
            touched = path in move.touched_directories
            return Goal(use, move.directory(path), frozenset(move.images(path) if touched else ()))
        return self._missing_goal(use)

    def _missing_goal(self, use: Use) -> Goal:
        """The path is generated, downloaded or outside the repository, or was wrong all along."""
        move, path = self._move, use.path
        is_real = paths.is_outside(path) or move.old.in_submodule(path) or move.old.has_untracked(path)
        is_real = is_real or path in self._evaluation.outputs
        if use.role in NEEDS_ITS_FILE and not is_real:
            return Goal(use, self._prediction.path(use.whole), firm=False)
        holder = next(above for above in paths.ancestors(path) if not above or move.old.exists(above))
        images = move.images(holder) if holder and holder in move.touched_directories else ()
        also_right = frozenset(paths.child(image, paths.below(path, holder)) for image in images)
        return Goal(use, move.path(path), also_right, firm=is_real and use.role in NEEDS_ITS_FILE)

    def _search_root(self, root: str) -> tuple[str, frozenset[str]]:
        """A root that is carried along with some of its headers is right too."""
        if root not in self._roots:
            move = self._move
            headers = filter(
                filetypes.is_header, move.old.under(root) if root in move.touched_directories else ()
            )
            carried = {paths.without_tail(move.file(path), paths.below(path, root)) for path in headers}
            self._roots[root] = (
                move.search_root(root),
                frozenset(image for image in carried if image is not None),
            )
        return self._roots[root]

    def _pattern_goal(self, use: Use) -> Goal:
        """A pattern follows its matches, unless it would pick up other files there."""
        move, recursive = self._move, use in self._recursive
        directory, _ = split_glob(globbing.as_pattern(use.path))
        tail = paths.below(use.path, directory)
        now = self._prediction.path(use.whole)
        if directory not in move.touched_directories:
            return Goal(
                use, paths.child(move.path(directory) or directory, tail), firm=move.old.exists(directory)
            )
        matches = globbing.matching(move.old, use.path, recursive, with_directories=True)
        moved = {match: new for match in matches if (new := move.path(match)) is not None}
        targets = set(moved.values())
        if now is not None and any(map(globbing.matcher(now, recursive).fullmatch, targets)):
            return Goal(use, now)
        votes = Counter(paths.without_tail(new, paths.below(old, directory)) for old, new in moved.items())
        whole = move.directory(directory)
        stays = whole == directory or (whole is None and move.new.is_directory(directory))
        for image in [image for image, _ in votes.most_common() if image is not None]:
            pattern = paths.child(image, tail)
            if not stays or targets.issuperset(globbing.matching(move.new, pattern, recursive, True)):
                return Goal(use, pattern)
        return Goal(use, paths.child(directory if whole is None else whole, tail), firm=False)

    def _unconsumed(self) -> Iterator[Use]:
        """A value that nothing consumes is a reference if it names a tracked path."""
        evaluation = self._evaluation
        consumed: dict[Argument, set[tuple[int, int]]] = {}
        for word in self._consumed_words():
            for literal in tracing.literals(word):
                consumed.setdefault(literal.argument, set()).add((literal.start, literal.end))
        for word, node, directory in evaluation.assigned:
            own = [part for part in word.parts if isinstance(part, Literal) and part.argument is node]
            if not any(tracing.literals(word)) or (
                own and all((part.start, part.end) in consumed.get(node, ()) for part in own)
            ):
                continue
            for piece, whole, role in self._paths_in(word, directory):
                last = next(reversed(list(tracing.literals(piece))), None)
                spans = consumed.get(last.argument, ()) if last else ()
                path = values.to_path(whole.text)
                if (
                    last
                    and path is not None
                    and not any(start < last.end and last.start < end for start, end in spans)
                ):
                    yield Use(role, piece, whole, path, node, directory, node.command)

    def _consumed_words(self) -> Iterable[Word]:
        evaluation, old = self._evaluation, self._move.old
        found = [goal.use.word for goal in self.in_sources if goal.firm or old.exists(goal.use.path)]
        found += [use.word for use in self.in_build_tree if use.path in evaluation.outputs]
        found += [remover for _, remover in evaluation.same_text if not values.is_absolute(remover.text)]
        return dict.fromkeys(found + evaluation.not_paths)

    def _paths_in(self, word: Word, directory: Directory) -> Iterator[tuple[Word, Word, Role]]:
        old = self._move.old
        first = next(tracing.literals(word), None)
        written_in = [values.anchored(first.argument.command.path, holder=True)] if first else []
        for fragment in GeneratorExpressions().split(word):
            if fragment.for_install or fragment.names_target:
                continue
            for base in (directory.source_word, *written_in, directory.project.source_word):
                if pieces := embedded_paths(fragment.word, Role.LOOSE, base, old):
                    break
            else:
                yield from self._by_suffix(fragment.word, directory)
            for piece, flag in pieces:
                whole = values.rooted(piece, base)
                if whole.text.startswith(UNKNOWN):
                    whole = guess_root(whole, old, directory) or whole
                yield piece, whole, Role.SEARCH if flag == "search" else Role.LOOSE

    def _by_suffix(self, word: Word, directory: Directory) -> Iterator[tuple[Word, Word, Role]]:
        """A source name whose prefix is added in a way that could not be followed."""
        if not filetypes.is_compiled(word.text) or values.is_absolute(word.text):
            return
        if self._move.by_hand and paths.join(self._prediction.source(directory), word.text) in self._move.new:
            return
        fits = [
            root
            for path in self._move.old.named(paths.name(word.text))
            if (root := paths.without_tail(path, word.text)) is not None
            and paths.is_within(path, directory.source)
        ]
        if len(fits) == 1:
            base = Word(values.absolute(fits[0]), (Anchor(values.absolute(fits[0]), fits[0]),))
            yield word, values.rooted(word, base), Role.LOOSE
