"""Settings and fixtures for every test."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support.environment import isolate  # noqa: E402 (must follow the line above)
from tests.support.repos import Files, Repo  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure() -> None:
    isolate()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--exhaustive", action="store_true", help="also run the long sweeps")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not config.getoption("exhaustive"):
        items[:] = [item for item in items if not item.get_closest_marker("exhaustive")]


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if not config.getoption("exhaustive"):
        terminalreporter.line("SKIPPED the exhaustive tier, of which only samples ran: make test-all")


@pytest.fixture(scope="session", autouse=True)
def _no_repository_above(tmp_path_factory: pytest.TempPathFactory) -> None:
    base = tmp_path_factory.getbasetemp()
    os.environ["GIT_CEILING_DIRECTORIES"] = str(base)
    # Git reads the user's ignore and attributes files from here, whatever GIT_CONFIG_GLOBAL says.
    os.environ["XDG_CONFIG_HOME"] = str(base / "no-config")
    os.environ["XDG_CACHE_HOME"] = str(base / "cache")


@pytest.fixture
def make_repo(tmp_path: Path) -> Callable[[Files], Repo]:
    """Makes `tmp_path/repo`, with the given files committed."""
    return lambda files: Repo.create(tmp_path / "repo", files)


@pytest.fixture(scope="session")
def _preloaded_directory() -> Iterator[str]:
    from tests.support.preloading import preloaded_relocate

    with preloaded_relocate() as directory:
        yield directory


@pytest.fixture
def preloaded(_preloaded_directory: str, monkeypatch: pytest.MonkeyPatch) -> None:
    """Puts a `relocate` that is loaded already first on PATH."""
    monkeypatch.setenv("PATH", _preloaded_directory, prepend=os.pathsep)
