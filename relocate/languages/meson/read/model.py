"""What Meson adds to the model of a build, and the objects that its scripts pass around."""

import ast
from dataclasses import dataclass, field

from relocate.core import paths
from relocate.core.references import Place
from relocate.traced.model import Install, Model, RootUse, Use

# It is apart from CMake's, whose units must not find what Meson generates.
BUILD_TREE = paths.child(paths.BUILD_TREE, "meson")


@dataclass(eq=False)
class Dependency:
    """What `declare_dependency` passes on. `include_directories` gives one with only roots."""

    roots: list[RootUse] = field(default_factory=list)
    sources: list[Use] = field(default_factory=list)
    is_known: bool = True


@dataclass(eq=False)
class Visit:
    """One call of `subdir`."""

    statement: Place
    file: str
    parent: "Visit | None"
    # It is in no `if` and no loop of its own file.
    is_plain: bool
    # Its part of `MesonModel.accesses`.
    start: int
    end: int = 0


@dataclass
class MesonModel(Model):
    # The call that defines each target.
    calls: dict[str, ast.Call] = field(default_factory=dict)
    install_calls: dict[Install, Place] = field(default_factory=dict)
    visits: dict[Use, Visit] = field(default_factory=dict)
    # In order, each variable that is used, and whether it is changed.
    accesses: list[tuple[str, bool]] = field(default_factory=list)
