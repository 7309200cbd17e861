"""What Bazel adds to the model of a build: packages, rules, and the labels between them."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from relocate.core import paths
from relocate.core.references import Place
from relocate.languages.bazel.labels import Label
from relocate.traced.model import Model, RootUse, Use
from relocate.traced.script.objects import Choice
from relocate.traced.statements import Argument

# It is apart from CMake's, whose units must not find what Bazel generates.
BUILD_TREE = paths.child(paths.BUILD_TREE, "bazel")


class WrittenLabel(NamedTuple):
    label: Label
    # Its text, if that is in one piece.
    at: Place | None
    attribute: str
    # The statement that uses it, and that statement's package.
    site: Place
    package: str
    file: Use | None = None


@dataclass(eq=False)
class Rule:
    label: Label
    kind: str
    node: ast.Call
    argument: Argument
    attributes: dict[str, Choice]
    labels: list[WrittenLabel] = field(default_factory=list)
    # For itself and its users, and for itself alone.
    roots: list[RootUse] = field(default_factory=list)
    own_roots: list[RootUse] = field(default_factory=list)

    @property
    def site(self) -> Place:
        return self.argument.command.at

    @property
    def files(self) -> list[Use]:
        return [each.file for each in self.labels if each.file]


class Load(NamedTuple):
    at: Place
    source: str  # as it is written
    # Each local name, with the text of the argument that binds it.
    names: dict[str, str]


@dataclass
class Package:
    path: str  # of its BUILD file
    loads: list[Load] = field(default_factory=list)
    default_visibility: list[str] = field(default_factory=list)
    # The visibility of each file in `exports_files`.
    exported: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class BazelModel(Model):
    packages: dict[str, Package] = field(default_factory=dict)
    rules: dict[Label, Rule] = field(default_factory=dict)
    labels: list[WrittenLabel] = field(default_factory=list)
    # Every list that is an attribute's value or a part of it, with the attribute's name.
    lists: dict[Place, tuple[str, ast.List]] = field(default_factory=dict)
    # The call of `glob` that has each pattern, and each of its exclusions.
    globs: dict[Use, tuple[str, ast.Call]] = field(default_factory=dict)
    # The labels whose targets their package may not see.
    hidden: list[WrittenLabel] = field(default_factory=list)
