"""New include directories, for the includes that need them."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from relocate.core import paths
from relocate.core.build_change import BuildChange
from relocate.core.draft import Draft
from relocate.core.requests import ExportRequest, RootRequest
from relocate.languages.cmake.model import Directory, Evaluation, Role, SearchEntry, Target, Use
from relocate.languages.cmake.read.search_paths import Linker
from relocate.languages.cmake.rewrite import writing
from relocate.languages.cmake.rewrite.prediction import Prediction
from relocate.traced.statements import Argument

_TAKES_MORE_DIRECTORIES = ("include_directories", "target_include_directories")
_CREATE_TARGETS = ("add_library", "add_executable")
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
            self._add_commands(wanted, {target: targets[target] for target in unserved if target.call})

    def export(self, requests: Iterable[ExportRequest], after: Evaluation) -> None:
        """Where one library alone passes the old root on, and none the new one, it passes on both."""
        for beside, wanted, units in sorted(requests):
            offers = {entry.use: target for target, entry in _offers(self._evaluation, beside) if entry.use}
            is_theirs = not units or any(target.key in units for target in offers.values())
            if is_theirs and len({use.argument for use in offers}) == 1 and not any(_offers(after, wanted)):
                use, target = next(iter(offers.items()))
                if self._takes_a_neighbour(use):
                    self._add_beside(use, wanted)
                elif len(offers) == 1:
                    self._add_to_target(target, wanted, "PUBLIC")

    def _add_beside_old_roots(self, wanted: str, needs: dict[Target, set[str]]) -> list[Target]:
        """Beside the root that used to serve, it has the same reach. Returns the targets that this misses."""
        given = {target: self._roots_given_to(target) for target in needs}
        serving: dict[Argument, Use] = {}
        # Those with the fewest roots first: what they get from a library may reach the others too.
        for target in sorted(needs, key=lambda target: len(given[target])):
            uses = [use for use in given[target] if use.path in needs[target]]
            # One that is passed on serves the library's users too.
            offered = [entry.use for entry in target.search if entry.visibility != "PRIVATE"]
            surest = sorted((use for use in uses if given[target][use]), key=lambda use: use not in offered)[
                :1
            ]
            if not any(is_sure and use.argument in serving for use, is_sure in given[target].items()):
                serving |= {use.argument: use for use in surest or uses}
        for use in serving.values():
            self._add_beside(use, wanted)
        return [target for target in needs if not any(use.argument in serving for use in given[target])]

    def _add_beside(self, use: Use, wanted: str) -> None:
        """In code that several directories run, the text must mean the same for each."""
        wrapper = _FOR_BUILD_ONLY if use.for_build else "{}"
        runs = (other for other in self._runs[use.argument] if other.path == use.path)
        is_shared = len({writing.like(self._prediction, run, wanted, wrapper=wrapper) for run in runs}) > 1
        text = writing.like(self._prediction, use, wanted, is_shared, wrapper)
        reason = f"what {paths.display(use.path)} served is now under {paths.display(wanted)}"
        writing.insert_argument(self._draft, use.argument, text, reason)

    @cached_property
    def _runs(self) -> dict[Argument, list[Use]]:
        runs: dict[Argument, list[Use]] = {}
        for use in self._evaluation.uses:
            if use.role is Role.SEARCH:
                runs.setdefault(use.argument, []).append(use)
        return runs

    def _takes_a_neighbour(self, use: Use) -> bool:
        """Not in a function that gives each of its callers another root: all would get the new one."""
        runs = self._runs[use.argument]
        alike = {run.call for run in runs if run.path == use.path}
        return use.command.name in _TAKES_MORE_DIRECTORIES and all(run.call in alike for run in runs)

    def _roots_given_to(self, target: Target) -> dict[Use, bool]:
        """The arguments that give it a root, each with whether it does so on every branch."""
        given: dict[Use, bool] = {}
        for entry in self._linker.entries(target):
            if entry.use and entry.use.argument in self._runs and self._takes_a_neighbour(entry.use):
                given[entry.use] = given.get(entry.use, False) or entry.conditions <= target.conditions
        return given

    def _add_commands(self, wanted: str, needs: dict[Target, set[str]]) -> None:
        """A library passes the root on if it did the old one, or if those that link it need it too."""
        inherited = {target: self._linker.linked(target) for target in needs}
        firsts = [
            target
            for target in needs
            if not any(other in needs and target not in inherited[other] for other in inherited[target])
        ]
        by_directory: dict[Directory, list[Target]] = {}
        for target in firsts:
            offered = {entry.path for entry in target.search if entry.visibility != "PRIVATE"}
            is_needed_by_users = any(target in others for others in inherited.values())
            if is_needed_by_users or target.is_interface or offered & needs[target]:
                self._add_to_target(target, wanted, "PUBLIC")
            else:
                by_directory.setdefault(target.directory, []).append(target)
        for directory, alike in by_directory.items():
            if len(alike) > _MOST_ONE_BY_ONE and self._add_to_directory(directory, alike, wanted):
                continue
            for target in alike:
                self._add_to_target(target, wanted, "PRIVATE")

    def _argument(self, directory: Directory, wanted: str, wrapper: str = "{}") -> str:
        variable, rest = writing.from_directory(self._prediction, directory, wanted)
        return writing.new_argument(rest, variable, wrapper=wrapper)

    def _add_to_target(self, target: Target, wanted: str, visibility: str) -> None:
        name, wrapper = self._name(target), "{}" if visibility == "PRIVATE" else _FOR_BUILD_ONLY
        scope = "INTERFACE" if target.is_interface else visibility
        line = (
            f"target_include_directories({name} {scope} {self._argument(target.directory, wanted, wrapper)})"
        )
        writing.insert_for_target(self._draft, self._evaluation, target, name, line, _reason(wanted))

    def _name(self, target: Target) -> str:
        """As it is written, if that is by a variable, which another configuration may set otherwise."""
        call = target.call
        is_direct = call and call.name in _CREATE_TARGETS and call not in self._evaluation.repeated
        if call and is_direct and b"${" in call.arguments[0].raw:
            return paths.decode(call.arguments[0].raw)
        return self._change.after.units[self._change.units.get(target.key, target.key)].name

    def _add_to_directory(self, directory: Directory, targets: list[Target], wanted: str) -> bool:
        """The command reaches the directory's targets wherever it stands, so it goes outside any block."""
        calls = [target.call for target in targets if target.call and target.call.path == directory.list_file]
        if not calls:
            return False
        first = writing.outermost_block(min(calls, key=lambda call: call.start))
        line = f"include_directories({self._argument(directory, wanted)})"
        return writing.insert_commands_before(self._draft, first, [line], _reason(wanted))


def _offers(evaluation: Evaluation, root: str) -> Iterator[tuple[Target, SearchEntry]]:
    """Each entry by which a library passes this root on."""
    for target in evaluation.targets.values():
        yield from (
            (target, each) for each in target.search if each.path == root and each.visibility != "PRIVATE"
        )


def _reason(wanted: str) -> str:
    return f"includes are spelled from {paths.display(wanted)}"
