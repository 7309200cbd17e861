"""New include directories, for the includes that need them."""

from collections.abc import Iterable

from relocate.core import paths
from relocate.core.build_change import BuildChange
from relocate.core.draft import Draft
from relocate.core.requests import RootRequest
from relocate.languages.cmake import tracing
from relocate.languages.cmake.lexer import Argument
from relocate.languages.cmake.model import Directory, Evaluation, Target, Use
from relocate.languages.cmake.read.search_paths import Linker
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction

_TAKES_MORE_DIRECTORIES = ("include_directories", "target_include_directories")
_FOR_BUILD_ONLY = "$<BUILD_INTERFACE:{}>"
# More targets of one directory than this get one command for them all.
_MOST_ONE_BY_ONE = 3


class RootAdder:
    def __init__(
        self, evaluation: Evaluation, prediction: Prediction, draft: Draft, change: BuildChange
    ) -> None:
        self._evaluation, self._prediction, self._draft, self._change = evaluation, prediction, draft, change
        self._linker = Linker(evaluation)

    def add(self, requests: Iterable[RootRequest]) -> None:
        former_keys = {new: old for old, new in self._change.units.items()}
        needs: dict[str, dict[Target, set[str]]] = {}
        for unit, beside, wanted, _ in sorted(requests):
            if target := self._evaluation.targets.get(former_keys.get(unit, unit)):
                needs.setdefault(wanted, {}).setdefault(target, set()).add(beside)
        for wanted, targets in needs.items():
            unserved = self._add_beside_old_roots(wanted, targets)
            self._add_commands(wanted, [target for target in unserved if target.call])

    def _add_beside_old_roots(self, wanted: str, needs: dict[Target, set[str]]) -> list[Target]:
        """Beside the root that used to serve, it has the same reach. Returns the targets that this misses."""
        given = {target: self._roots_given_to(target) for target in needs}
        serving: dict[Argument, Use] = {}
        # Those with the fewest roots first: what they get from a library may reach the others too.
        for target in sorted(needs, key=lambda target: len(given[target])):
            uses = [use for use in given[target] if use.path in needs[target]]
            surest = [use for use in uses if given[target][use]][:1]
            if not any(is_sure and use.argument in serving for use, is_sure in given[target].items()):
                serving |= {use.argument: use for use in surest or uses}
        for use in serving.values():
            is_shared = (
                len(
                    {
                        other.directory.source
                        for other in self._evaluation.uses
                        if other.argument is use.argument
                    }
                )
                > 1
            )
            text = writing.like(
                self._prediction, use, wanted, is_shared, _FOR_BUILD_ONLY if _is_for_build_only(use) else "{}"
            )
            reason = f"what {paths.display(use.path)} served is now under {paths.display(wanted)}"
            writing.insert_argument(self._draft, use.argument, text, reason)
        return [target for target in needs if not any(use.argument in serving for use in given[target])]

    def _roots_given_to(self, target: Target) -> dict[Use, bool]:
        """The arguments that give it a root, each with whether it does so on every branch."""
        given: dict[Use, bool] = {}
        for entry in self._linker.entries(target):
            if entry.use and entry.use.command.name in _TAKES_MORE_DIRECTORIES:
                given[entry.use] = given.get(entry.use, False) or entry.conditions <= target.conditions
        return given

    def _add_commands(self, wanted: str, targets: list[Target]) -> None:
        """A library passes the root on to those that link it, and need it too."""
        needy = set(targets)
        inherited = {target: self._linker.linked(target) for target in targets}
        firsts = [
            target
            for target in targets
            if not any(other in needy and target not in inherited[other] for other in inherited[target])
        ]
        by_directory: dict[Directory, list[Target]] = {}
        for target in firsts:
            is_passed_on = any(target in others for others in inherited.values())
            if is_passed_on:
                self._add_to_target(target, wanted, "PUBLIC", _FOR_BUILD_ONLY)
            else:
                by_directory.setdefault(target.directory, []).append(target)
        for directory, alike in by_directory.items():
            if len(alike) > _MOST_ONE_BY_ONE and self._add_to_directory(directory, alike, wanted):
                continue
            for target in alike:
                self._add_to_target(target, wanted, "PRIVATE", "{}")

    def _argument(self, directory: Directory, wanted: str, wrapper: str = "{}") -> str:
        variable, rest = writing.from_directory(self._prediction, directory, wanted)
        return writing.new_argument(rest, variable, wrapper=wrapper)

    def _add_to_target(self, target: Target, wanted: str, visibility: str, wrapper: str) -> None:
        name = self._change.after.units[self._change.units.get(target.key, target.key)].name
        argument = self._argument(target.directory, wanted, wrapper)
        line = f"target_include_directories({name} {visibility} {argument})"
        writing.insert_for_target(self._draft, self._evaluation, target, name, line, _reason(wanted))

    def _add_to_directory(self, directory: Directory, targets: list[Target], wanted: str) -> bool:
        """The command reaches the directory's targets wherever it stands, so it goes outside any block."""
        calls = [target.call for target in targets if target.call and target.call.path == directory.list_file]
        if not calls:
            return False
        first = writing.outermost_block(min(calls, key=lambda call: call.start))
        line = f"include_directories({self._argument(directory, wanted)})"
        return writing.insert_commands_before(self._draft, first, [line], _reason(wanted))


def _reason(wanted: str) -> str:
    return f"includes are spelled from {paths.display(wanted)}"


def _is_for_build_only(use: Use) -> bool:
    arguments = [use.argument, *(literal.argument for literal in tracing.literals(use.word))]
    return any(b"BUILD_INTERFACE" in argument.raw for argument in arguments)
