"""What a language gives the planner: a reading, and a rewriter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from relocate.core.job import Job
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.reading import Reading
from relocate.core.requests import Request


class Rewriter(ABC):
    """Puts one language's edits into the draft. It need not check them: the audit does."""

    def __init__(self, job: Job) -> None:
        self.job, self.draft, self.move = job, job.draft, job.move

    @classmethod
    def search_terms(cls, move: Move, options: Options) -> Collection[str]:
        """Text, beyond the names that move, that marks a file as worth reading."""
        return ()

    def requests(self) -> Iterable[Request]:
        """What the builds should do before `rewrite`. It is asked again until it has nothing new."""
        return ()

    @abstractmethod
    def rewrite(self) -> None: ...

    def stubs(self) -> dict[str, bytes]:
        """For `--forward`, after the audit: the files to leave at old paths."""
        return {}

    def fulfil(self, requests: Collection[Request]) -> None:
        """For a build system, after `rewrite`. It passes over the requests that are not for its units."""
        return


class Language(NamedTuple):
    reading: type[Reading]
    rewriter: type[Rewriter]
    is_wanted: Callable[[Options], bool] = lambda options: True
