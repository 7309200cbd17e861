"""What is found by evaluating a build other than CMake's: its uses of paths, its targets and its installs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from relocate.core import paths
from relocate.core.build import BuildModel, Generated, Installed, Unit
from relocate.core.patterns import glob_regex, split_glob
from relocate.core.references import Expects, Fault, Gap, Place
from relocate.core.snapshot import Snapshot
from relocate.traced import tracing, values
from relocate.traced.statements import Argument
from relocate.traced.values import Word


class Role(Enum):
    FILE = auto()
    DIRECTORY = auto()
    SEARCH_ROOT = auto()
    PATTERN = auto()
    OUTPUT = auto()  # git does not track it; the build may write it


@dataclass(eq=False)
class Use:
    """The build takes `word`, made absolute as `whole`, to be `path`."""

    role: Role
    word: Word
    whole: Word
    path: str
    argument: Argument
    # The directory from which a relative word starts.
    base: Word
    # The build fails without it.
    is_needed: bool = False
    is_side_task: bool = False
    # It is a bare word that happens to name something. It is neither edited nor judged.
    is_doubtful: bool = False
    # Where the build looks for the file, in order, if it searches. `whole` is the place that has it.
    ways: Callable[[], Iterable[Word]] | None = None
    # The files that a pattern takes in.
    matches: tuple[str, ...] = ()
    # The source after which an output is named.
    source: str | None = None
    # It does not go along with that source, since its rule may not say where to write it.
    is_where_it_is_made: bool = False
    # The name that is written, if the build only finds the file through it: an object's, say.
    listed: Word | None = None
    # The build's own rule makes that, and not one of the project's.
    is_made_by_default: bool = False
    # It is compiled, under these units if they are known.
    is_source: bool = False
    units: set[str] = field(default_factory=set)

    @cached_property
    def at(self) -> Place:
        """The text that a person would edit."""
        last = tracing.last_literal(self.listed or self.word)
        return self.argument.at if last is None else Place(last.argument.command.path, last.start, last.end)

    @cached_property
    def site(self) -> Place:
        return self.argument.command.at

    @cached_property
    def is_matched(self) -> bool:
        """Did a pattern find the file, so that its name is written nowhere?"""
        return self.role is Role.FILE and tracing.has_found(self.word, self.path)


class ComputedPath(NamedTuple):
    """A path with a part that only running the build would tell, as in `os/$(SYSTEM).c`."""

    path: str
    word: Word
    argument: Argument


class RootUse(NamedTuple):
    use: Use
    # The whole flag, or else the directory.
    word: Word
    is_conditional: bool = False
    is_quote_only: bool = False


@dataclass(eq=False)
class Target:
    unit: Unit
    # Those of its search roots that are written somewhere.
    roots: list[RootUse]


class Install(NamedTuple):
    """A rule installs a file into `directory`, under the name that `below` gives."""

    file: Use
    directory: Word
    below: str

    @property
    def name(self) -> str:
        return paths.join("", paths.child(self.directory.text.lstrip("/"), self.below))


@dataclass
class Model:
    tree: Snapshot
    uses: list[Use] = field(default_factory=list)
    targets: dict[str, Target] = field(default_factory=dict)
    generated: dict[str, Generated] = field(default_factory=dict)
    made_in_place: set[str] = field(default_factory=set)
    installs: list[Install] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    files_read: set[str] = field(default_factory=set)
    # The names of targets. One that is made of a path may follow it, but cannot gain a directory.
    names: list[Word] = field(default_factory=list)
    # Words that are known to be no path of the tree.
    not_paths: list[Word] = field(default_factory=list)
    computed_paths: list[ComputedPath] = field(default_factory=list)
    # Words from which the build may make a path in a way that is not followed.
    loose_names: dict[Word, Expects] = field(default_factory=dict)

    @cached_property
    def build(self) -> BuildModel:
        """Only for a model that is complete."""
        installed: Installed = {}
        for install in self.installs:
            installed.setdefault(install.file.path, {})[install.name] = install.file.argument.at
        units = {key: target.unit for key, target in self.targets.items()}
        return BuildModel(
            units, generated=self.generated, made_in_place=self.made_in_place, installed=installed
        )

    def use(
        self, word: Word, base: Word, argument: Argument, role: Role | None = None, tail: str = ""
    ) -> Use | None:
        """Record a path, unless it is unknown or outside the tree. `tail` is what the build adds to it."""
        whole = values.rooted(word, base)
        whole = values.concat(whole, values.fixed(tail)) if tail else whole
        path = values.to_path(whole.text)
        if path is None:
            return None
        if paths.UNKNOWN in path:
            self.computed_paths += [ComputedPath(path, word, argument)] * (role in (None, Role.FILE))
            return None
        if role is None:
            role = Role.FILE if path in self.tree else Role.OUTPUT
            role = Role.DIRECTORY if self.tree.is_directory(path) else role
        use = Use(role, word, whole, path, argument, base)
        self.uses.append(use)
        return use

    def glob(
        self, word: Word, base: Word, argument: Argument, keeps: Callable[[str], bool] = lambda path: True
    ) -> list[Word]:
        """Record a pattern, and give the files that it matches, each spelled as the pattern is."""
        use = self.use(word, base, argument, Role.PATTERN)
        if use is None:
            return [values.unknown()]
        use.matches = tuple(filter(keeps, matching(self.tree, use.path)))
        return [values.derive(as_match, values.anchored(path), word, base) for path in use.matches]


def as_glob(pattern: str) -> str:
    """Make's `%` crosses directories."""
    return pattern.replace("%", "**")


def matching(tree: Snapshot, pattern: str) -> list[str]:
    """The files that a pattern matches. If it ends in no extension, the directories too."""
    pattern = as_glob(pattern)
    directory, rest = split_glob(pattern)
    if not any(mark in rest for mark in "*?["):
        return [pattern] if tree.exists(pattern) else []
    candidates: Iterable[str] = tree.under(directory)
    if "**" not in rest and not paths.suffix(rest).strip("."):
        depth = pattern.count("/") + 1
        candidates = dict.fromkeys("/".join(path.split("/")[:depth]) for path in candidates)
    return list(filter(glob_regex(pattern).fullmatch, candidates))


def as_match(file: str, pattern: str, base: str) -> str:
    """A file as a pattern yields it. One that has left the pattern is spelled from the base."""
    written = split_glob(as_glob(pattern))[0]
    path = values.to_path(file) or ""
    directory = values.to_path(written if values.is_absolute(written) else f"{base}/{written}") or ""
    if paths.is_within(path, directory):
        return paths.child(written, paths.below(path, directory))
    return file if values.is_absolute(pattern) else paths.relative(path, values.to_path(base) or "")
