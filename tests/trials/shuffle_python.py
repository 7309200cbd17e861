"""Makes random moves in a copy of a Python package, and lets the project's own tests judge each one.

A move holds if pytest passes as many tests as before.
"""

import re
import sys
from pathlib import PurePosixPath

from tests.support.repos import Repo
from tests.trials import shuffling
from tests.trials.running import measured, scratch_copy

_PYTEST = ("pytest", "--quiet", "-p", "no:cacheprovider", "--continue-on-collection-errors")
# The plugins that relocate's own tests need give warnings, which some projects make fatal.
_ENVIRONMENT = {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def tests_passed(repo: Repo, package: PurePosixPath) -> int:
    run = measured(repo, *_PYTEST, PYTHONPATH=str(repo.root / package.parent), **_ENVIRONMENT)
    found = re.search(r"(\d+) passed", run.said)
    return int(found[1]) if found else 0


def main(words: list[str] | None = None) -> int:
    parser = shuffling.shuffle_parser("shuffle-python", __doc__)
    parser.add_argument("package", type=PurePosixPath, help="the package's directory in the project")
    arguments = parser.parse_args(words)
    package = arguments.package
    with scratch_copy(arguments.project) as repo:

        def judge(old: str, new: str) -> str:
            after = tests_passed(repo, package)
            return f"{after} of {before} tests pass" if after < before else ""

        before = tests_passed(repo, package)
        if not before:
            raise SystemExit("no test passes before any move")
        files = list(map(PurePosixPath, repo.git("ls-files", f"{package}/*.py").splitlines()))
        modules = [file for file in files if not file.name.startswith("__")]
        folders = sorted({file.parent for file in files})
        moves = shuffling.random_moves(modules, folders, arguments.seed, lifts=False)
        inside = (move for move in moves if move[0] != str(package))
        return shuffling.shuffle(repo, inside, judge, arguments.mover, arguments.n)


if __name__ == "__main__":
    sys.exit(main())
