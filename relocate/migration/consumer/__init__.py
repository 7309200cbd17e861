"""Rewrites a project for the changes in a library that it uses.

planning  runs the others, each on the result of the one before
copies    finds a submodule or a vendored copy of the library, whose moves the planner follows
includes, mentions, namespaces, modules, targets, labels  each follow one kind of public name
"""
