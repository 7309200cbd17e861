"""Plans a move on the work tree, where the index has no say."""

from collections.abc import Iterable, Sequence

from relocate.core.codes import Code
from relocate.core.errors import counted
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.plan import Finding, Plan
from relocate.core.reading import Project
from relocate.core.snapshot import Overlay, Snapshot
from relocate.git.applying import destinations
from relocate.git.work_tree import WorkTree
from relocate.plan import planner


def origins_of(plan: Plan, tree: Snapshot) -> dict[str, str]:
    """Where `tree` has each file that the plan moves, edits or reports, by its new path."""
    named = (*plan.final_contents, *(finding.path for finding in plan.findings))
    staying = {path: path for path in named if path in tree and path not in plan.pending}
    return staying | {new: old for old, new in plan.pending.items()}


def plan_on_disk(
    work_tree: WorkTree, tree: Snapshot, mapping: Mapping, options: Options, known: Sequence[Project] = ()
) -> Plan:
    """`tree` is what the work tree holds before the move. Raises RelocateError if that cannot be made."""
    destinations.check_tracked(tree, mapping, mapping.renames(tree))
    plan = planner.plan(tree, tree, mapping, options, known=known)
    if work_tree.absent and plan.renames:
        unread = counted(len(work_tree.absent), "file")
        message = (
            f"the sparse checkout leaves out {unread}; stage the rename, and run `relocate fix` for those"
        )
        plan.findings.append(Finding(plan.renames[0].new, 1, 1, "error", Code.UNREAD, message))
    return plan


def foresee_on_disk(work_tree: WorkTree, known: Project, mapping: Mapping, options: Options) -> Plan | None:
    """As `planner.foresee`, where `known` reads the work tree. Raises as `plan_on_disk` does."""
    destinations.check_tracked(known.tree, mapping, mapping.renames(known.tree))
    return None if work_tree.absent else planner.foresee(known, mapping, options)


def put_back(
    tree: Snapshot, origins: dict[str, str], originals: dict[str, bytes], created: Iterable[str]
) -> Snapshot:
    """The tree without some renames and their edits. The keys are the paths that files have in `tree`."""
    replaced = {old for old in origins.values() if old in tree and old not in origins}
    added = {path for path in {*created, *replaced} if path in tree and path not in origins}
    contents = {
        origins.get(path, path): data
        for path, data in originals.items()
        if path in tree and path not in added
    }
    return Overlay(tree, origins, contents, added)
