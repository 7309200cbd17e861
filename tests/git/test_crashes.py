"""A full disk, Ctrl-C and kill -9 at every write of a move, of its undo, and of the recovery from either."""

import errno
import itertools
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from relocate.commands import moving
from relocate.commands.proposal import Proposal
from relocate.commands.settings import Settings
from relocate.core.errors import RelocateError
from relocate.git.applying import undoing
from relocate.git.repository import Repository
from tests.support.faults import Fault, Outcome, in_child, strike_at
from tests.support.repos import Repo

pytestmark = pytest.mark.usefixtures("preloaded")

FILES = {
    "main.c": '#include "old/a.h"\r\n#include "old/b.h"\r\n',
    "old/a.h": '#include "old/b.h"\n',
    "old/b.h": "int b;\n",
    "notes.txt": "notes\n",
}
OTHER_WORK = """
    echo staged >> notes.txt && git add notes.txt && echo unstaged >> notes.txt
    echo 'int unstaged;' >> main.c && echo 'the only copy' > old/untracked.txt && chmod 750 old
"""
SUBMODULE = """
    git init -q ../dep && git -C ../dep commit -qm dep --allow-empty
    git -c protocol.file.allow=always submodule -q add ../dep old/dep && git commit -qm dep
"""


@dataclass
class Scenario:
    rules: str
    setup: str = ""
    settings: dict[str, Any] = field(default_factory=dict)


SCENARIOS = {
    "directory": Scenario("old -> deep/er/new", "ln -s old/a.h link.h && git add link.h"),
    "swap": Scenario("old/a.h -> old/b.h\nold/b.h -> old/a.h"),
    "into-itself": Scenario("old -> old/inner"),
    "letter-case": Scenario("old -> Old"),
    "merge": Scenario("old -> lib", "mkdir lib && echo kept > lib/kept.txt"),
    "forwarding": Scenario("old -> new", settings={"forward": True}),
    "submodule": Scenario("old -> ext/new", SUBMODULE),
}


class Workbench:
    """A repository with unfinished work in it, and a move planned there."""

    def __init__(self, scratch: Path, scenario: Scenario) -> None:
        self.repo = Repo.create(scratch / "repo", FILES)
        self.repo.shell(f"{scenario.setup}\n{OTHER_WORK}")
        (scratch / "map").write_text(scenario.rules)
        self.repository = Repository(self.repo.root)
        self.is_plainest = scenario is SCENARIOS["directory"]
        self.proposal: Proposal = moving.propose(
            self.repository,
            moving.MoveRequest(map_file="../map"),
            Settings(allow_dirty=True, **scenario.settings),
            lambda step: None,
        )
        self.before = self.state()
        self.move()
        self.after = self.state()
        self.undo()
        assert self.state() == self.before != self.after

    def move(self) -> None:
        self.proposal.apply()

    def undo(self) -> None:
        undoing.undo(self.repository)

    def files(self) -> dict[str, tuple[int, bytes]]:
        """The work tree, with the modes of directories and the pointers of submodules."""
        root = self.repo.root
        found = list(root.glob(".git/modules/old/dep/config"))
        for top in root.iterdir():
            if top.name != ".git":
                found += [top, *top.rglob("*")]
        return {str(path): (path.lstat().st_mode, _content(path)) for path in found}

    def state(self) -> tuple[object, ...]:
        return self.files(), self.repo.git("ls-files", "--stage", "-v")

    def bytes(self) -> tuple[object, ...]:
        return self.files(), self.repository.index_file.read_bytes()

    def strike_at(self, number: int, fault: Fault, work: Callable[[], None]) -> Outcome:
        """A full disk meets every write of the plainest scenario, since each may handle an error its own way.

        Otherwise one write is struck after each change on disk. The other scenarios differ only in their
        steps, so for them that is a change to the work tree or to the journal's progress.
        """
        if self.is_plainest and fault is Fault.FULL_DISK:
            return strike_at(number, fault, work)
        root, git = str(self.repo.root), self.repo.root / ".git"
        journal = "" if self.is_plainest else "running/progress"
        watched = [
            str(git / name)
            for name in ("index", "index.lock", "modules/old/dep/config", f"relocate/{journal}")
        ]
        return strike_at(number, fault, work, lambda: [_listing(path) for path in (root, *watched)])

    def is_interrupted(self) -> bool:
        try:
            self.repository.require_recovered()
        except RelocateError:
            return True
        return False

    def is_at_rest(self) -> bool:
        return not self.is_interrupted() and not (self.repo.root / ".git/index.lock").exists()

    def kill_at_the_last_moment(self, work: Callable[[], None]) -> None:
        """With every step taken and the index replaced, so that recovery has the most to do."""

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "os.remove" and str(arguments[0]).endswith("index.lock"):
                Fault.KILL.strike()

        def watched() -> Outcome:
            sys.addaudithook(audit)
            work()
            return Outcome.FINISHED

        assert in_child(watched) is Outcome.KILLED


