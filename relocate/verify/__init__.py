"""Proves a move with real CMake and a real compiler, in scratch directories.

verifying    `--verify` itself: sets up both builds, and refuses the move if they differ
configuring  one build: runs CMake on a snapshot, and reads its targets and compile commands
comparison   how two builds differ, beyond what the move explains
"""

from relocate.verify.verifying import verify

__all__ = ["verify"]
