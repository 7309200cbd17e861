"""The command line itself: streams, colour, JSON, completion and exit statuses."""

import json
import os
import pty
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import pytest

from relocate.cli.report import describe_moves
from tests.support.repos import Files, Repo

COLOUR = b"\x1b["


@pytest.fixture
def cold_repo(make_repo: Callable[[Files], Repo]) -> Repo:
    """For a test of how the real program starts or ends."""
    return make_repo({"main.c": '#include "src/detail/a.h"\n', "src/detail/a.h": "int a;\n"})


@pytest.fixture
def repo(cold_repo: Repo, preloaded: None) -> Repo:
    return cold_repo


def on_a_terminal(repo: Repo, *arguments: str, **environment: str) -> bytes:
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"} | environment
    with subprocess.Popen(["relocate", *arguments], cwd=repo.root, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen, suppress(OSError):  # Linux ends it with an error
            while chunk := screen.read(4096):
                shown += chunk
    return shown


def test_colour_only_on_a_terminal(repo: Repo) -> None:
    preview = ("move", "-n", "src/detail", "src/net")
    assert b'\x1b[32m+#include "src/net/a.h"' in on_a_terminal(repo, *preview)
    assert COLOUR not in on_a_terminal(repo, *preview, NO_COLOR="1")
    piped = repo.relocate(*preview)
    assert COLOUR not in piped.stdout + piped.stderr
    assert piped.stdout.startswith(b"diff --git") and b"Would move 1 file" in piped.stderr


def test_json(repo: Repo) -> None:
    repo.write({"draft.c": '#include "src/detail/a.h"\n'})
    plan = json.loads(repo.relocate("move", "--json", "src/detail", "src/net").stdout)
    assert list(plan) == ["version", "renames", "edits", "findings"]
    assert plan["version"] == 1
    assert plan["renames"] == [{"old": "src/detail/a.h", "new": "src/net/a.h"}]
    (edit,), (finding,) = plan["edits"], plan["findings"]
    assert list(edit) == ["path", "line", "column", "kind", "old", "new", "reason"]
    assert (edit["path"], edit["line"], edit["kind"]) == ("main.c", 1, "include")
    assert list(finding) == ["path", "line", "column", "severity", "code", "message"]
    assert (finding["path"], finding["severity"]) == ("draft.c", "note")


def test_a_dry_run_writes_nothing_even_under_git(repo: Repo) -> None:
    def everything() -> dict[str, bytes | None]:
        return {str(path): path.read_bytes() if path.is_file() else None for path in repo.root.rglob("*")}

    before = everything()
    repo.relocate("move", "-n", "--commit", "src/detail", "src/net")
    assert everything() == before


def test_version_under_both_names(repo: Repo) -> None:
    version = repo.relocate("--version").stdout.decode()
    assert version.startswith("relocate 0.") and repo.git("relocate", "--version") == version.strip()


@pytest.mark.parametrize(
    ("line", "offered"), [("relocate mo", "move"), ("relocate move src/d", "src/detail/")]
)
def test_completion(cold_repo: Repo, line: str, offered: str) -> None:
    position = str(len(line.split()) - 1)
    done = cold_repo.run("relocate", _RELOCATE_COMPLETE="complete_bash", COMP_WORDS=line, COMP_CWORD=position)
    assert done.stdout.decode().split() == [offered]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("src/detial", "src/detail"), ("detail", "src/detail"), ("SRC\\detail\\a.h", "src/detail/a.h")],
)
def test_a_wrong_source_gets_a_suggestion(repo: Repo, typed: str, meant: str) -> None:
    assert f"Did you mean {meant}?" in repo.relocate("move", typed, "x", status=2).stderr.decode()


def move_with_a_mishap(repo: Repo, mishap: str, status: int) -> bytes:
    """The mishap comes when the directory has moved and its includer is about to be replaced."""
    program = f"""if True:
        import signal, sys
        from relocate.cli.main import main

        def audit(event, arguments):
            if event == "os.rename" and str(arguments[0]).endswith("new-0"):
                {mishap}

        sys.addaudithook(audit)
        main()
    """
    before = repo.tree(), (repo.root / ".git/index").read_bytes()
    done = repo.run(sys.executable, "-c", program, "move", "src/detail", "net", status=status)
    assert (repo.tree(), (repo.root / ".git/index").read_bytes()) == before
    assert b"Traceback" not in done.stderr
    return done.stderr


def test_a_bug_exits_3_and_rolls_back(repo: Repo) -> None:
    assert b"a bug in relocate" in move_with_a_mishap(repo, "raise KeyError('oops')", status=3)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_exits_130_and_rolls_back(repo: Repo, name: str) -> None:
    # A signal that the test run ignores, as under nohup, would be ignored by relocate too.
    earlier = signal.signal(getattr(signal, name), signal.SIG_DFL)
    try:
        assert b"interrupted" in move_with_a_mishap(repo, f"signal.raise_signal(signal.{name})", status=130)
    finally:
        signal.signal(getattr(signal, name), earlier)


