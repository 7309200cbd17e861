"""Everything that reads or writes a repository. No other package writes to it.

`snapshots` give the planner its trees, and `inference` and `history` find the moves in them. `applying`
changes the checkout; `committing` and `rewriting` make commits.
"""
