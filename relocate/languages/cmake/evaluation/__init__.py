"""Runs CMake code statically, and notes every use of a path or a name.

`evaluator` walks the files and `interpreter` their control flow. `expansion` makes each command's
arguments, `commands` give their effects on the `state`, and `recording` notes the paths by `signatures`.
"""
