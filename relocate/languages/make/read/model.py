"""What a makefile adds to the model of a build: how each object comes from its source."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple

from relocate.languages.make import syntax
from relocate.languages.make.expressions import Template
from relocate.traced.model import Model, Use
from relocate.traced.statements import Argument
from relocate.traced.values import Word


class Search(NamedTuple):
    """How make finds the file behind a word."""

    # The pattern rule that leads there, and its prerequisite.
    rule: syntax.Rule | None = None
    pattern: Word | None = None
    # The directory of VPATH that has it.
    directory: Word | None = None


@dataclass
class MakeModel(Model):
    # The files of the runs that were seen to compile something.
    compiling_files: set[str] = field(default_factory=set)
    searches: dict[Use, Search] = field(default_factory=dict)
    # For each target's key, the places after which a flag would reach its compiler, likeliest first.
    flag_places: dict[str, list[Argument]] = field(default_factory=dict)
    # Directories for objects that nothing is seen to make, with the rule that writes there.
    unmade_directories: dict[str, syntax.Rule] = field(default_factory=dict)
    # Commands that do not say where their object goes, though it belongs in another directory.
    unnamed_outputs: list[Template] = field(default_factory=list)

    def take_in(self, other: "MakeModel") -> None:
        for each in fields(self):
            own, more = getattr(self, each.name), getattr(other, each.name)
            if isinstance(own, list):
                own.extend(more)
            elif isinstance(own, dict | set):
                own.update(more)
