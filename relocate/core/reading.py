"""Reading a tree. Nothing here or below it knows of a move, so a reading can judge one, and be kept."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import ClassVar, TypeVar, cast

from relocate.core.build import BuildModel, combined
from relocate.core.focus import Focus
from relocate.core.generators import Generators
from relocate.core.memory import Memory
from relocate.core.references import Fault, Gap, Names, Reference, Unexplained
from relocate.core.snapshot import Snapshot
from relocate.core.text import Span


class Reading(ABC):
    """What one language finds in one tree. It may be lazy, but never changes its answers."""

    # Patterns for the references that can name a file without spelling any of its name.
    computed_forms: ClassVar[Sequence[bytes]] = ()

    def __init__(self, project: "Project") -> None:
        self.project = project
        self.tree = project.tree

    @abstractmethod
    def owns(self, path: str) -> bool:
        """Is the file in this language?"""

    @abstractmethod
    def references(self, names: Names) -> Iterable[Reference]:
        """At least the references that `names` asks for, resolved or not."""

    def unexplained(self, names: Names) -> Iterable[Unexplained]:
        """Text that could name a file and was not understood, at least where it holds one of the words."""
        return ()

    def gaps(self) -> Iterable[Gap]:
        return ()

    def faults(self, names: Names) -> Iterable[Fault]:
        return ()

    def assumed_roots(self, path: str) -> Collection[str]:
        """Directories from which the names in a file evidently start, though no build says so."""
        return ()

    def prepare(self) -> None:
        """Do now what any move would have it do."""
        list(self.references(Names()))

    def kept_for(self, project: "Project") -> "Reading | None":
        """A reading of that project, if one can be had without reading it. Giving one only saves time."""
        return None

    @property
    def left_out(self) -> frozenset[object]:
        """What a narrow focus has let it skip. Two readings can be compared only if that is the same."""
        return frozenset()


class BuildReading(Reading):
    """The reading of a build system. It cannot use `project.build`, which is made from it."""

    @property
    @abstractmethod
    def build(self) -> BuildModel: ...

    @property
    def is_slow(self) -> bool:
        """Would another reading keep an editor waiting? Its rewriter must then heed `Job.foresees`."""
        return False

    def understood(self, path: str, names: Names) -> Iterable[Span]:
        """The text of a file for which this reading answers. The rest is read as any other text is."""
        return ()


AnyReading = TypeVar("AnyReading", bound=Reading)
# Builds that are taken as they are, in place of a reading.
Assumed = dict[type[BuildReading], BuildModel]


class Project:
    """One tree, with the reading of each language, which is made when it is first asked for."""

    def __init__(
        self,
        tree: Snapshot,
        build_systems: Sequence[type[BuildReading]] = (),
        given: BuildModel | None = None,
        generators: Generators | None = None,
        focus: Focus | None = None,
        memory: Memory | None = None,
    ) -> None:
        """`given` is what the user says of the build, in settings or a compilation database."""
        self.tree = tree
        self.build_systems = build_systems
        self.given = given or BuildModel()
        self.generators = generators or Generators()
        self.focus, self.memory = focus or Focus(), memory or Memory()
        self._readings: dict[type[Reading], Reading] = {}
        self._assumed: Assumed = {}

    def reading(self, language: type[AnyReading]) -> AnyReading:
        if language not in self._readings:
            self._readings[language] = language(self)
        return cast(AnyReading, self._readings[language])

    @cached_property
    def build(self) -> BuildModel:
        builds = (self._assumed.get(system) or self.reading(system).build for system in self.build_systems)
        return combined([*builds, self.given])

    def has_read(self, language: type[Reading]) -> bool:
        return language in self._readings

    def on(
        self,
        tree: Snapshot,
        given: BuildModel | None = None,
        focus: Focus | None = None,
        assumed: Assumed | None = None,
    ) -> "Project":
        """The same languages on another tree, with those readings that hold for it too."""
        given, focus = given or self.given, focus or self.focus
        other = Project(tree, self.build_systems, given, self.generators, focus, self.memory)
        other._assumed = assumed or {}
        return other.borrow([self])

    def borrow(self, lenders: Iterable["Project"]) -> "Project":
        """Take from other projects those readings that hold for this one too, and that it lacks."""
        for lender in lenders:
            for kind, read in lender._readings.items():
                is_lacking = kind not in self._readings and kind not in self._assumed
                if is_lacking and (kept := read.kept_for(self)):
                    self._readings[kind] = kept
        return self

    def built_as(self, build: BuildModel) -> "Project":
        """The same tree, with its sources read under another build."""
        other = self.on(self.tree)
        other.build = build
        return other
