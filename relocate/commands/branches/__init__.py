"""`relocate rebase` and `relocate cherry-pick`: each commit is translated, and git applies the result.

carrying     the two commands: picks the commits, foresees the result, and hands them to git
routes       which moves lie between a commit's layout and the one that it goes to
replaying    makes those moves on one commit's tree, in memory
footprints   tells when the plans for one tree hold for the next, so that a commit needs none of its own
translation  builds the translated commit from its own replayed tree and its parent's
conforming   spells the moved paths as the other side did, so that they cause no conflict
"""

from relocate.commands.branches.carrying import Outcome, cherry_pick, rebase

__all__ = ["Outcome", "cherry_pick", "rebase"]
