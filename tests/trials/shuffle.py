"""Makes random moves in a copy of a C or C++ project, and lets the compiler judge each one.

A move holds if every target compiles the same sources, and each source reads the same project headers as
before. CMake is the default. For another build system, give --build the shell command that builds a fresh
checkout; it runs with stand-in compilers, and must succeed.
"""

import re
import sys
from pathlib import PurePosixPath

from relocate.core.mapping import Mapping
from tests.trials import include_graphs, shuffling
from tests.trials.include_graphs import BuildFailed, Edge
from tests.trials.running import scratch_copy


def with_target_renamed(edges: set[Edge], old: str, new: str) -> set[Edge]:
    """A target that is named after the moved path may take the new name."""
    word = re.compile(f"(?<![^_-]){re.escape(PurePosixPath(old).stem)}(?![^_-])")
    return {edge._replace(target=word.sub(PurePosixPath(new).stem, edge.target)) for edge in edges}


def is_named_in(command: str, path: str) -> bool:
    """The build command is not rewritten, so what it names must stay."""
    return re.search(f" {re.escape(path.rsplit('.', 1)[0])}[/ ]", f"{command} ") is not None


def main(words: list[str] | None = None) -> int:
    parser = shuffling.shuffle_parser("shuffle", __doc__)
    parser.add_argument("-D", action="append", default=[], metavar="NAME=VALUE", help="a CMake variable")
    parser.add_argument(
        "--build", default="", metavar="COMMAND", help="such as 'meson setup b && ninja -C b'"
    )
    arguments = parser.parse_args(words)
    with scratch_copy(arguments.project) as repo:

        def graph() -> set[Edge]:
            if arguments.build:
                return include_graphs.from_command(repo.root, arguments.build)
            return include_graphs.from_cmake(repo.root, arguments.D)

        def judge(old: str, new: str) -> str:
            image = Mapping({old: new})
            wanted = {Edge(edge.target, image(edge.source), image(edge.read)) for edge in before}
            try:
                changed = with_target_renamed(wanted, old, new) ^ with_target_renamed(graph(), old, new)
            except BuildFailed as failure:
                return str(failure)
            return f"{len(changed)} edges differ, such as {tuple(min(changed))}" if changed else ""

        try:
            before = graph()
        except BuildFailed as failure:
            raise SystemExit(f"the project does not build before any move: {failure}") from None
        used = {edge.read for edge in before}.intersection(repo.git("ls-files").splitlines())
        files = [PurePosixPath(path) for path in sorted(used)]
        folders = sorted({folder for file in files for folder in file.parents if folder.name})
        moves = shuffling.random_moves(files, folders, arguments.seed, lifts=True)
        free = (move for move in moves if not is_named_in(arguments.build, move[0]))
        return shuffling.shuffle(repo, free, judge, arguments.mover, arguments.n)


if __name__ == "__main__":
    sys.exit(main())
