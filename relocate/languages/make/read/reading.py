"""The makefiles of a tree."""

import re
from collections import deque
from functools import cache, cached_property

from relocate.core import filetypes, limits, paths
from relocate.core.generated_files import says_it_is_generated
from relocate.core.reading import Project
from relocate.core.references import Names
from relocate.languages.make.read.model import MakeModel
from relocate.languages.make.read.running import USUAL_NAMES, Environment, Run, run_make
from relocate.traced.reading import TracedReading
from relocate.traced.values import Literal

_OTHER_NAME = re.compile(
    r"(?i:(?:gnu)?makefile)[._-](?!.*\b(?:am|inc|PL|txt|md|orig)$).*|.*\.(?:mk|mak|make)"
)
# NMAKE, Watcom's and Borland's are left to the rules for text.
_OTHER_DIALECT = re.compile(rb"(?m)^!\s*(?i:if|include|message)|\.obj\s*:|\\\w+\.obj\b|^\.(?:if|include)\b")
_NOTHING: Environment = {}
_RUNS_KEPT = 3


class MakeReading(TracedReading[MakeModel]):
    """A tree with very many makefiles, such as a kernel, gives no units and is read only in part."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        # Shared with the readings of other trees that have the same paths.
        self._runs: dict[str, deque[Run]] = {}
        self._model_of = cache(self._evaluate)
        self._concerned = cache(self._find_concerned)
        self._nearest_makefile = cache(self._find_nearest_makefile)

    @cached_property
    def _is_read_in_part(self) -> bool:
        return ("Kbuild" in self.tree and "Kconfig" in self.tree) or len(self._makefiles) > limits.MAKEFILES

    @cached_property
    def _makefiles(self) -> frozenset[str]:
        likely = (path for path in self.tree.modes if "ak" in path or path.endswith(("mk", "Kbuild")))
        return frozenset(filter(_is_makefile, likely))

    def evaluate(self) -> MakeModel:
        return self._model_of(frozenset() if self._is_read_in_part else self._makefiles)

    def model_for(self, names: Names) -> MakeModel:
        return self._model_of(self._concerned(names)) if self._is_read_in_part else self.model

    def _find_concerned(self, names: Names) -> frozenset[str]:
        """Those that name or climb out of what moves, and the nearest to a file that moves alone."""

        def is_concerned(path: str) -> bool:
            text = self.tree.text(path)
            is_edited_or_climbs = path in names.spans or (path in names.files and b".." in text)
            return is_edited_or_climbs or names.word_finder.search(text) is not None

        holders = (
            path for path in (*names.holders, *names.spans) if _is_makefile(path) and path in self.tree
        )
        alone = (path for path in names.files if paths.name(path).partition(".")[0] in names.words)
        nearest = map(self._nearest_makefile, set(map(paths.parent, alone)))
        return frozenset(filter(None, (*filter(is_concerned, holders), *nearest)))

    def _find_nearest_makefile(self, directory: str) -> str:
        around = filter(None, (directory, *paths.ancestors(directory)))
        near = (paths.child(above, name) for above in around for name in USUAL_NAMES)
        return next(filter(self.tree.__contains__, near), "")

    def is_default(self, literal: Literal) -> bool:
        command = literal.argument.command
        return command.text[command.start : literal.argument.start].rstrip().endswith(b"?=")

    def owns(self, path: str) -> bool:
        return path in self.model.compiling_files

    def kept_for(self, project: Project) -> "MakeReading | None":
        """Only the runs that read a changed file are made again."""
        if not self._is_read_in_part and super().kept_for(project):
            return self
        if not self.tree.differs_only_outside((), project.tree):
            return None
        other = MakeReading(project)
        other._runs = self._runs
        return other

    def _evaluate(self, makefiles: frozenset[str]) -> MakeModel:
        model, exported = MakeModel(self.tree), dict[str, Environment]()
        for path in sorted(makefiles, key=_includers_first):
            around = (exported[above] for above in paths.ancestors(paths.parent(path)) if above in exported)
            if path not in model.files_read and (run := self._run(path, next(around, _NOTHING))):
                model.take_in(run.model)
                exported.setdefault(paths.parent(path), run.exported)
        model.files_read |= makefiles
        return model

    def _run(self, path: str, inherited: Environment) -> Run | None:
        runs = self._runs.setdefault(path, deque(maxlen=_RUNS_KEPT))
        for run in runs:
            files, tree = run.model.files_read, run.model.tree
            if run.inherited is inherited and all(tree.text(file) == self.tree.text(file) for file in files):
                return run
        if not self._is_run_by_make(path):
            return None
        runs.append(run_make(self.tree, path, inherited, is_whole=not self._is_read_in_part))
        return runs[-1]

    def _is_run_by_make(self, path: str) -> bool:
        tree, name = self.tree, paths.name(path)
        if path.removesuffix(".in") + ".am" in tree or path + ".in" in tree:
            return False
        automakefiles = (tree.text(paths.child(above, "Makefile.am")) for above in paths.ancestors(path))
        if name not in USUAL_NAMES and any(paths.encode(name) in text for text in automakefiles):
            return False
        return not says_it_is_generated(path, tree.text(path)) and not _OTHER_DIALECT.search(tree.text(path))


def _is_makefile(path: str) -> bool:
    name = paths.name(path)
    return name in USUAL_NAMES or (bool(_OTHER_NAME.fullmatch(name)) and not filetypes.is_cmake(path))


def _includers_first(path: str) -> tuple[bool, bool, int, str]:
    return paths.name(path) not in USUAL_NAMES, "makefile" not in path.lower(), path.count("/"), path
