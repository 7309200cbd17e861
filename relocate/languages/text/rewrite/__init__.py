"""Respells the paths that a move breaks. `rewriter` takes each through these stages.

deciding  where it must lead now; `globs` decides for patterns, and `names` for what led nowhere
spelling  the way there, from the same start
writing   the edit, in the old separators and with `escapes`; or else the finding

`labels`, `joined_paths` and `git_rules` follow references of other shapes.
"""
