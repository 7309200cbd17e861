"""Proves a move with real CMake and a real compiler, in scratch directories."""

from relocate.verify.comparison import verify

__all__ = ["verify"]
