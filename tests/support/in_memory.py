"""Plans the cases that are one plain `relocate move`, with no repository."""

import argparse
import re
import shlex
from dataclasses import dataclass, replace

from relocate.commands import settings
from relocate.core import paths
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.plan import Plan
from relocate.core.snapshot import Overlay, Snapshot
from relocate.plan import planner
from tests.support.cases import Case, Side, all_cases
from tests.support.snapshots import MemorySnapshot

MAP = "names.map"

_PLAIN_MOVE = re.compile(r"""relocate move (?:[\w ./:=+@-]|'[^']*')+""")

_FLAGS = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
_FLAGS.add_argument("paths", nargs="*")
_FLAGS.add_argument("-T", dest="exact", action="store_true")
_FLAGS.add_argument("-v", action="store_true")
_FLAGS.add_argument("--no-guards", action="store_true")
_FLAGS.add_argument("--no-mentions", action="store_true")
_FLAGS.add_argument("--forward", action="store_true")
_FLAGS.add_argument("--target")
_FLAGS.add_argument("--include-dir", action="append", default=[])
_FLAGS.add_argument("--namespace", action="append", default=[])


@dataclass
class MoveInMemory:
    case: Case
    tree: Snapshot
    mapping: Mapping
    options: Options

    def plan(self) -> Plan:
        return planner.plan(self.tree, self.tree, self.mapping, self.options)


def tree_of(case: Case, side: Side) -> Snapshot:
    files = {name: file for file in case.files if (name := file.name(side))}
    links = [name for name, file in files.items() if "symlink" in file.traits]
    return MemorySnapshot({name: file.content(side) for name, file in files.items()}, links)


def applied(plan: Plan, tree: Snapshot) -> Snapshot:
    return Overlay(tree, plan.pending, plan.final_contents)


def contents(tree: Snapshot) -> dict[str, bytes]:
    return {path: tree.read(path) for path in tree.sorted_paths}


def check_plan(case: Case, plan: Plan, tree: Snapshot) -> None:
    """Hold a plan to what its case expects of the real run."""
    (command,) = case.commands
    said = "\n".join(map(str, plan.findings))
    assert int(bool(plan.errors)) in command.statuses, said
    if "exact" in case.judges:
        assert contents(applied(plan, tree)) == contents(tree_of(case, Side.AFTER))
    if command.finds is not None:
        found = [f"{found.path}:{found.line} {found.severity} {found.code}" for found in plan.findings]
        assert sorted(found) == sorted(command.finds), said


def migrations_in_memory(cases: list[Case] | None = None) -> list[Case]:
    wanted = [f"relocate migrate --map {MAP}"]
    return [case for case in cases or all_cases() if [command.line for command in case.commands] == wanted]


def moves_in_memory(cases: list[Case] | None = None) -> list[MoveInMemory]:
    return [move for case in cases or all_cases() if (move := _as_move(case))]


def _as_move(case: Case) -> MoveInMemory | None:
    if len(case.commands) != 1 or any("untracked" in file.traits for file in case.files):
        return None
    (command,) = case.commands
    if not _PLAIN_MOVE.fullmatch(command.line) or 2 in command.statuses:
        return None
    flags, unknown = _FLAGS.parse_known_intermixed_args(shlex.split(command.line)[2:])
    tree = tree_of(case, Side.BEFORE)
    chosen = settings.parse_settings(tree.read(settings.FILE) if settings.FILE in tree else None)
    if unknown or chosen.format or chosen.compile_commands:
        return None
    options = replace(
        chosen.options(),
        guards=chosen.guards and not flags.no_guards,
        mentions=chosen.mentions and not flags.no_mentions,
        forward=chosen.forward or flags.forward,
        namespaces=flags.namespace or chosen.namespace,
        target=flags.target,
        new_roots=[paths.join("", directory) for directory in flags.include_dir],
    )
    return MoveInMemory(case, tree, _mapping(tree, flags.paths, flags.exact), options)


def _mapping(tree: Snapshot, arguments: list[str], exact: bool) -> Mapping:
    *sources, destination = [paths.join("", argument) for argument in arguments]
    is_slashed = arguments[-1].endswith("/") and (len(sources) > 1 or sources[0] in tree)
    if not exact and (tree.is_directory(destination) or is_slashed):
        return Mapping({source: paths.child(destination, paths.name(source)) for source in sources})
    return Mapping({sources[0]: destination})
