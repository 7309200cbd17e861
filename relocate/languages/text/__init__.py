"""Paths outside C and CMake: other build systems, scripts, repository settings and prose.

`follow` takes each mention through five stages, which learn from `formats/` how its file spells a path.

scanning    finds text that looks like a path
reading     takes it apart: its start, its components and its role
resolving/  finds what it names
deciding/   settles on a rewrite or a doubt
writing     puts that into the draft, in the old separators and escapes

References of other shapes have a pass each.

labels        Bazel and GN labels
joined_paths  paths that a program puts together from pieces
rules         the reach of ignore, attribute and owner rules
submodules    `.gitmodules`
symlinks      the targets of symbolic links
"""
