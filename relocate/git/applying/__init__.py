"""Changes the work tree and the index, whole or not at all.

`destinations` checks a move, `change` turns it into steps, and `transaction` takes them under a journal.
`recording` adds the undo record, which `undoing` reverses.
"""
