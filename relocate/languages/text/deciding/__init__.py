"""Whether a mention is rewritten, doubted or left alone. `judge` decides, and asks the others.

evidence    whether enough speaks for its being a path of this repository
globs       patterns, whose matches may go several ways
unresolved  bare file names, and lookalikes that lead nowhere
spelling    the new path, from the same start
verdicts    the two outcomes: a rewrite, or a doubt
"""
