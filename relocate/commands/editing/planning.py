"""Plans a move on the work tree, where the index has no say."""

from relocate.core.codes import Code
from relocate.core.errors import counted
from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.core.plan import Finding, Plan
from relocate.core.reading import Project
from relocate.core.snapshot import Snapshot
from relocate.git.applying import destinations
from relocate.git.work_tree import WorkTree
from relocate.plan import planner


def origins_of(plan: Plan, tree: Snapshot) -> dict[str, str]:
    """Where `tree` has each file that the plan moves, edits or reports, by its new path."""
    named = (*plan.final_contents, *(finding.path for finding in plan.findings))
    staying = {path: path for path in named if path in tree and path not in plan.pending}
    return staying | {new: old for old, new in plan.pending.items()}


def plan_on_disk(
    work_tree: WorkTree, tree: Snapshot, mapping: Mapping, options: Options, known: Project | None = None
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