@pytest.mark.parametrize(
    "usage",
    [
        "move [OPTIONS] (SRC... DST | --map FILE)",
        "check [OPTIONS]",
        "rebase [OPTIONS] UPSTREAM",
        "cherry-pick [OPTIONS] COMMIT...",
    ],
)
def test_help_shows_no_python_types(repo: Repo, usage: str) -> None:
    shown = repo.relocate(usage.split()[0], "--help").stdout.decode()
    assert shown.startswith(f"Usage: relocate {usage}\n") and "str]" not in shown and "<str>" not in shown


def test_no_command_is_cut_short_in_the_overview(repo: Repo) -> None:
    assert "...\n" not in repo.relocate("--help").stdout.decode().partition("Commands:")[2]


@pytest.mark.parametrize("command", ["rebase --continue", "cherry-pick --abort"])
def test_going_on_after_a_conflict_is_left_to_git(repo: Repo, command: str) -> None:
    assert f"Run `git {command}`." in repo.relocate(*command.split(), status=2).stderr.decode()


@pytest.mark.parametrize(
    ("moves", "told"),
    [
        ([("a.h", "b.h"), ("net", "")], "a.h -> b.h, net -> the repository root"),
        ([("a.c", "src/a.c"), ("b.c", "src/b.c")], "a.c and 1 other -> src/..."),
        ([("src/a.c", "a.c"), ("src/b.c", "b.c")], "src/... -> the repository root"),
        (
            [("port", "os"), *((f"util/{number}.h", f"src/base/{number}.h") for number in range(30))],
            "util/... -> src/base/..., port -> os",
        ),
        (
            [(f"include/old_name_{number}.h", f"include/new_name_{number}.h") for number in range(30)],
            "include/old_name_0.h -> include/new_name_0.h and 29 more",
        ),
    ],
)
def test_many_moves_are_told_in_a_short_line(moves: list[tuple[str, str]], told: str) -> None:
    assert describe_moves(moves) == told


@pytest.mark.parametrize(
    ("arguments", "status", "subject"),
    [("-n src/detail net", 0, "base"), ("--commit src net", 0, "Move src to net"), ("nope net", 2, "base")],
)
def test_a_closed_pipe_changes_no_outcome(cold_repo: Repo, arguments: str, status: int, subject: str) -> None:
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        command = ["relocate", "move", *arguments.split()]
        assert subprocess.run(command, cwd=cold_repo.root, stdout=pipe, stderr=pipe).returncode == status
    assert cold_repo.git("log", "-1", "--format=%s") == subject


def test_either_stream_may_be_closed(cold_repo: Repo) -> None:
    assert cold_repo.shell("relocate move -n src net 2>&-") == cold_repo.shell("relocate move -n src net")
    assert "Would move" in cold_repo.shell("relocate move -n src net 2>&1 >&-")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(("flag", "status"), [("-n", 2), ("--json", 1)])
def test_lost_output_exits_2_only_if_nothing_changed(cold_repo: Repo, flag: str, status: int) -> None:
    done = cold_repo.run("sh", "-c", f"relocate move {flag} src net > /dev/full", status=status)
    assert b"cannot write to standard output" in done.stderr
    assert bool(cold_repo.git("status", "--porcelain")) == (status == 1)


@pytest.mark.parametrize("line", ["relocate move src net", "mv src net && relocate fix"])
def test_errors_come_before_the_commit_in_the_next_step(repo: Repo, line: str) -> None:
    repo.write({".relocate.toml": 'ignore = ["main.c"]\n'})
    assert (
        b"Next: correct the errors, stage that, then git commit"
        in repo.run("sh", "-c", line, status=1).stderr
    )


@pytest.mark.parametrize("preview", [(), ("-n",)])
def test_split_needs_commit_in_a_dry_run_too(repo: Repo, preview: tuple[str, ...]) -> None:
    assert b"Add --commit" in repo.relocate("move", *preview, "--split", "src", "net", status=2).stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("relocate move -T main.c app/", "Drop -T"),
        ("relocate move 'src/detail/*.h' net/", "only wildcards are"),
        ("git mv src net && relocate move src net", "`relocate fix`"),
        ("relocate check --since ''", "--since names no commit"),
        ("git switch -q --orphan new && relocate fix --since main", "no commit yet"),
    ],
)
def test_an_ordinary_mistake_gets_its_own_advice(repo: Repo, line: str, said: str) -> None:
    assert said in repo.run("sh", "-c", line, status=2).stderr.decode()


def test_a_wrong_rule_is_named_by_its_line(repo: Repo) -> None:
    repo.write({"moves.txt": "# plan\nmain.c -> app.c\nsrc/detial -> net\n"})
    assert b"moves.txt:2: nothing has moved" in repo.relocate("fix", "--map", "moves.txt", status=2).stderr
    said = repo.relocate("move", "--map", "moves.txt", status=2).stderr
    assert b"moves.txt:3: src/detial does not exist\nDid you mean src/detail?" in said
