"""Coverage-guided fuzzing of a lexer: `python -m tests.fuzz cmake|cpp|text [libFuzzer flags]`."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["relocate"]):
    from tests.support import lexing

from tests.support.cases import Side, read_cases

_LEXERS = {
    "cmake": (lexing.check_cmake, lexing.CMAKE_PIECES, ("CMakeLists.txt", ".cmake")),
    "cpp": (lexing.check_cpp, lexing.CPP_PIECES, (".c", ".cc", ".cpp", ".h")),
    "text": (
        lexing.check_text,
        lexing.TEXT_PIECES,
        ("Makefile", "BUILD", ".sh", ".yml", ".md", ".py", ".rst"),
    ),
}


def _write_seeds(directory: Path, suffixes: tuple[str, ...]) -> None:
    cases = (case for path in Path(__file__).parent.glob("cases/*.cases") for case in read_cases(path))
    files = (file for case in cases for file in case.files if file.names[0].endswith(suffixes))
    for number, file in enumerate(files):
        (directory / str(number)).write_bytes(file.content(Side.BEFORE))


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in _LEXERS:
        sys.exit(__doc__)
    check, pieces, suffixes = _LEXERS[sys.argv[1]]
    # libFuzzer ends the process itself, so the directory stays, with any input that failed.
    scratch = Path(tempfile.mkdtemp(prefix="relocate-fuzz-"))
    corpus, dictionary = scratch / "corpus", scratch / "dictionary"
    corpus.mkdir()
    _write_seeds(corpus, suffixes)
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece) for piece in pieces)
    dictionary.write_text("".join(f'"{piece}"\n' for piece in escaped))
    flags = [f"-dict={dictionary}", f"-artifact_prefix={scratch}/", "-timeout=10", "-max_len=4096"]
    atheris.Setup([sys.argv[0], str(corpus), *flags, *sys.argv[2:]], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
