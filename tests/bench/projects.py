"""Real projects, timed in turn with the first release."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.bench import server, trees
from tests.bench.measuring import Sample, measure, median, medians, show, then_reset
from tests.support.repos import PROJECT_ROOT

RELEASE = "f6d5b57"
# Of PaddlePaddle/Paddle, abseil/abseil-cpp and Kitware/CMake.
COMMITS = {"paddle": "4b7ae1452b", "cmake": "03676b051d", "abseil": "926f1d05"}

PADDLE_MOVE = (
    "move paddle/fluid/operators/detail paddle/fluid/operators/distributed"
    " --exclude macros.h --exclude safe_ref.h --exclude strided_memcpy.h"
)
PADDLE_SOURCE = "paddle/fluid/framework/threadpool_test.cc", "paddle/fluid/framework/pool_test.cc"
PADDLE_HEADER = "paddle/fluid/framework/type_defs.h", "paddle/fluid/framework/aliases.h"
ABSEIL_SOURCE = "absl/strings/ascii_test.cc", "absl/strings/characters_test.cc"
_RANDOM_RENAMES = 40


def install_release(scratch: Path) -> Path:
    home = scratch / f"release-{RELEASE}"
    if not (home / "bin/relocate").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        source = f"git+{PROJECT_ROOT.resolve().as_uri()}@{RELEASE}"
        subprocess.run([home / "bin/python", "-m", "pip", "install", "--quiet", source], check=True)
    return home / "bin/relocate"


@dataclass
class Comparison:
    ours: str
    release: str
    scratch: Path
    runs: int

    def run(self, clones: dict[str, Path]) -> None:
        paddle_move = None
        for name, repository in clones.items():
            with trees.clone(self.scratch, repository, COMMITS[name]) as tree:
                if name == "paddle":
                    paddle_move = self._on_paddle(tree)
                elif name == "abseil":
                    self._check("Abseil", tree, ABSEIL_SOURCE)
                elif paddle_move:
                    (ours,) = medians(
                        [self._timed(tree, "move Source/CursesDialog Source/Curses")], self.runs
                    )
                    show("CMake: Source/CursesDialog, empty cache", ours, paddle_move, "its Paddle move")
                else:
                    print("CMake is left out: it is compared with the move in Paddle.")

    def _timed(self, tree: Path, command: str, warm_up: str = "", prepare: str = "") -> Callable[[], Sample]:
        """The cache holds only what `warm_up` leaves."""

        def run() -> Sample:
            shutil.rmtree(self.scratch / "cache", ignore_errors=True)
            measure(warm_up, tree)
            return then_reset(f"{self.ours} {command}", tree, prepare)()

        return run

    def _on_paddle(self, tree: Path) -> Sample:
        other_move = f"{self.ours} move -n {' '.join(PADDLE_SOURCE)}"
        contenders = [self._timed(tree, PADDLE_MOVE), self._timed(tree, PADDLE_MOVE, other_move)]
        cold, warm, release = medians(
            [*contenders, then_reset(f"{self.release} {PADDLE_MOVE}", tree)], self.runs
        )
        show("Paddle: operators/detail, empty cache", cold, release, "the release")
        show("Paddle: the same, after a dry run of another move", warm, release, "the release")

        self._check("Paddle", tree, PADDLE_SOURCE)
        readme = "move README.md OVERVIEW.md"
        pair = [self._timed(tree, readme), then_reset(f"{self.release} {readme}", tree)]
        show("Paddle: README.md, empty cache", *medians(pair, self.runs), "the release")
        self._server(tree)
        return release

    def _server(self, tree: Path) -> None:
        name = "the release's dry run"
        for kind, rename in {"a header": PADDLE_HEADER, "a source": PADDLE_SOURCE}.items():
            dry_run = f"{self.release} move -n {' '.join(rename)}"
            (theirs,) = medians([lambda command=dry_run: measure(command, tree)], self.runs)
            show(
                f"Paddle: a warm server, {kind}",
                median(server.answers(tree, [rename] * self.runs)),
                theirs,
                name,
            )
        show(
            "Paddle: the same, until it is audited", server.until_audited(tree, *PADDLE_SOURCE), theirs, name
        )
        # A source that only a glob finds needs no edit.
        renames = server.random_renames(tree, _RANDOM_RENAMES)
        answers = sorted(server.answers(tree, renames, needs_edits=False))
        for rank, answer in {
            "median": median(answers),
            "90th percentile": answers[-1 - len(answers) // 10],
            "slowest": answers[-1],
        }.items():
            show(f"Paddle: a warm server, {len(answers)} random files, {rank}", answer, theirs, name)

    def _check(self, name: str, tree: Path, rename: tuple[str, str]) -> None:
        staged = f"git mv {' '.join(rename)}"
        earlier = f"git checkout -q HEAD~ && {self.ours} move -n {' '.join(rename)}; git checkout -q -"
        pair = [
            self._timed(tree, "check", earlier, staged),
            then_reset(f"{self.release} check", tree, staged),
        ]
        show(f"{name}: check, cache filled one commit earlier", *medians(pair, self.runs), "the release")
