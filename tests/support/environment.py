"""Keeps the tests and trials apart from the developer's own git settings."""

import os
import sysconfig

_INHERITED = ("GIT_", "GITHEAD_", "PRE_COMMIT", "RELOCATE_", "NO_COLOR", "MAKEFLAGS", "MAKELEVEL", "MFLAGS")


def isolate() -> None:
    """Also puts the tools of this Python environment first on PATH."""
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        del os.environ[name]
    # Or each of several hundred runs of relocate would compile it anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(
        PATH=sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        GIT_CONFIG_PARAMETERS="'maintenance.auto=false'",  # saves a process for each commit
        GIT_EDITOR="true",
        GIT_AUTHOR_NAME="t",
        GIT_AUTHOR_EMAIL="t@example.com",
        GIT_COMMITTER_NAME="t",
        GIT_COMMITTER_EMAIL="t@example.com",
    )
