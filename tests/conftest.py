"""Keeps the tests apart from the developer's own git settings, and finds the tools of this environment."""

import os
import sysconfig
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support.repos import Files, Repo  # noqa: E402 (must follow the line above)

_INHERITED = ("GIT_", "GITHEAD_", "PRE_COMMIT", "RELOCATE_", "NO_COLOR", "MAKEFLAGS", "MAKELEVEL", "MFLAGS")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure() -> None:
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        del os.environ[name]
    # Or each of several hundred runs of relocate would compile it anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(
        PATH=sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        GIT_EDITOR="true",
        GIT_AUTHOR_NAME="t",
        GIT_AUTHOR_EMAIL="t@example.com",
        GIT_COMMITTER_NAME="t",
        GIT_COMMITTER_EMAIL="t@example.com",
    )


@pytest.fixture(scope="session", autouse=True)
def _no_repository_above(tmp_path_factory: pytest.TempPathFactory) -> None:
    base = tmp_path_factory.getbasetemp()
    os.environ["GIT_CEILING_DIRECTORIES"] = str(base)
    # Git reads the user's ignore and attributes files from here, whatever GIT_CONFIG_GLOBAL says.
    os.environ["XDG_CONFIG_HOME"] = str(base / "no-config")


@pytest.fixture
def make_repo(tmp_path: Path) -> Callable[[Files], Repo]:
    """Makes `tmp_path/repo`, with the given files committed."""
    return lambda files: Repo.create(tmp_path / "repo", files)
