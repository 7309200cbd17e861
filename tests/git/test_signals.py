"""Exit 130 means that nothing changed and no child is running. Hooks and filters send the signals."""

import shutil

import pytest

from tests.support.forking import ForkedRun
from tests.support.interrupting import WRITERS, prepared, running_in_group, state
from tests.support.repos import Repo

TERM, HANG_UP, CTRL_C = "kill -TERM $RELOCATE_PID", "kill -HUP $RELOCATE_PID", "kill -INT -$RELOCATE_PID"


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("templates")
    return {
        name: prepared(scratch / name, WRITERS[name])
        for name in ("split", "migrate", "rebase", "cherry-pick", "merge")
    }


@pytest.fixture
def repo(templates, tmp_path, command):
    return Repo(shutil.copytree(templates[command].root, tmp_path / "repo"))


def once(script):
    """A hook that does this the first time, and then waits to be stopped."""
    return f"test -e ../struck || {{ touch ../struck; {script}; while :; do sleep 0.05; done; }}"


def interrupted(repo, command, status):
    run = ForkedRun(repo.root, *WRITERS[command].arguments.split())
    assert run.wait() == status, run.said
    assert running_in_group(run.pid) == []
    return run.said


@pytest.mark.parametrize(
    ("command", "hook", "signal"),
    [
        ("split", "pre-commit", TERM),
        ("split", "post-commit", CTRL_C),
        ("migrate", "post-commit", TERM),
        ("rebase", "pre-rebase", TERM),
        ("rebase", "post-checkout", CTRL_C),
        ("rebase", "post-commit", HANG_UP),
        ("rebase", "post-rewrite", TERM),
        ("cherry-pick", "prepare-commit-msg", CTRL_C),
        ("cherry-pick", "post-commit", TERM),
        ("merge", "pre-merge-commit", TERM),
        ("merge", "commit-msg", HANG_UP),
        ("merge", "post-merge", CTRL_C),
    ],
)
def test_a_signal_during_a_hook_leaves_nothing(repo, command, hook, signal):
    before = state(repo)
    repo.hook(hook, once(signal))
    interrupted(repo, command, 130)
    assert state(repo) == before


@pytest.mark.parametrize("command", ["rebase", "merge"])
def test_a_half_made_checkout_is_cleared_away(repo, command):
    repo.git("config", "filter.slow.smudge", f"{once(TERM)}; cat")
    repo.write({".git/info/attributes": "new/e.h filter=slow\n"})
    before = state(repo)
    interrupted(repo, command, 130)
    assert state(repo) == before


@pytest.mark.parametrize("command", ["merge"])
def test_a_strategy_that_is_stopped_before_git_costs_no_overlooked_edit(repo, command):
    """The filter's grandparent is the strategy. Git is left time to answer its death."""
    strategy = "$(cut -d' ' -f4 /proc/$PPID/stat)"
    stop = f"test -e ../struck || {{ touch ../struck; kill -TERM {strategy} $PPID; }}; cat"
    repo.git("config", "filter.slow.smudge", stop)
    repo.write({".git/info/attributes": "new/e.h filter=slow\n"})
    assert ForkedRun(repo.root, *WRITERS[command].arguments.split()).wait() != 0
    assert repo.read("notes.txt").endswith("overlooked\n")


@pytest.mark.parametrize("command", ["rebase"])
def test_a_hook_that_outlives_git_is_stopped(repo, command):
    repo.hook("pre-rebase", once(f"trap '' INT; {CTRL_C}"))
    interrupted(repo, command, 130)


@pytest.mark.parametrize("command", ["split"])
def test_a_hook_may_tidy_up_first(repo, command):
    """As pre-commit does, which puts unstaged work aside and restores it after Ctrl-C alone."""
    before = state(repo)
    tidy_up = "trap 'sleep 0.2; mv ../aside notes.txt; exit 1' INT"
    repo.hook("pre-commit", once(f"mv notes.txt ../aside; {tidy_up}; {TERM}"))
    interrupted(repo, command, 130)
    assert state(repo) == before


@pytest.mark.parametrize("command", ["rebase"])
def test_what_cannot_be_put_back_is_told_with_a_command_that_recovers(repo, command):
    before = state(repo)
    repo.hook("post-commit", once(f"touch .git/index.lock; {TERM}"))
    said = interrupted(repo, command, 1)
    assert "rolled back" not in said and "index.lock" in said
    (repo.root / ".git/index.lock").unlink()
    repo.shell(said.split("`")[-2])
    after = state(repo)
    assert (after["history"], after["status"]) == (before["history"], before["status"])
