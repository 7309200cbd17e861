"""Moves the code of moved files to another namespace, and requalifies what that affects."""

from relocate.cpp.namespaces.follow import follow_namespaces

__all__ = ["follow_namespaces"]
