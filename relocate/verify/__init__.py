"""Proves a move with the real build, in scratch directories.

verifying   `--verify`: sets up the builds before and after, and refuses the move if they differ
builds      what is read of one configured build; `cmake` and `meson` each give that
comparison  how two builds differ, beyond what the move explains
command     `--verify-with`
scratch     the copies that all of this runs in
"""

from relocate.verify.command import run_command
from relocate.verify.scratch import scratch_copies
from relocate.verify.verifying import compare_builds

__all__ = ["compare_builds", "run_command", "scratch_copies"]
