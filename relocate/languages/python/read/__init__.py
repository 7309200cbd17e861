"""Works out what the names in one tree mean.

`distributions` says what the packaging files declare, `layout` where imports start, and `resolver` which
module a name leads to. `holders` finds the names in a file, `citations` resolves them, and `codebase` hands
them to the audit.
"""
