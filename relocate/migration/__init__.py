"""Takes a project across the moves of a library that it uses.

library/      compares two versions of the library, and gives the changes to its public names
name_changes  that value, and in `name_maps` its written form
consumer/     rewrites a project for those changes, and for the moves inside its copy of the library
"""
