"""relocate: git mv that keeps a C or C++ project building.

The names in `__all__` are the whole Python API. Every other name and module is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relocate.api import Edit, Finding, MovePlan, RelocateError, Rename, plan_move

__all__ = ["Edit", "Finding", "MovePlan", "RelocateError", "Rename", "plan_move"]


def __getattr__(name: str) -> object:
    # Loaded on first use: the commit hook imports this package too, and must start quickly.
    if name not in __all__:
        raise AttributeError(f"module 'relocate' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("relocate.api"), name)
