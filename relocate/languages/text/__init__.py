"""Paths outside C and CMake: in other build systems, scripts, repository settings and prose.

formats/  the table of how each kind of file spells a path
read/     finds each path and what it names, in one tree
rewrite/  respells the paths that a move breaks, or reports them
"""
