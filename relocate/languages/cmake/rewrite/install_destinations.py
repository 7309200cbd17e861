"""An install destination that mirrors a directory of headers follows that directory."""

from collections import Counter
from collections.abc import Iterator

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.languages.cmake.model import Destination, Role
from relocate.languages.cmake.read.installation import Placing, takes_contents, written_words
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.install_rules import RuleWriter
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.languages.cmake.rewrite.solver import CMakeSolver
from relocate.traced import tracing
from relocate.traced.values import Word


class Mirrors:
    def __init__(self, old: CMakeReading, prediction: Prediction, draft: Draft) -> None:
        self._old, self._prediction, self._draft, self._move = old, prediction, draft, draft.move
        self._roots = {use.path for use in old.evaluation.uses if use.role is Role.SEARCH}
        # Each directory whose headers are installed, with where they go.
        self._pairs = {
            (paths.without_tail(path, placing.below), placing.destination.rstrip("/"))
            for path, placing in self._placings()
        }
        # For each destination, its files and the text that it should have for each.
        self._wanted: dict[Destination, list[tuple[str, Placing, str]]] = {}
        for path, placing in self._placings():
            if placing.rule is not None and path not in self._move.deleted:
                self._wanted.setdefault(placing.rule, []).append(
                    (path, placing, self._mirrored(path, placing))
                )

    def _placings(self) -> Iterator[tuple[str, Placing]]:
        """Only headers: a program may look for its data under the old name."""
        for path, names in self._old.installed.items():
            if filetypes.is_header(path):
                yield from ((path, placing) for placing in names.values())

    def _image(self, path: str, placing: Placing) -> str:
        if paths.in_build_tree(path):
            return self._prediction.build_path(path, placing.use.directory)
        return self._move.file(path)

    def _mirrored(self, path: str, placing: Placing) -> str:
        """The end of a destination mirrors the way from a search root or another installed directory."""
        text, move = placing.destination, self._move
        directory = paths.without_tail(path, placing.below)
        image = self._image(path, placing)
        if image == path or directory is None:
            return text
        is_one_file = placing.use.role is not Role.CONTENTS and "/" not in placing.below
        new = paths.parent(image) if is_one_file else move.directory(directory)
        for root in sorted(paths.ancestors(directory), key=len):
            way = paths.below(directory, root)
            start = paths.without_tail(text.rstrip("/"), way)
            is_mirrored = start and (root in self._roots or (root, start) in self._pairs)
            if start and is_mirrored and new is not None and (tail := self._tail(new, root, way)) is not None:
                return paths.child(start, tail) + "/" * text.endswith("/")
        return text

    def _tail(self, directory: str, old_root: str, old_tail: str) -> str | None:
        """How includes will spell a directory. None if they will not spell it at all."""
        root = self._move.search_root(old_root)
        conventional = next(
            filter(filetypes.is_conventional_root, (directory, *paths.ancestors(directory))), None
        )
        if (
            conventional
            and not paths.is_within(root, conventional)
            and paths.name(conventional) not in old_tail.split("/")
        ):
            root = conventional
        return (paths.below(directory, root) or None) if paths.is_within(directory, root) else None

    def split_rules(self) -> None:
        """A header that leaves the others of its rule gets a rule of its own, if its entry can simply go."""
        writer = RuleWriter(self._old, self._prediction)
        for rule, files in self._wanted.items():
            wishes = {wanted for _, _, wanted in files}
            if (
                len(wishes) == 1
                or rule.word.text not in wishes
                or rule.argument.command in self._old.evaluation.repeated
            ):
                continue
            for path, placing, wanted in files:
                new = self._move.file(path)
                root = placing._replace(rule=rule._replace(word=Word(wanted))).root
                is_leaving = wanted != rule.word.text and _is_listed_alone(placing)
                if is_leaving and writer.add_file(path, placing, paths.child(root, paths.name(new))):
                    writing.remove_argument(self._draft, placing.use.argument, f"{new} is installed apart")
        writer.write(self._draft)

    def keep_root_names(self) -> None:
        """A search root that is installed under its own name keeps that name, since no include spells it."""
        rules = self._old.evaluation.installed
        counts = Counter(rule.use.command for rule in rules)
        for use, destination, *_ in rules:
            name, new = paths.name(use.path), self._move.directory(use.path)
            is_renamed = use.role is Role.CONTENTS and new and paths.name(new) != name
            is_root = use.path in self._roots and self._roots.isdisjoint(paths.ancestors(use.path))
            is_open = counts[use.command] == 1 and "DESTINATION" in written_words(use.command)
            if is_renamed and is_root and is_open and not takes_contents(use):
                (start, end), reason = destination.argument.inner, f"{new} is still installed as {name}"
                is_top = destination.argument.command.text[start:end] == b"."
                text = name if is_top else "/" * (not destination.word.text.endswith("/")) + name
                self._draft.replace(use.command.path, start if is_top else end, end, text, "cmake", reason)
                end = use.argument.inner[1]
                self._draft.replace(use.command.path, end, end, "/", "cmake", reason)

    def follow(self, solver: CMakeSolver) -> None:
        """Respell each destination whose files all want the same, unless its text serves another too."""
        wishes: dict[Word, set[str]] = {}
        for rule, files in self._wanted.items():
            wishes.setdefault(rule.word, set()).update(wanted for _, _, wanted in files)
        for word, wanted in wishes.items():
            if len(wanted) == 1 and word.text not in wanted and not self._is_settled(word):
                others = [other for other in wishes if other is not word and other.text in wishes[other]]
                (text,) = wanted
                solver.spell_exactly(
                    word, text, f"the headers that go here are now under {paths.name(text)}", others
                )

    def _is_settled(self, word: Word) -> bool:
        arguments = (literal.argument for literal in tracing.literals(word))
        return any(self._move.is_new_text(argument.command.path, argument.raw) for argument in arguments)


def _is_listed_alone(placing: Placing) -> bool:
    """Is the file named in the rule itself, by an argument of its own?"""
    use, entry = placing.use, tracing.last_literal(placing.use.word)
    if placing.way != "install" or use.role is not Role.FILE or entry is None:
        return False
    return (
        entry.argument is use.argument
        and entry.text.endswith(paths.name(use.path))
        and b";" not in use.argument.raw
    )
