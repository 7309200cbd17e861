"""Renames a library's targets in the project's CMake code."""

import re
from collections.abc import Iterator

from relocate.core import filetypes, paths, patterns
from relocate.core.codes import Code
from relocate.core.draft import Draft
from relocate.core.reading import Project
from relocate.core.references import Place
from relocate.languages.cmake import lexer
from relocate.languages.cmake.model import Evaluation
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.traced import tracing
from relocate.traced.statements import Argument
from relocate.traced.values import Literal

# Where the evaluation does not tell that a word is a target: before it in its command.
_BEFORE_A_TARGET = re.compile(
    rb"""(?x) (?: \$<(?:TARGET_\w+|LINK_ONLY|BUILD_INTERFACE|INSTALL_INTERFACE):
                | \bTARGET \s+
                | \b (?:DEPS|DEPENDS|DEPENDENCIES|LIBS|\w*LIBRARIES) \s+ (?: [^\sA-Z]\S* \s+ )*
                | \A (?i: (?:target_)?link_libraries | add_dependencies ) \s* \( [^()]*
                | \A (?i: set_target_properties ) \s* \( \s*
                | \A (?i: get_target_property ) \s* \( \s* \S+ \s+ ) "? \Z"""
)


def follow_targets(
    draft: Draft, project: Project, changes: dict[str, str | None], foreign: frozenset[str]
) -> None:
    """A target that the project defines outside the `foreign` files is its own."""
    evaluation = project.reading(CMakeReading).evaluation
    own = {
        target.name
        for target in evaluation.targets.values()
        if target.call and target.call.path not in foreign and not filetypes.is_vendored(target.call.path)
    }
    changes = {old: new for old, new in changes.items() if old not in own}
    places = {place: name for place, name in _written(project, changes) if place.path not in foreign}
    for at, name in (*places.items(), *_evaluated(evaluation, changes)):
        if at.path not in foreign:
            _rename(draft, at, name, changes[name])


def _written(project: Project, changes: dict[str, str | None]) -> Iterator[tuple[Place, str]]:
    """A name with a namespace is a target wherever it stands. Another must be in a place that takes one."""
    tree, words = project.tree, patterns.any_of(changes)
    finder = re.compile(rb"(?<![\w.+/${-])(?<!::)(?:" + words + rb")(?![\w.+/}-]|::|\$\{)")
    for path in sorted(tree.search(words)):
        if not filetypes.is_cmake(path.removesuffix(".in")):
            continue
        arguments = (one for command in lexer.commands(path, tree.text(path)) for one in command.arguments)
        for argument in arguments:
            for found in finder.finditer(argument.command.text, *argument.inner):
                if b"::" in found[0] or _takes_a_target(argument, found.start()):
                    yield Place(path, *found.span()), paths.decode(found[0])


def _takes_a_target(argument: Argument, at: int) -> bool:
    return _BEFORE_A_TARGET.search(argument.command.text[argument.command.start : at]) is not None


def _evaluated(evaluation: Evaluation, changes: dict[str, str | None]) -> Iterator[tuple[Place, str]]:
    """The literals that reach a command as a target, through variables and functions."""
    linked = {link.name for target in evaluation.targets.values() for link in target.links}
    for (_, kind, name), words in evaluation.names.items():
        if kind == "target" and name in changes and (name in linked or "::" in name):
            passed = (word for word in words if not all(isinstance(part, Literal) for part in word.parts))
            for literal in filter(None, map(tracing.last_literal, passed)):
                yield Place(literal.argument.command.path, literal.start, literal.end), name


def _rename(draft: Draft, at: Place, old: str, new: str | None) -> None:
    if new is None:
        message = f"the library has deleted the target {old}; use what it offers in its place"
        draft.report(at.path, at.start, "error", Code.WITHDRAWN, message)
        return
    fate = f"the library's target {old} is now {new}"
    is_whole = draft.source(at.path)[at.start : at.end] == paths.encode(old)
    if not draft.is_claimed(*at) and not (is_whole and draft.replace(*at, new, "cmake", fate)):
        draft.report(at.path, at.start, "error", Code.TARGET_CHANGED, f"{fate}; change this by hand")
