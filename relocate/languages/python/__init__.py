"""Python and Cython: imports, module names in strings and documents, and packaging.

syntax/   reads one text: its imports, the variables that they bind, and packaging settings
read/     works out what each name means in one tree
rewrite/  respells the names that a move breaks, and keeps packages and distributions whole

Only `files`, `read.reading` and `rewrite.rewriter` are imported for a move that does not concern Python.
"""