def _listing(path: str) -> object:
    """A value that changes with anything at or below a path, but for what is in `.git`."""
    try:
        found = os.lstat(path)
    except OSError:
        return None
    if stat.S_ISDIR(found.st_mode):
        return {name: _listing(f"{path}/{name}") for name in os.listdir(path) if name != ".git"}
    return found.st_ino, found.st_size


def _content(path: Path) -> bytes:
    return bytes(path.readlink()) if path.is_symlink() else path.read_bytes() if path.is_file() else b""


@pytest.fixture
def bench(request: pytest.FixtureRequest, tmp_path: Path) -> Workbench:
    return Workbench(tmp_path, SCENARIOS[request.param])


def strikes(usual: list[Fault], *others: tuple[str, Fault]) -> pytest.MarkDecorator:
    """All faults end in the same rollback, so only the plainest scenario meets each one."""
    pairs = [*(("directory", fault) for fault in usual), *others]
    # A kill leaves the most to put right.
    slower = {fault: [pytest.mark.exhaustive] * (fault is not Fault.KILL) for fault in Fault}
    rows = [
        pytest.param(name, fault, id=f"{name}-{fault.value}", marks=slower[fault]) for name, fault in pairs
    ]
    return pytest.mark.parametrize(("bench", "fault"), rows, indirect=["bench"])


@strikes(
    list(Fault),
    *((name, Fault.KILL) for name in SCENARIOS if name != "directory"),
    ("swap", Fault.FULL_DISK),
    ("submodule", Fault.FULL_DISK),
)
def test_a_move_is_made_whole_or_not_at_all(bench: Workbench, fault: Fault) -> None:
    rollbacks = 0
    for number in itertools.count(1):
        start = bench.bytes()
        outcome = bench.strike_at(number, fault, bench.move)
        assert outcome is not Outcome.CRASHED, number
        if outcome is Outcome.KILLED and bench.is_interrupted():
            bench.undo()
            outcome = Outcome.GAVE_UP
        assert bench.is_at_rest(), number
        if outcome is Outcome.GAVE_UP or (outcome is Outcome.KILLED and bench.bytes() == start):
            assert bench.bytes() == start, number
            rollbacks += 1
        else:
            assert bench.state() == bench.after, number
            bench.undo()
            assert bench.state() == bench.before, number
        if outcome is Outcome.UNTOUCHED:
            break
    assert rollbacks > (30 if bench.is_plainest else 10)


@strikes(list(Fault), ("forwarding", Fault.FULL_DISK), ("into-itself", Fault.FULL_DISK))
def test_an_undo_is_made_whole_or_not_at_all(bench: Workbench, fault: Fault) -> None:
    bench.move()
    for number in itertools.count(1):
        start = bench.bytes()
        outcome = bench.strike_at(number, fault, bench.undo)
        assert outcome is not Outcome.CRASHED, number
        if outcome is Outcome.GAVE_UP:
            assert bench.is_at_rest() and bench.bytes() == start, number
            continue
        if outcome is Outcome.KILLED and (bench.is_interrupted() or bench.bytes() == start):
            bench.undo()
        assert bench.is_at_rest() and bench.state() == bench.before, number
        if outcome is Outcome.UNTOUCHED:
            break
        bench.move()
    assert number > (30 if bench.is_plainest else 10)


