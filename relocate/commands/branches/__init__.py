"""`relocate rebase`, `cherry-pick` and `merge`: commits are translated, and git combines the results.

rebase_and_pick, merging  the commands
carrying                  the checks before and after them
routes                    finds the moves between a commit's layout and the one that it goes to
moved_trees               makes those moves on one commit's tree, in memory
series                    writes the translated commits of a rebase or a cherry-pick
plain_edits               tells which of those need no plan
translation               plans the others, each with its parent
forks, joint_layout       bring the sides and the bases of a merge into one layout
their_spelling            spells the moved paths as the other side did, so that they cause no conflict
"""
