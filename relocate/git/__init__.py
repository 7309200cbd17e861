"""Everything that reads or writes a repository. No other package writes to it.

repository, children          run git, and stop what an interrupted run started
snapshots, objects            give the planner its trees; `conversions` knows their filters and encodings
commit_series                 reads the commits of a branch together
rename_detection, history     find the moves in them
applying, staging             change the work tree and the index
committing, commit_building   make commits, on the branch and apart from it
sequencer                     runs git's rebase, cherry-pick and merge; `checkpoint` takes one back
"""
