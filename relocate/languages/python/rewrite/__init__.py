"""Edits for a move. `stages` gives their order.

`code` and `mentions` ask a `Renaming` for each new name: `naming` answers for a move, and `table` for a list.
"""
