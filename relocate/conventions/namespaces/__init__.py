"""Moves the code of moved files to another namespace, and requalifies what that affects.

`selection` settles which namespaces change, and `follow` takes that through three stages. Each stage imports
only those before it, and `scopes`, which holds their shared terms.

syntax/     reads one file, without preprocessing it
semantics/  works out where each declaration goes, and what a name means before and after
rewriting/  edits the names and braces whose meaning would change, and reports the rest
"""