@strikes([Fault.FULL_DISK, Fault.KILL], ("swap", Fault.KILL), ("into-itself", Fault.KILL))
def test_recovery_can_be_stopped_and_run_again(bench: Workbench, fault: Fault) -> None:
    def recover() -> None:
        with suppress(RelocateError):  # it may say that it could not finish
            bench.undo()

    start = bench.bytes()
    for number in itertools.count(1):
        bench.kill_at_the_last_moment(bench.move)
        outcome = bench.strike_at(number, fault, recover)
        assert outcome is not Outcome.CRASHED, number
        if bench.is_interrupted():
            bench.undo()
        assert bench.is_at_rest() and bench.bytes() == start, number
        if outcome is Outcome.UNTOUCHED:
            break
    assert number > (15 if bench.is_plainest else 10)


@pytest.fixture
def killed(tmp_path: Path) -> Workbench:
    bench = Workbench(tmp_path, SCENARIOS["directory"])
    bench.kill_at_the_last_moment(bench.move)
    return bench


@pytest.mark.parametrize("command", ["move notes.txt n.txt", "move -n notes.txt n.txt", "fix", "check"])
def test_the_next_command_tells_of_the_interruption(killed: Workbench, command: str) -> None:
    said = killed.repo.relocate(*command.split(), status=2).stderr
    assert b"interrupted" in said and b"relocate undo" in said
    killed.repo.relocate("undo")
    assert killed.state() == killed.before


def test_recovery_leaves_a_lock_that_is_not_its_own(killed: Workbench) -> None:
    killed.repo.shell("rm .git/index.lock && touch .git/index.lock")
    assert b"index.lock" in killed.repo.relocate("undo", status=2).stderr
    killed.repo.shell("rm .git/index.lock && relocate undo")
    assert killed.state() == killed.before


def test_recovery_keeps_what_was_written_since(killed: Workbench) -> None:
    killed.repo.shell("echo 'int later;' >> main.c")
    assert b"main.c" in killed.repo.relocate("undo", status=1).stderr
    assert killed.repo.read("main.c").endswith("int later;\n")
    killed.repo.shell("mv main.c ../mine.c && relocate undo")
    assert killed.state() == killed.before


def test_recovery_keeps_what_was_staged_since(killed: Workbench) -> None:
    killed.repo.shell("rm .git/index.lock && echo later > later.txt && git add later.txt && relocate undo")
    assert killed.repo.git("show", ":later.txt") == "later"
    killed.repo.git("rm", "-qf", "later.txt")
    assert killed.state() == killed.before


def test_recovery_after_git_has_checked_the_old_files_out_again(killed: Workbench) -> None:
    killed.repo.shell("rm .git/index.lock && git checkout -q base -- old && chmod 750 old && relocate undo")
    assert killed.state() == killed.before


def test_held_files_outlive_a_deleted_journal(killed: Workbench) -> None:
    killed.repo.shell("rm -r .git/index.lock .git/relocate/running")
    assert b"hold" in killed.repo.relocate("move", "--allow-dirty", "notes.txt", "n.txt", status=2).stderr
    assert killed.repo.shell("grep -rl 'int unstaged' .git/relocate/hold")


def test_a_file_saved_at_the_last_moment_is_not_lost(tmp_path: Path) -> None:
    bench = Workbench(tmp_path, SCENARIOS["directory"])

    def save(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.rename" and str(arguments[1]).endswith("hold/old-0"):
            Path(arguments[0]).write_text("saved\n")

    def move() -> Outcome:
        sys.addaudithook(save)
        bench.move()
        return Outcome.FINISHED

    assert in_child(move) is Outcome.GAVE_UP
    assert bench.is_at_rest() and "saved\n" in bench.repo.tree().values()


def test_directories_that_cannot_be_renamed_as_on_overlayfs(tmp_path: Path) -> None:
    bench = Workbench(tmp_path, SCENARIOS["directory"])

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.rename" and arguments[0] == str(bench.repo.root / "old"):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))

    def move() -> Outcome:
        sys.addaudithook(refuse)
        bench.move()
        return Outcome.FINISHED

    assert in_child(move) is Outcome.FINISHED
    assert bench.state() == bench.after
