"""`relocate rebase` and `relocate cherry-pick`: each commit is translated, and git applies the result.

rebase_and_pick  the two commands: picks the commits, foresees the result, and hands them to git
routes           finds the moves between a commit's layout and the one that it goes to
moved_trees      makes those moves on one commit's tree, in memory
plan_reuse       tells when the plans for one tree hold for the next, so that a commit needs none of its own
translation      builds the translated commit from its own moved tree and its parent's
their_spelling   spells the moved paths as the other side did, so that they cause no conflict
"""

from relocate.commands.branches.rebase_and_pick import CarryResult, cherry_pick, rebase

__all__ = ["CarryResult", "cherry_pick", "rebase"]
